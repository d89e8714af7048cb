// Package trial performs one arm of one journey and records what happened. It
// holds what steps do; the sentences that ask for it are in package steps.
package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/hook"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// Shared is what all the trials of a run have in common.
type Shared struct {
	Environment *config.Environment
	Oracles     []evidence.Oracle
	Hooks       *hook.Runner
	Vault       *secret.Vault
	// Guard is a proxy that decides what pages may reach, in place of the environment's origins.
	Guard string
	// Timeout is how long each step may wait.
	Timeout time.Duration
	// Logins are the steps that log each identity in.
	Logins map[string][]Step
	// OnFailure, if set, runs while a failed trial's browser is still open.
	OnFailure func(context.Context, evidence.Step)
	// Agent, if set, drives a pursuit until it is over.
	Agent func(context.Context, *Pursuit) error

	sessions sessions
}

// Spec says which trial to perform.
type Spec struct {
	Journey *evidence.Journey
	Arm     evidence.Arm
	Repeat  int
	Client  config.Client
	// Browser returns the client's browser.
	Browser func(context.Context) (*browser.Browser, error)
	// Steps are those of this arm.
	Steps    []Step
	Fixtures map[string]*config.Fixture
	Pictures Pictures
}

// Pictures says when a trial takes screenshots.
type Pictures int

// Each kind includes the ones before it.
const (
	Never Pictures = iota
	OnFailure
	AtEnd
	EachStep
)

// Step is a planned step together with what it does.
type Step struct {
	evidence.PlannedStep
	// Index is its place among the journey's steps.
	Index int
	// Oracles are those that it names.
	Oracles []string
	// Exact assertions are checked again at the end.
	Exact bool
	// Confirms is set on a step that expects the site to ask the user something.
	Confirms bool
	// Custom is set on a step that a program added to the table.
	Custom bool
	// Listens and Downloads say what the browser must keep for it.
	Listens, Downloads bool
	// Run returns a *browser.Failure if the site did the wrong thing. An assertion
	// makes one attempt, and is run again while it fails.
	Run func(context.Context, *Trial) error
}

// Trial is a trial in progress. One goroutine drives it.
type Trial struct {
	shared     *Shared
	spec       Spec
	deployment *config.Deployment
	scope      *vars.Scope
	site       *config.Site
	record     evidence.Trial

	// step is the record of the step that is running, at position in spec.Steps.
	step     *evidence.Step
	position int
	stopped  bool
	// untimed is how much of the running step went on hooks, logins and recording.
	untimed time.Duration
	// preparing is set during a login, and probing while assertions are tried on the start state.
	preparing, probing bool
	lastAct            time.Time

	visitors
	readings
	calls []*call
	confirmations
	disturbances

	// pursuit is set while an agent acts. The steps before position ahead have been run within it.
	pursuit *Pursuit
	ahead   int
	// rehearsal is set while the user's steps only say what they would do.
	rehearsal *script
}

// Begin resets the application. The caller must End the trial.
func Begin(ctx context.Context, shared *Shared, spec Spec) *Trial {
	token := "t" + strings.ToLower(rand.Text()[:15])
	deployment := shared.Environment.Deployment(spec.Arm)
	t := &Trial{
		shared: shared, spec: spec, deployment: deployment, scope: vars.NewScope(shared.Vault, token),
		record: evidence.Trial{
			Journey: spec.Journey.ID, Client: spec.Client.Name, Repeat: spec.Repeat, Arm: spec.Arm,
			Token: token, StartedAt: time.Now(), WebMCPDisabled: !spec.Client.WebMCP && len(deployment.Polyfill) == 0,
			Steps: make([]evidence.Step, len(spec.Steps)),
		},
	}
	for i, step := range spec.Steps {
		t.record.Steps[i] = evidence.Step{Step: step.Index, Status: evidence.Skipped}
	}
	err := shared.Hooks.Reset(ctx, t.deployment, t.scope)
	if err == nil {
		t.site, err = t.deployment.Site(t.scope)
	}
	if err != nil {
		t.record.Broken, t.stopped = err.Error(), true
	}
	return t
}

