package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/webmcp"
)

// ErrUnsupported means that a step needs WebMCP and the client has none.
var ErrUnsupported = webmcp.ErrUnsupported

// Unknown is a step's error that says nothing about the site.
type Unknown struct{ Err error }

func (u Unknown) Error() string { return u.Err.Error() }
func (u Unknown) Unwrap() error { return u.Err }

// settled is a failure that waiting cannot mend.
type settled struct{ *browser.Failure }

func (s settled) Unwrap() error { return s.Failure }

// unseen is a locator that matched nothing. Looking for near misses is left until time is up.
type unseen struct {
	*browser.Failure
	locator browser.Locator
}

func (u unseen) Unwrap() error { return u.Failure }

// assert tries an assertion until it holds or time is up.
func (t *Trial) assert(ctx context.Context, step Step, patience time.Duration) error {
	return t.retry(ctx, patience, func() error { return step.Run(ctx, t) })
}

func (t *Trial) retry(ctx context.Context, patience time.Duration, attempt func() error) error {
	deadline := time.Now().Add(patience)
	for rest := 5 * time.Millisecond; ; rest = min(rest*3/2, 100*time.Millisecond) {
		began, readings := time.Now(), t.reads
		err := attempt()
		_, failed := errors.AsType[*browser.Failure](err)
		if _, final := errors.AsType[settled](err); final || !failed {
			return err
		}
		if time.Now().After(deadline) {
			if missing, ok := errors.AsType[unseen](err); ok && !t.probing {
				return t.visitor.Page().Missing(ctx, missing.locator)
			}
			return err
		}
		// An oracle announces no change, so it is asked less and less often.
		if t.fresh = false; t.reads > readings || t.visitor == nil {
			err = sleep(ctx, rest)
		} else {
			err = t.visitor.Page().Pause(ctx, min(time.Since(began), time.Until(deadline)))
		}
		if err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// errNotYet answers a probe of something that cannot hold before the first action.
var errNotYet = settled{browser.Failf("nothing has happened yet")}

// probe tries the assertions on the start state, until one does not hold. If
// all do, the journey cannot tell success from doing nothing.
func (t *Trial) probe(ctx context.Context) {
	first := slices.IndexFunc(t.spec.Steps, func(s Step) bool { return s.Kind == evidence.Action })
	if t.spec.Journey.Goal == "" || first < 0 {
		return
	}
	running := t.step
	t.probing = true
	defer func() { t.probing, t.step = false, running }()
	// Claims about oracles come first: the start reading decides them without the browser.
	for _, aboutOracles := range []bool{true, false} {
		for i, step := range t.spec.Steps {
			if i < first || step.Kind != evidence.Assertion || (len(step.Oracles) > 0) != aboutOracles || !t.applies(step) {
				continue
			}
			t.step = &evidence.Step{}
			err := t.perform(ctx, Step{Run: step.Run})
			if t.record.Steps[i].HeldAtStart = new(err == nil); err != nil {
				return
			}
		}
	}
}

// recheck runs again the exact assertions that nothing but assertions and reads follow,
// now that late writes have had their chance.
func (t *Trial) recheck(ctx context.Context, unsettled error) {
	for i, step := range slices.Backward(t.spec.Steps) {
		if step.Kind != evidence.Assertion && !step.Passive {
			return
		}
		if t.step = &t.record.Steps[i]; !step.Exact || t.step.Status != evidence.Passed {
			continue
		}
		err := unsettled
		if err == nil {
			err = t.perform(ctx, Step{Run: step.Run})
		}
		t.conclude(ctx, t.step, err)
		t.step.Late = t.step.Status == evidence.Failed
	}
}
