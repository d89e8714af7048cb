import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {json} from 'node:stream/consumers';
import {renderToString} from 'react-dom/server';
import {StaticRouter} from 'react-router';
import {App} from './App.jsx';
import {Office} from './office.js';

const client = readFileSync(`${__dirname}/client.js`);

/** Each value of the X-Tenant header has its own office, so trials can run at once. */
const offices = new Map();

function page(url, bookings) {
  const app = renderToString(<StaticRouter location={url}><App initial={bookings} /></StaticRouter>);
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Rooms</title><link rel="icon" href="data:,">
<style>
  body { font: 16px/1.5 system-ui; max-width: 40rem; margin: 2rem auto }
  th, td { padding-right: 1rem; text-align: left }
  [role=listbox] { position: absolute; margin: 0; padding: .5rem; list-style: none; background: white; border: 1px solid }
  [aria-selected=true] { background: lightblue }
</style>
<div id="root">${app}</div>
<script id="bookings" type="application/json">${JSON.stringify(bookings).replaceAll('<', '\\u003c')}</script>
<script src="/client.js" defer></script>`;
}

async function respond(request, send) {
  const tenant = request.headers['x-tenant'];
  if (!offices.has(tenant)) offices.set(tenant, new Office());
  const office = offices.get(tenant);
  const answer = (body) => send(body.ok ? 200 : 422, 'application/json', JSON.stringify(body));
  const [path] = request.url.split('?');
  const id = Number(path.split('/').at(-1));

  switch (`${request.method} ${path.replace(/\d+$/, ':id')}`) {
    case 'GET /':
    case 'GET /new':
    case 'GET /bookings/:id':
      return send(200, 'text/html', page(request.url, office.bookings));
    case 'GET /client.js':
      return send(200, 'text/javascript', client);
    case 'GET /api/bookings':
      return answer({ok: true, bookings: office.bookings});
    case 'POST /api/bookings':
      return answer(office.book(await json(request)));
    case 'PATCH /api/bookings/:id':
      return answer(office.annotate(id, await json(request)));
    case 'DELETE /api/bookings/:id':
      return answer(office.cancel(id));
    case 'POST /test/reset':
      return answer({ok: offices.delete(tenant)});
    default:
      return send(404, 'text/plain', 'Not found');
  }
}

const port = process.env.PORT ?? 4173;
createServer((request, response) => {
  const send = (status, type, body) => response.writeHead(status, {'Content-Type': type}).end(body);
  respond(request, send).catch((error) => send(400, 'text/plain', String(error)));
}).listen(port, '127.0.0.1', () => console.log(`Rooms is at http://127.0.0.1:${port}`));
