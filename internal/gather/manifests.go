package gather

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/protocol/a2a"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

func (g *gatherer) readManifests(ctx context.Context) {
	conventional := g.fetchAll(ctx,
		want(evidence.UCPProfile, false, g.origin+ucp.Path), want(evidence.LLMsText, false, g.origin+"/llms.txt"),
		want(evidence.AgentCard, false, resolveAll(g.origin, a2a.Paths)...))
	apis, feeds, servers := slices.Clone(g.OpenAPI), slices.Clone(g.Feeds), slices.Clone(g.MCP)
	var profile ucp.Profile
	for _, resource := range conventional {
		switch resource.Kind {
		case evidence.UCPProfile:
			profile, _ = ucp.Parse([]byte(resource.Body))
		case evidence.LLMsText:
			file, _ := llmstxt.Parse([]byte(resource.Body))
			for _, link := range file.Links {
				address := webpage.Resolve(resource.FinalURL, link.URL)
				// It links to other people's documents too.
				switch name := strings.ToLower(path.Base(address)); {
				case webpage.Origin(address) != g.origin:
				case namesOpenAPI(address):
					apis = append(apis, address)
				case name == "mcp":
					servers = append(servers, address)
				case strings.Contains(strings.ToLower(link.Title+name), "feed"):
					feeds = append(feeds, address)
				}
			}
		}
	}
	var cards []string
	if endpoint := profile.Service("a2a").Endpoint; endpoint != "" {
		cards = append(cards, webpage.Resolve(g.origin, endpoint))
	}
	if endpoint := profile.Service("mcp").Endpoint; endpoint != "" {
		servers = append(servers, webpage.Resolve(g.origin, endpoint))
	}
	for _, page := range g.documents {
		apis = slices.Concat(apis, page.Related("service-desc"), webpage.HeaderLinks(page.Headers["link"], page.FinalURL, "service-desc"), g.mentionedAPIs(page.Page))
		feeds = append(feeds, page.Related("alternate", "application/rss+xml", "application/atom+xml", "text/tab-separated-values")...)
	}
	if len(apis) == 0 {
		apis = g.apisBehindDocs(ctx)
	}
	var guessed []string
	if len(apis) == 0 {
		guessed = resolveAll(g.origin, []string{"/openapi.json", "/openapi.yaml", "/swagger.json"})
	}
	found := g.fetchAll(ctx, want(evidence.OpenAPIFile, true, apis...), want(evidence.OpenAPIFile, false, guessed...),
		want(evidence.ProductFeed, true, feeds...), want(evidence.AgentCard, true, cards...))
	g.askForProducts(ctx, profile, found)
	servers = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(servers))), func(address string) bool { return address == "" })
	g.site.MCP = each(servers[:min(len(servers), maxOfKind)], func(endpoint string) evidence.MCPServer { return g.listTools(ctx, endpoint) })
}

func namesOpenAPI(address string) bool {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(address)), "?")
	return (strings.Contains(name, "openapi") || strings.Contains(name, "swagger")) && slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(name))
}

// mentionedAPIs looks in every attribute, since documentation viewers each have their own.
func (g *gatherer) mentionedAPIs(page *webpage.Page) (addresses []string) {
	for node := range page.Root().Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		for _, attribute := range node.Attr {
			if namesOpenAPI(attribute.Val) && !strings.Contains(attribute.Val, " ") && webpage.Origin(page.Resolve(attribute.Val)) == g.origin {
				addresses = append(addresses, page.Resolve(attribute.Val))
			}
		}
	}
	return addresses
}

// apisBehindDocs follows the first link that looks like an API's documentation.
func (g *gatherer) apisBehindDocs(ctx context.Context) []string {
	for _, page := range g.documents {
		for _, address := range page.Targets(page.Find("a[href*=swagger], a[href*=openapi], a[href*=redoc], a[href*=api-docs], a[href*='api/docs']")) {
			if webpage.Origin(address) == g.origin && webpage.MayVisit(address) && g.mayCrawl(address) {
				docs := g.fetchPage(ctx, address, evidence.ViaLink)
				return g.mentionedAPIs(webpage.Parse(docs.Body, docs.FinalURL))
			}
		}
	}
	return nil
}
