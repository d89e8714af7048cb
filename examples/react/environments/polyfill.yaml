# The browser has no WebMCP, and a polyfill supplies it.
clients: chromium-no-webmcp
polyfill: ../../node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js

base_url: http://127.0.0.1:${env:PORT:-4173}
build: example
authorization: {by: the owner of this machine}
serve: {command: [node, start.mjs], ready: /}

isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}
oracles:
  bookings: {http: /api/bookings, select: "$.bookings[*]", key: id}
routes:
  book: POST /api/bookings
