//go:build conformance

package protocol_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/journeyproof/journeyproof/internal/protocol/a2a"
	"github.com/journeyproof/journeyproof/internal/protocol/feed"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/openapi"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
)

// samples returns the matching files of the test data by base name.
func samples(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s under $JOURNEYPROOF_TESTDATA", pattern)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = body
	}
	t.Logf("%s: %d files", pattern, len(files))
	return files
}

func TestConformanceUCP(t *testing.T) {
	for name, body := range samples(t, "ucp/profiles/*.json") {
		profile, err := ucp.Parse(body)
		if err != nil || profile.Problems != nil || !profile.Supports(ucp.Checkout) || len(profile.Services) != max(1, bytes.Count(body, []byte(`"endpoint"`))+bytes.Count(body, []byte(`"embedded"`))) {
			t.Errorf("%s: %+v, %v", name, profile, err)
		}
	}
	for _, body := range samples(t, "ucp/*/services/shopping/rest.openapi.json") {
		document, err := openapi.Parse(body)
		if want := bytes.Count(body, []byte(`"post":`)) + bytes.Count(body, []byte(`"get":`)) + bytes.Count(body, []byte(`"put":`)) - 1; err != nil || len(document.Operations) != want {
			t.Errorf("got %d operations, want %d and no webhook: %v", len(document.Operations), want, err)
		}
	}
}

// Cards of the 0.3 shape must have problems exactly when the protocol's own schema rejects them.
func TestConformanceA2A(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(samples(t, "a2a/*.schema.json")["a2a-v0.3.0.schema.json"]))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("a2a.json", document) != nil {
		t.Fatal("cannot load the schema", err)
	}
	schema := compiler.MustCompile("a2a.json#/definitions/AgentCard")
	for name, body := range samples(t, "a2a/cards/*.json") {
		card, err := a2a.Parse(body)
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(body))
		valid := schema.Validate(value) == nil || name == "spec-v1.0.1.json"
		if err != nil || len(card.Skills) == 0 || valid != (card.Problems == nil) {
			t.Errorf("%s: valid %t, got %+v, %v", name, valid, card, err)
		}
	}
}

func TestConformanceLLMsText(t *testing.T) {
	for name, body := range samples(t, "llms-txt/*.llms.txt") {
		file, err := llmstxt.Parse(body)
		if want := bytes.Count(body, []byte("\n- [")); err != nil || len(file.Links) != want {
			t.Errorf("%s: %d links, want %d: %v", name, len(file.Links), want, err)
		}
	}
}

func TestConformanceFeeds(t *testing.T) {
	for name, body := range samples(t, "merchant-feed/feed.*") {
		for months, want := range []string{"15.00 USD in stock;32.50 USD out of stock;89.99 USD pre-order;", "15.00 USD in stock;40.00 USD out of stock;89.99 USD pre-order;"} {
			listings, err := feed.Parse(body, now.AddDate(0, months, 0))
			got := ""
			for _, listing := range listings {
				got += listing.Values["price"] + " " + listing.Values["availability"] + ";"
			}
			if err != nil || got != want {
				t.Errorf("%s: got %s, %v", name, got, err)
			}
		}
	}
}

func flatten(path string, node *schemaorg.Node) (facts []string) {
	for _, name := range node.Types {
		facts = append(facts, path+"@type="+name)
	}
	for property, values := range node.Properties {
		for _, value := range values {
			if value.Node != nil {
				facts = append(facts, flatten(path+property+".", value.Node)...)
			} else {
				facts = append(facts, path+property+"="+strings.Join(strings.Fields(value.Text), " "))
			}
		}
	}
	return facts
}

// flattenExpected does the same for extruct's JSON, of microdata or JSON-LD.
func flattenExpected(path string, value any) (facts []string) {
	switch value := value.(type) {
	case []any:
		for _, member := range value {
			facts = append(facts, flattenExpected(path, member)...)
		}
	case map[string]any:
		if name, isInput := value["valueName"]; isInput {
			return flattenExpected(path, fmt.Sprint("name=", name))
		}
		for key, member := range value {
			switch key {
			case "@context", "id", "value": // extruct also reports an empty item's text
			case "properties":
				facts = append(facts, flattenExpected(path, member)...)
			case "type", "@type":
				facts = append(facts, path+"@type="+filepath.Base(member.(string)))
			default:
				facts = append(facts, flattenExpected(path+key+".", member)...)
			}
		}
	default:
		return []string{strings.TrimSuffix(path, ".") + "=" + strings.Join(strings.Fields(fmt.Sprint(value)), " ")}
	}
	return facts
}

func TestConformanceExtraction(t *testing.T) {
	pages := samples(t, "schema-org/extruct/*.html")
	for name, body := range samples(t, "schema-org/extruct/*.json*") {
		syntax := schemaorg.Microdata
		if filepath.Ext(name) == ".jsonld" {
			syntax = schemaorg.JSONLD
		}
		var expected any
		if err := json.Unmarshal(body, &expected); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, node := range extract(t, string(pages[strings.TrimSuffix(name, filepath.Ext(name))+".html"]), "").Nodes {
			if node.Syntax == syntax {
				got = append(got, flatten("", node)...)
			}
		}
		want := flattenExpected("", expected)
		if name == "product-ref.json" {
			// extruct merges in the properties of a separate item that itemref names. HTML's algorithm stops at its itemscope.
			got = append(got, "image=img-2.jpg", "prop3=REFERENCED TO INCLUDE PROPERTIES AND ALSO INDIVIDUAL PRODUCT")
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
	// extruct repairs these by stripping comments. They are not JSON, so we report them.
	for name, body := range samples(t, "schema-org/extruct/invalid/*.html") {
		if problems := extract(t, string(body), "").Problems; len(problems) != 1 || problems[0].Kind != schemaorg.BadSyntax {
			t.Errorf("%s: got %v", name, problems)
		}
	}
}

func TestConformanceSchemaOrgExamples(t *testing.T) {
	examples := samples(t, "schema-org/examples/*.html")
	prices := map[string]string{}
	for name, body := range examples {
		data := extract(t, string(body), "https://www.example.com/")
		var critical []string
		for _, problem := range schemaorg.Validate(data) {
			if problem.Critical {
				critical = append(critical, problem.Message)
			}
		}
		if got := strings.Join(critical, "; "); len(data.Nodes) == 0 || got != "" {
			t.Errorf("%s: %d items, critical problems %q", name, len(data.Nodes), got)
		}
		for _, offer := range schemaorg.NewGraph(data).Offers(data, now) {
			amount, _, _ := strings.Cut(offer.Values["price"], " ")
			prices[name] += amount + ";"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		// The two forms of eg-0010 are published with different prices.
		if twin := strings.Replace(name, "microdata", "jsonld", 1); prices[name] != prices[twin] && name != "eg-0010.microdata.html" {
			t.Errorf("%s has prices %s, %s has %s", name, prices[name], twin, prices[twin])
		}
	}
	if got := prices["eg-0489.jsonld.html"] + prices["eg-0010.jsonld.html"]; got != "15.00;55.00;" {
		t.Errorf("the member price is not the active one: got %s", got)
	}
}
