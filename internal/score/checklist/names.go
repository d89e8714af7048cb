package checklist

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Limits on reading a name, which keep a page's cost in proportion to its size.
const (
	maxNameBytes = 200
	maxNameNodes = 300
)

// nameOf is the accessible name, as far as markup gives it. A placeholder is not a name.
func (p *page) nameOf(e *element) string {
	if name := p.ariaName(e); name != "" {
		return name
	}
	name := ""
	switch kind := inputType(e); {
	case e.Tag == "input" && (kind == "submit" || kind == "reset") && !e.Has("value"):
		name = kind
	case e.Tag == "input" && (kind == "submit" || kind == "reset" || kind == "button"):
		name = e.Attr("value")
	case kind == "image" || e.Tag == "img" || e.Tag == "area":
		name = e.Attr("alt")
	case e.Tag == "input" || e.Tag == "select" || e.Tag == "textarea":
		name = p.labelText(e)
	case e.at(svg) && e.is&link == 0:
		name = svgTitle(e)
	case e.is&image == 0 && (e.is&field == 0 || isChoice(e)):
		if name = p.content(e); name == "" && e.Tag == "button" {
			name = p.labelText(e)
		}
	}
	return cmp.Or(name, e.Attr("title"))
}

func isChoice(e *element) bool {
	return e.role == "switch" || strings.HasSuffix(e.role, "checkbox") || strings.HasSuffix(e.role, "radio")
}

func (p *page) ariaName(e *element) string {
	name := ""
	for id := range strings.FieldsSeq(e.Attr("aria-labelledby")) {
		if target := p.byID(e, id); target != nil && len(name) < maxNameBytes {
			name = join(name, cmp.Or(target.Attr("aria-label"), target.Attr("alt"), target.text()))
		}
	}
	return cmp.Or(name, e.Attr("aria-label"))
}

func (p *page) labelOf(e *element) *element {
	id := e.Attr("id")
	if found := p.labels[scopedID{e.shadow, id}]; found != nil && p.byID(e, id) == e {
		return found
	}
	if wrapper := e.closest(label); wrapper != nil && !wrapper.Has("for") {
		return wrapper
	}
	return nil
}

func (p *page) labelText(e *element) string {
	if found := p.labelOf(e); found != nil {
		return cmp.Or(found.Attr("aria-label"), p.content(found))
	}
	return ""
}

// closest returns the nearest ancestor with any of the traits.
func (e *element) closest(t trait) *element {
	if e.within&t == 0 {
		return nil
	}
	for e = e.parent; e.is&t == 0; {
		e = e.parent
	}
	return e
}

func svgTitle(e *element) string {
	for child := range outermost(e.inside) {
		if child.Tag == "title" {
			return child.text()
		}
	}
	return ""
}

// content is the name that an element's descendants give it.
func (p *page) content(e *element) (name string) {
	for i, read := 0, 0; i < len(e.inside) && len(name) < maxNameBytes; i++ {
		if read++; read > maxNameNodes {
			return cmp.Or(name, "…") // too large to read, which is not the same as nameless
		}
		switch d := &e.inside[i]; {
		case d.Tag == "":
			name = join(name, d.Text())
		case d.Tag == "title" && d.at(svg):
			name, i = join(name, d.text()), i+len(d.inside)
		case d.is&(imperceptible|field) != 0:
			i += len(d.inside)
		case d.Tag == "slot" && d.shadow != nil && d.shadow.parent != nil:
			name = join(name, textOf(d.shadow.parent.inside, true))
		case d.role == "none":
		default:
			own := p.ariaName(d)
			if own == "" && d.Tag == "img" {
				own = cmp.Or(d.Attr("alt"), d.Attr("title"))
			}
			if own != "" {
				name, i = join(name, own), i+len(d.inside)
			}
		}
	}
	return name
}

// text is the start of the element's text, whether displayed or not.
func (e *element) text() string { return textOf(e.inside, false) }

func textOf(run []element, lightOnly bool) (text string) {
	for i, read := 0, 0; i < len(run) && len(text) < maxNameBytes && read < maxNameNodes; i, read = i+1, read+1 {
		switch d := &run[i]; {
		case d.Tag == "":
			text = join(text, d.Text())
		case d.Tag == "script" || d.Tag == "style" || d.Tag == "noscript" || lightOnly && d.Tag == "template":
			i += len(d.inside)
		}
	}
	return text
}

func join(text, more string) string {
	more = strings.TrimSpace(more)
	if len(more) > maxNameBytes {
		more = strings.ToValidUTF8(more[:maxNameBytes], "")
	}
	if text == "" || more == "" {
		return text + more
	}
	return text + " " + more
}

// hasWords tells a name from a symbol such as × or ☰.
func hasWords(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// isVague reports link text that says nothing away from its context.
func isVague(name string) bool {
	const longest = 24
	if len(name) > longest {
		return false
	}
	switch strings.ToLower(strings.TrimFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })) {
	case "click here", "click", "here", "link", "this", "this link", "this page", "more", "read more", "learn more", "see more",
		"view more", "more info", "details", "go", "hier", "mehr", "weiterlesen", "ici", "cliquez ici", "en savoir plus", "aquí", "leer más":
		return true
	}
	return false
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func hasToken(tokens string, wanted ...string) bool {
	for token := range strings.FieldsSeq(strings.ToLower(tokens)) {
		if slices.Contains(wanted, token) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isPlainName reports whether name can stand in a selector unescaped.
func isPlainName(name string) bool {
	return name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
