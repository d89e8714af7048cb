//go:build conformance

package shop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// ucpSchemas loads the specification's schemas from the test data. Their ids
// do not follow their layout: the profile's references resolve to schemas/schemas.
type ucpSchemas struct{}

func (ucpSchemas) Load(url string) (any, error) {
	path := strings.Replace(strings.TrimPrefix(url, "https://ucp.dev/"), "schemas/schemas/", "schemas/", 1)
	file, err := os.Open(filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), "ucp", ucpVersion, path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jsonschema.UnmarshalJSON(file)
}

func TestConformanceUCP(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(ucpSchemas{})
	for _, c := range []struct{ route, body, schema string }{
		{"GET /.well-known/ucp", "", "discovery/profile_schema.json#/$defs/business_profile"},
		{"POST /ucp/catalog/search", `{}`, "schemas/shopping/catalog_search.json#/$defs/search_response"},
		{"POST /ucp/catalog/lookup", `{"ids": ["tea-caddy"]}`, "schemas/shopping/catalog_lookup.json#/$defs/lookup_response"},
		{"POST /ucp/catalog/product", `{"id": "tea-caddy"}`, "schemas/shopping/catalog_lookup.json#/$defs/get_product_response"},
		{"POST /ucp/catalog/product", `{"id": "samovar"}`, "schemas/shopping/types/error_response.json"},
	} {
		answer := must(jsonschema.UnmarshalJSON(alice(t).do(c.route, c.body).Body))
		if err := must(compiler.Compile("https://ucp.dev/" + c.schema)).Validate(answer); err != nil {
			t.Errorf("%s %s: %v", c.route, c.body, err)
		}
	}
}
