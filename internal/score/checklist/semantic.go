package checklist

import (
	"cmp"
	"strconv"
	"strings"
)

var semanticRules = []rule{
	{id: "one-h1", severity: Critical, page: oneH1,
		title: "Exactly one <h1> per page", fix: "Give the page one <h1> that says what it is about, and demote the others."},
	{id: "heading-order", severity: Critical, page: headingOrder,
		title: "No heading level skips", fix: "Go down one level at a time, and set sizes in CSS."},
	{id: "main", severity: Major, page: oneMain,
		title: "Exactly one <main>", fix: "Wrap the page's own content in one <main>."},
	{id: "header-footer", severity: Major, page: headerAndFooter,
		title: "<header> and <footer> present", fix: "Wrap the site's banner in <header> and its closing matter in <footer>."},
	{id: "nav", severity: Major, page: usesElement(nav, likeNav, "navigation that is not in a <nav>", "no navigation was found"),
		title: "<nav> for navigation, not divs", fix: "Make each block of navigation links a <nav>."},
	{id: "aside", severity: Minor, page: usesElement(aside, likeAside, "a sidebar that is not an <aside>", "no sidebar was found"),
		title: "<aside> for sidebar content", fix: "Make the sidebar an <aside>."},
	{id: "native-controls", severity: Critical, page: nativeControls,
		title: "Interactive elements are <button> or <a>", fix: "Use <button> for an action and <a href> for a destination."},
	{id: "lists", severity: Major, page: realLists,
		title: "Lists use <ul>, <ol> or <dl>", fix: "Mark the list up as <ul> or <ol>, with an <li> for each entry."},
	{id: "tables", severity: Major, page: realTables,
		title: "Tables use <table> with <thead> and <th>", fix: "Use <table>, and put the column names in <th> cells inside <thead>."},
	{id: "article", severity: Major, page: articles,
		title: "<article> wraps standalone content", fix: "Wrap each post or story in <article>."},
	{id: "time", severity: Minor, page: markedDates,
		title: "<time datetime> for dates", fix: `Write dates as <time datetime="2027-01-31">31 January 2027</time>.`},
	{id: "data", severity: Minor, page: markedPrices,
		title: "<data value> for machine-readable values", fix: `Write prices as <data value="40.00">$40</data>.`},
	{id: "div-soup", severity: Critical, page: divSoup,
		title: "At most half of the structure is divs with a semantic alternative", fix: "Replace structural divs with <header>, <nav>, <main>, <article>, <aside> and <footer>."},
	{id: "anchor-buttons", severity: Major, page: anchorButtons,
		title: "No <a> without href used as a button", fix: "Use <button>, or give the link a real address."},
}

func headingLevel(e *element) int {
	if level, err := strconv.Atoi(cmp.Or(e.Attr("aria-level"), e.Tag[1:])); err == nil {
		return level
	}
	return 2 // ARIA's default
}

func oneH1(p *page, t *tally) {
	count := 0
	for e := range p.all(heading, hidden) {
		if e.Tag == "h1" {
			count++
			t.expect(count == 1, e, "a further <h1>")
		}
	}
	t.require(count > 0, nil, "the page has no <h1>")
}

func headingOrder(p *page, t *tally) {
	t.skip("there are no headings")
	previous := 0
	for e := range p.all(heading, imperceptible) {
		level := headingLevel(e)
		t.expect(previous == 0 || level <= previous+1, e, "a heading more than one level below the one before it")
		previous = level
	}
}

func oneMain(p *page, t *tally) {
	count := 0
	for e := range p.all(mainPart, hidden) {
		count++
		t.expect(count == 1, e, "a further <main>")
	}
	t.require(count > 0, nil, "the page has no <main>")
}

func headerAndFooter(p *page, t *tally) {
	t.require(p.shows&header != 0, nil, "the page has no <header>")
	t.require(p.shows&footer != 0, nil, "the page has no <footer>")
}

// imitates reports a div that is named like an element, and neither wraps nor sits in
// the real thing. Of nested imitations, only the outermost counts.
func imitates(e *element, real, like trait) bool {
	if real == nav && e.holds&link == 0 {
		return false
	}
	return e.is&like != 0 && (isGeneric(e) || real == nav && e.is&list != 0) && (e.holds|e.within)&real == 0 && e.within&like == 0
}

func usesElement(real, like trait, problem, absent string) func(*page, *tally) {
	return func(p *page, t *tally) {
		if t.skip(absent); p.shows&real != 0 {
			t.pass()
		}
		for e := range p.all(like, hidden) {
			if imitates(e, real, like) {
				t.fail(e, problem)
			}
		}
	}
}

// isFakeControl leaves out a container whose handler serves the real controls inside it.
func isFakeControl(e *element) bool {
	return e.is&clickable != 0 && (e.is|e.within|e.holds)&(interactive|label) == 0 && e.is&(bareAnchor|form) == 0 && e.within&clickable == 0
}

func nativeControls(p *page, t *tally) {
	if t.skip("nothing is interactive"); p.shows&control != 0 {
		t.pass()
	}
	for e := range p.all(clickable|hasRole, hidden) {
		if isFakeControl(e) || isGeneric(e) && e.is&(button|link) != 0 {
			t.fail(e, "a clickable element that is neither <button> nor <a>")
		}
	}
}

