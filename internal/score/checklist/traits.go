package checklist

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/journeyproof/journeyproof/internal/pattern"
)

type trait uint64

// What tags, roles and attributes say.
const (
	hidden trait = 1 << iota
	ariaHidden
	disabled
	button
	link
	field
	widget    // any other interactive role or element
	focusable // reached with the Tab key
	clickable
	bareAnchor
	image
	svg
	heading
	mainPart
	header
	footer
	nav
	aside
	article
	section
	list
	table
	tableHead
	headerCell
	form
	group
	label
	details
	verbatim // code, where a date or a price is an example
	dateValue
	machineValue
	hasRole
	live
	alert
	busy
	expandable
	toggler // carries a framework's attribute for opening something
	stateful
	testID
	entity
	breadcrumb

	// What class names and ids suggest.
	likeMain
	likeHeader
	likeFooter
	likeNav
	likeAside
	likeArticle
	likeList
	likeTable
	likeButton
	likeWidget
	likeTabs
	likeLoader
	likeStatus
	likeError
	likePager
	likeActive

	imperceptible = hidden | ariaHidden
	control       = button | link | field
	interactive   = control | widget
)

func (p *page) classify(e *element) {
	e.is = tagTraits(e)
	tabIndex, hasTabIndex := 0, false
	for _, attr := range e.Attrs {
		switch attr.Name {
		case "class":
			e.is |= nameTraits(attr.Raw)
		case "id":
			e.is |= nameTraits(attr.Raw)
			if key := (scopedID{e.shadow, attr.Value()}); p.ids[key] == nil {
				p.ids[key] = e
			}
		case "role":
			if e.role = firstValidRole(attr.Raw); strings.TrimSpace(attr.Raw) != "" {
				e.is |= hasRole
			}
		case "tabindex":
			index, err := strconv.Atoi(strings.TrimSpace(attr.Raw))
			tabIndex, hasTabIndex = index, err == nil
		default:
			e.is |= attrTraits(e, attr.Name, attr.Raw)
		}
	}
	if e.is&interactive != 0 && !e.at(disabled) || hasTabIndex {
		e.is |= focusable
	}
	if e.role == "none" && e.is&focusable != 0 {
		e.role = "" // what can take focus cannot give up its role
	}
	if tabIndex < 0 || e.is&control != 0 && e.at(disabled) {
		e.is &^= focusable
	}
	// A role replaces the tag's meaning, but an input still takes input and an <img> still shows.
	if given := roleTraits(e.role); given&interactive != 0 || e.role == "none" {
		e.is = e.is&^(interactive|heading|bareAnchor) | given
	} else if e.role != "" {
		e.is = e.is&^(button|link|heading|bareAnchor) | given
	}
}

func tagTraits(e *element) trait {
	switch e.Tag {
	case "script", "style", "title", "noscript", "noembed", "noframes", "datalist", "desc":
		return hidden
	case "a", "area":
		if e.Has("href") {
			return link
		} else if e.Tag == "a" {
			return bareAnchor
		}
	case "button":
		return button
	case "input":
		switch inputType(e) {
		case "hidden":
			return hidden
		case "submit", "reset", "button", "image":
			return button
		}
		return field
	case "select", "textarea":
		return field | verbatim
	case "summary":
		return widget
	case "dialog":
		if !e.Has("open") {
			return hidden
		}
	case "img":
		return image
	case "svg":
		return svg
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return heading
	case "main":
		return mainPart
	case "header":
		return header
	case "footer":
		return footer
	case "nav":
		return nav
	case "aside":
		return aside
	case "article":
		return article
	case "section":
		return section
	case "ul", "ol", "dl", "menu":
		return list
	case "table":
		return table
	case "thead":
		return tableHead
	case "th":
		return headerCell
	case "form":
		return form
	case "fieldset":
		return group
	case "label":
		return label
	case "details":
		return details
	case "code", "pre", "samp", "kbd", "iframe", "xmp":
		return verbatim
	case "time":
		return dateValue
	case "data":
		return machineValue
	case "output":
		return live
	}
	return 0
}

func attrTraits(e *element, name, value string) trait {
	when := func(condition bool, t trait) trait {
		if condition {
			return t
		}
		return 0
	}
	switch name {
	case "hidden", "inert", MarkHidden:
		return hidden
	case "style":
		return when(hidesByStyle(value), hidden)
	case "aria-hidden":
		return when(strings.EqualFold(value, "true"), ariaHidden)
	case "disabled":
		return when(e.is&(button|field|group) != 0, disabled)
	case "onclick", "onmousedown", "ng-click", "@click", "v-on:click", "x-on:click", MarkClickable:
		return when(e.Tag != "body" && e.Tag != "html", clickable)
	case "aria-live":
		return when(value == "polite", live) | when(value == "assertive", live|alert)
	case "aria-busy":
		return busy
	case "aria-expanded":
		return expandable
	case "aria-haspopup":
		return when(value != "false" && value != "dialog", toggler)
	case "data-toggle", "data-bs-toggle":
		return when(value == "collapse" || value == "dropdown", toggler) | when(value == "tab" || value == "pill", likeTabs)
	case "aria-pressed", "aria-selected", "aria-checked":
		return stateful
	case "data-testid":
		return testID
	case "data-entity-type", "data-entity-id":
		return entity
	case "aria-label":
		return when(e.is&control == 0 && len(value) >= 10 && strings.EqualFold(value[:10], "breadcrumb"), breadcrumb)
	case "itemtype":
		return when(strings.HasSuffix(value, "BreadcrumbList"), breadcrumb)
	}
	return 0
}

