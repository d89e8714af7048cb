package checklist

import (
	"iter"
	"strings"
)

// Survey is the cheap reading of a page's source that the index is built on: the
// page items of the four categories that say whether a page can be operated
// (semantic HTML, ARIA, forms and navigation), and the page's controls.
// Reading into a Survey again reuses its memory.
type Survey struct {
	// Passed and Decided sum the severity weights of the items that passed, and that passed or failed.
	Passed, Decided int
	// Forms and Controls count what is displayed. Controls are buttons and fields; links are not.
	Forms, Controls int
	// ToolHint is set when markup or an inline script suggests WebMCP. Prose about it does not count.
	ToolHint bool

	page page
}

// Control is something on a page that a visitor can operate.
type Control struct {
	Name string
	// Href is a link's address and Type a field's type; a button has neither.
	Href, Type string
	FieldName  string
}

// Read surveys a page.
func (s *Survey) Read(input Page) {
	*s = Survey{page: s.page}
	p := &s.page
	p.read(input)
	t := tally{page: p}
	for _, c := range categories {
		for _, r := range c.rules {
			if !c.actionable || r.page == nil {
				continue
			}
			t = tally{page: p, offences: t.offences[:0]}
			if r.page(p, &t); t.finding == passed {
				s.Passed += r.severity.weight()
			}
			if t.finding == passed || t.finding == failed {
				s.Decided += r.severity.weight()
			}
		}
	}
	s.Controls = len(p.buttons) + len(p.fields)
	for e := range p.all(form, 0) {
		if s.ToolHint = s.ToolHint || e.Has("toolname"); !e.at(hidden) {
			s.Forms++
		}
	}
	for _, script := range p.scripts {
		inline := len(script.inside) > 0 && isCode(script) && strings.Contains(script.inside[0].Raw, ".modelContext")
		s.ToolHint = s.ToolHint || inline || containsAny(strings.ToLower(script.Attr("src")), "webmcp", "mcp-b")
	}
}

// Operable yields the perceivable buttons, links and fields of the page last read.
func (s *Survey) Operable() iter.Seq[Control] {
	return func(yield func(Control) bool) {
		for e := range s.page.all(control, imperceptible) {
			c := Control{Name: e.name}
			if e.is&link != 0 {
				c.Href = e.Attr("href")
			} else if e.is&field != 0 {
				c.Type, c.FieldName = inputType(e), e.Attr("name")
			}
			if !yield(c) {
				return
			}
		}
	}
}
