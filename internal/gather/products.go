package gather

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/protocol/openapi"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

const (
	// maxAsked bounds the products that are looked up one by one.
	maxAsked = 100
	// lookupBatch is the batch that every UCP business should accept.
	lookupBatch = 10
)

// askForProducts asks the site's live sources about the sample's products.
func (g *gatherer) askForProducts(ctx context.Context, profile ucp.Profile, resources []evidence.Resource) {
	var ids, queries []string
	for _, page := range g.documents {
		data := schemaorg.Extract(page.Root(), page.FinalURL)
		offers := schemaorg.NewGraph(data).Offers(data, g.Now)
		for _, offer := range offers {
			if offer.ID != "" && !slices.Contains(ids, offer.ID) && len(ids) < maxAsked {
				ids = append(ids, offer.ID)
			}
		}
		if len(offers) > 0 {
			queries = append(queries, page.Related("alternate", "application/json")...)
		}
	}
	for _, resource := range resources {
		if resource.Kind == evidence.OpenAPIFile {
			document, _ := openapi.Parse([]byte(resource.Body))
			queries = append(queries, productQueries(document, resource.FinalURL, ids)...)
		}
	}
	g.fetchAll(ctx, want(evidence.ProductQuery, true, queries...))

	endpoint := strings.TrimSuffix(profile.Service("rest").Endpoint, "/")
	switch {
	case endpoint == "":
	case profile.Supports(ucp.CatalogLookup) && len(ids) > 0:
		for batch := range slices.Chunk(ids, lookupBatch) {
			g.askCatalog(ctx, endpoint+"/catalog/lookup", map[string][]string{"ids": batch})
		}
	case profile.Supports(ucp.CatalogSearch):
		g.askCatalog(ctx, endpoint+"/catalog/search", map[string][]string{})
	}
}

// productQueries returns the GET requests that read products: lists, and look-ups by one path parameter.
func productQueries(document openapi.Document, documentURL string, ids []string) (queries []string) {
	base := strings.TrimSuffix(webpage.Resolve(documentURL, cmp.Or(document.Server, "/")), "/")
	nouns := []string{"product", "products", "catalog", "catalogue", "inventory", "stock", "offers", "availability"}
	for _, operation := range document.Operations {
		named := strings.FieldsFunc(strings.ToLower(operation.Path), func(r rune) bool { return r == '/' })
		named = slices.DeleteFunc(named, func(segment string) bool { return strings.HasPrefix(segment, "{") })
		if operation.Method != http.MethodGet || len(named) == 0 || !slices.Contains(nouns, strings.TrimSuffix(named[len(named)-1], ".json")) {
			continue
		}
		switch placeholders := strings.Count(operation.Path, "{"); {
		case placeholders == 0 && len(operation.Needs) == 0:
			queries = append(queries, webpage.Resolve("", base+operation.Path))
		case placeholders == 1 && len(operation.Needs) == 1:
			for _, id := range ids {
				queries = append(queries, webpage.Resolve("", base+strings.Replace(operation.Path, "{"+operation.Needs[0]+"}", url.PathEscape(id), 1)))
			}
		}
	}
	return queries
}

// askCatalog sends the only POST that gathering makes besides MCP's: UCP defines it as a read.
func (g *gatherer) askCatalog(ctx context.Context, address string, question map[string][]string) {
	body, _ := json.Marshal(question)
	address = webpage.Resolve(g.origin, address)
	g.site.Resources = append(g.site.Resources, g.fetchResource(ctx, wanted{evidence.UCPCatalog, address, true}, fetch.Request{
		Method: http.MethodPost, URL: address, Body: body, NoRedirects: true, Header: http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json"}, "Request-Id": {uuid.NewString()},
			"Ucp-Agent": {`profile="https://journeyproof.invalid/ucp"`},
		},
	}))
}
