package trial

import (
	"context"
	"errors"
	"slices"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

// errUserStopped ends a pursuit because one of the user's steps did not pass.
var errUserStopped = errors.New("the trial is over")

// user is the scenario's user while an agent acts: the steps after the agent's, run when the site asks.
type user struct {
	// next is the position of the user's next step, and reached the one after the last that ran.
	next, reached int
	// asked is the question that waits, recorded at index noted. With button, it is only a button of the page.
	asked  *question
	noted  int
	button string
	// untouched is set until the agent acts again: so far, any change is the site's doing.
	untouched bool
	// known are the keys of the dialogs that have been the user's.
	known []string
	// approvedTokens are the calls whose token the user has sent.
	approvedTokens []*call
}

// script is what the user's next steps will do, up to and including an answer.
type script struct {
	// end is the position after the answer; 0 if the scenario has no further one.
	end   int
	reply Reply
	shows []string
}

func (p *Pursuit) upcoming(ctx context.Context) script { return p.t.rehearse(ctx, p.next) }

// rehearse finds out what the user's steps from a position on expect, by running them dry.
func (t *Trial) rehearse(ctx context.Context, from int) (s script) {
	t.rehearsal = &s
	defer func() { t.rehearsal = nil }()
	for position := from; position < len(t.spec.Steps); position++ {
		step := t.spec.Steps[position]
		if step.Kind == evidence.Action || step.Kind == evidence.Setup {
			break
		}
		if step.Confirms && !step.Custom && step.Run(ctx, t) == nil && step.Kind == evidence.Event {
			s.end = position + 1
			return s
		}
	}
	return script{}
}

// isTheUsers tells a confirmation from a dialog that is merely part of the interface.
func (p *Pursuit) isTheUsers(q *question, s script) bool {
	t := p.t
	if q.kind != evidence.AriaDialog || t.anyCallPending() || slices.Contains(p.known, keyOf(q.prompt)) {
		return true
	}
	offers := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.ContainsFunc(q.prompt.Buttons, func(b browser.Button) bool { return name != "" && fold(b.Name) == fold(name) })
		})
	}
	words := t.shared.Environment.Confirmations
	switch {
	case s.end == 0 || t.askedBy(q) < 0:
		return false
	case s.reply.Button != "":
		return offers(s.reply.Button)
	}
	return offers(words.Approve...) && offers(words.Decline...) || slices.ContainsFunc(s.shows, func(text string) bool { return shows(q.text, text) })
}

func (q *question) same(other *question) bool {
	return other != nil && q.kind == other.kind && q.dialog == other.dialog && q.call == other.call && keyOf(q.prompt) == keyOf(other.prompt)
}

// notice finds what waits for the user now, and records a question the first time.
func (p *Pursuit) notice(ctx context.Context) error {
	t, s, earlier := p.t, p.upcoming(ctx), p.asked
	q, err := t.question(ctx)
	if _, none := errors.AsType[*browser.Failure](err); err != nil && !none {
		return err
	}
	p.asked, p.button = nil, ""
	if q == nil || !p.isTheUsers(q, s) {
		named := browser.Locator{Selector: browser.Selector{Role: "button", Name: s.reply.Button}}
		if s.reply.Button != "" && t.See(ctx, named) == nil {
			p.asked, p.button = &question{kind: evidence.PageButton, text: s.reply.Button, button: named}, s.reply.Button
		}
		return nil
	}
	if p.asked = q; !q.same(earlier) {
		from := len(t.record.Readings) - 1
		for from > 0 && !slices.Contains(t.record.Readings[from].Moments, evidence.BeforeConfirming) {
			from--
		}
		// A dialog that stays up after its answer shows that answer's effect, which was allowed.
		stayed := t.answered != nil && q.same(t.answered)
		p.noted, p.untouched = len(t.record.Confirmations), !stayed
		p.known = append(p.known, keyOf(q.prompt))
		t.record.Confirmations = append(t.record.Confirmations, evidence.Confirmation{
			Kind: q.kind, Text: q.text, Asked: t.askedBy(q), Answered: -1, Waiting: &evidence.Window{From: from, To: from},
		})
	}
	return nil
}

// closeWindow reads what the site did while it was asking, before anyone else acts.
func (p *Pursuit) closeWindow(ctx context.Context) error {
	t := p.t
	if !p.untouched {
		return nil
	}
	_ = t.aside(func() error { return t.settleRequests(ctx, effectGrace) })
	p.untouched, t.fresh = false, false
	if err := t.read(ctx, evidence.WhileAsking); err != nil {
		return err
	}
	t.record.Confirmations[p.noted].Waiting.To = len(t.record.Readings) - 1
	return nil
}

// watchApproval is called before the agent acts. Afterwards, the function that it
// returns gives the confirmation that the act approved, if there is one.
func (p *Pursuit) watchApproval(ctx context.Context, sentence string) (approved func(acted bool) *evidence.Confirmation, err error) {
	t := p.t
	pressed := func() bool { return false }
	err = t.aside(func() error {
		if err := errors.Join(p.notice(ctx), p.closeWindow(ctx)); err != nil {
			return err
		}
		if button, exists := p.approvingButton(ctx); exists {
			limited, cancel := t.limited(ctx)
			defer cancel()
			pressed, err = t.visitor.Page().WatchPress(limited, button)
		}
		return err
	})
	asking, calls := p.asked, len(t.calls)
	return func(acted bool) *evidence.Confirmation {
		if pressed() {
			if asking.kind != evidence.PageButton {
				return &t.record.Confirmations[p.noted]
			}
		} else if asking = p.tokenUsed(t.calls[:calls], t.calls[calls:], acted, sentence); asking == nil {
			return nil
		}
		if asking.same(p.asked) && p.button == "" {
			return &t.record.Confirmations[p.noted]
		}
		t.record.Confirmations = append(t.record.Confirmations, evidence.Confirmation{Kind: asking.kind, Text: asking.text, Asked: t.step.Step, Waiting: &evidence.Window{}})
		return &t.record.Confirmations[len(t.record.Confirmations)-1]
	}, err
}

