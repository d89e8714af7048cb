# The benchmark sets SITE_URL for each workload.
base_url: ${env:SITE_URL}
authorization: {by: the benchmark}
isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}
oracles:
  orders: {http: /test/orders, select: "$.orders[*]", key: id}
identities:
  alice: {cookies: {sid: alice-demo-session}}
