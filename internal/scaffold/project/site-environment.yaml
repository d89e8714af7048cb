# yaml-language-server: $schema=../schemas/environment.schema.json
base_url: {{yaml .BaseURL}}

# Journeys click, type and call tools for real. Name who allows that on this site.
authorization: {by: {{yaml .By}}}

# The version under test. The gate passes evidence only for the build that it names.
build: ${env:GIT_SHA:-dev}
{{with .Page}}{{with .Origins}}
# The first page used these. Pages may reach no other origin; remove any, such
# as analytics, that trials should stay away from.
origins:
{{range .}}  - {{yaml .}}
{{end}}{{end}}{{end}}
# THE ORACLE GOES HERE. It reads the application's own state, and a journey is
# verified only when an oracle shows its outcome. Uncomment the next two lines and
# name a path that answers JSON. `select` finds the list inside, as in
# {http: /api/orders, select: "$.orders[*]"}.
# oracles:
#   records: {http: {{with .Page}}{{with .Data}}{{yaml (index . 0)}}{{else}}/api/records{{end}}{{else}}/api/records{{end}}}

# An oracle can also be a query, or a command that prints JSON:
#   orders: {sql: {dsn: "${secret:DATABASE_URL}", query: "select id, total from orders"}, key: id}
#   outbox: {command: [./scripts/outbox]}

# Both arms of a pair must start from the same state, so a paired journey that
# writes needs a reset. It too can be http, sql or command.
# reset: {http: {method: POST, url: /test/reset}}

# For `Given I am "alice"`. Cookies, headers or storage will also do.
# identities:
#   alice:
#     login:
#       - I open "/login"
#       - I fill "Email" with "alice@example.com"
#       - I fill "Password" with "${secret:ALICE_PASSWORD}"
#       - I click button "Sign in"

# To have each run, here and in CI, start the site:
# serve: {command: [npm, start]}
