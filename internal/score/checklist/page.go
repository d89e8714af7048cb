package checklist

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/markup"
)

// element is a node with what the checks keep asking about it, worked out once.
type element struct {
	*markup.Node
	parent *element
	inside []element // all descendants
	shadow *element  // the shadow root that scopes its id
	role   string    // the first valid token of its role attribute
	name   string
	// is describes the element, within its ancestors, and holds its descendants.
	is, within, holds trait
}

func (e *element) at(t trait) bool { return (e.is|e.within)&t != 0 }

// outermost yields the top-level nodes of a run: of e.inside, e's children.
func outermost(run []element) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		for i := 0; i < len(run) && yield(&run[i]); {
			i += 1 + len(run[i].inside)
		}
	}
}

type scopedID struct {
	shadow *element
	id     string
}

// page is one page, sorted into the lists that checks go through.
type page struct {
	input     Page
	url       *url.URL
	truncated bool
	document  markup.Document
	elements  []element
	ids       map[scopedID]*element
	labels    map[scopedID]*element // by their for attribute
	holds     trait                 // of every element
	shows     trait                 // of every element that is displayed
	data      *structured

	html                   *element
	metas, rels, scripts   []*element
	buttons, links, fields []*element // perceivable ones
	marked                 []*element // displayed or not, with any trait
	texts                  []*element // displayed
}

// read sorts a page in one pass. It reuses the memory of the page read before.
func (p *page) read(input Page) {
	*p = page{
		input: input, truncated: input.Truncated, document: p.document, elements: p.elements,
		ids: map[scopedID]*element{}, labels: map[scopedID]*element{},
		buttons: p.buttons[:0], links: p.links[:0], marked: p.marked[:0], texts: p.texts[:0],
	}
	if p.url, _ = url.Parse(input.URL); p.url == nil {
		p.url = &url.URL{}
	}
	source := input.Source
	if input.Rendered != nil {
		source, p.truncated = input.Rendered.HTML, false
	}
	p.document.Parse(source)
	nodes := p.document.Nodes
	p.elements = slices.Grow(p.elements[:0], len(nodes))[:len(nodes)]
	for i := range nodes {
		e := &p.elements[i]
		*e = element{Node: &nodes[i], inside: p.elements[i+1 : nodes[i].End]}
		if e.Parent >= 0 {
			e.parent = &p.elements[e.Parent]
			e.within, e.shadow = e.parent.within|e.parent.is, e.parent.shadow
			if e.parent.Tag == "template" {
				e.shadow = e.parent
			}
		}
		if e.Tag != "" {
			p.classify(e)
			p.file(e)
		} else if !e.at(hidden) {
			p.texts = append(p.texts, e)
		}
	}
	for _, e := range slices.Backward(p.marked) {
		for up, add := e.parent, e.is; up != nil && up.holds&add != add; up = up.parent {
			up.holds |= add
		}
	}
	for _, controls := range [][]*element{p.buttons, p.links, p.fields} {
		for _, e := range controls {
			e.name = p.nameOf(e)
		}
	}
}

func (p *page) file(e *element) {
	switch e.Tag {
	case "html":
		if p.html == nil {
			p.html = e
		}
	case "meta":
		p.metas = append(p.metas, e)
	case "link":
		p.rels = append(p.rels, e)
	case "script":
		p.scripts = append(p.scripts, e)
	case "label":
		if key := (scopedID{e.shadow, e.Attr("for")}); key.id != "" && p.labels[key] == nil {
			p.labels[key] = e
		}
	}
	if e.is == 0 {
		return
	}
	p.marked, p.holds = append(p.marked, e), p.holds|e.is
	if !e.at(hidden) {
		p.shows |= e.is
	}
	switch {
	case e.at(imperceptible):
	case e.is&button != 0:
		p.buttons = append(p.buttons, e)
	case e.is&link != 0:
		p.links = append(p.links, e)
	case e.is&field != 0:
		p.fields = append(p.fields, e)
	}
}

// all yields the elements that have any of the traits, but for those at or under one with a trait in except.
func (p *page) all(traits, except trait) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		if p.holds&traits == 0 {
			return
		}
		for _, e := range p.marked {
			if e.is&traits != 0 && !e.at(except) && !yield(e) {
				return
			}
		}
	}
}

func (p *page) byID(from *element, id string) *element { return p.ids[scopedID{from.shadow, id}] }

func (p *page) hasForm() bool { return p.shows&(form|field) != 0 }

// runsScripts reports whether the page can change after it has loaded.
func (p *page) runsScripts() bool {
	return p.holds&clickable != 0 || slices.ContainsFunc(p.scripts, isCode)
}

func isCode(script *element) bool {
	kind := strings.ToLower(script.Attr("type"))
	return kind == "" || kind == "module" || strings.HasSuffix(kind, "script")
}

// depth counts the path's segments, leaving out a language prefix and an index file.
func (p *page) depth() int {
	segments := strings.FieldsFunc(p.url.Path, func(r rune) bool { return r == '/' })
	if len(segments) > 0 && (len(segments[0]) == 2 || len(segments[0]) == 5 && segments[0][2] == '-') && isLanguage(segments[0]) {
		segments = segments[1:]
	}
	if len(segments) > 0 && strings.HasPrefix(segments[len(segments)-1], "index.") {
		return len(segments) - 1
	}
	return len(segments)
}

func (p *page) isHierarchical() bool { return p.depth() >= 2 && p.isContent() }

// isContent leaves out sign-in pages and those that ask not to be indexed.
func (p *page) isContent() bool {
	signsIn := p.depth() > 0 && slices.ContainsFunc(p.fields, func(e *element) bool { return inputType(e) == "password" })
	return !signsIn && !strings.Contains(strings.ToLower(p.meta("robots")), "noindex")
}

// meta returns the content of a meta element, by name or property.
func (p *page) meta(name string) string {
	for _, e := range p.metas {
		if strings.EqualFold(e.Attr("name"), name) || strings.EqualFold(e.Attr("property"), name) {
			if content := e.Attr("content"); content != "" {
				return content
			}
		}
	}
	return ""
}

// related returns the link elements with an address and any of the relations.
func (p *page) related(relations ...string) (found []*element) {
	for _, e := range p.rels {
		if e.Attr("href") != "" && hasToken(e.Attr("rel"), relations...) {
			found = append(found, e)
		}
	}
	return found
}

// target returns where a link leads on this site, or nil for elsewhere or a place on the page.
func (p *page) target(e *element) *url.URL {
	href := e.Attr("href")
	if href == "" || href[0] == '#' {
		return nil
	}
	target, err := p.url.Parse(href)
	if err != nil || target.Opaque != "" || !strings.EqualFold(target.Host, p.url.Host) {
		return nil
	}
	return target
}
