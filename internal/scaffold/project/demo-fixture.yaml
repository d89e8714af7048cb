# yaml-language-server: $schema=../schemas/fixture.schema.json
load:
  - http: {method: PATCH, url: /test/products/blue-kettle, json: {stock: 5}}
