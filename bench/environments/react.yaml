# The benchmark sets SITE_URL for each workload.
base_url: ${env:SITE_URL}
authorization: {by: the benchmark}
isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}
oracles:
  bookings: {http: /api/bookings, select: "$.bookings[*]", key: id}
