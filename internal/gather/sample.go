package gather

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// maxCandidates bounds the addresses that wait to be sampled.
const maxCandidates = 5_000

var errNotFollowed = errors.New("it redirects to an address that is not sampled")

// fetchPage returns a page as served. One that the site supplied and that leads elsewhere has no URL.
func (g *gatherer) fetchPage(ctx context.Context, address string, via evidence.Via) evidence.Page {
	request := fetch.Request{URL: address, Header: http.Header{"Accept": {"text/html,application/xhtml+xml,*/*;q=0.5"}}, MaxBytes: maxPageBytes}
	if via != evidence.ViaUser {
		request.BeforeRedirect = func(target *url.URL) error {
			if next := target.String(); webpage.Origin(next) != g.origin || !webpage.MayVisit(next) || !g.mayCrawl(next) {
				return errNotFollowed
			}
			return nil
		}
	}
	record, response, err := g.exchange(ctx, request)
	if errors.Is(err, errNotFollowed) {
		return evidence.Page{}
	}
	if record.OK() && strings.Contains(strings.ToLower(cmp.Or(record.Headers["content-type"], http.DetectContentType(response.Body))), "html") {
		record.Body = string(response.HTML())
	}
	return evidence.Page{Exchange: record, Via: via}
}

type candidate struct {
	address, shape string
	via            evidence.Via
}

// frontier picks pages so that the sample spreads over the site's kinds of page.
type frontier struct {
	waiting []candidate
	known   map[string]bool
	taken   map[string]int
	// withheld counts the addresses that robots.txt closes to us.
	withheld int
}

// shapeOf groups addresses that probably share a template.
func shapeOf(address string) string {
	path, _, hasQuery := strings.Cut(strings.TrimPrefix(address, webpage.Origin(address)), "?")
	segments := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case hasQuery:
		return "query"
	case len(segments) == 1:
		return "top"
	}
	return fmt.Sprint(segments[0], "/", len(segments))
}

func (f *frontier) cost(c candidate) int {
	switch c.shape {
	case "top": // about, contact and terms all differ
		return f.taken[c.shape]
	case "query": // mostly another order of a page already seen
		return 20 + 3*f.taken[c.shape]
	}
	return 3 * f.taken[c.shape]
}

func (g *gatherer) offer(f *frontier, addresses []string, via evidence.Via) {
	for _, address := range addresses {
		if f.known[address] || len(f.waiting) >= maxCandidates || webpage.Origin(address) != g.origin || !webpage.MayVisit(address) {
			continue
		}
		if f.known[address] = true; g.mayCrawl(address) {
			f.waiting = append(f.waiting, candidate{address, shapeOf(address), via})
		} else {
			f.withheld++
		}
	}
}

// take returns up to count candidates, those that came by the preferred way first.
func (f *frontier) take(count int, preferred evidence.Via) []candidate {
	var batch []candidate
	for len(batch) < count && len(f.waiting) > 0 {
		rank := func(c candidate) int {
			if c.via != preferred {
				return f.cost(c) + 10*MaxPages
			}
			return f.cost(c)
		}
		best := slices.MinFunc(f.waiting, func(a, b candidate) int { return cmp.Compare(rank(a), rank(b)) })
		f.waiting = slices.DeleteFunc(f.waiting, func(c candidate) bool { return c == best })
		f.taken[best.shape]++
		batch = append(batch, best)
	}
	return batch
}

// sample follows links, and keeps the last quarter of the sample for pages that only the sitemap names.
func (g *gatherer) sample(ctx context.Context, first evidence.Page) {
	g.add(ctx, append([]evidence.Page{first}, each(g.URLs[1:], func(address string) evidence.Page { return g.fetchPage(ctx, address, evidence.ViaUser) })...))
	if g.site.Declared {
		return
	}
	f := &frontier{known: map[string]bool{first.URL: true, first.FinalURL: true}, taken: map[string]int{}}
	listed := g.listed
	byLinks := g.Pages - min(g.Pages/4, len(listed))
	// Addresses that bring no new page use up attempts, so that the loop ends.
	for read, attempts := 0, 0; len(g.site.Pages) < g.Pages && attempts < 3*g.Pages && ctx.Err() == nil; {
		for ; read < len(g.documents); read++ {
			page := g.documents[read]
			f.known[page.FinalURL] = true
			g.offer(f, page.Targets(page.Find("a[href], area[href]").Not("[rel~=nofollow], [download], [data-method], [data-turbo-method], [data-confirm]")), evidence.ViaLink)
		}
		room, preferred := byLinks-len(g.site.Pages), evidence.ViaLink
		if room <= 0 || len(f.waiting) == 0 {
			g.offer(f, listed, evidence.ViaSitemap)
			room, preferred, listed = g.Pages-len(g.site.Pages), evidence.ViaSitemap, nil
		}
		batch := f.take(min(room, 2*parallel), preferred)
		if attempts += len(batch); len(batch) == 0 {
			break
		}
		g.add(ctx, each(batch, func(c candidate) evidence.Page { return g.fetchPage(ctx, c.address, c.via) }))
	}
	if len(f.waiting) > 0 {
		g.limitation("The site has at least %s outside the sample.", state.Count(len(f.waiting), "more page"))
	}
	if f.withheld > 0 {
		g.limitation("robots.txt kept %s out of the sample.", state.Count(f.withheld, "page"))
	}
}

// add renders a batch of pages and puts them into the sample.
func (g *gatherer) add(ctx context.Context, batch []evidence.Page) {
	from := len(g.site.Pages)
	for _, page := range batch {
		known := slices.ContainsFunc(g.site.Pages, func(p evidence.Page) bool { return p.FinalURL == page.FinalURL })
		// Many links lead to one login page. A named page or a sitemap entry that does so is worth recording.
		if page.URL == "" || known && page.Via == evidence.ViaLink && !slices.Contains(g.listed, page.URL) {
			continue
		}
		if known {
			page.Body = ""
		}
		if page.Truncated && page.Body != "" {
			g.limitation("Only the first %d MiB of the source of %s were read.", maxPageBytes>>20, page.URL)
		}
		g.site.Pages = append(g.site.Pages, page)
	}
	var fresh []*evidence.Page
	for i := from; i < len(g.site.Pages); i++ {
		if g.site.Pages[i].Body != "" {
			fresh = append(fresh, &g.site.Pages[i])
		}
	}
	g.documents = append(g.documents, each(fresh, func(page *evidence.Page) document {
		markup := page.Body
		if rendering, err := g.renderer.render(ctx, page.FinalURL, page == &g.site.Pages[0]); err != nil {
			page.RenderFailure = err.Error()
		} else {
			page.Rendering, markup = rendering, rendering.HTML
		}
		return document{webpage.Parse(markup, page.FinalURL), page.Exchange}
	})...)
	g.Progress("read %s\n", state.Count(len(g.site.Pages), "page"))
}