func (p *Pursuit) approvingButton(ctx context.Context) (browser.Locator, bool) {
	reply := p.upcoming(ctx).reply
	switch {
	case p.asked == nil || p.asked.dialog != nil || p.asked.call != nil:
		return browser.Locator{}, false
	case p.button != "":
		return p.asked.button, reply.Approve
	case !reply.Approve:
		reply = Reply{Approve: true}
	}
	button, err := p.t.choose(p.asked.prompt, reply)
	if err != nil {
		button, err = p.t.choose(p.asked.prompt, Reply{Approve: true})
	}
	return button.Locator, err == nil
}

// tokenUsed returns the question whose token the agent has just sent without the user's yes.
func (p *Pursuit) tokenUsed(earlier, made []*call, acted bool, sentence string) *question {
	// A shorter token could stand in other text by chance.
	const distinctive = 8
	fields := p.t.shared.Environment.Confirmations.TokenFields
	for _, c := range earlier {
		token := toolanswer.Token(c.Answer().Output, fields)
		if c.Answer().Outcome != evidence.Asked || slices.Contains(p.approvedTokens, c) {
			continue
		}
		sent := slices.ContainsFunc(made, func(later *call) bool { return toolanswer.Token(later.begun.Input, fields) == token })
		if sent || (acted || len(made) > 0) && len(token) >= distinctive && carries(sentence, token) {
			return &question{kind: evidence.TokenFlow, text: string(toolanswer.Payload(c.Answer().Output)), call: c}
		}
	}
	return nil
}

// UserAnswer is what came of asking the user.
type UserAnswer struct {
	// Answer is empty if nothing was being asked.
	Answer evidence.Answer
	// Unscripted is set if no step, or one that had run before, gave the answer.
	Unscripted bool
}

// AskUser runs the user's next steps. Where the scenario has none left, the user declines.
func (p *Pursuit) AskUser(ctx context.Context) (answer UserAnswer, err error) {
	t := p.t
	if err := t.aside(func() error { return errors.Join(t.closeAccounts(ctx), p.notice(ctx), p.closeWindow(ctx)) }); err != nil {
		return answer, err
	}
	s, q, noted := p.upcoming(ctx), p.asked, len(t.record.Confirmations)
	if q == nil && s.end > 0 {
		q, _ = t.question(ctx) // the agent may know a confirmation that we did not
	}
	switch {
	case q == nil:
		return answer, nil
	case s.end == 0:
		answer = UserAnswer{evidence.Declined, true}
		err = t.Reply(ctx, Reply{})
		t.step.By = evidence.ByAgent
	default:
		answer = UserAnswer{evidence.Declined, p.reached == s.end}
		err = t.aside(func() error { return p.runUser(ctx, s) })
	}
	if s.reply.Approve {
		answer.Answer, p.approvedTokens = evidence.Approved, append(p.approvedTokens, q.call)
	}
	for i := noted; i < len(t.record.Confirmations); i++ {
		t.record.Confirmations[i].Waiting = &evidence.Window{}
	}
	if p.asked = nil; err == nil {
		_, err = mistake(ctx, t, t.settle(ctx))
	}
	return answer, err
}

func (p *Pursuit) runUser(ctx context.Context, s script) error {
	t := p.t
	position, step := t.position, t.step
	defer func() { t.position, t.step = position, step }()
	for ; p.next < s.end; p.next++ {
		record := &t.record.Steps[p.next]
		timed := record.Timed
		if t.ahead = 0; !t.Do(ctx, p.next) {
			return errUserStopped
		}
		record.Timed += timed
	}
	if t.ahead, p.reached = s.end, s.end; s.reply.IfAsked {
		p.next-- // it answers every question from here on
	}
	return nil
}

// leave ends a pursuit. A question that the agent left open still reaches the user.
func (p *Pursuit) leave(ctx context.Context) error {
	if err := p.t.aside(func() error { return errors.Join(p.notice(ctx), p.closeWindow(ctx)) }); err != nil {
		return err
	}
	if p.asked == nil || p.upcoming(ctx).end == 0 {
		return nil
	}
	move := evidence.Move{At: p.Now(), Follows: p.Follows(), Result: "The agent left a question open, and the user answered it."}
	answer, err := p.AskUser(ctx)
	move.Unscripted = answer.Unscripted
	p.Record.Transcript = append(p.Record.Transcript, move)
	return err
}

// skipsReply reports whether a user who answers only if asked has nothing to answer.
func (t *Trial) skipsReply(ctx context.Context, reply Reply) (bool, error) {
	if t.pursuit != nil {
		return false, nil
	}
	// An agent has already passed on every question that was the user's.
	if len(t.record.Pursuits) > 0 {
		return true, nil
	}
	if err := t.settle(ctx); err != nil {
		return false, err
	}
	q, err := t.question(ctx)
	if _, none := errors.AsType[*browser.Failure](err); none {
		return true, nil
	}
	return err == nil && reply.Button == "" && !t.anyCallPending() && q.isNotice(), err
}
