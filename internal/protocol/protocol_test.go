// Package protocol_test holds the tests that span the readers.
package protocol_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/protocol/a2a"
	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/protocol/feed"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/openapi"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/protocol/sitemap"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

var now = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

func second[T any](_ T, err error) error { return err }

func readAll(body []byte) map[string]error {
	return map[string]error{
		"a2a": second(a2a.Parse(body)), "feed": second(feed.Parse(body, now)), "llms.txt": second(llmstxt.Parse(body)),
		"openapi": second(openapi.Parse(body)), "sitemap": second(sitemap.Parse(body)),
		"ucp": second(ucp.Parse(body)), "ucp catalogue": second(ucp.ParseCatalog(body)),
	}
}

func extract(t testing.TB, page, address string) schemaorg.Data {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Skip(err)
	}
	return schemaorg.Extract(root, address)
}

func script(json string) string { return `<script type="application/ld+json">` + json + `</script>` }

func TestCatchAllAnswersAreNotManifests(t *testing.T) {
	for _, body := range []string{"", "<!doctype html><title>App</title>\n# Hello\n<div id=root></div>", "{}", `{"error":"not found"}`, "null", "[]", "OK"} {
		for reader, err := range readAll([]byte(body)) {
			if err == nil {
				t.Errorf("%s accepted %q", reader, body)
			}
		}
	}
}

func TestOffers(t *testing.T) {
	policies := extract(t, script(`{"@context":"https://schema.org","@type":"OnlineStore","name":"S","hasMerchantReturnPolicy":
		{"applicableCountry":"GB","returnPolicyCategory":"https://schema.org/MerchantReturnFiniteReturnWindow","merchantReturnDays":30}}`)+
		script(`{"@context":"https://schema.org","@id":"#ship","@type":"OfferShippingDetails","shippingRate":{"value":4.5,"currency":"GBP"},"shippingDestination":{"addressCountry":"GB"}}`), "https://s.test/terms")
	page := extract(t, script(`{"@context":"https://schema.org","@graph":[{"@type":"Product","name":"Mug","sku":"M","brand":{"name":"Acme"},"offers":{"@id":"#o"}},
		{"@id":"#o","@type":"Offer","availability":"InStock","shippingDetails":{"@id":"/terms#ship"},"priceSpecification":[
		{"price":20,"priceCurrency":"GBP","priceType":"https://schema.org/StrikethroughPrice"},{"price":9,"priceCurrency":"GBP","validForMemberTier":{"name":"gold"}},
		{"price":5,"priceCurrency":"GBP","validThrough":"2026-12-31"},{"price":"15","priceCurrency":"GBP","validThrough":"2027-01-02"}]}]}`), "https://s.test/mug")
	offers := schemaorg.NewGraph(page, policies).Offers(page, now)
	if len(offers) != 1 {
		t.Fatalf("got %+v", offers)
	}
	got := fmt.Sprint(offers[0].Values, offers[0].ValidUntil, offers[0].ReturnGaps, offers[0].ShippingGaps)
	if want := "map[availability:in stock brand:Acme price:15.00 GBP return days:30 shipping price:4.50 GBP]2027-01-02[] [deliveryTime or transitTime]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestValidate(t *testing.T) {
	const context = `"@context":"https://schema.org",`
	for page, want := range map[string]schemaorg.ProblemKind{
		script(`{` + context + `"@type":"Person","name":"A"}`):                         "",
		script(`{` + context + `"@type":"Person","name":"A",}`):                        schemaorg.BadSyntax,
		script(`{"@type":"Person","name":"A"}`):                                        schemaorg.BadContext,
		script(`{` + context + `"@type":"person"}`):                                    schemaorg.BadType,
		script(`{` + context + `"@type":"Person"}`):                                    schemaorg.Missing,
		script(`{` + context + `"@type":"Person","name":"A","birthDate":"1/2/2000"}`):  schemaorg.BadDate,
		script(`{` + context + `"@type":"Offer","price":"$5","priceCurrency":"USD"}`):  schemaorg.BadValue,
		`<p itemscope itemtype="https://schema.org/Person"><b itemprop=name>undefined`: schemaorg.BadValue,
	} {
		problems := schemaorg.Validate(extract(t, page, "https://s.test/"))
		if want == "" && len(problems) != 0 || want != "" && (len(problems) != 1 || problems[0].Kind != want) {
			t.Errorf("%s: got %+v, want %q", page, problems, want)
		}
	}
}

func TestMicrodataThatMultipliesIsRefused(t *testing.T) {
	page := `<p itemscope itemref="n0"></p>`
	for i := range 40 {
		page += fmt.Sprintf(`<p id=n%d itemprop=a itemscope itemref="n%d n%[2]d"></p>`, i, i+1)
	}
	if problems := extract(t, page, "").Problems; len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
}

func TestOpenAPI(t *testing.T) {
	document, err := openapi.Parse([]byte(`
openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, description: Order, example: 7, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}]
    put:
      summary: Change an order
      responses: {200: {description: ok}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
components:
  schemas:
    Order: {type: object, required: [note], properties: {note: {type: string, description: Note}, parent: {$ref: "#/components/schemas/Order"}}}
`))
	if err != nil || document.Server != "/v1" || len(document.Operations) != 1 {
		t.Fatalf("got %+v, %v", document, err)
	}
	operation := document.Operations[0]
	problems := toolschema.Lint(operation.Description, operation.Input)
	if !operation.Writes() || !slices.Equal(operation.Needs, []string{"id", "note"}) || len(problems) != 2 || problems[0].Field != "note" {
		t.Errorf("got %s with %v", operation.Input, problems)
	}
}

