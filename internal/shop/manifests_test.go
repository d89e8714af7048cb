package shop

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	merchant "github.com/journeyproof/journeyproof/internal/protocol/feed"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/openapi"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/protocol/sitemap"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (v visitor) markup(url string) schemaorg.Data {
	return schemaorg.Extract(must(html.Parse(strings.NewReader(v.get(url)))), url)
}

func TestEverySourceFollowsThePriceAndStock(t *testing.T) {
	v := alice(t)
	v.call("PATCH /test/products/blue-kettle", `{"price": "41.05", "stock": 0}`)
	page := v.markup("http://example.com/products/blue-kettle")
	for source, listing := range map[string]catalog.Listing{
		"markup":     schemaorg.NewGraph(page).Offers(page, time.Now())[0].Listing,
		"API":        catalog.FromAPI([]byte(v.get("/api/products/blue-kettle")))[0],
		"feed":       must(merchant.Parse([]byte(v.get("/feed.xml")), time.Now()))[0],
		"UCP search": must(ucp.ParseCatalog(v.do("POST /ucp/catalog/search", `{"query": "kettle"}`).Body.Bytes()))[0],
		"UCP lookup": must(ucp.ParseCatalog(v.do("POST /ucp/catalog/lookup", `{"ids": ["blue-kettle"]}`).Body.Bytes()))[0],
	} {
		for attribute, want := range map[catalog.Attribute]string{catalog.Price: "41.05 USD", catalog.Availability: "out of stock", "color": "Blue"} {
			if got := listing.Values[attribute]; !catalog.Agree(attribute, got, want) {
				t.Errorf("%s: %s is %q, want %q", source, attribute, got, want)
			}
		}
	}
}

func TestListedAddressesAnswerWithValidMarkup(t *testing.T) {
	v := alice(t).as("nobody")
	urls := must(sitemap.Parse([]byte(v.get("/sitemap.xml")))).URLs
	for _, link := range must(llmstxt.Parse([]byte(v.get("/llms.txt")))).Links {
		urls = append(urls, link.URL)
	}
	if len(urls) < 20 {
		t.Errorf("only %v", urls)
	}
	for _, url := range urls {
		if status := v.do("GET "+url, "").Code; status != http.StatusOK {
			t.Errorf("%s: %d", url, status)
		}
		if problems := schemaorg.Validate(v.markup(url)); problems != nil {
			t.Errorf("%s: %+v", url, problems)
		}
	}
	if profile := must(ucp.Parse([]byte(v.get(ucp.Path)))); profile.Problems != nil {
		t.Error(profile.Problems)
	}
}

func TestSchemasPassLint(t *testing.T) {
	lint := func(defects ...string) (problems []toolschema.Problem) {
		for _, operation := range must(openapi.Parse([]byte(alice(t, defects...).get("/openapi.json")))).Operations {
			problems = append(problems, toolschema.Lint(operation.Description, operation.Input)...)
		}
		for _, a := range actions() {
			problems = append(problems, toolschema.Lint(a.Description, must(json.Marshal((&shop{defects: defects}).inputSchema(a.Fields))))...)
		}
		return problems
	}
	if problems := lint(); problems != nil {
		t.Errorf("%+v", problems)
	}
	if lint("vague-inputs") == nil {
		t.Error("vague inputs went unnoticed")
	}
}
