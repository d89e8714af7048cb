package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/trial"
	"github.com/journeyproof/journeyproof/steps"
)

// session is one pursuit, whichever driver is behind it. It holds the agent to its budget.
type session struct {
	pursuit  *trial.Pursuit
	surface  surface
	budget   evidence.Budget
	prices   *evidence.Prices
	deadline time.Time

	// mu makes an external agent's calls take turns.
	mu    sync.Mutex
	shown shown
	// over is closed when the pursuit ends, and outcome is then the step's error.
	over    chan struct{}
	outcome error
}

// begin returns the agent's first message.
func (s *session) begin(ctx context.Context) (string, error) {
	p := s.pursuit
	task := "The user's goal: " + p.Goal + "\n"
	if p.Inputs != "" {
		task += "\nThe user adds:\n" + p.Inputs + "\n"
	}
	if p.Record.Variable != "" {
		task += "\nGive what you find out as the answer of finish.\n"
	}
	page, err := s.observe(ctx, 1)
	p.Record.Task = s.redact(task + fmt.Sprintf("\nYou have %d actions.\n\n", s.budget.Turns) + page)
	s.deadline = time.Now().Add(s.budget.Time)
	return p.Record.Task, err
}

func (s *session) redact(text string) string { return s.pursuit.Scope().Vault().Redact(text) }

func (s *session) isOver() bool {
	select {
	case <-s.over:
		return true
	default:
		return false
	}
}

// end keeps the first outcome. A nil one means only that the agent stopped: assertions decide the rest.
func (s *session) end(outcome error) {
	if !s.isOver() {
		s.outcome = outcome
		close(s.over)
	}
}

func (s *session) endIfLate() {
	if !time.Now().Before(s.deadline) {
		s.end(browser.Failf("the agent used up its time of %v", s.budget.Time))
	}
}

// spend counts tokens, and ends the session if they or its time are used up.
func (s *session) spend(usage evidence.Usage) {
	record := &s.pursuit.Record
	record.Usage = record.Usage.Plus(usage)
	if record.Cost = s.prices.Of(record.Usage); record.Usage.Total() > s.budget.Tokens {
		s.end(browser.Failf("the agent used up its %d tokens", s.budget.Tokens))
	}
	s.endIfLate()
}

func (s *session) note(move evidence.Move) {
	s.pursuit.Record.Transcript = append(s.pursuit.Record.Transcript, move)
}

func (s *session) move() evidence.Move {
	return evidence.Move{At: s.pursuit.Now(), Follows: s.pursuit.Follows()}
}

// do performs one action, and returns what the agent is told.
func (s *session) do(ctx context.Context, name, arguments string) (result string, failed bool) {
	record := &s.pursuit.Record
	if s.endIfLate(); name != finishAction && record.Turns >= s.budget.Turns {
		s.end(browser.Failf("the agent used up its %d turns", s.budget.Turns))
	}
	if s.isOver() {
		return "The trial is over.", true
	}
	move := s.move()
	move.Action, move.Arguments = name, arguments
	record.Turns++
	said, err := s.perform(ctx, &move)
	if err != nil {
		// Its message may speak of the journey's assertions, so the agent is not told it.
		s.end(err)
		said, move.Failed = "The trial is over.", true
	}
	move.Result = s.redact(said)
	s.note(move)
	return move.Result, move.Failed
}

func (s *session) perform(ctx context.Context, move *evidence.Move) (string, error) {
	refuse := func(why string) (string, error) {
		move.Failed = true
		return "Not done: " + why, nil
	}
	i := slices.IndexFunc(s.surface, func(a action) bool { return a.Name == move.Action })
	given, err := parseArguments(move.Arguments)
	switch {
	case i < 0:
		return refuse(fmt.Sprintf("there is no action %q", move.Action))
	case err != nil:
		return refuse(err.Error())
	}
	switch move.Action {
	case finishAction:
		s.pursuit.Record.Answer, _ = given.text("answer")
		s.pursuit.Record.Turns--
		s.end(nil)
		return "Finished.", nil
	case snapshotAction:
		text, _ := given.text("part")
		part, _ := strconv.Atoi(text)
		s.shown = shown{}
		return s.observe(ctx, part)
	case askAction:
		answer, err := s.pursuit.AskUser(ctx)
		if err != nil {
			return "", err
		} else if answer.Answer == "" {
			return refuse("the site is not asking the user anything")
		}
		move.Unscripted = answer.Unscripted
		page, err := s.observe(ctx, 1)
		return "The user " + string(answer.Answer) + ".\n" + page, err
	}
	chosen := s.surface[i]
	sentence, args, err := chosen.sentence(given)
	if err != nil {
		return refuse(err.Error())
	}
	move.Sentence = sentence
	if slices.Contains(chosen.pattern.Types, pattern.URL) {
		if mistake := s.pursuit.MayOpen(args.String(0)); mistake != "" {
			return refuse(string(mistake))
		}
	}
	mistake, err := s.pursuit.Perform(ctx, sentence, func(ctx context.Context, t *trial.Trial) error {
		return chosen.step.Run(ctx, (*steps.Trial)(t), args)
	})
	if errors.Is(err, trial.ErrUnsupported) {
		mistake, err = "this page offers no tools", nil
	}
	if err != nil {
		return "", err
	}
	page, err := s.observe(ctx, 1)
	if move.Failed = mistake != ""; move.Failed {
		page = "Failed: " + string(mistake) + "\n" + page
	}
	return page, err
}
