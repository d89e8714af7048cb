package checklist

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
)

var automationRules = []rule{
	{id: "controls", severity: Major, page: controlTestIDs,
		title: "Interactive elements have data-testid", fix: "Add a data-testid to each button, field and navigation link."},
	{id: "containers", severity: Major, page: containerTestIDs,
		title: "Key content containers have data-testid", fix: "Add a data-testid to <main> and to each form, table and article."},
	{id: "kebab-case", severity: Major, page: readableTestIDs,
		title: "data-testid values are kebab-case and descriptive", fix: `Use lower-case words joined by hyphens, such as "add-to-cart".`},
	{id: "entities", severity: Minor, page: entityTags,
		title: "Entities have data-entity-type and data-entity-id", fix: "Put both attributes on the element that shows each product, order or post."},
	{id: "state", severity: Minor, page: reflectedState,
		title: "State is reflected in data-state", fix: `Mirror the element's state in data-state, such as "open" or "selected".`},
	{id: "consistent", severity: Major, site: consistentTestIDs,
		title: "Test ids follow one convention across the site", fix: "Use data-testid alone, with one way of joining words."},
}

var cssRules = []rule{
	{id: "meaningful", severity: Major, page: meaningfulClasses,
		title: "Class names are meaningful, not generated hashes", fix: "Keep a readable, stable class on each element beside any generated one."},
	{id: "consistent", severity: Major, site: consistentClasses,
		title: "Class names follow one convention", fix: "Choose one convention, such as BEM, and rename the classes that differ."},
	{id: "nth-child", severity: Major, page: positionalSelectors,
		title: "No critical functionality depends on :nth-child", fix: "Give the element an id, name or data-testid, and select it by that."},
}

func controlTestIDs(p *page, t *tally) {
	t.skip("there are no buttons, fields or navigation links")
	for e := range p.all(interactive, imperceptible) {
		// A link in running text is found by its address.
		if e.is&link == 0 || e.at(nav|likeButton) {
			t.expect(e.Attr("data-testid") != "", e, "a control with no data-testid")
		}
	}
}

func containerTestIDs(p *page, t *tally) {
	t.skip("there is no <main>, form, table or article")
	for e := range p.all(mainPart|form|table|article, hidden) {
		if e.role != "none" {
			t.expect(e.Attr("data-testid") != "", e, "a container with no data-testid")
		}
	}
}

func readableTestIDs(p *page, t *tally) {
	t.skip("there is no data-testid")
	for e := range p.all(testID, 0) {
		id := e.Attr("data-testid")
		isKebab := len(id) > 2 && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" && !isDigit(id[0]) &&
			!slices.Contains(strings.Split(id, "-"), "")
		t.expect(isKebab && !isFiller(id) && !isGenerated(id), e, "a data-testid that is not descriptive kebab-case")
	}
}

func entityTags(p *page, t *tally) {
	t.skip("no product, event or article is shown")
	for e := range p.all(entity, 0) {
		t.expect(e.Attr("data-entity-type") != "" && e.Attr("data-entity-id") != "", e, "an entity with only one of the two attributes")
	}
	if p.holds&entity == 0 && (p.shows&article != 0 || p.structured().has(func(n *schemaorg.Node) bool { return n.Is("Product", "Event", "Article") })) {
		t.require(false, nil, "the page shows an entity and tags none")
	}
}

func reflectedState(p *page, t *tally) {
	t.skip("no element with a state was found")
	for e := range p.all(expandable|stateful|likeActive, hidden) {
		if e.is&(expandable|stateful) != 0 || e.is&interactive != 0 && !e.Has("aria-current") {
			t.expect(e.Attr("data-state") != "", e, "an element whose state is not in data-state")
		}
	}
	if slices.ContainsFunc(p.elements, func(e element) bool { return e.Attr("data-state") != "" }) {
		t.pass()
	}
}

// convention names how a name joins its words, or is "" for a single word. BEM counts as kebab-case.
func convention(name string) string {
	name = strings.ReplaceAll(name, "__", "-")
	switch {
	case strings.ToLower(name) != name:
		return "camelCase"
	case strings.Contains(name, "_"):
		return "snake_case"
	case strings.Contains(name, "-"):
		return "kebab-case"
	}
	return ""
}

type usage struct {
	page    *page
	element *element
	style   string
}

// blameMinority fails the uses that differ from the commonest style, if they are more than the tolerated share.
func blameMinority(uses []usage, tolerated float64, t *tally) {
	counts, commonest, total := map[string]int{}, "", 0
	for _, use := range uses {
		if t.pass(); use.style != "" {
			total++
			if counts[use.style]++; counts[use.style] > counts[commonest] {
				commonest = use.style
			}
		}
	}
	if float64(total-counts[commonest]) <= tolerated*float64(total) {
		return
	}
	for _, use := range uses {
		if use.style != "" && use.style != commonest {
			t.page = use.page
			t.fail(use.element, use.style+", where most use "+commonest)
		}
	}
}

