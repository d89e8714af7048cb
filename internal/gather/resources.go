package gather

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/protocol/a2a"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/sitemap"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/robots"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// How many resources of one kind the site can make us fetch.
const (
	maxOfKind  = 6
	maxQueries = 2 * MaxPages
)

type wanted struct {
	kind     evidence.ResourceKind
	address  string
	declared bool
}

func want(kind evidence.ResourceKind, declared bool, addresses ...string) []wanted {
	var list []wanted
	for _, address := range addresses {
		list = append(list, wanted{kind, address, declared})
	}
	return list
}

// fetchAll records the resources that have not been fetched yet, and returns those that answered.
func (g *gatherer) fetchAll(ctx context.Context, lists ...[]wanted) []evidence.Resource {
	var fresh []wanted
	counts, skipped := map[evidence.ResourceKind]int{}, 0
	for _, w := range slices.Concat(lists...) {
		key, limit := string(w.kind)+" "+w.address, maxOfKind
		if w.kind == evidence.ProductQuery {
			limit = maxQueries
		}
		if w.address == "" || g.fetched[key] {
			continue
		}
		g.fetched[key] = true
		if counts[w.kind]++; counts[w.kind] > limit {
			skipped++
		} else {
			fresh = append(fresh, w)
		}
	}
	if skipped > 0 {
		g.limitation("The site names %s than were read.", state.Count(skipped, "more sitemap, feed or API file"))
	}
	resources := each(fresh, func(w wanted) evidence.Resource {
		request := fetch.Request{URL: w.address, Header: http.Header{"Accept": {"application/json, application/xml, text/plain, */*;q=0.5"}}}
		return g.fetchResource(ctx, w, request)
	})
	g.site.Resources = append(g.site.Resources, resources...)
	return slices.DeleteFunc(resources, func(r evidence.Resource) bool { return !r.OK() })
}

func (g *gatherer) fetchResource(ctx context.Context, w wanted, request fetch.Request) evidence.Resource {
	switch w.kind {
	case evidence.RobotsFile:
		request.MaxBytes = robots.MaxBytes
	case evidence.ProductQuery:
		request.MaxBytes = 2 << 20
	}
	record, response, _ := g.exchange(ctx, request)
	if record.OK() {
		body := response.Body
		// Sitemaps and feeds are often published as .gz files.
		if reader, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			body, err = io.ReadAll(io.LimitReader(reader, maxFileBytes))
			record.Truncated = record.Truncated || err != nil || len(body) == maxFileBytes
		}
		if !utf8.Valid(body) && !record.Truncated {
			response.Body = body
			body = response.HTML()
		}
		if !record.Truncated || w.kind == evidence.RobotsFile {
			record.Body = strings.TrimPrefix(string(body), "\ufeff")
		}
	}
	return evidence.Resource{Exchange: record, Kind: w.kind, Declared: w.declared}
}

// readSitemaps reads robots.txt and the sitemaps, and returns the pages that they list.
func (g *gatherer) readSitemaps(ctx context.Context) (listed []string) {
	g.fetchAll(ctx, want(evidence.RobotsFile, false, g.origin+"/robots.txt"))
	answer := g.site.Resources[0]
	g.robots = robots.FromResponse(answer.Status, []byte(answer.Body))
	next := want(evidence.SitemapFile, true, g.resolveAll(g.origin, g.robots.Sitemaps)...)
	if len(next) == 0 {
		next = want(evidence.SitemapFile, false, g.origin+"/sitemap.xml")
	}
	for range 2 { // an index may not list another
		files := g.fetchAll(ctx, next)
		next = nil
		for _, file := range files {
			if parsed, _ := sitemap.Parse([]byte(file.Body)); parsed.Index {
				next = append(next, want(evidence.SitemapFile, true, g.resolveAll(g.origin, parsed.URLs)...)...)
			} else {
				// Each file gets a share, or the first would fill the frontier.
				listed = append(listed, g.resolveAll(g.origin, parsed.URLs[:min(len(parsed.URLs), MaxPages)])...)
			}
		}
	}
	return listed
}

func (g *gatherer) resolveAll(base string, references []string) []string {
	addresses := make([]string, len(references))
	for i, reference := range references {
		addresses[i] = webpage.Resolve(base, reference)
	}
	return addresses
}

func (g *gatherer) readManifests(ctx context.Context) {
	conventional := g.fetchAll(ctx,
		want(evidence.UCPProfile, false, g.origin+ucp.Path), want(evidence.LLMsText, false, g.origin+"/llms.txt"),
		want(evidence.AgentCard, false, g.resolveAll(g.origin, a2a.Paths)...))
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
		guessed = g.resolveAll(g.origin, []string{"/openapi.json", "/openapi.yaml", "/swagger.json"})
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
