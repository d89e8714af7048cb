x-admin: &admin
  headers: {X-Admin: "${secret:ADMIN}"}
base_url: ${env:SITE}
build: {http: /version, select: $.commit}
authorization: {by: Zoë, note: ticket 7}
origins: [https://CDN.example.com:443/, "https://*.fonts.example"]
serve: {command: [npm, start], ready: /health, env: {PORT: 8080}}
isolation: per-trial
timeout: 8s
settle: 250ms
headers: {x-tenant: "${trial}"}
polyfill: tools.js
reset:
  - http: {<<: *admin, method: post, url: /test/reset}
    capture: {session: $.session}
  - command: [./seed, "${trial}"]
oracles:
  orders: {http: {url: /test/orders}, select: "$.orders[*]", key: id, ignore: [created_at], paging: {page: p}}
  stock: {sql: {dsn: "${secret:DSN}", query: select sku from stock}, key: [shop, sku], watch: false}
  cart: {page: "`${location.host}`"}
identities:
  alice: {cookies: {sid: "${session}", tenant: "for-${trial}"}, storage: {prefs: {theme: dark}}}
  bob:
    reuse: false
    login:
      - I open "/login"
      - And I fill "Password" with "${secret:BOB}"
  guest:
routes:
  place-order: POST /api/orders
clients:
  - chromium-no-webmcp
  - {name: phone, mobile: true, locale: de_DE, time_zone: Europe/Berlin, throttle: {network: slow-4g, cpu: 4}}
confirmations: {approve: Ja}
arms:
  before:
    base_url: http://127.0.0.1:8081
    oracles:
      orders: {http: /old/orders}
  after:
    headers: {X-Tools: "on"}
    inject: [tools.js]