// Scope holds the trial's values for ${…}.
func (t *Trial) Scope() *vars.Scope { return t.scope }

func (t *Trial) now() time.Duration { return time.Since(t.record.StartedAt) }

// Do runs the step at a position in the spec, and reports whether the trial may go on.
func (t *Trial) Do(ctx context.Context, position int) bool {
	if t.stopped || position < t.ahead {
		return !t.stopped
	}
	step := t.spec.Steps[position]
	t.position, t.step = position, &t.record.Steps[position]
	if !t.applies(step) {
		t.step.Status, t.step.At = evidence.NotApplicable, t.now()
		return true
	}
	err := t.prepare(ctx, step)
	t.step.At, t.untimed = t.now(), 0
	if err == nil {
		err = t.perform(ctx, step)
	}
	t.step.Duration = t.now() - t.step.At
	if step.Kind != evidence.Setup {
		t.step.Timed = max(0, t.step.Duration-t.untimed)
	}
	if t.visitor != nil {
		t.step.Identity = t.visitor.name
	}
	t.conclude(ctx, t.step, err)
	if t.spec.Pictures == EachStep && !t.stopped && (t.step.Actions > 0 || t.step.At < t.homeOpened) {
		t.takePicture(ctx)
	}
	return !t.stopped
}

// applies is false for an assertion about tools in an arm that calls none, where the other arm does.
func (t *Trial) applies(step Step) bool {
	calledHere, called := false, false
	for _, other := range t.spec.Journey.Steps {
		if other.Tool && other.Kind == evidence.Action {
			calledHere, called = calledHere || other.RunsIn(t.spec.Arm), true
		}
	}
	return step.Kind != evidence.Assertion || calledHere || (!step.AboutCall && (!step.Tool || !called))
}

// prepare takes the readings that must precede a step.
func (t *Trial) prepare(ctx context.Context, step Step) error {
	switch {
	case !t.started() && step.Kind != evidence.Setup:
		return t.start(ctx)
	case t.started() && step.Kind != evidence.Assertion:
		return t.closeAccounts(ctx)
	}
	return nil
}

// perform runs a step. Each of its waits on the site has the time limit; hooks have their own.
func (t *Trial) perform(ctx context.Context, step Step) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the step panicked: %v", problem)
		}
	}()
	if step.Kind == evidence.Assertion {
		return t.assert(ctx, step, t.shared.Timeout)
	}
	// A program's own step may change anything, by means that we do not see.
	if step.Custom {
		defer func() { t.fresh, t.isSettled = false, false }()
	}
	return step.Run(ctx, t)
}

// limited bounds one wait on the site.
func (t *Trial) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, t.shared.Timeout)
}

// aside runs work that is the harness's, not the arm's.
func (t *Trial) aside(work func() error) error {
	began, before := time.Now(), t.untimed
	defer func() { t.untimed = before + time.Since(began) }()
	return work()
}

// conclude sets a step's status from its error.
func (t *Trial) conclude(ctx context.Context, step *evidence.Step, err error) {
	if err == nil {
		step.Status = evidence.Passed
		return
	}
	t.stopped, step.Status, step.Message = true, evidence.Errored, err.Error()
	failure, failed := errors.AsType[*browser.Failure](err)
	switch broken := cmp.Or(interruption(ctx), t.broken()); {
	case broken != nil:
		step.Message = broken.Error()
	case errors.Is(err, ErrUnsupported):
		step.Status = evidence.Unsupported
	case failed:
		step.Status, step.Details = evidence.Failed, append(failure.Details, t.blockedOrigins()...)
	case errors.Is(err, context.DeadlineExceeded):
		step.Message = fmt.Sprintf("the browser did not answer within %v", t.shared.Timeout)
	}
}
