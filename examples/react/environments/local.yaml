# The browser supplies WebMCP.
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