func consistentTestIDs(s *sample, t *tally) {
	t.skip("there are no test ids")
	var attributes, values []usage
	for _, p := range s.pages {
		for i := range p.elements {
			for _, attr := range p.elements[i].Attrs {
				if hasToken("data-testid data-test-id data-test data-cy data-qa data-automation-id", attr.Name) {
					attributes = append(attributes, usage{p, &p.elements[i], attr.Name})
					values = append(values, usage{p, &p.elements[i], convention(attr.Raw)})
				}
			}
		}
	}
	blameMinority(attributes, 0, t)
	blameMinority(values, 0, t)
}

// isGenerated recognises the output of CSS-in-JS tools and CSS modules: a part
// in which letters and digits, or cases, alternate as they do not in words.
func isGenerated(name string) bool {
	if strings.ContainsAny(name, "[:") { // a utility class with a literal value, or an indexed field
		return false
	}
	for _, prefix := range []string{"css-", "jsx-", "svelte-"} {
		if rest, found := strings.CutPrefix(name, prefix); found && len(rest) >= 5 && strings.ContainsAny(rest, "0123456789") {
			return true
		}
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
		digitRuns, shortHumps := 0, 0
		for i := 1; i < len(part); i++ {
			if isDigit(part[i-1]) && !isDigit(part[i]) {
				digitRuns++
			}
			if isUpper(part[i]) && !isUpper(part[i-1]) && (i+2 >= len(part) || isUpper(part[i+1]) || isUpper(part[i+2])) {
				shortHumps++
			}
		}
		if len(part) >= 5 && len(part) <= 12 && digitRuns+shortHumps >= 2 || len(part) > 12 && digitRuns >= 3 {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func meaningfulClasses(p *page, t *tally) {
	const tolerated = 0.1 // an embedded widget does not spoil a page
	t.skip("there are no class names")
	var hashed []*element
	total := 0
	for i := range p.elements {
		if classes := strings.Fields(p.elements[i].Attr("class")); len(classes) > 0 {
			total++
			if t.pass(); !slices.ContainsFunc(classes, func(class string) bool { return !isGenerated(class) }) {
				hashed = append(hashed, &p.elements[i])
			}
		}
	}
	if float64(len(hashed)) > tolerated*float64(total) {
		for _, e := range hashed {
			t.fail(e, "an element with only generated class names")
		}
	}
}

func consistentClasses(s *sample, t *tally) {
	const tolerated = 0.2 // libraries bring classes of their own
	t.skip("there are no class names")
	var uses []usage
	seen := map[string]bool{}
	for _, p := range s.pages {
		for i := range p.elements {
			for class := range strings.FieldsSeq(p.elements[i].Attr("class")) {
				if !seen[class] && isPlainName(class) && !isGenerated(class) {
					seen[class], uses = true, append(uses, usage{p, &p.elements[i], convention(class)})
				}
			}
		}
	}
	blameMinority(uses, tolerated, t)
}

// positionalSelectors looks from both sides: the page's inline scripts must not
// select by position, and an agent must not have to.
func positionalSelectors(p *page, t *tally) {
	t.skip("there are no buttons, fields or inline scripts")
	for _, script := range p.scripts {
		if isCode(script) && len(script.inside) > 0 {
			t.expect(!selectsByPosition(script.inside[0].Raw), script, "a script that selects an element by its position")
		}
	}
	seen := map[string]bool{}
	for e := range p.all(button|field, imperceptible) {
		identity := identify(e) + e.name
		for up := e.parent; up != nil; up = up.parent {
			if identity += identify(up); up.Tag == "li" || up.Tag == "tr" || up.is&(article|form|section|group|nav|header|footer) != 0 {
				identity += up.Tag + p.ariaName(up) + up.text()
				break
			}
		}
		t.expect(!selectsByPosition(e.Attr("onclick")), e, "a handler that selects an element by its position")
		t.expect(!seen[identity], e, "a control that only its position tells from an earlier one")
		seen[identity] = true
	}
}

// identify joins the attributes by which a selector could tell e from its like.
func identify(e *element) (identity string) {
	for _, attr := range e.Attrs {
		if hasToken("id name value action class type", attr.Name) || strings.HasPrefix(attr.Name, "data-") {
			identity += attr.Name + "=" + attr.Raw + " "
		}
	}
	return identity
}

// selectsByPosition tells a selector that is passed to a query from CSS that a script merely carries.
func selectsByPosition(code string) bool {
	for _, call := range []string{"querySelector", "$(", "closest(", "find("} {
		for rest, found := code, true; found; {
			if _, rest, found = strings.Cut(rest, call); found {
				argument, _, _ := strings.Cut(rest[:min(len(rest), maxNameBytes)], ")")
				if containsAny(argument, ":nth-child", ":nth-of-type", ":nth-last-child") {
					return true
				}
			}
		}
	}
	return false
}
