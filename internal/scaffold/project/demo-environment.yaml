# yaml-language-server: $schema=../schemas/environment.schema.json
# This is the bundled demo shop. For your own site: journeyproof init DIR --url URL
base_url: {{yaml .BaseURL}}
serve: {command: [{{range $i, $word := .Demo}}{{if $i}}, {{end}}{{yaml $word}}{{end}}]}
authorization: {by: {{yaml .By}}}
build: ${env:GIT_SHA:-dev}

# The shop keeps a separate state for each X-Tenant, so trials can run side by side.
isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}

# An oracle reads the application's own state. It can be http, sql or command.
oracles:
  cart: {http: /test/cart, select: "$.cart[*]", key: id}

identities:
  alice: {cookies: {sid: alice-demo-session}}
