package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// intended reports whether the page is meant to be indexed. One that was only
// linked to, such as a cart, may keep crawlers out on purpose.
func (s *site) intended(p *page) bool { return p.Via != evidence.ViaLink || s.sitemaps.listed[p.URL] }

func (s *site) indexability() Finding {
	const fix = "Let every page that should be found answer 200, with no noindex, no robots.txt block and one canonical that can be indexed."
	if s.robotsAnswer.Status == 0 || s.robotsAnswer.Status == 429 {
		return found(method.Unknown, "%s", s.outcome(s.robotsAnswer))
	}
	if s.robotsAnswer.Status >= 500 {
		return found(method.Fail, "%s, which tells crawlers to fetch nothing", s.outcome(s.robotsAnswer)).fixedBy("Serve robots.txt with 200 or 404.")
	}
	var t tally
	for _, p := range s.pages {
		blocks := s.blocks(p)
		switch {
		case s.pageAt(p.URL) != p:
		case p.Inaccessible() && s.intended(p):
			t.gaps.add("%s", s.outcome(p.Exchange))
		case len(blocks) > 0 && !s.intended(p):
			t.notes.add("taken as not meant for search: %s", blocks[0])
		default:
			t.checked++
			t.faults = slices.Concat(t.faults, blocks, s.canonicalFaults(p))
			if len(blocks) > 0 {
				t.failed++
			}
		}
	}
	return t.graded(fmt.Sprintf("nothing keeps the %s out of an index", state.Count(t.checked, "sampled page")), "pages meant for search are blocked or send mixed signals", fix)
}

func (s *site) blocks(p *page) lines {
	var blocks lines
	if !p.OK() {
		blocks.add("%s", s.outcome(p.Exchange))
	}
	if p.noindex() {
		blocks.add("%s says noindex", p.name)
	}
	for _, crawler := range []string{"Googlebot", "Bingbot"} {
		if !s.allows(crawler, p.FinalURL) {
			blocks.add("robots.txt keeps %s from %s", crawler, p.name)
		}
	}
	return blocks
}

func (s *site) canonicalFaults(p *page) lines {
	var faults lines
	switch canonicals := p.canonicals(); {
	case len(canonicals) > 1:
		faults.add("%s names several canonicals: %s", p.name, strings.Join(canonicals, ", "))
	case len(canonicals) == 0 || canonicals[0] == p.FinalURL:
	case webpage.Origin(canonicals[0]) != s.origin:
		faults.add("%s names a canonical on another origin, %s", p.name, canonicals[0])
	default:
		if target := s.pageAt(canonicals[0]); target != nil && !target.Inaccessible() && len(s.blocks(target)) > 0 {
			faults.add("the canonical of %s cannot be indexed: %s", p.name, s.blocks(target)[0])
		}
	}
	return faults
}

// reach follows links from the first page. whole is set when that left no link unfollowed.
func (s *site) reach() (linked map[string]bool, whole bool) {
	linked, whole = map[string]bool{s.pages[0].URL: true, s.pages[0].FinalURL: true}, true
	for queue := s.pages[:1:1]; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.shown == nil {
			whole = whole && !p.Inaccessible()
			continue
		}
		whole = whole && p.Rendering != nil
		for _, target := range p.shown.Targets(p.shown.Find("a[href], area[href]")) {
			if linked[target] || webpage.Origin(target) != s.origin {
				continue
			}
			linked[target] = true
			if next := s.pageAt(target); next != nil {
				linked[next.FinalURL] = true
				queue = append(queue, next)
			} else if webpage.MayVisit(target) {
				whole = false
			}
		}
	}
	return linked, whole
}

