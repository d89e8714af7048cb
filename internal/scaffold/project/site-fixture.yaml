# yaml-language-server: $schema=../schemas/fixture.schema.json
# `Given fixture "example" is loaded` sets this data for ${name}, then runs the hooks under load.
data:
  name: Example ${trial}
# load:
#   - http: {url: /api/records, json: {name: "${name}"}}
#     capture: {record_id: $.id}
