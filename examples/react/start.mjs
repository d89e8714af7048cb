// Builds the application into dist/, then serves it on loopback at $PORT.
import {build} from 'esbuild';

const shared = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  jsx: 'automatic',
  define: {'process.env.NODE_ENV': '"production"'},
  logLevel: 'error',
};
await Promise.all([
  build({...shared, entryPoints: ['src/client.jsx'], outfile: 'dist/client.js', minify: true}),
  build({...shared, entryPoints: ['src/server.jsx'], outfile: 'dist/server.cjs', platform: 'node'}),
]);
await import('./dist/server.cjs');
