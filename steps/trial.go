package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/trial"
)

// Trial is the running trial, as a step sees it. Its methods wait as the
// built-in steps do, and what they do is recorded in the evidence.
type Trial trial.Trial

func (t *Trial) inner() *trial.Trial { return (*trial.Trial)(t) }

// Inconclusive returns an error that leaves the trial unknown instead of failed.
// Use it when the step could not find out, as when a mail server is down.
func Inconclusive(format string, args ...any) error {
	return trial.Unknown{Err: fmt.Errorf(format, args...)}
}

// blame leaves the site's failures as they are, and makes every other error inconclusive.
func blame(err error) error {
	if _, failed := errors.AsType[*browser.Failure](err); err == nil || failed {
		return err
	}
	return trial.Unknown{Err: err}
}

// Open goes to a path on the site.
func (t *Trial) Open(ctx context.Context, address string) error {
	return blame(t.inner().Open(ctx, address))
}

// Click clicks a control.
func (t *Trial) Click(ctx context.Context, control Locator) error {
	return blame(t.inner().Act(ctx, func(ctx context.Context, p *browser.Page) error { return p.Click(ctx, control.inBrowser()) }))
}

// Fill replaces a field's content.
func (t *Trial) Fill(ctx context.Context, field Locator, text string) error {
	return blame(t.inner().Act(ctx, func(ctx context.Context, p *browser.Page) error { return p.Fill(ctx, field.inBrowser(), text) }))
}

// Select chooses an option of a list or combobox.
func (t *Trial) Select(ctx context.Context, field Locator, option string) error {
	return blame(t.inner().Act(ctx, func(ctx context.Context, p *browser.Page) error { return p.Select(ctx, field.inBrowser(), option) }))
}

// Press presses a key, such as "Enter".
func (t *Trial) Press(ctx context.Context, key string) error {
	return blame(t.inner().Act(ctx, func(ctx context.Context, p *browser.Page) error { return p.Press(ctx, key) }))
}

// Text returns an element's text, or a field's value.
func (t *Trial) Text(ctx context.Context, element Locator) (string, error) {
	text, err := t.inner().Text(ctx, element.inBrowser())
	return text, blame(err)
}

// Evaluate returns the value of a JavaScript expression in the page, as JSON.
func (t *Trial) Evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	value, err := t.inner().Evaluate(ctx, expression)
	return value, blame(err)
}

// Call calls a tool and returns its answer. The step must have the trait CallsTool.
func (t *Trial) Call(ctx context.Context, tool string, input json.RawMessage) (json.RawMessage, error) {
	if err := t.inner().Call(ctx, trial.Invocation{Tool: tool, Input: input}); err != nil {
		return nil, blame(err)
	}
	call, err := t.inner().Answer(ctx)
	return call.Output, blame(err)
}

// Oracle returns an oracle's records, once the trial has settled. Only the
// built-in oracle steps make evidence authoritative, since a reader of the
// bundle can decide those again.
func (t *Trial) Oracle(ctx context.Context, name string) ([]json.RawMessage, error) {
	records, err := t.inner().Records(ctx, name)
	return records, blame(err)
}

// Expand replaces each ${…} in a text, such as ${trial}.
func (t *Trial) Expand(text string) (string, error) {
	expanded, err := t.inner().Scope().Text(text)
	return expanded, blame(err)
}

// Set gives ${name} a value for later steps. Lint knows of it if the name came from a {newvar}.
func (t *Trial) Set(name, value string) { t.inner().Scope().Set(name, value) }
