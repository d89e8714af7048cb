package checklist

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/journeyproof/journeyproof/internal/markup"
)

var apiRules = []rule{
	{id: "canonical", severity: Major, page: canonical,
		title: `<link rel="canonical"> present`, fix: `Add one <link rel="canonical"> with the page's preferred address.`},
	{id: "pagination", severity: Minor, page: pagination,
		title: `Pagination has <link rel="next"> or "prev"`, fix: `Add <link rel="next"> and <link rel="prev"> to each page of the series.`},
	{id: "alternate", severity: Minor, site: alternates,
		title: `<link rel="alternate"> for other representations`, fix: `Point to a JSON, feed or Markdown version with <link rel="alternate" type="…">.`},
	{id: "url-patterns", severity: Minor, site: urlPatterns,
		title: "URL patterns are consistent", fix: "Link to each page by one address, and keep session ids out of addresses."},
	{id: "docs", severity: Minor, site: func(s *sample, t *tally) { t.fact(s.APIDocs, "OpenAPI document") },
		title: "API docs are available (OpenAPI or Swagger)", fix: `Publish /openapi.json, and point to it with <link rel="service-desc">.`},
}

var metaRules = []rule{
	{id: "charset", severity: Critical, page: declaresUTF8,
		title: `<meta charset="utf-8">`, fix: `Serve UTF-8, and start <head> with <meta charset="utf-8">.`},
	{id: "description", severity: Major, page: hasMeta("description"),
		title: `<meta name="description"> with content`, fix: `Summarize the page in <meta name="description" content="…">.`},
	{id: "viewport", severity: Major, page: hasMeta("viewport"),
		title: `<meta name="viewport">`, fix: `Add <meta name="viewport" content="width=device-width, initial-scale=1">.`},
	{id: "og-text", severity: Major, page: hasMeta("og:title", "og:description"),
		title: "og:title and og:description present", fix: `Add <meta property="og:title"> and <meta property="og:description">.`},
	{id: "og-rest", severity: Minor, page: hasMeta("og:image", "og:url", "og:type"),
		title: "og:image, og:url and og:type present", fix: "Add the missing Open Graph properties."},
	{id: "lang", severity: Minor, page: hasLanguage,
		title: "<html lang> is set", fix: `Name the page's language, such as <html lang="en">.`},
	{id: "robots", severity: Minor, site: robotsAllow,
		title: "robots.txt allows content pages", fix: "Remove or narrow the Disallow rule for all agents that covers these pages."},
}

func canonical(p *page, t *tally) {
	links := p.related("canonical")
	t.require(len(links) > 0, nil, "the page has no canonical link")
	for _, e := range links {
		t.expect(e.Attr("href") == links[0].Attr("href"), e, "a second canonical link that disagrees with the first")
	}
}

func pagination(p *page, t *tally) {
	t.skip("no page is part of a series")
	if len(p.related("next", "prev", "previous")) > 0 {
		t.pass()
		return
	}
	for _, e := range p.links {
		target := p.target(e)
		if target != nil && (e.within&likePager != 0 || hasToken(e.Attr("rel"), "next", "prev") || target.Query().Get("page") == "2") {
			t.fail(e, "the page links to others in a series, but has no <link> for them")
			return
		}
	}
}

func alternates(s *sample, t *tally) {
	offered := slices.ContainsFunc(s.pages, func(p *page) bool {
		return slices.ContainsFunc(p.related("alternate"), func(e *element) bool { return !hasToken(e.Attr("rel"), "stylesheet", "icon") })
	})
	t.expect(offered, nil, "no page points to another representation")
}

func urlPatterns(s *sample, t *tally) {
	t.skip("there are no links within the site")
	spellings := map[string]string{}
	blamed := map[string]bool{}
	for _, t.page = range s.pages {
		for _, e := range t.page.links {
			target := t.page.target(e)
			if target == nil || blamed[target.Path] {
				continue
			}
			path := cmp.Or(target.Path, "/")
			key := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), "/"), ".html")
			spellings[key] = cmp.Or(spellings[key], path)
			problem := ""
			if containsAny(strings.ToLower(target.RequestURI()), "jsessionid=", "phpsessid=", "sessionid=") {
				problem = "an address that holds a session id"
			} else if spellings[key] != path {
				problem = "a page that is also linked as " + spellings[key]
			}
			t.expect(problem == "", e, problem)
			blamed[target.Path] = problem != ""
		}
	}
}

// declaresUTF8 reads the source, because a declaration added by a script comes too late.
func declaresUTF8(p *page, t *tally) {
	nodes := p.document.Nodes
	if p.input.Rendered != nil && p.input.Source != "" {
		var source markup.Document
		source.Parse(p.input.Source)
		nodes = source.Nodes
	}
	for _, node := range nodes {
		if node.Tag != "meta" {
			continue
		}
		charset := strings.ToLower(node.Attr("charset"))
		if strings.EqualFold(node.Attr("http-equiv"), "content-type") {
			_, charset, _ = strings.Cut(strings.ToLower(node.Attr("content")), "charset=")
		}
		if charset != "" {
			t.expect(charset == "utf-8" || charset == "utf8", nil, "the page declares an encoding other than UTF-8")
			return
		}
	}
	t.fail(nil, "the page has no <meta charset>")
}

func hasMeta(names ...string) func(*page, *tally) {
	return func(p *page, t *tally) {
		for _, name := range names {
			t.require(p.meta(name) != "", nil, "the page has no "+name)
		}
	}
}

func hasLanguage(p *page, t *tally) {
	if p.html == nil || p.html.Attr("lang") == "" {
		t.fail(p.html, "the page does not name its language")
		return
	}
	t.expect(isLanguage(p.html.Attr("lang")), p.html, "lang is not a known language tag")
}

// isLanguage checks the primary subtag, which must be the registered one: "en", not "eng".
func isLanguage(tag string) bool {
	primary, _, _ := strings.Cut(strings.ToLower(tag), "-")
	base, err := language.ParseBase(primary)
	return err == nil && base.String() == primary
}

func robotsAllow(s *sample, t *tally) {
	if t.skip("no page is a content page"); s.Robots == nil {
		t.note(undecided, "robots.txt was not read")
		return
	}
	for _, t.page = range s.pages {
		if t.page.isContent() {
			t.expect(s.Robots.Allows("*", t.page.url), nil, "robots.txt disallows the page")
		}
	}
}
