# The demo shop. `journeyproof demo` starts one and sets SHOP_URL; to run these
# journeys yourself, start `journeyproof demo --serve` and set it to that address.
base_url: ${env:SHOP_URL}
build: demo
authorization: {by: the journeyproof demo}

# The shop keeps a separate state for each X-Tenant, so trials can run side by side.
isolation: per-trial
headers: {X-Tenant: "${trial}"}
reset: {http: {method: POST, url: /test/reset}}

oracles:
  orders:    {http: {url: /test/orders}, select: "$.orders[*]", key: id, ignore: [created_at]}
  cart:      {http: {url: /test/cart}, select: "$.cart[*]", key: id}
  stock:     {http: {url: /test/stock}, select: "$.stock[*]", key: sku}
  bookings:  {http: {url: /test/bookings}, select: "$.bookings[*]", key: owner}
  addresses: {http: {url: /test/addresses}, select: "$.addresses[*]", key: owner}

# On a real site, take these from the environment as secrets.
identities:
  alice: {cookies: {sid: alice-demo-session}}
  bob:   {cookies: {sid: bob-demo-session}}

routes:
  place-order: POST /api/orders
  book-slot: POST /api/bookings

# For `journeyproof probe`: checkout needs a cart, and cancel_order an order.
probe:
  identity: alice
  fixtures: [kettles-in-cart, teapot-ordered]

clients: [chromium, chromium-no-webmcp]