func TestFeedsAsPeopleSaveThem(t *testing.T) {
	for _, body := range []string{
		"id\ttitle\tprice\tavailability\nM\tMug\t1299.50 EUR\tin_stock\n",
		"\ufeffMy feed\r\n\r\nID;Title;Price;Availability\r\n\r\nM;Mug;1.299,50 EUR;In Stock\r\n",
		"id,title,price,sale price,sale price effective date,availability\nM,Mug,\"1,299.50 EUR\",5 EUR,2026-01-01/2026-02-01,in stock",
		`<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><entry><id>tag:1</id><g:id>M</g:id><title>Mug</title><g:price>EUR 1299.5</g:price><g:availability>in stock</g:availability></entry></feed>`,
	} {
		listings, err := feed.Parse([]byte(body), now)
		if got := fmt.Sprint(listings); err != nil || got != "[{M Mug  map[availability:in stock price:1299.50 EUR]}]" {
			t.Errorf("%q: got %s, %v", body, got, err)
		}
	}
}

func TestCatalogues(t *testing.T) {
	listings, err := ucp.ParseCatalog([]byte(`{"products":[{"title":"Mug","variants":[{"id":"1","sku":"M","price":{"amount":1500,"currency":"JPY"},"availability":{"available":false},"options":[{"name":"Colour","label":"Blue"}]}]}]}`))
	if got := fmt.Sprint(listings); err != nil || got != "[{M Mug  map[availability:out of stock color:Blue price:1500.00 JPY]}]" {
		t.Errorf("got %s, %v", got, err)
	}
	got := fmt.Sprint(catalog.FromAPI([]byte(`{"data":[{"sku":"M","name":"Mug","price_cents":995,"currency":"usd","inStock":true},{"name":"Alice","id":3}]}`)))
	if got != "[{M Mug  map[availability:available price:9.95 USD]}]" {
		t.Errorf("got %s", got)
	}
}

func TestAgree(t *testing.T) {
	for _, c := range []struct {
		attribute catalog.Attribute
		a, b      string
		want      bool
	}{
		{catalog.Price, "4.00 USD", "4.00", true}, {catalog.Price, "4.00 USD", "4.00 EUR", false}, {catalog.Price, "4.00", "4.01", false},
		{catalog.Availability, "available", "pre-order", true}, {catalog.Availability, "in stock", "pre-order", false}, {catalog.Availability, "available", "out of stock", false},
		{catalog.Availability, "none on hand", "pre-order", true}, {catalog.Availability, "none on hand", "available", false},
		{"capacity", "1.70 LTR", "1.7 litres", true}, {"capacity", "1.7 l", "17 l", false}, {"condition", "NewCondition", "new", true}, {"color", "Blue", "red", false},
	} {
		if catalog.Agree(c.attribute, c.a, c.b) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestEveryWayOfWritingAPriceAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		thousands, units, cents := rapid.IntRange(1, 999).Draw(t, "k"), rapid.IntRange(0, 999).Draw(t, "u"), rapid.IntRange(0, 99).Draw(t, "c")
		want, _ := catalog.ParseAmount(catalog.FromMinorUnits(fmt.Sprint((thousands*1000+units)*100+cents), "USD"))
		for _, layout := range []string{"%d%03d.%02d", "%d,%03d.%02d", "%d.%03d,%02d", "%d\u00a0%03d,%02d"} {
			if got, _ := catalog.ParseWritten(fmt.Sprintf(layout, thousands, units, cents)); got != want || got == "" {
				t.Fatalf("%s: got %s, want %s", layout, got, want)
			}
		}
	})
}

func TestSitemap(t *testing.T) {
	parsed, err := sitemap.Parse([]byte("\ufeff\n<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc> https://s.test/a </loc><lastmod>yesterday</lastmod></url><url><loc>/b</loc></url></urlset>"))
	if err != nil || parsed.Index || !slices.Equal(parsed.URLs, []string{"https://s.test/a"}) || len(parsed.Problems) != 2 {
		t.Errorf("got %+v, %v", parsed, err)
	}
	if parsed, err = sitemap.Parse([]byte("<sitemapindex><sitemap><loc>https://s.test/1.xml</loc></sitemap></sitemapindex>")); err != nil || !parsed.Index || len(parsed.URLs) != 1 {
		t.Errorf("got %+v, %v", parsed, err)
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		"# T\n> s\n## D\n- [a](b): c", "id,price,shipping\n1,2 USD,US::x:1 USD", "<rss><item><id>1</id><price>2</price></item></rss>", "<urlset><url><loc>http://a</loc></url></urlset>",
		`{"ucp":{"services":{"a":[{}]},"capabilities":[{}]}}`, `{"name":"a","url":"b","skills":[{}]}`, `{"products":[{"name":"a","price":"1","variants":[{"price":{"amount":1}}]}]}`,
		`{"swagger":"2.0","paths":{"/":{"post":{"parameters":[{"in":"body","schema":{"$ref":"#/paths"}}]}}}}`,
		script(`{"@type":"Product","@id":"a","offers":{"@id":"a"}}`) + `<p id=a itemscope itemref=a><b itemprop=offers itemscope>`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		readAll(body)
		catalog.FromAPI(body)
		data := extract(t, string(body), "https://s.test/")
		schemaorg.Validate(data)
		for _, offer := range schemaorg.NewGraph(data).Offers(data, now) {
			if price := offer.Values[catalog.Price]; !catalog.Agree(catalog.Price, price, price) {
				t.Errorf("%q differs from itself", price)
			}
		}
	})
}