func (s *site) structure() Finding {
	if s.pages[0].shown == nil {
		return found(method.Unknown, "the first page could not be read")
	}
	t := tally{faults: slices.Clone(s.sitemaps.faults), gaps: slices.Clone(s.sitemaps.gaps)}
	linked, whole := s.reach()
	for _, p := range s.pages {
		t.checked++
		reached := linked[p.URL] || linked[p.FinalURL]
		switch {
		case p.Inaccessible():
			if s.intended(p) {
				t.gaps.add("%s", s.outcome(p.Exchange))
			}
			t.checked--
			continue
		case !p.OK() && reached:
			t.faults.add("broken link: %s", s.outcome(p.Exchange))
			t.failed++
		case !p.OK() || reached || p.Via == evidence.ViaLink:
		case whole:
			t.faults.add("no chain of links leads to %s", p.name)
			t.failed++
		case p.Via == evidence.ViaUser:
			t.gaps.add("no sampled page links to %s; add the page that does to the sample", p.name)
		default:
			t.notes.add("%s was sampled to check the sitemap; links to it may lie outside the sample", p.name)
		}
		if s.sitemaps.listed[p.URL] {
			t.faults = append(t.faults, s.entryFaults(p)...)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(s.sitemaps.listed)) {
		if webpage.Origin(address) != s.origin {
			t.faults.add("the sitemap lists addresses on another origin, such as %s", address)
			break
		}
	}
	if s.sitemaps.valid == 0 {
		t.notes.add("the site has no sitemap")
	}
	return t.graded("the sampled links work, and no sampled sitemap entry is inconsistent", "some pages are broken, hard to reach or wrongly listed",
		"Mend broken links, link to every page that matters, and list only canonical pages that answer 200 in the sitemap.")
}

func (s *site) entryFaults(p *page) lines {
	var faults lines
	switch blocks, canonicals := s.blocks(p), p.canonicals(); {
	case len(blocks) > 0:
		faults.add("in the sitemap, but %s", blocks[0])
	case p.FinalURL != p.URL:
		faults.add("in the sitemap, but %s redirects to %s", p.name, s.short(p.FinalURL))
	case len(canonicals) == 1 && canonicals[0] != p.URL:
		faults.add("in the sitemap, but the canonical of %s is %s", p.name, s.short(canonicals[0]))
	}
	return faults
}

func (s *site) delivery() Finding {
	var t tally
	for _, p := range s.readable {
		lab := p.Lab
		if lab == nil {
			continue
		}
		if lab.Failure != "" {
			t.gaps.add("%s could not be measured: %s", p.name, lab.Failure)
			continue
		}
		t.checked++
		poor := false
		for _, metric := range []struct {
			method.Threshold
			value float64
		}{{method.FCP, lab.FCP}, {method.LCP, lab.LCP}, {method.TBT, lab.TBT}, {method.CLS, lab.CLS}} {
			if metric.value > metric.Good {
				t.faults.add("%s: %s is %g%s; good is up to %g", p.name, metric.Metric, metric.value, metric.Unit, metric.Good)
			}
			poor = poor || metric.value > metric.Poor
		}
		if len(p.shown.Meta("viewport")) == 0 {
			t.faults.add("%s has no viewport meta element, so a phone shows it zoomed out", p.name)
			poor = true
		} else if lab.Width > lab.Screen+1 {
			t.faults.add("%s is %d px wide on a %d px screen", p.name, lab.Width, lab.Screen)
		}
		if poor {
			t.failed++
		}
		t.notes.add("lab, %s: FCP %g ms, LCP %g ms, TBT %g ms, CLS %g", p.name, lab.FCP, lab.LCP, lab.TBT, lab.CLS)
	}
	if t.checked+len(t.gaps) == 0 {
		return found(method.Unknown, "no page was measured").fixedBy("Measure at least one page: that takes a browser, and --lab above 0.")
	}
	return t.graded(fmt.Sprintf("lab measurements of %s meet the thresholds", state.Count(t.checked, "page")), "lab measurements on a phone miss the thresholds",
		"Fit the page to a phone's width, cut render-blocking resources and long scripts, and reserve space for late content.")
}

// describesNothing reports a sample with no structured data and no price that would call for some.
func (s *site) describesNothing() bool {
	return !slices.ContainsFunc(s.readable, func(p *page) bool { return p.data.Blocks+len(p.data.Nodes) > 0 || p.sells() })
}

func (s *site) structuredData() Finding {
	const fix = "Describe each page's subject in valid JSON-LD (Organization, WebSite, Product with Offer, Article) that says what the page says."
	t := tally{gaps: s.unseen()}
	priced, offers, contradicted := "", 0, false
	for _, p := range s.readable {
		if offers += len(p.offers); priced == "" && p.sells() {
			priced = p.name
		}
		if p.data.Blocks+len(p.data.Nodes) == 0 {
			continue
		}
		t.checked++
		problems := schemaorg.Validate(p.data)
		for _, problem := range problems {
			t.faults.add("%s: %s", p.name, problem.Message)
		}
		if slices.ContainsFunc(problems, func(p schemaorg.Problem) bool { return p.Critical }) {
			t.failed++
		}
		for _, offer := range p.offers {
			for _, attribute := range []catalog.Attribute{catalog.Price, catalog.Availability} {
				marked := offer.Values[attribute]
				if shown := p.claims.against(attribute, marked); shown != "" && !catalog.Agree(attribute, marked, shown) {
					t.faults.add("%s: the markup's %s is %s, the page shows %s", p.name, attribute, marked, shown)
					contradicted = true
				} else if shown == "" && marked != "" && attribute == catalog.Price && p.Rendering != nil {
					t.faults.add("%s: the markup's price, %s, is not shown on the page", p.name, marked)
				}
			}
		}
	}
	if t.checked == 0 && len(t.gaps) == 0 {
		return found(method.Fail, "no sampled page has structured data").fixedBy(fix)
	}
	if priced != "" && offers == 0 && len(t.gaps) == 0 {
		t.faults.add("%s shows prices, but no sampled page has an Offer", priced)
	}
	if contradicted {
		t.failed = t.checked
	}
	return t.graded(fmt.Sprintf("the data on %s is valid, and its prices and stock match what is shown", state.Count(t.checked, "page")), "structured data is invalid, incomplete or at odds with the page", fix)
}
