// Package markup reads HTML into a flat outline in one pass, without copying it.
//
// It exists because building a full DOM costs more than the index may spend on a
// page. Tags, attributes and raw text follow the HTML standard, as do omitted end
// tags. Misnested elements are closed where they stand instead of being moved or
// reopened, and omitted start tags are not supplied.
package markup

import (
	"html"
	"strings"
)

// Node is an element, or a run of text when Tag is empty.
type Node struct {
	Tag   string // in lower case
	Attrs []Attr
	// Raw is the start tag or the text, as written.
	Raw    string
	Offset int32 // of Raw in the source
	Parent int32 // index in Document.Nodes, or -1
	End    int32 // index just past the last descendant
}

// Attr is an attribute, with its name in lower case and its value as written.
type Attr struct{ Name, Raw string }

// Document holds nodes in source order. Blank text and the content of inert
// templates are left out; html, head and body are recorded without children.
// A Document can be parsed into again, which reuses its memory.
type Document struct {
	Nodes []Node

	source string
	attrs  []Attr
	open   []int32
	// Open elements that are looked for at almost every tag.
	paragraphs, foreign, forms int
}

// Value is the attribute with character references decoded.
func (a Attr) Value() string {
	if strings.IndexByte(a.Raw, ';') < 0 { // "?a=1&copy=2" holds no reference
		return a.Raw
	}
	return html.UnescapeString(a.Raw)
}

// Lookup returns the first attribute of that name.
func (n *Node) Lookup(name string) (string, bool) {
	for _, attr := range n.Attrs {
		if attr.Name == name {
			return attr.Value(), true
		}
	}
	return "", false
}

// Attr returns an attribute without surrounding space, or "".
func (n *Node) Attr(name string) string {
	value, _ := n.Lookup(name)
	return strings.TrimSpace(value)
}

// Has reports whether the attribute is present, even if empty.
func (n *Node) Has(name string) bool {
	_, found := n.Lookup(name)
	return found
}

// Text decodes a text node.
func (n *Node) Text() string { return html.UnescapeString(n.Raw) }

// Parse replaces the document's nodes with those of source, which is UTF-8 and under 2 GB.
func (d *Document) Parse(source string) {
	*d = Document{Nodes: d.Nodes[:0], source: source, attrs: d.attrs[:0], open: d.open[:0]}
	textStart := 0
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '<')
		if at += next; next < 0 || at+1 == len(source) {
			break
		}
		c := source[at+1]
		if !isLetter(c) && c != '/' && c != '!' && c != '?' {
			at++
			continue
		}
		d.addText(textStart, at)
		switch {
		case isLetter(c):
			at = d.startTag(at)
		case c == '/' && at+2 < len(source) && isLetter(source[at+2]):
			at = d.endTag(at)
		default:
			at = d.skipComment(at)
		}
		textStart = at
	}
	d.addText(textStart, len(source))
	d.closeFrom(0)
}
