package steps

import (
	"encoding/json"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/pattern"
)

// Args are a step's arguments, with every ${…} replaced. The methods take a
// placeholder's position in the pattern, from 0. The field Table is the data
// table below the step, header first, and DocString is the doc string.
type Args pattern.Args

// Has reports whether a placeholder in an optional part was given.
func (a Args) Has(i int) bool { return a.Values[i].Given }

// String returns a quoted argument, or a {role} or {state} in lower case.
func (a Args) String(i int) string { return a.Values[i].Text }

// Int returns an {int}, {count} or {status}.
func (a Args) Int(i int) int { return int(a.Values[i].Number) }

// Duration returns a {duration}.
func (a Args) Duration(i int) time.Duration { return time.Duration(a.Values[i].Number) }

// JSON returns a {json} or the doc string that stands in for it, and {} if there is neither.
func (a Args) JSON(i int) json.RawMessage {
	if !a.Has(i) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(a.Values[i].Text)
}

// Locator returns a {locator} or {field}.
func (a Args) Locator(i int) Locator { return *locator(a.Values[i].Targets) }

// Locator finds an element by one of: Role and Name, Label, Text, CSS.
type Locator struct {
	Role, Name       string
	Label, Text, CSS string
	// Within, if set, is the element to look inside.
	Within *Locator
}

func locator(targets []pattern.Target) *Locator {
	found := &Locator{}
	if len(targets) == 0 {
		return found
	}
	switch first := targets[0]; first.By {
	case pattern.ByLabel:
		found.Label = first.Text
	case pattern.ByText:
		found.Text = first.Text
	case pattern.ByCSS:
		found.CSS = first.Text
	default:
		found.Role, found.Name = first.By, first.Text
	}
	if len(targets) > 1 {
		found.Within = locator(targets[1:])
	}
	return found
}

func (a Args) target(i int) browser.Locator { return a.Locator(i).inBrowser() }

func (l Locator) inBrowser() browser.Locator {
	found := browser.Locator{Selector: browser.Selector{Role: l.Role, Name: l.Name}}
	switch {
	case l.Role != "":
	case l.CSS != "":
		found.Selector = browser.Selector{Role: browser.ByCSS, Name: l.CSS}
	case l.Text != "":
		found.Selector = browser.Selector{Role: browser.ByText, Name: l.Text}
	default:
		found.Selector = browser.Selector{Role: browser.ByLabel, Name: l.Label}
	}
	if l.Within != nil {
		scope := l.Within.inBrowser()
		found.Within = append([]browser.Selector{scope.Selector}, scope.Within...)
	}
	return found
}
