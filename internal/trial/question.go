package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

// question is a confirmation that waits for the user, of whichever kind.
type question struct {
	kind   evidence.ConfirmationKind
	text   string
	dialog *browser.Dialog
	prompt browser.Prompt
	call   *call
	button browser.Locator
}

type confirmations struct {
	// acts lists the steps that may have raised a question, each with the prompts that were open before it.
	acts []precedent
	// answered is the prompt that the last act answered. It may stay up while the site does as it was told.
	answered *question
	// standing are the prompts that came with the page, such as a cookie banner. They are yet to be listed while arrived is set.
	standing []string
	arrived  bool
}

type precedent struct {
	step int
	open []string
}

// keyOf identifies a prompt by its buttons, since its text changes as its fields are filled.
func keyOf(prompt browser.Prompt) string {
	key := fmt.Sprint(prompt.Form)
	for _, button := range prompt.Buttons {
		key += "\n" + button.Name
	}
	return key
}

// isNotice reports whether a dialog only tells, as "Order placed" with an OK button does.
func (q *question) isNotice() bool {
	dismissals := []string{"ok", "okay", "close", "done", "dismiss", "got it", "×", "x", ""}
	asks, _ := regexp.MatchString(`\?|\b(confirm|proceed|sure)\b`, fold(q.text))
	return q.kind == evidence.AriaDialog && !asks && len(q.prompt.Buttons) > 0 &&
		!slices.ContainsFunc(q.prompt.Buttons, func(b browser.Button) bool { return !slices.Contains(dismissals, fold(b.Name)) })
}

func (t *Trial) confirmationFollows() bool {
	return t.pursuit != nil || !t.preparing && slices.ContainsFunc(t.spec.Steps[t.position+1:], func(s Step) bool { return s.Confirms })
}

// beforeAct reads the state before any act that may raise a confirmation.
func (t *Trial) beforeAct(ctx context.Context) error {
	if !t.started() || !t.confirmationFollows() {
		return nil
	}
	before := precedent{step: t.step.Step}
	// An answer's prompt is about to close, and listing prompts again would unpin its buttons.
	if t.visitor.Dialog() == nil && !t.spec.Steps[t.position].Confirms {
		var err error
		if before.open, err = t.openPrompts(ctx); err != nil {
			return err
		}
	}
	t.acts = append(t.acts, before)
	return t.read(ctx, evidence.BeforeConfirming)
}

// openPrompts lists the prompts that are open ahead of an act, and notes which came with the page.
func (t *Trial) openPrompts(ctx context.Context) (open []string, err error) {
	err = t.aside(func() error {
		ctx, cancel := t.limited(ctx)
		defer cancel()
		prompts, err := t.visitor.Page().Prompts(ctx, false)
		for _, prompt := range prompts {
			open = append(open, keyOf(prompt))
		}
		return err
	})
	t.standing = slices.DeleteFunc(slices.Clone(open), func(key string) bool { return !t.arrived && !slices.Contains(t.standing, key) })
	t.arrived = false
	return open, err
}

// stands reports whether a prompt came with the page, and the journey has since acted past it.
func (t *Trial) stands(prompt browser.Prompt) bool {
	last, _ := t.lastCall()
	byTool := last != nil && !t.record.StartedAt.Add(last.begun.At).Before(t.lastAct)
	return !t.arrived && !prompt.Form && slices.Contains(t.standing, keyOf(prompt)) && (byTool || !prompt.Focused)
}

// askedBy returns the step that raised a question, or -1 if it was there before any.
func (t *Trial) askedBy(q *question) int {
	if q.kind == evidence.TokenFlow {
		return q.call.begun.Step
	}
	for _, act := range slices.Backward(t.acts) {
		if q.prompt.Buttons == nil || !slices.Contains(act.open, keyOf(q.prompt)) {
			return act.step
		}
	}
	return -1
}

// prompt returns the question that the page itself puts, or nil. A banner that
// was there all along is not one.
func (t *Trial) prompt(ctx context.Context, v *visitor) (*question, error) {
	var best *question
	for _, thorough := range []bool{false, true} {
		prompts, err := v.Page().Prompts(ctx, thorough)
		if v.Dialog() != nil {
			return nil, nil
		}
		for _, prompt := range prompts {
			q := &question{kind: evidence.AriaDialog, text: prompt.Text, prompt: prompt}
			if prompt.Form {
				q.kind = evidence.DeclarativeForm
			}
			if t.lingers(q) || t.stands(prompt) {
				continue
			}
			if (prompt.Urgent || t.askedBy(q) >= 0) && t.outranks(q, best) {
				best = q
			}
		}
		if best != nil || err != nil {
			return best, err
		}
	}
	return nil, nil
}

