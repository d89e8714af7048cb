package browser

import (
	"context"
	"fmt"
	"strconv"
)

// Prompt is a question inside the page: an open dialog, or a form that a tool has filled in.
type Prompt struct {
	Form bool
	// Urgent is set when it demands an answer, which a cookie banner does not.
	Urgent bool
	// Focused is set when the keyboard's focus is inside it.
	Focused bool
	Text    string
	Buttons []Button
}

// Button is one answer to a Prompt.
type Button struct {
	Name string
	Type string // the element's type, such as "submit"
	// Locator holds until Prompts is next called.
	Locator Locator `json:"-"`
	Pin     int
}

// Prompts returns the prompts that the tab shows now, in document order.
func (p *Page) Prompts(ctx context.Context, thorough bool) (prompts []Prompt, err error) {
	for _, f := range p.Frames() {
		var found []Prompt
		if thorough {
			err = f.adoptClosedRoots(ctx)
		}
		if err == nil || isTransient(err) {
			found, err = ask[[]Prompt](ctx, f, "prompts", nil)
		}
		if err != nil && !isTransient(err) {
			return nil, p.explain(err)
		}
		for _, prompt := range found {
			for i, button := range prompt.Buttons {
				prompt.Buttons[i].Locator = Locator{Selector: Selector{byPin, strconv.Itoa(button.Pin)}, frame: f, label: fmt.Sprintf("button %q", button.Name)}
			}
		}
		prompts, err = append(prompts, found...), nil
	}
	return prompts, nil
}
