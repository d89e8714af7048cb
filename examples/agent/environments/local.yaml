# The demo shop, from `journeyproof demo --serve --port 8080`.
base_url: ${env:SHOP_URL:-http://127.0.0.1:8080}
build: demo
authorization: {by: the journeyproof demo}
isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}
oracles:
  orders: {http: /test/orders, select: "$.orders[*]", key: id, ignore: [created_at]}
  cart:   {http: /test/cart, select: "$.cart[*]", key: id}
  stock:  {http: /test/stock, select: "$.stock[*]", key: sku}
identities:
  alice: {cookies: {sid: alice-demo-session}}

agent:
  name: example rules, no model
  command: [node, agent.mjs]
  env: {AGENT_BOASTS: "${env:AGENT_BOASTS:-}"}
