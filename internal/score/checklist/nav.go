package checklist

import "strings"

var navRules = []rule{
	{id: "primary", severity: Critical, page: primaryNav,
		title: "Primary navigation uses <nav>", fix: "Wrap the site's main links in <nav>."},
	{id: "label", severity: Major, page: labelledNavs,
		title: "Each <nav> has aria-label", fix: `Name each <nav>, such as aria-label="Main".`},
	{id: "current", severity: Major, page: currentPage,
		title: `The current page has aria-current="page"`, fix: `Set aria-current="page" on the navigation link to the page being shown.`},
	{id: "breadcrumbs", severity: Major, page: breadcrumbs,
		title: "Hierarchical pages have breadcrumbs", fix: `Add <nav aria-label="Breadcrumb"> with a link to each level above.`},
	{id: "link-text", severity: Critical, page: linkText,
		title: "Links have descriptive text", fix: `Say where the link leads: "Delivery times", not "Read more".`},
	{id: "skip-link", severity: Minor, page: skipLink,
		title: "A skip link is the first focusable element", fix: `Start the page with <a href="#main">Skip to content</a>, and give the content that id.`},
	{id: "sitemap", severity: Minor, site: func(s *sample, t *tally) { t.fact(s.Sitemap, "sitemap") },
		title: "/sitemap.xml exists and is valid", fix: "Serve a valid XML sitemap at /sitemap.xml."},
}

func primaryNav(p *page, t *tally) {
	for e := range p.all(nav, 0) {
		if e.holds&link != 0 && e.within&footer == 0 && (e.is|e.holds)&(breadcrumb|likePager) == 0 {
			t.pass()
			return
		}
	}
	t.require(false, nil, "the page has no <nav> with the site's links")
}

func labelledNavs(p *page, t *tally) {
	t.skip("there is no <nav>")
	for e := range p.all(nav, imperceptible) {
		t.expect(p.ariaName(e) != "", e, "a <nav> with no name")
	}
}

func currentPage(p *page, t *tally) {
	t.skip("no navigation links to the page that it is on")
	here := strings.TrimSuffix(p.url.EscapedPath(), "/")
	var self *element
	for _, e := range p.links {
		if e.within&nav == 0 || e.within&footer != 0 {
			continue
		}
		if e.Attr("aria-current") == "page" || e.parent.Attr("aria-current") == "page" {
			t.pass()
			return
		}
		// A logo leads home without being an entry of the menu.
		if href := e.Attr("href"); self == nil && !strings.Contains(href, "#") && e.text() != "" {
			if target := p.target(e); target != nil && strings.TrimSuffix(target.EscapedPath(), "/") == here && target.RawQuery == p.url.RawQuery {
				self = e
			}
		}
	}
	if self != nil {
		t.fail(self, "the link to this page is not marked as current")
	}
}

func breadcrumbs(p *page, t *tally) {
	if t.skip("no page is two or more levels deep"); p.isHierarchical() {
		t.require(p.shows&breadcrumb != 0, nil, "the page has no breadcrumbs")
	}
}

func linkText(p *page, t *tally) {
	t.skip("there are no links")
	for _, e := range p.links {
		t.expect(hasWords(e.name) && !isVague(e.name), e, "link text that does not say where it leads")
	}
}

func skipLink(p *page, t *tally) {
	t.skip("nothing takes focus")
	for e := range p.all(focusable, hidden) {
		id, isLocal := strings.CutPrefix(e.Attr("href"), "#")
		if !isLocal || id == "" {
			t.fail(e, "the first focusable element is not a skip link")
		} else {
			t.require(p.byID(e, id) != nil, e, "the skip link's target does not exist")
		}
		return
	}
}
