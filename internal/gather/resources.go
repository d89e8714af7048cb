package gather

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/protocol/sitemap"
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
	next := want(evidence.SitemapFile, true, resolveAll(g.origin, g.robots.Sitemaps)...)
	if len(next) == 0 {
		next = want(evidence.SitemapFile, false, g.origin+"/sitemap.xml")
	}
	for range 2 { // an index may not list another
		files := g.fetchAll(ctx, next)
		next = nil
		for _, file := range files {
			if parsed, _ := sitemap.Parse([]byte(file.Body)); parsed.Index {
				next = append(next, want(evidence.SitemapFile, true, resolveAll(g.origin, parsed.URLs)...)...)
			} else {
				// Each file gets a share, or the first would fill the frontier.
				listed = append(listed, resolveAll(g.origin, parsed.URLs[:min(len(parsed.URLs), MaxPages)])...)
			}
		}
	}
	return listed
}

func resolveAll(base string, references []string) []string {
	addresses := make([]string, len(references))
	for i, reference := range references {
		addresses[i] = webpage.Resolve(base, reference)
	}
	return addresses
}
