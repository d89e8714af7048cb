package checklist

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
)

var dataRules = []rule{
	{id: "json-ld", severity: Critical, page: hasJSONLD,
		title: "Content pages have a JSON-LD block", fix: `Describe the page's subject in <script type="application/ld+json">.`},
	{id: "context-type", severity: Major, page: freeOf(schemaorg.BadContext, schemaorg.BadType),
		title: "@context and @type are correct", fix: `Set "@context": "https://schema.org", and give each item a schema.org @type.`},
	{id: "required", severity: Major, page: freeOf(schemaorg.Missing),
		title: "Each type has its required properties", fix: "Add the missing properties."},
	{id: "dates", severity: Major, page: isoDates,
		title: "Dates are in ISO 8601", fix: "Write dates as 2027-01-31 or 2027-01-31T09:00:00Z."},
	{id: "breadcrumb-list", severity: Major, page: breadcrumbList,
		title: "Hierarchical pages have a BreadcrumbList", fix: "Add a BreadcrumbList with a ListItem for each level."},
	{id: "search-action", severity: Minor, page: searchAction,
		title: "The homepage has WebSite with SearchAction", fix: "Add a WebSite whose potentialAction is a SearchAction."},
	{id: "valid-json", severity: Minor, page: freeOf(schemaorg.BadSyntax, schemaorg.BadValue),
		title: "JSON is valid, with no undefined properties", fix: "Write the block with a JSON encoder, and leave out properties that have no value."},
}

type structured struct {
	schemaorg.Data
	problems []schemaorg.Problem
	err      error
}

// structured needs a full parse, which is why Survey leaves this category out.
func (p *page) structured() *structured {
	if p.data == nil {
		source := p.input.Source
		if p.input.Rendered != nil {
			source = p.input.Rendered.HTML
		}
		root, err := html.Parse(strings.NewReader(source))
		if p.data = (&structured{err: err}); err == nil {
			p.data.Data = schemaorg.Extract(root, p.input.URL)
			p.data.problems = schemaorg.Validate(p.data.Data)
		}
	}
	return p.data
}

// readable notes a page whose data cannot be judged.
func (s *structured) readable(t *tally) bool {
	if s.err != nil {
		t.note(undecided, "the page could not be parsed: "+s.err.Error())
	}
	return s.err == nil
}

func (s *structured) has(test func(*schemaorg.Node) bool) bool {
	for node := range s.All() {
		if test(node) {
			return true
		}
	}
	return false
}

func hasJSONLD(p *page, t *tally) {
	if t.skip("no page is a content page"); p.isContent() && p.structured().readable(t) {
		t.require(p.structured().Blocks > 0, nil, "the page has no JSON-LD")
	}
}

func (s *structured) report(t *tally, kinds ...schemaorg.ProblemKind) {
	for _, problem := range s.problems {
		switch {
		case !slices.Contains(kinds, problem.Kind):
		case problem.Kind == schemaorg.BadSyntax:
			t.require(false, nil, problem.Message) // a cut page may end inside a block
		default:
			t.fail(nil, problem.Message)
		}
	}
}

func freeOf(kinds ...schemaorg.ProblemKind) func(*page, *tally) {
	return func(p *page, t *tally) {
		t.skip("there is no readable structured data")
		if s := p.structured(); s.readable(t) && len(s.Nodes) > 0 {
			t.pass()
		}
		p.structured().report(t, kinds...)
	}
}

func isoDates(p *page, t *tally) {
	t.skip("the structured data has no dates")
	if s := p.structured(); s.readable(t) && s.has((*schemaorg.Node).HasDate) {
		t.pass()
		s.report(t, schemaorg.BadDate)
	}
}

func breadcrumbList(p *page, t *tally) {
	if t.skip("no page is two or more levels deep"); p.isHierarchical() && p.structured().readable(t) {
		t.require(p.structured().has(func(n *schemaorg.Node) bool { return n.Is("BreadcrumbList") }), nil, "the page has no BreadcrumbList")
	}
}

func searchAction(p *page, t *tally) {
	if t.note(unseen, "the homepage is not in the sample"); p.depth() > 0 || !p.structured().readable(t) {
		return
	}
	graph := schemaorg.NewGraph(p.structured().Data)
	t.require(p.structured().has(func(n *schemaorg.Node) bool {
		return n.Is("WebSite") && slices.ContainsFunc(graph.Follow(n, "potentialAction"), func(a *schemaorg.Node) bool { return a.Is("SearchAction") })
	}), nil, "the homepage has no WebSite with a SearchAction")
}
