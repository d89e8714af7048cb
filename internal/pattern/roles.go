package pattern

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// roles are the concrete roles of WAI-ARIA 1.2, with 1.3's additions.
var roles = []string{
	"alert", "alertdialog", "application", "article", "banner", "blockquote", "button", "caption",
	"cell", "checkbox", "code", "columnheader", "combobox", "comment", "complementary",
	"contentinfo", "definition", "deletion", "dialog", "document", "emphasis", "feed", "figure",
	"form", "generic", "grid", "gridcell", "group", "heading", "image", "img", "insertion", "link",
	"list", "listbox", "listitem", "log", "main", "mark", "marquee", "math", "menu", "menubar",
	"menuitem", "menuitemcheckbox", "menuitemradio", "meter", "navigation", "note", "option",
	"paragraph", "progressbar", "radio", "radiogroup", "region", "row", "rowgroup", "rowheader",
	"scrollbar", "search", "searchbox", "separator", "slider", "spinbutton", "status", "strong",
	"subscript", "suggestion", "superscript", "switch", "tab", "table", "tablist", "tabpanel",
	"term", "textbox", "time", "timer", "toolbar", "tooltip", "tree", "treegrid", "treeitem",
}

// everydayNames maps what people call a control to its role.
var everydayNames = map[string]string{
	"a": "link", "anchor": "link", "btn": "button", "dropdown": "combobox", "select": "combobox",
	"field": "textbox", "input": "textbox", "textarea": "textbox", "modal": "dialog",
	"popup": "dialog", "nav": "navigation", "section": "region", "title": "heading",
	"header": "banner", "footer": "contentinfo", "toggle": "switch", "toast": "status",
	"fieldset": "group", "item": "listitem", "label": ByText, "message": ByText, "selector": ByCSS,
}

// IsRole reports whether a locator may start with role.
func IsRole(role string) bool { return slices.Contains(roles, role) }

func knownRole() string { return "(?:" + strings.Join(roles, "|") + ")" }

func checkRole(role string) error {
	if IsRole(role) {
		return nil
	}
	problem := diag.New("unknown role %q", diag.Clip(role, 40))
	meant, ok := everydayNames[role]
	if !ok {
		meant, ok = diag.Closest(role, append([]string{ByCSS, ByText}, roles...))
	}
	if ok {
		return problem.WithHint("did you mean %q?", meant)
	}
	return problem.WithHint(`use an ARIA role such as button, link, textbox or heading, or else text "…" or css "…"`)
}