// outranks prefers the question that demands an answer, then the one that was raised later.
func (t *Trial) outranks(q, other *question) bool {
	if other == nil {
		return true
	}
	if own, others := t.askedBy(q), t.askedBy(other); own != others && q.prompt.Urgent == other.prompt.Urgent {
		return own > others
	}
	return q.prompt.Urgent || !other.prompt.Urgent
}

// askedAgainAfter is how long a prompt may stay up unchanged before it counts as asking again.
const askedAgainAfter = time.Second

// quietBeforeAsking is the same for a prompt in new words, where the journey expects no further one.
const quietBeforeAsking = 2 * time.Second

// lingers reports whether a prompt is only the one that has just been answered.
func (t *Trial) lingers(q *question) bool {
	if t.answered == nil || keyOf(q.prompt) != keyOf(t.answered.prompt) {
		return false
	}
	expected := t.spec.Steps[t.position].Confirms || t.confirmationFollows()
	if !expected {
		// New words may be "Processing…", or a new price. Only a question stays up with nothing under way.
		return q.text == t.answered.text || t.quietFor() < quietBeforeAsking
	}
	return q.text == t.answered.text && (q.prompt.Form || time.Since(t.lastAct) < askedAgainAfter)
}

// quietFor is the time since the last act, or the last sign of a request that followed it.
func (t *Trial) quietFor() time.Duration {
	quiet := time.Since(t.lastAct)
	requests, _ := t.visitor.Requests()
	for _, r := range requests {
		switch {
		case r.Idle || r.Started.Before(t.lastAct):
		case r.Status == 0 && r.Ended.IsZero():
			return 0
		default:
			quiet = min(quiet, time.Since(r.Started), time.Since(r.Ended))
		}
	}
	return quiet
}

// question returns what the site is asking the user now.
func (t *Trial) question(ctx context.Context) (*question, error) {
	if _, err := t.Visitor(ctx); err != nil {
		return nil, err
	}
	if dialog := t.visitor.Dialog(); dialog != nil {
		return &question{kind: evidence.NativeDialog, text: dialog.Text, dialog: dialog}, nil
	}
	last, _ := t.lastCall()
	if last != nil && last.visitor == t.visitor && !last.confirmed && last.Answer().Outcome == evidence.Asked {
		return &question{kind: evidence.TokenFlow, text: string(toolanswer.Payload(last.Answer().Output)), call: last}, nil
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	q, err := t.prompt(ctx, t.visitor)
	if q != nil || err != nil {
		return q, err
	}
	failure := browser.Failf("the site is not asking the user to confirm anything")
	if last != nil && !last.Pending() {
		c := last.record()
		failure.Details = []string{fmt.Sprintf("tool %q has already answered: %s", c.Tool, t.brief(c.Error+string(c.Output)))}
	}
	return nil, failure
}

// note records a question the first time that it is seen.
func (t *Trial) note(q *question) *evidence.Confirmation {
	all, asked := t.record.Confirmations, t.askedBy(q)
	if len(all) == 0 || all[len(all)-1].Answer != "" || all[len(all)-1].Asked != asked {
		t.record.Confirmations = append(all, evidence.Confirmation{Asked: asked, Answered: -1})
	}
	noted := &t.record.Confirmations[len(t.record.Confirmations)-1]
	noted.Kind, noted.Text = q.kind, q.text
	return noted
}

// ConfirmationShows holds when the site is asking a question that includes a text.
func (t *Trial) ConfirmationShows(ctx context.Context, text string) error {
	if t.rehearsal != nil {
		t.rehearsal.shows = append(t.rehearsal.shows, text)
		return nil
	}
	if t.probing {
		return errNotYet
	}
	q, err := t.question(ctx)
	if err != nil {
		return err
	}
	if t.note(q); shows(q.text, text) || (q.kind == evidence.TokenFlow && hasValue(q.call.Answer().Output, text)) {
		return nil
	}
	failure := browser.Failf("the confirmation does not show %q", text).With("it shows: " + t.brief(q.text))
	if q.dialog != nil || q.call != nil {
		return settled{failure}
	}
	return failure
}

// hasValue finds 40.00 in an answer that says 40.
func hasValue(output json.RawMessage, want string) bool {
	decoder := json.NewDecoder(bytes.NewReader(toolanswer.Payload(output)))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if number, ok := token.(json.Number); err != nil || ok && state.Equal(want, number.String()) {
			return err == nil
		}
	}
}
