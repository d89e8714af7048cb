package trial

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

const (
	// effectGrace bounds the wait for writes before an answer: a server may hold one until the answer comes.
	effectGrace = 2 * time.Second
	// promptGrace is how long a site has to put a proper question before a plain button is taken for one.
	promptGrace = 250 * time.Millisecond
)

// Reply is the user's answer to a confirmation.
type Reply struct {
	Approve bool
	// Button names the button to press, where the question has buttons.
	Button string
	// Text is what to type, where the question asks for that.
	Text *string
	// IfAsked lets the step pass where there is no question.
	IfAsked bool
}

// Reply answers the pending confirmation, waiting for one to be put.
func (t *Trial) Reply(ctx context.Context, reply Reply) error {
	if t.rehearsal != nil {
		t.rehearsal.reply = reply
		return nil
	}
	if reply.IfAsked {
		if skips, err := t.skipsReply(ctx, reply); skips || err != nil {
			return err
		}
	}
	q, err := t.awaitQuestion(ctx, reply.Button)
	if err != nil {
		return err
	}
	noted := &evidence.Confirmation{}
	if !t.preparing {
		noted = t.note(q)
		// A write that is already on its way did not wait for the user.
		_ = t.aside(func() error { return t.settleRequests(ctx, effectGrace) })
		t.fresh = false
		if err := t.read(ctx, evidence.BeforeAnswer); err != nil {
			return err
		}
	}
	if err := t.give(ctx, q, reply); err != nil {
		return err
	}
	t.answered = q
	noted.Answered, noted.Answer, noted.By = t.step.Step, evidence.Approved, evidence.ByUser
	if !reply.Approve {
		noted.Answer, t.declined = evidence.Declined, !t.preparing
	}
	return nil
}

func (t *Trial) awaitQuestion(ctx context.Context, button string) (q *question, err error) {
	named := browser.Locator{Selector: browser.Selector{Role: "button", Name: button}}
	err = t.retry(ctx, t.shared.Timeout, func() (err error) {
		if q, err = t.question(ctx); q != nil || button == "" || (t.anyCallPending() && time.Since(t.lastAct) < promptGrace) {
			return err
		}
		if err := t.See(ctx, named); err != nil {
			return err
		}
		q = &question{kind: evidence.PageButton, text: button, button: named}
		return nil
	})
	return q, err
}

func (t *Trial) give(ctx context.Context, q *question, reply Reply) error {
	asUser := func(do func(context.Context, *browser.Page) error) error { return t.act(ctx, evidence.ByUser, do) }
	switch q.kind {
	case evidence.NativeDialog:
		return asUser(func(ctx context.Context, _ *browser.Page) error {
			return q.dialog.Answer(ctx, reply.Approve, reply.Text)
		})
	case evidence.TokenFlow:
		if q.call.confirmed = true; !reply.Approve {
			return asUser(func(context.Context, *browser.Page) error { return nil })
		}
		input, err := toolanswer.Confirmed(q.call.begun.Input, q.call.Answer().Output, t.shared.Environment.Confirmations.TokenFields)
		if err != nil {
			return err
		}
		return t.Call(ctx, Invocation{Tool: q.call.begun.Tool, Input: input, by: evidence.ByUser})
	case evidence.PageButton:
		return asUser(func(ctx context.Context, p *browser.Page) error { return p.Click(ctx, q.button) })
	}
	button, err := t.choose(q.prompt, reply)
	last, _ := t.lastCall()
	return asUser(func(ctx context.Context, p *browser.Page) error {
		switch {
		case err != nil && q.prompt.Form && !reply.Approve && last != nil:
			return last.Cancel(ctx) // a form with no way to say no is declined by never being sent
		case err != nil:
			return err
		case reply.Text != nil && !q.prompt.Form:
			field := browser.Locator{Selector: browser.Selector{Role: "textbox"}, Within: []browser.Selector{{Role: "dialog"}}}
			if err := p.Fill(ctx, field, *reply.Text); err != nil {
				return err
			}
		}
		return p.Click(ctx, button.Locator)
	})
}

// retreat matches a button that leaves things as they are.
var retreat = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(keep|go back|back$|stay|not now|never ?mind|don't|do not)\b`)
})

// choose picks the button that gives a reply. It never guesses between several.
func (t *Trial) choose(prompt browser.Prompt, reply Reply) (browser.Button, error) {
	words := t.shared.Environment.Confirmations
	called := func(names ...string) func(browser.Button) bool {
		return func(b browser.Button) bool {
			// "Yes, delete it" is a yes, but "Cancel order" is no refusal.
			name, _, _ := strings.Cut(fold(b.Name), ",")
			return slices.ContainsFunc(names, func(word string) bool { return fold(word) == name || fold(word) == fold(b.Name) })
		}
	}
	declines := func(b browser.Button) bool { return b.Type == "reset" || called(words.Decline...)(b) }
	retreats := func(b browser.Button) bool { return retreat().MatchString(fold(b.Name)) }
	// Asked "Cancel your plan?" beside "Keep my plan", it is "Cancel" that does the deed.
	asking := fold(prompt.Text)
	for _, b := range prompt.Buttons {
		asking = strings.Replace(asking, fold(b.Name), "", 1)
	}
	if usual := declines; slices.ContainsFunc(prompt.Buttons, retreats) {
		declines = func(b browser.Button) bool {
			return retreats(b) || usual(b) && !slices.Contains(strings.FieldsFunc(asking, func(r rune) bool { return !unicode.IsLetter(r) }), fold(b.Name))
		}
	}
	var rules []func(browser.Button) bool
	switch {
	case reply.Button != "":
		rules = append(rules, called(reply.Button), func(b browser.Button) bool { return shows(b.Name, reply.Button) })
	case reply.Approve:
		for _, word := range words.Approve {
			rules = append(rules, called(word))
		}
		rules = append(rules,
			func(b browser.Button) bool { return prompt.Form && b.Type == "submit" && !declines(b) },
			func(b browser.Button) bool {
				return !declines(b) && len([]rune(b.Name)) > 1 && slices.ContainsFunc(prompt.Buttons, declines)
			})
	default:
		for _, word := range words.Decline {
			rules = append(rules, func(b browser.Button) bool { return called(word)(b) && declines(b) })
		}
		rules = append(rules, declines, retreats)
	}
	var names []string
	for _, button := range prompt.Buttons {
		names = append(names, button.Name)
	}
	for _, rule := range rules {
		if found := slices.DeleteFunc(slices.Clone(prompt.Buttons), func(b browser.Button) bool { return !rule(b) }); len(found) == 1 {
			return found[0], nil
		}
	}
	if reply.Button != "" {
		return browser.Button{}, browser.Failf("the confirmation has no button %q", reply.Button).With(fmt.Sprintf("its buttons: %q", names))
	}
	return browser.Button{}, fmt.Errorf(`it is not clear which of the buttons %q gives this answer; add with button "NAME" to the step`, names)
}
