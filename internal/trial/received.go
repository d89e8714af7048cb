package trial

import (
	"context"
	"fmt"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// pushGrace is how long a server has to push to an open stream what the last act caused.
const pushGrace = 250 * time.Millisecond

// where names what brought a text to a visitor, or is empty.
func (t *Trial) where(ctx context.Context, v *visitor, text string) (where, unread string, err error) {
	for _, c := range t.calls {
		if answer := c.Answer(); c.visitor == v && (carries(string(answer.Output), text) || carries(answer.Error, text)) {
			return fmt.Sprintf("the result of tool %q", c.Tool().Name), "", nil
		}
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	deliveries, unread, err := v.Received(ctx)
	for _, delivery := range deliveries {
		if carries(string(delivery.Content), text) {
			return delivery.Where, "", nil
		}
	}
	for _, tool := range v.Seen() {
		if carries(tool.Description, text) || carries(string(tool.InputSchema), text) {
			return fmt.Sprintf("the definition of tool %q", tool.Name), "", nil
		}
	}
	return "", unread, err
}

// Received holds when a text has reached an identity's browser or, with never, when it has not.
func (t *Trial) Received(ctx context.Context, identity, text string, never bool) error {
	v := t.named(identity)
	switch {
	case t.probing:
		return errNotYet
	case v == nil:
		return fmt.Errorf("%q has taken no part in the trial so far", identity)
	case never && !v.hasPage():
		return fmt.Errorf("%q has opened no page, so it could not have received anything", identity)
	}
	if err := t.settle(ctx); err != nil {
		return err
	}
	if never && v.Listening() {
		if err := t.aside(func() error { return sleep(ctx, pushGrace-time.Since(t.lastAct)) }); err != nil {
			return err
		}
	}
	receipt := &evidence.Receipt{Identity: identity, Text: text, Never: never}
	var unread string
	if err := t.aside(func() (err error) { receipt.Where, unread, err = t.where(ctx, v, text); return err }); err != nil {
		return err
	}
	t.step.Receipt = receipt
	switch {
	case receipt.Where == "" && unread != "":
		return fmt.Errorf("%s could not be read, so what %q received is not known", unread, identity)
	case receipt.Where == "" && !never:
		return browser.Failf("%q never received %q", identity, text)
	case receipt.Where != "" && never:
		return settled{browser.Failf("%q received %q in %s", identity, text, receipt.Where)}
	}
	return nil
}

// findOwners looks for proof that each text which one identity never received was there to be had.
func (t *Trial) findOwners(ctx context.Context) {
	for _, step := range t.record.Steps {
		for _, v := range t.all {
			if receipt := step.Receipt; receipt != nil && receipt.Never && receipt.Owner == "" && v.name != receipt.Identity {
				if where, _, _ := t.where(ctx, v, receipt.Text); where != "" {
					receipt.Owner = v.name
				}
			}
		}
	}
}
