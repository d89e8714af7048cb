// Package schemaorg reads schema.org data from JSON-LD and microdata into one
// shape, and validates the types that search engines and agents rely on.
package schemaorg

import (
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxDepth bounds the nesting of items. Real markup stays under 10.
const maxDepth = 64

// Syntax is the way in which a node was written.
type Syntax string

// The syntaxes.
const (
	JSONLD    Syntax = "json-ld"
	Microdata Syntax = "microdata"
)

// Node is one described thing. Its methods accept a nil Node, so look-ups chain.
type Node struct {
	ID string // absolute, unless it is a blank node
	// Types have no schema.org prefix; those of other vocabularies keep theirs.
	Types      []string
	Properties map[string][]Value
	Syntax     Syntax
	// Element is the script or the itemscope element that holds the node.
	Element *html.Node
}

// Value is a nested Node or else a Text.
type Value struct {
	Text string
	Node *Node
}

// Data is the structured data of one page.
type Data struct {
	Nodes  []*Node // top-level items, with @graph unwrapped
	Blocks int     // JSON-LD scripts, readable or not
	// Problems are those of syntax and context; Validate adds the rest.
	Problems []Problem
}

// Extract reads all JSON-LD and microdata under root.
func Extract(root *html.Node, pageURL string) Data {
	base, err := url.Parse(pageURL)
	if err != nil {
		base = &url.URL{}
	}
	var data Data
	items := microdataReader{root: root, base: base, budget: maxMicrodataVisits}
	for element := range root.Descendants() {
		if element.Type != html.ElementNode {
			continue
		}
		if isJSONLD(element) {
			data.readJSONLD(element, base)
		} else if hasAttribute(element, "itemscope") && !hasAttribute(element, "itemprop") {
			data.Nodes = append(data.Nodes, items.item(element, nil))
		}
	}
	if items.budget < 0 {
		data.Problems = append(data.Problems, Problem{Kind: BadSyntax, Critical: true, Element: root, Message: "the microdata repeats itself through itemref too often to be read"})
	}
	return data
}

// All yields every node, nested ones included, in a stable order.
func (d Data) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, node := range d.Nodes {
			if !node.walk(yield) {
				return
			}
		}
	}
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(n.Properties)) {
		for _, child := range n.Nodes(name) {
			if !child.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Is reports whether the node has one of the types, or a common subtype of one.
func (n *Node) Is(types ...string) bool {
	if n == nil {
		return false
	}
	for _, own := range n.Types {
		for ; own != ""; own = parentType(own) {
			if slices.Contains(types, own) {
				return true
			}
		}
	}
	return false
}

// Values returns everything that the node says for a property.
func (n *Node) Values(property string) []Value {
	if n == nil {
		return nil
	}
	return n.Properties[property]
}

// Has reports whether the property has a nested node or a text that is not empty.
func (n *Node) Has(property string) bool {
	return slices.ContainsFunc(n.Values(property), func(v Value) bool { return v.Node != nil || v.Text != "" })
}

// Text returns the property's first text.
func (n *Node) Text(property string) string {
	for _, value := range n.Values(property) {
		if value.Text != "" {
			return value.Text
		}
	}
	return ""
}

// Term returns an enumeration member, which may be written as a name, a URL or a reference.
func (n *Node) Term(property string) string {
	if text := n.Text(property); text != "" {
		return shortName(text)
	}
	if nodes := n.Nodes(property); len(nodes) > 0 {
		return shortName(nodes[0].ID)
	}
	return ""
}

// Nodes returns the property's nested nodes, without following references.
func (n *Node) Nodes(property string) []*Node {
	var nodes []*Node
	for _, value := range n.Values(property) {
		if value.Node != nil {
			nodes = append(nodes, value.Node)
		}
	}
	return nodes
}

// Type is the node's first type, for messages.
func (n *Node) Type() string {
	if n == nil || len(n.Types) == 0 {
		return "item"
	}
	return n.Types[0]
}

func shortName(term string) string {
	for _, prefix := range []string{"https://schema.org/", "http://schema.org/", "https://www.schema.org/", "http://www.schema.org/", "schema:"} {
		if short, ok := strings.CutPrefix(term, prefix); ok {
			return short
		}
	}
	return term
}

func resolve(base *url.URL, reference string) string {
	reference = strings.TrimSpace(reference)
	if reference == "" || strings.HasPrefix(reference, "_:") {
		return reference
	}
	if resolved, err := base.Parse(reference); err == nil && base.IsAbs() {
		return resolved.String()
	}
	return reference
}

func attribute(element *html.Node, name string) (string, bool) {
	for _, a := range element.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func hasAttribute(element *html.Node, name string) bool {
	_, ok := attribute(element, name)
	return ok
}

func textContent(element *html.Node) string {
	var text strings.Builder
	for node := range element.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}