func hidesByStyle(style string) bool {
	for declaration := range strings.SplitSeq(strings.ToLower(style), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		property, value = strings.TrimSpace(property), strings.TrimSpace(value)
		if property == "display" && strings.HasPrefix(value, "none") || property == "visibility" && strings.HasPrefix(value, "hidden") {
			return true
		}
	}
	return false
}

func firstValidRole(roles string) string {
	for role := range strings.FieldsSeq(strings.ToLower(roles)) {
		if role == "none" || role == "presentation" {
			return "none"
		}
		if pattern.IsRole(role) || strings.HasPrefix(role, "doc-") || strings.HasPrefix(role, "graphics-") {
			return role
		}
	}
	return ""
}

func roleTraits(role string) trait {
	switch role {
	case "button":
		return button
	case "link", "doc-backlink", "doc-biblioref", "doc-glossref", "doc-noteref":
		return link
	case "checkbox", "combobox", "listbox", "menuitemcheckbox", "menuitemradio", "radio", "searchbox", "slider", "spinbutton", "switch", "textbox":
		return field
	case "menuitem", "option", "tab", "treeitem", "gridcell":
		return widget
	case "img", "image":
		return image
	case "heading":
		return heading
	case "group", "radiogroup":
		return group
	case "status", "log", "timer":
		return live
	case "alert", "alertdialog":
		return live | alert
	case "main":
		return likeMain
	case "banner":
		return likeHeader
	case "contentinfo":
		return likeFooter
	case "navigation":
		return likeNav
	case "complementary":
		return likeAside
	case "article":
		return likeArticle
	}
	return 0
}

// nameTraits reads class names or an id. A name's last word says what the
// thing is: "main-nav" is a nav, while "nav-item" is not.
func nameTraits(names string) (traits trait) {
	for names != "" {
		end, word := 0, 0
		for ; end < len(names) && names[end] > ' '; end++ {
			if c := names[end]; c == '-' || c == '_' {
				word = end + 1
			} else if 'A' <= c && c <= 'Z' && end > 0 && names[end-1] >= 'a' {
				word = end
			}
		}
		if t := wordTraits(strings.ToLower(names[word:end]), word == 0); t != 0 && namesItsElement(names[:word]) {
			traits |= t
		}
		names = names[min(end+1, len(names)):]
	}
	return traits
}

// namesItsElement rules out modifiers and utilities such as "has-sidebar" and "text-error".
func namesItsElement(prefix string) bool {
	first, _, _ := strings.Cut(prefix, "-")
	switch first {
	case "has", "no", "not", "with", "without", "text", "bg", "border", "color", "icon", "fa", "octicon", "d", "tw":
		return false
	}
	return !strings.Contains(prefix, ":")
}

func wordTraits(word string, alone bool) trait {
	switch word {
	case "main":
		if alone {
			return likeMain
		}
	case "header", "masthead":
		return likeHeader
	case "footer":
		return likeFooter
	case "nav", "navbar", "navigation":
		return likeNav
	case "sidebar", "aside":
		return likeAside
	case "article", "post", "story":
		return likeArticle
	case "list":
		return likeList
	case "table":
		return likeTable
	case "btn", "button":
		return likeButton
	case "modal", "dialog", "dropdown", "combobox", "tooltip", "carousel", "slider", "switch", "checkbox":
		return likeWidget
	case "toggle", "toggler", "hamburger", "burger":
		return toggler
	case "tabs", "tablist":
		return likeTabs
	case "spinner", "loader", "loading", "skeleton":
		return likeLoader
	case "toast", "toasts", "snackbar", "flash":
		return likeStatus
	case "error", "errors":
		return likeError
	case "pagination", "pager":
		return likePager
	case "active", "selected", "open", "expanded", "collapsed":
		return likeActive
	case "breadcrumb", "breadcrumbs", "crumbs":
		return breadcrumb
	}
	return 0
}

// inputType is an input's type in lower case, or another element's tag.
func inputType(e *element) string {
	if e.Tag != "input" {
		return e.Tag
	}
	return cmp.Or(strings.ToLower(e.Attr("type")), "text")
}

func isGeneric(e *element) bool { return e.Tag == "div" || e.Tag == "span" }
