package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
	"github.com/journeyproof/journeyproof/internal/webmcp"
)

// call is an invocation, with the part of its record that is known when it starts.
type call struct {
	*webmcp.Call
	begun   evidence.Call
	visitor *visitor
	// confirmed is set once the user has answered its token.
	confirmed bool
}

func (c *call) record() evidence.Call {
	record, answer := c.begun, c.Answer()
	record.Outcome, record.Output, record.Error, record.Duration = answer.Outcome, answer.Output, answer.Error, answer.Took
	return record
}

// Invocation says how to call a tool.
type Invocation struct {
	Tool  string
	Input json.RawMessage
	// Twice sends two identical calls together.
	Twice bool
	// Detached does not wait for the answer.
	Detached bool

	repeated bool
	by       evidence.Actor
}

// Call invokes a tool. It returns early when the site asks the user something.
func (t *Trial) Call(ctx context.Context, invocation Invocation) error {
	v, err := t.Visitor(ctx)
	if err != nil {
		return err
	}
	if v.Dialog() != nil {
		return v.DialogInTheWay()
	}
	limited, cancel := t.limited(ctx)
	defer cancel()
	tool, err := v.Find(limited, invocation.Tool)
	if err != nil {
		return err
	}
	if t.started() && !t.preparing {
		if err := t.read(ctx, evidence.BeforeCall); err != nil {
			return err
		}
	}
	// A call that is left running must not later seem to wait on a banner.
	if invocation.Detached && !t.confirmationFollows() {
		if _, err := t.openPrompts(ctx); err != nil {
			return err
		}
	}
	first := len(t.calls)
	err = t.act(ctx, cmp.Or(invocation.by, evidence.ByAgent), func(ctx context.Context, _ *browser.Page) error {
		t.begin(tool, invocation.Input, invocation.repeated)
		if invocation.Twice {
			t.begin(tool, invocation.Input, true)
			t.step.Actions++
		}
		return t.calls[first].Accepted(ctx)
	})
	if invocation.Twice || invocation.repeated {
		t.plan(evidence.RepeatedCall).Fired = err == nil
	}
	for _, c := range t.calls[first:] {
		if err == nil && !invocation.Detached {
			err = t.await(ctx, c, t.shared.Timeout, t.confirmationFollows() || tool.Declarative)
		}
	}
	if t.preparing {
		t.calls = t.calls[:first] // a login's calls are not the journey's
	}
	return err
}

func (t *Trial) begin(tool *webmcp.Tool, input json.RawMessage, repeated bool) {
	begun := evidence.Call{
		Step: t.step.Step, Tool: tool.Name, Origin: tool.Origin, By: t.step.By,
		Identity: t.visitor.name, Repeated: repeated, Input: input, At: t.now(),
	}
	t.calls, t.called = append(t.calls, &call{Call: t.visitor.Start(tool, input), begun: begun, visitor: t.visitor}), !t.preparing
}

// await waits for a call's answer and for what the tool set going. A call that
// waits for the user is not waited for; mayAsk looks for a question in the page.
func (t *Trial) await(ctx context.Context, c *call, patience time.Duration, mayAsk bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for interval := 10 * time.Millisecond; ; interval = min(2*interval, 100*time.Millisecond) {
		over, err := c.WaitFor(ctx, interval)
		switch {
		case over && err == nil:
			return c.visitor.Page().Calm(ctx, t.record.StartedAt.Add(c.begun.At))
		case err == nil && c.visitor.Dialog() != nil:
			return nil
		case err == nil && mayAsk:
			var q *question
			if q, err = t.prompt(ctx, c.visitor); q != nil || err == nil && t.awaitsButton(ctx, c) {
				return nil
			}
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return browser.Failf("tool %q did not answer within %v", c.Tool().Name, patience)
		}
		if err != nil {
			return err
		}
	}
}

// awaitsButton reports whether the page shows the plain button with which the user is to answer next.
func (t *Trial) awaitsButton(ctx context.Context, c *call) bool {
	if t.pursuit != nil || t.preparing || t.stopped || c.visitor != t.visitor || t.now()-c.begun.At < promptGrace {
		return false
	}
	button := t.rehearse(ctx, t.position+1).reply.Button
	return button != "" && t.See(ctx, browser.Locator{Selector: browser.Selector{Role: "button", Name: button}}) == nil
}

func (t *Trial) anyCallPending() bool {
	return slices.ContainsFunc(t.calls, func(c *call) bool { return c.Pending() })
}

// interruptCalls gives up the calls of a page that is about to be left, and reports whether there were any.
func (t *Trial) interruptCalls() (some bool) {
	for _, c := range t.calls {
		if c.visitor == t.visitor && c.Interrupt() {
			some = true
		}
	}
	return some
}

func (t *Trial) lastCall() (*call, error) {
	if len(t.calls) == 0 {
		return nil, settled{browser.Failf("no tool has been called")}
	}
	return t.calls[len(t.calls)-1], nil
}

// Repeat makes the last call again.
func (t *Trial) Repeat(ctx context.Context) error {
	c, err := t.lastCall()
	if err != nil {
		return err
	}
	return t.Call(ctx, Invocation{Tool: c.begun.Tool, Input: c.begun.Input, repeated: true})
}

