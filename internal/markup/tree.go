package markup

const (
	maxDepth = 512 // where nesting stops, as in browsers; deeper elements become siblings
	maxReach = 64  // unclosed elements that one tag can close, which bounds the cost of stray end tags
)

type trait uint8

const (
	void       trait = 1 << iota
	block            // ends a paragraph
	special          // an inline element's end tag does not reach past it
	boundary         // only a table's end tags reach past it
	tablePart        // its end tag closes open cells
	formatting       // its end tag counts even across a block
)

func traits(tag string) trait {
	switch tag {
	case "area", "base", "br", "col", "embed", "img", "input", "link", "meta", "param", "source", "track", "wbr", "frame", "html", "head", "body":
		return void
	case "hr":
		return void | block
	case "address", "article", "aside", "blockquote", "center", "dd", "details", "dialog", "dir", "div", "dl", "dt", "fieldset",
		"figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "li", "main", "menu",
		"nav", "ol", "p", "pre", "search", "section", "summary", "ul":
		return block | special
	case "button", "select":
		return special
	case "table":
		return block | special | boundary | tablePart
	case "td", "th", "caption":
		return special | boundary | tablePart
	case "tr", "thead", "tbody", "tfoot", "colgroup":
		return special | tablePart
	case "template", "object":
		return special | boundary
	case "a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		return formatting
	}
	return 0
}

func isHeading(tag string) bool {
	return len(tag) == 2 && tag[0] == 'h' && '1' <= tag[1] && tag[1] <= '6'
}

func (d *Document) add(node Node) {
	node.Parent, node.End = -1, int32(len(d.Nodes)+1)
	if len(d.open) > 0 {
		node.Parent = d.open[len(d.open)-1]
	}
	d.Nodes = append(d.Nodes, node)
}

func (d *Document) addText(start, end int) {
	if text := d.source[start:end]; skipSpace(text, 0) < len(text) {
		d.add(Node{Raw: text, Offset: int32(start)})
	}
}

func (d *Document) addElement(node Node, selfClosing bool) {
	if node.Tag == "form" && d.forms > 0 {
		return
	}
	kind := traits(node.Tag)
	d.closeImplied(node.Tag, kind)
	if len(d.open) == maxDepth {
		d.closeFrom(maxDepth - 1)
	}
	d.add(node)
	if kind&void != 0 || selfClosing && (d.foreign > 0 || node.Tag == "svg" || node.Tag == "math") {
		return
	}
	d.open = append(d.open, int32(len(d.Nodes)-1))
	d.count(node.Tag, 1)
}

func (d *Document) count(tag string, change int) {
	switch tag {
	case "p":
		d.paragraphs += change
	case "svg", "math":
		d.foreign += change
	case "form":
		d.forms += change
	}
}

// closeImplied ends the elements whose end tag may be left out before tag.
func (d *Document) closeImplied(tag string, kind trait) {
	if kind&block != 0 && d.paragraphs > 0 {
		d.closeNearest(func(t string) bool { return t == "p" }, func(t string) bool { return t == "button" || traits(t)&boundary != 0 })
	}
	endsItems := func(t string) bool { return traits(t)&special != 0 && t != "div" && t != "p" && t != "address" }
	isTable := func(t string) bool { return t == "table" || t == "template" }
	switch tag {
	case "li":
		d.closeNearest(func(t string) bool { return t == "li" }, endsItems)
	case "dd", "dt":
		d.closeNearest(func(t string) bool { return t == "dd" || t == "dt" }, endsItems)
	case "a", "button":
		d.closeElement(tag)
	case "option", "optgroup":
		d.closeElement("option")
		d.closeElement(tag)
	case "td", "th":
		d.closeNearest(func(t string) bool { return t == "td" || t == "th" }, isTable)
	case "tr":
		d.closeNearest(func(t string) bool { return t == "tr" || t == "caption" || t == "colgroup" }, isTable)
	case "thead", "tbody", "tfoot":
		d.closeImplied("tr", 0)
		d.closeNearest(func(t string) bool { return t == "thead" || t == "tbody" || t == "tfoot" }, isTable)
	default:
		if isHeading(tag) {
			d.closeNearest(isHeading, func(string) bool { return true })
		}
	}
}

func (d *Document) closeElement(tag string) {
	if last := len(d.open) - 1; last >= 0 && d.Nodes[d.open[last]].Tag == tag {
		d.closeFrom(last)
		return
	}
	kind, heading := traits(tag), isHeading(tag)
	d.closeNearest(func(t string) bool { return t == tag || heading && isHeading(t) }, func(t string) bool {
		switch {
		case tag == "template":
			return false
		case kind&tablePart != 0:
			return t == "table" || t == "template"
		case kind&(special|formatting) != 0:
			return traits(t)&boundary != 0 || tag == "li" && (t == "ul" || t == "ol") || tag == "p" && t == "button"
		}
		return traits(t)&special != 0
	})
}

// closeNearest ends the innermost open element that matches, unless one that stops the search comes first.
func (d *Document) closeNearest(matches, stops func(tag string) bool) {
	for depth := len(d.open) - 1; depth >= max(0, len(d.open)-maxReach); depth-- {
		if tag := d.Nodes[d.open[depth]].Tag; matches(tag) {
			d.closeFrom(depth)
			return
		} else if stops(tag) {
			return
		}
	}
}

func (d *Document) closeFrom(depth int) {
	for last := len(d.open) - 1; last >= depth; last-- {
		node := &d.Nodes[d.open[last]]
		if node.Tag == "template" && !node.Has("shadowrootmode") {
			d.Nodes = d.Nodes[:d.open[last]+1]
		}
		node.End = int32(len(d.Nodes))
		d.count(node.Tag, -1)
	}
	d.open = d.open[:depth]
}