const minListItems = 3

func realLists(p *page, t *tally) {
	if t.skip("no list was found"); p.shows&list != 0 {
		t.pass()
	}
	for e := range p.all(likeList, hidden|list) {
		if isGeneric(e) && e.holds&(list|table) == 0 && hasRows(e) {
			t.fail(e, "a list made of other elements")
		}
	}
	run := 0
	for _, e := range p.texts {
		if text := strings.TrimLeft(e.Raw, " \t\r\n"); e.at(list|verbatim) || !strings.HasPrefix(text, "•") && !strings.HasPrefix(text, "&bull;") || !hasWords(e.Text()) {
			run = 0
		} else if run++; run == minListItems {
			t.fail(e, "a list typed with bullet characters")
		}
	}
}

// hasRows reports whether e starts with several children of one kind.
func hasRows(e *element) bool {
	count := 0
	for child := range outermost(e.inside) {
		if child.Tag == "" || child.Tag != e.inside[0].Tag {
			break
		}
		count++
	}
	return count >= minListItems
}

func realTables(p *page, t *tally) {
	t.skip("no table was found")
	for e := range p.all(table|likeTable|hasRole, hidden) {
		switch {
		case e.is&table != 0 && e.role != "none":
			t.expect(e.holds&headerCell != 0 && (e.holds&tableHead != 0 || hasRowHeaders(e)), e, "a table without <thead> and <th>")
		case e.role == "table" || imitates(e, table, likeTable) && hasRows(e):
			t.fail(e, "a table made of other elements")
		}
	}
}

// hasRowHeaders recognises a table of names and values, which has no column names to put in a <thead>.
func hasRowHeaders(e *element) bool {
	for i := range e.inside {
		if row := &e.inside[i]; row.Tag == "tr" {
			var cells []string
			for cell := range outermost(row.inside) {
				cells = append(cells, cell.Tag)
			}
			return len(cells) == 2 && cells[0] == "th" && cells[1] == "td"
		}
	}
	return false
}

func articles(p *page, t *tally) {
	usesElement(article, likeArticle, "a post that is not an <article>", "no standalone content was found")(p, t)
	if p.meta("og:type") == "article" {
		t.require(p.shows&article != 0, nil, "the page calls itself an article but has no <article>")
	}
}

func markedDates(p *page, t *tally) {
	t.skip("no date was found")
	for e := range p.all(dateValue, hidden) {
		text := e.text()
		t.expect(e.Attr("datetime") != "" || len(text) >= 10 && isDigit(text[0]) && text[4] == '-', e, "a <time> without datetime")
	}
	for _, e := range p.texts {
		// Custom elements such as <relative-time datetime> hold the same value.
		if !e.at(dateValue|verbatim) && hasNumber(e.Raw, isDate) && (e.parent == nil || !e.parent.Has("datetime")) {
			t.fail(e, "a date outside <time>")
		}
	}
}

func markedPrices(p *page, t *tally) {
	t.skip("no price was found")
	for e := range p.all(machineValue, hidden) {
		t.expect(e.Attr("value") != "", e, "a <data> without value")
	}
	for _, e := range p.texts {
		if !e.at(machineValue|verbatim) && hasNumber(e.Raw, isPrice) {
			t.fail(e, "a price outside <data>")
		}
	}
}

// divSoup takes a div to be structural when its class, id or role names a part of a page.
func divSoup(p *page, t *tally) {
	const (
		semantic    = mainPart | header | footer | nav | aside | article | section
		manyDivs    = 10
		soupProblem = "a div that stands in for a semantic element"
	)
	pairs := [...][2]trait{{mainPart, likeMain}, {header, likeHeader}, {footer, likeFooter}, {nav, likeNav}, {aside, likeAside}, {article, likeArticle}}
	var imitations []*element
	real := 0
	for e := range p.all(semantic|likeMain|likeHeader|likeFooter|likeNav|likeAside|likeArticle, hidden) {
		if e.is&semantic != 0 {
			real++
			continue
		}
		for _, pair := range pairs {
			if imitates(e, pair[0], pair[1]) {
				imitations = append(imitations, e)
				break
			}
		}
	}
	if t.pass(); len(imitations) > real {
		for _, e := range imitations {
			t.fail(e, soupProblem)
		}
	} else if real == 0 {
		divs := 0
		for i := range p.elements {
			if p.elements[i].Tag == "div" {
				divs++
			}
		}
		t.require(divs < manyDivs, nil, "the page is built of divs alone")
	}
}

func anchorButtons(p *page, t *tally) {
	t.skip("there are no <a> elements")
	for e := range p.all(link|bareAnchor|button, hidden) {
		if e.Tag != "a" {
			continue
		}
		href, has := e.Lookup("href")
		acts := e.is&(clickable|likeButton|button|toggler) != 0
		isScript := len(href) >= 11 && strings.EqualFold(href[:11], "javascript:")
		t.expect(!isScript && (has && href != "#" || !acts), e, "an <a> that acts as a button and leads nowhere")
	}
}