// Cancel cancels the last call. If it has already answered, nothing was disturbed.
func (t *Trial) Cancel(ctx context.Context) error {
	c, err := t.lastCall()
	if err == nil {
		err = t.awaitDelayed(ctx)
	}
	if err != nil {
		return err
	}
	fault := t.plan(evidence.Cancellation)
	return t.Act(ctx, func(ctx context.Context, _ *browser.Page) error {
		err := c.Cancel(ctx)
		fault.Fired = c.Answer().Outcome == evidence.Cancelled
		return err
	})
}

// Answer waits for the last call to end, or to ask the user something.
func (t *Trial) Answer(ctx context.Context) (evidence.Call, error) {
	c, err := t.lastCall()
	if err != nil {
		return evidence.Call{}, err
	}
	if c.Pending() {
		err = t.await(ctx, c, t.shared.Timeout, true)
		t.fresh = false
	}
	if failure, ok := errors.AsType[*browser.Failure](err); ok {
		err = settled{failure}
	}
	return c.record(), err
}

// Outcome holds when the last call ended in a given way.
func (t *Trial) Outcome(ctx context.Context, want evidence.Outcome) (evidence.Call, error) {
	c, err := t.Answer(ctx)
	if err == nil && t.calls[len(t.calls)-1].Withheld() {
		return c, fmt.Errorf("the polyfill does not pass on what form %q answered, so how the call ended is not known; assert on an oracle instead", c.Tool)
	}
	if err != nil || c.Outcome == want {
		return c, err
	}
	said := t.brief(cmp.Or(c.Error, string(c.Output)))
	if want == evidence.Refused && c.Outcome == evidence.Succeeded && toolanswer.IsUnclear(c.Output) {
		if acted, err := t.changedSince(ctx, c.At); err != nil {
			return c, err
		} else if !acted {
			return c, fmt.Errorf(`tool %q answered %s, and whether that is a refusal cannot be told; check its words with: I read result "$" as "answer"`, c.Tool, said)
		}
	}
	what := map[evidence.Outcome]string{
		evidence.Succeeded:   "succeeded with " + said,
		evidence.Refused:     "refused: " + said,
		evidence.Threw:       "threw " + said,
		evidence.Asked:       "asked for confirmation: " + said,
		evidence.Cancelled:   "was cancelled",
		evidence.Interrupted: "lost its page before it answered",
		evidence.Unanswered:  "is still waiting for the user",
	}[c.Outcome]
	failure := browser.Failf("tool %q %s", c.Tool, what)
	if c.Outcome == evidence.Threw && want == evidence.Refused {
		failure.Details = []string{"an uncaught exception is not a refusal: an agent cannot tell it from a crash"}
	}
	return c, settled{failure}
}

// RefusalIsStructured holds when the last call was refused with a code.
func (t *Trial) RefusalIsStructured(ctx context.Context) error {
	c, err := t.Answer(ctx)
	if err == nil && !toolanswer.IsUnclear(c.Output) {
		c, err = t.Outcome(ctx, evidence.Refused)
	}
	if err == nil && !toolanswer.IsStructured(c.Output) {
		return settled{browser.Failf("the refusal is not structured: %s", t.brief(cmp.Or(c.Error, string(c.Output)))).
			With(`an agent needs a code to act on, as in {"ok": false, "error": {"code": "out_of_stock", "message": "…"}}`)}
	}
	return err
}

// RefusalMentions holds when the last call was refused in words that include a text.
func (t *Trial) RefusalMentions(ctx context.Context, text string) error {
	c, err := t.Outcome(ctx, evidence.Refused)
	if said := c.Error + string(toolanswer.Payload(c.Output)); err == nil && !shows(said, text) && !carries(said, text) {
		return settled{browser.Failf("the refusal does not mention %q: %s", text, t.brief(said))}
	}
	return err
}

// Result returns part of the last call's answer, from inside its wrapping if it has one.
func (t *Trial) Result(ctx context.Context, path string) (string, error) {
	c, err := t.Answer(ctx)
	if err != nil {
		return "", err
	}
	if c.Output == nil {
		_, err := t.Outcome(ctx, evidence.Succeeded)
		return "", err
	}
	for _, document := range []json.RawMessage{toolanswer.Payload(c.Output), c.Output} {
		if value, err := state.Lookup(document, path); err == nil {
			return value, nil
		}
	}
	return "", settled{browser.Failf("tool %q answered nothing at %s: %s", c.Tool, path, t.brief(string(c.Output)))}
}

// ResultEquals holds when part of the last call's answer equals a value.
func (t *Trial) ResultEquals(ctx context.Context, path, want string) error {
	value, err := t.Result(ctx, path)
	if err == nil && !state.Equal(want, value) {
		return settled{browser.Failf("the result at %s is %q, not %q", path, t.brief(value), want)}
	}
	return err
}

// Offers holds when the page offers a tool or, without offered, when it does not.
func (t *Trial) Offers(ctx context.Context, name string, offered bool) error {
	v, err := t.Visitor(ctx)
	if err == nil && !offered {
		err = t.settle(ctx)
	}
	if err != nil {
		return err
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	if offered && !t.probing {
		_, err := v.Find(ctx, name)
		if failure, ok := errors.AsType[*browser.Failure](err); ok {
			return settled{failure}
		}
		return err
	}
	tool, err := v.Lookup(ctx, name)
	switch {
	case errors.Is(err, browser.ErrNavigated):
		return browser.Failf("the page kept navigating")
	case err == nil && (tool != nil) != offered:
		return browser.Failf("tool %q is still available at %s", name, v.Page().URL())
	case err == nil && !offered:
		return t.pageLoaded()
	}
	return err
}
