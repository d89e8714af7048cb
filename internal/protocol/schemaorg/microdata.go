package schemaorg

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxMicrodataVisits bounds the work on one page: itemref lets a few elements
// describe exponentially many items.
const maxMicrodataVisits = 1_000_000

type microdataReader struct {
	root   *html.Node
	base   *url.URL
	byID   map[string]*html.Node
	budget int
}

// item reads one itemscope. ancestors are the items being read, which itemref may point back to.
func (r *microdataReader) item(scope *html.Node, ancestors []*html.Node) *Node {
	node := &Node{Properties: map[string][]Value{}, Syntax: Microdata, Element: scope}
	types, _ := attribute(scope, "itemtype")
	for name := range strings.FieldsSeq(types) {
		node.Types = append(node.Types, shortName(name))
	}
	id, _ := attribute(scope, "itemid")
	node.ID = resolve(r.base, id)
	if len(ancestors) >= maxDepth {
		return node
	}
	ancestors = append(ancestors, scope)
	for child := range scope.ChildNodes() {
		r.collect(node, child, ancestors)
	}
	references, _ := attribute(scope, "itemref")
	for id := range strings.FieldsSeq(references) {
		if element := r.element(id); element != nil {
			r.collect(node, element, ancestors)
		}
	}
	return node
}

func (r *microdataReader) collect(owner *Node, element *html.Node, ancestors []*html.Node) {
	if element.Type != html.ElementNode || slices.Contains(ancestors, element) {
		return
	}
	if r.budget--; r.budget < 0 {
		return
	}
	names, _ := attribute(element, "itemprop")
	for name := range strings.FieldsSeq(names) {
		owner.Properties[shortName(name)] = append(owner.Properties[shortName(name)], r.value(element, ancestors))
	}
	if !hasAttribute(element, "itemscope") {
		for child := range element.ChildNodes() {
			r.collect(owner, child, ancestors)
		}
	}
}

func (r *microdataReader) value(element *html.Node, ancestors []*html.Node) Value {
	if hasAttribute(element, "itemscope") {
		return Value{Node: r.item(element, ancestors)}
	}
	// HTML allows content only on meta, but schema.org's own examples put it anywhere.
	if content, ok := attribute(element, "content"); ok {
		return Value{Text: strings.TrimSpace(content)}
	}
	address := func(name string) Value {
		reference, _ := attribute(element, name)
		return Value{Text: resolve(r.base, reference)}
	}
	switch element.Data {
	case "a", "area", "link":
		return address("href")
	case "audio", "embed", "iframe", "img", "source", "track", "video":
		return address("src")
	case "object":
		return address("data")
	case "data", "meter":
		value, _ := attribute(element, "value")
		return Value{Text: strings.TrimSpace(value)}
	case "input": // the shorthand for an Action's input
		name, _ := attribute(element, "name")
		return Value{Text: "name=" + name}
	case "time":
		if moment, ok := attribute(element, "datetime"); ok {
			return Value{Text: strings.TrimSpace(moment)}
		}
	}
	return Value{Text: strings.Join(strings.Fields(textContent(element)), " ")}
}

func (r *microdataReader) element(id string) *html.Node {
	if r.byID == nil {
		r.byID = map[string]*html.Node{}
		for element := range r.root.Descendants() {
			if own, ok := attribute(element, "id"); ok && r.byID[own] == nil {
				r.byID[own] = element
			}
		}
	}
	return r.byID[id]
}
