// Package gather collects the facts for an assessment: a sample of pages, as
// served and as rendered, and the site's manifests. It only reads, and calls no tool.
package gather

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/robots"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// Limits on one assessment.
const (
	MaxPages     = 500
	maxPageBytes = 8 << 20
	maxFileBytes = 32 << 20
	// parallel is how many requests, and tabs, are at work at once.
	parallel = 4
)

const agent = "journeyproof"

// Options say what to gather.
type Options struct {
	// URLs are absolute and of one origin. Several are the whole sample; one starts a sample of Pages.
	URLs  []string
	Pages int
	// LabPages is how many pages are measured on an emulated phone.
	LabPages int
	// MCP, OpenAPI and Feeds are addresses that the user declares.
	MCP, OpenAPI, Feeds []string
	// Origins may be private, like the addresses above.
	Origins []string
	// Headers are sent to HeaderOrigin alone.
	Headers      map[string]string
	HeaderOrigin string
	// Browser is the binary to start. Without one, pages are read as served.
	Browser  string
	Version  string
	Now      time.Time
	Progress func(format string, args ...any)
}

type gatherer struct {
	Options
	client   *fetch.Client
	renderer *renderer
	site     *evidence.Site
	origin   string
	robots   *robots.File
	// listed are the first pages of each sitemap.
	listed []string
	// documents are the sampled pages that hold HTML, as rendered if they were.
	documents []document
	fetched   map[string]bool
}

type document struct {
	*webpage.Page
	evidence.Exchange
}

// Site gathers a site. It fails only if the first address gives no answer, the browser does not start, or ctx ends.
func Site(ctx context.Context, options Options) (*evidence.Site, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	g := &gatherer{Options: options, fetched: map[string]bool{}, client: fetch.New(fetch.Options{
		UserAgent: agent + "/" + options.Version, Sites: slices.Concat(options.URLs, options.MCP, options.OpenAPI, options.Feeds, options.Origins),
		MaxBytes: maxFileBytes, MaxRedirects: 10,
	})}
	defer g.client.Close()
	g.renderer = g.startRenderer(ctx)
	defer g.renderer.close()

	first := g.fetchPage(ctx, options.URLs[0], evidence.ViaUser)
	if first.Status == 0 {
		return nil, fmt.Errorf("%s gave no answer: %s", first.URL, first.Failure)
	}
	g.origin = webpage.Origin(first.FinalURL)
	g.site = &evidence.Site{URL: first.FinalURL, GatheredAt: options.Now.UTC(), Declared: len(options.URLs) > 1 || options.Pages == 1, Limit: options.Pages}
	g.listed = g.readSitemaps(ctx)
	if <-g.renderer.ready; g.renderer.err != nil && options.Browser != "" {
		return nil, g.renderer.err
	}
	g.sample(ctx, first)
	g.readManifests(ctx)
	g.measure(ctx)
	g.site.Browser = g.renderer.product()
	return g.site, ctx.Err()
}

func (g *gatherer) limitation(format string, args ...any) {
	g.site.Limitations = append(g.site.Limitations, fmt.Sprintf(format, args...))
}

func (g *gatherer) mayCrawl(address string) bool {
	target, err := url.Parse(address)
	return err == nil && g.robots.Allows(agent, target)
}

func (g *gatherer) addHeaders(header http.Header, address string) {
	if webpage.Origin(address) == g.HeaderOrigin {
		for name, value := range g.Headers {
			header.Set(name, value)
		}
	}
}

// exchange sends a request and records what came of it. The response is nil if there was none.
func (g *gatherer) exchange(ctx context.Context, request fetch.Request) (evidence.Exchange, *fetch.Response, error) {
	g.addHeaders(request.Header, request.URL)
	record := evidence.Exchange{URL: request.URL, FinalURL: request.URL}
	response, err := g.client.Do(ctx, request)
	if err != nil {
		record.Failure = err.Error()
		return record, nil, err
	}
	record.FinalURL, record.Status, record.Truncated = webpage.Resolve("", response.URL.String()), response.Status, response.Truncated
	record.Headers = map[string]string{}
	for _, name := range []string{"content-type", "cache-control", "age", "link", "x-robots-tag"} {
		if values := response.Header.Values(name); len(values) > 0 {
			record.Headers[name] = strings.Join(values, "\n")
		}
	}
	return record, response, nil
}

// each runs work on every item, a few at a time, and returns the results in order.
func each[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait()
	return results
}
