package score

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/protocol/sitemap"
	"github.com/journeyproof/journeyproof/internal/robots"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// site is a gathered site, parsed once for all the checks.
type site struct {
	*evidence.Site
	origin string
	pages  []*page
	// readable are the pages that answered with HTML.
	readable []*page
	graph    *schemaorg.Graph

	robotsAnswer evidence.Exchange
	robots       *robots.File
	sitemaps     sitemaps
	manifests
}

type page struct {
	*evidence.Page
	name string
	// source is as served. shown is as rendered, or the source where it was not.
	source, shown *webpage.Page
	data          schemaorg.Data
	offers        []schemaorg.Offer
	claims        claims
}

type sitemaps struct {
	valid        int
	listed       map[string]bool
	faults, gaps lines
}

func readSite(gathered *evidence.Site) *site {
	s := &site{Site: gathered, origin: webpage.Origin(gathered.URL)}
	var data []schemaorg.Data
	for i := range gathered.Pages {
		p := &page{Page: &gathered.Pages[i], name: s.short(gathered.Pages[i].URL)}
		s.pages = append(s.pages, p)
		if !p.OK() || p.Body == "" {
			continue
		}
		p.source = webpage.Parse(p.Body, p.FinalURL)
		if p.shown = p.source; p.Rendering != nil {
			p.shown = webpage.Parse(p.Rendering.HTML, p.FinalURL)
		}
		p.data = schemaorg.Extract(p.shown.Root(), p.FinalURL)
		s.readable, data = append(s.readable, p), append(data, p.data)
	}
	s.graph = schemaorg.NewGraph(data...)
	for _, p := range s.readable {
		switch p.offers = s.graph.Offers(p.data, s.GatheredAt); {
		case p.Rendering == nil:
		case len(p.offers) > 1: // a list's prices are often inside its links
			p.claims = readClaims(p.Rendering.Text, p.shown)
		default:
			p.claims = readClaims(p.Rendering.OwnText, p.shown)
		}
	}
	for _, resource := range s.resources(evidence.RobotsFile) {
		s.robotsAnswer = resource.Exchange
	}
	s.robots = robots.FromResponse(s.robotsAnswer.Status, []byte(s.robotsAnswer.Body))
	s.readSitemaps()
	s.readManifests()
	return s
}

func (s *site) resources(kind evidence.ResourceKind) []evidence.Resource {
	return slices.DeleteFunc(slices.Clone(s.Resources), func(r evidence.Resource) bool { return r.Kind != kind })
}

// short drops the site's own origin from an address.
func (s *site) short(address string) string {
	if path, ok := strings.CutPrefix(address, s.origin+"/"); ok {
		return "/" + path
	}
	return address
}

// outcome words an exchange that brought nothing.
func (s *site) outcome(e evidence.Exchange) string {
	if e.Status == 0 {
		return fmt.Sprintf("%s gave no answer (%s)", s.short(e.URL), cmp.Or(e.Failure, "not fetched"))
	}
	return fmt.Sprintf("%s answered %d", s.short(e.URL), e.Status)
}

func (s *site) allows(agent, address string) bool {
	target, err := url.Parse(address)
	return err == nil && s.robots.Allows(agent, target)
}

func (s *site) readSitemaps() {
	s.sitemaps.listed = map[string]bool{}
	for _, resource := range s.resources(evidence.SitemapFile) {
		parsed, err := sitemap.Parse([]byte(resource.Body))
		switch {
		case resource.Inaccessible():
			s.sitemaps.gaps.add("sitemap %s", s.outcome(resource.Exchange))
		case resource.Truncated:
			s.sitemaps.gaps.add("sitemap %s is too large to read", s.short(resource.URL))
		case !resource.OK():
			if resource.Declared {
				s.sitemaps.faults.add("sitemap %s", s.outcome(resource.Exchange))
			}
		case err != nil:
			if resource.Declared || strings.Contains(resource.Headers["content-type"], "xml") {
				s.sitemaps.faults.add("sitemap %s: %v", s.short(resource.URL), err)
			}
		default:
			s.sitemaps.valid++
			for _, problem := range parsed.Problems {
				s.sitemaps.faults.add("sitemap %s: %s", s.short(resource.URL), problem)
			}
			for _, address := range parsed.URLs {
				if !parsed.Index {
					s.sitemaps.listed[webpage.Resolve("", address)] = true
				}
			}
		}
	}
}

// directives returns the robots directives that bind search crawlers, from headers and meta elements.
func (p *page) directives() []string {
	var texts []string
	for header := range strings.Lines(strings.ToLower(p.Headers["x-robots-tag"])) {
		// A header may be addressed to one crawler, as in "gptbot: noindex".
		agent, rest, scoped := strings.Cut(header, ":")
		if agent = strings.TrimSpace(agent); !scoped || strings.ContainsAny(agent, ", ") || strings.HasPrefix(agent, "max-") {
			texts = append(texts, header)
		} else if agent == "googlebot" || agent == "bingbot" {
			texts = append(texts, rest)
		}
	}
	for _, document := range []*webpage.Page{p.source, p.shown} {
		if document != nil {
			texts = slices.Concat(texts, document.Meta("robots"), document.Meta("googlebot"), document.Meta("bingbot"))
		}
	}
	joined := strings.ReplaceAll(strings.ToLower(strings.Join(texts, ",")), ": ", ":")
	return strings.Fields(strings.ReplaceAll(joined, ",", " "))
}

func (p *page) noindex() bool {
	return slices.ContainsFunc(p.directives(), func(d string) bool { return d == "noindex" || d == "none" })
}

func (p *page) canonicals() []string {
	targets := webpage.HeaderLinks(p.Headers["link"], p.FinalURL, "canonical")
	if p.source != nil {
		targets = slices.Concat(targets, p.source.Related("canonical"), p.shown.Related("canonical"))
	}
	return distinct(targets)
}

// pageAt returns the sampled page that an address leads to, or nil.
func (s *site) pageAt(address string) *page {
	asked := slices.IndexFunc(s.pages, func(p *page) bool { return p.URL == address || p.FinalURL == address })
	if asked < 0 {
		return nil
	}
	// Of several addresses that redirect to one page, the first holds it.
	return s.pages[slices.IndexFunc(s.pages, func(p *page) bool { return p.FinalURL == s.pages[asked].FinalURL })]
}

// unseen lists the pages that should have been judged and could not be.
func (s *site) unseen() lines {
	var gaps lines
	for _, p := range s.pages {
		switch {
		case p.Inaccessible() && (p.Via != evidence.ViaLink || p.Status != 401 && p.Status != 403):
			gaps.add("%s", s.outcome(p.Exchange))
		case p.source != nil && p.Rendering == nil:
			gaps.add("%s was not rendered: %s", p.name, p.RenderFailure)
		}
	}
	if len(s.readable) == 0 {
		gaps.add("no page could be read")
	}
	return gaps
}
