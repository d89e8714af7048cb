package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/hook"
	"github.com/journeyproof/journeyproof/internal/state"
)

type readings struct {
	// oracles are those that the trial reads: the watched ones and those that it names.
	oracles []*config.Oracle
	// owner is the visitor whose browser holds the page oracles.
	owner *visitor
	// fresh is set while nothing has happened since the last reading, and isSettled since the last settling.
	fresh, isSettled bool
	reads            int
	// called and declined say what the next reading must account for.
	called, declined bool
}

func (t *Trial) started() bool { return len(t.record.Readings) > 0 }

// setOut is when the start state was read, or now if it is yet to be.
func (t *Trial) setOut() time.Time {
	if !t.started() {
		return time.Now()
	}
	return t.record.StartedAt.Add(t.record.Readings[0].At)
}

// start reads the state from which the journey sets out.
func (t *Trial) start(ctx context.Context) error {
	for _, name := range t.shared.Environment.OracleNames() {
		oracle := t.deployment.Oracles[name]
		if oracle.Watch || slices.ContainsFunc(t.spec.Steps, func(s Step) bool { return slices.Contains(s.Oracles, name) }) {
			t.oracles = append(t.oracles, oracle)
		}
	}
	if err := t.read(ctx, evidence.Start); err != nil {
		return err
	}
	t.probe(ctx)
	return nil
}

// closeAccounts reads what a call or a refusal did, before the next step can be blamed or credited for it.
func (t *Trial) closeAccounts(ctx context.Context) error {
	switch {
	case t.declined:
		if err := t.settle(ctx); err != nil {
			return err
		}
		t.declined, t.called = false, false
		return t.read(ctx, evidence.AfterDecline)
	case t.called && !t.anyCallPending():
		t.called = false
		return t.read(ctx, evidence.AfterCall)
	}
	return nil
}

// read adds a reading. While the last one is fresh, the oracles are not asked again.
func (t *Trial) read(ctx context.Context, moments ...evidence.Moment) error {
	reading := evidence.Reading{Step: t.step.Step, Moments: moments}
	var last []int
	if t.started() {
		last = t.record.Readings[len(t.record.Readings)-1].States
	}
	if t.fresh {
		reading.States = last
	} else if err := t.aside(func() (err error) { reading.States, err = t.readStates(ctx, last); return err }); err != nil {
		return err
	}
	reading.At, t.fresh = t.now(), true
	t.record.Readings = append(t.record.Readings, reading)
	return nil
}

func (t *Trial) readStates(ctx context.Context, last []int) ([]int, error) {
	t.reads++
	all := make([][]json.RawMessage, len(t.oracles))
	var group errgroup.Group
	var pageErr error
	for i, oracle := range t.oracles {
		switch {
		case oracle.Page == nil:
			group.Go(func() (err error) {
				all[i], err = t.shared.Hooks.Read(ctx, t.deployment, t.scope, oracle.Name)
				return err
			})
		case last != nil && t.owner.Dialog() != nil:
			all[i] = t.record.States[last[i]].Records // a blocked page cannot be asked; Claim refuses to rely on this
		case pageErr == nil:
			all[i], pageErr = t.readPage(ctx, oracle)
		}
	}
	if err := errors.Join(group.Wait(), pageErr); err != nil {
		return nil, err
	}
	states := make([]int, len(all))
	for i, records := range all {
		if last != nil && slices.EqualFunc(records, t.record.States[last[i]].Records, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
			states[i] = last[i]
			continue
		}
		states[i] = len(t.record.States)
		t.record.States = append(t.record.States, evidence.State{Oracle: t.oracles[i].Name, Records: records})
	}
	return states, nil
}

func (t *Trial) readPage(ctx context.Context, oracle *config.Oracle) (records []json.RawMessage, err error) {
	if t.owner == nil {
		if t.owner, err = t.current(ctx); err != nil {
			return nil, err
		}
	}
	expression := oracle.Page.JS
	if expression == "" {
		store, name := "localStorage", oracle.Page.Storage
		if name == "" {
			store, name = "sessionStorage", oracle.Page.SessionStorage
		}
		if name, err = t.scope.Text(name); err != nil {
			return nil, err
		}
		key, _ := json.Marshal(name)
		expression = fmt.Sprintf("%s.getItem(%s)", store, key)
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	value, err := t.owner.AtBaseOrigin(ctx, expression)
	for errors.Is(err, browser.ErrNavigated) && t.owner.Page().Pause(ctx, 0) == nil {
		value, err = t.owner.AtBaseOrigin(ctx, expression)
	}
	if err != nil {
		// A broken oracle is never the site's failure.
		return nil, fmt.Errorf("oracle %q: %s", oracle.Name, err.Error())
	}
	// Storage holds text, which is usually JSON. Kept as text until here, its numbers stay exact.
	if text := ""; oracle.Page.JS == "" && json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)) {
		value = json.RawMessage(text)
	}
	return hook.Records(oracle, value)
}

// Claim decides an assertion about an oracle, once the trial has settled.
func (t *Trial) Claim(ctx context.Context, claim evidence.Claim) error {
	history := state.Of(&t.record, t.shared.Oracles)
	if t.probing {
		if claim.Kind != evidence.Equals && history.HeldAtStart(claim) {
			return nil
		}
		return errNotYet
	}
	if err := t.settle(ctx); err != nil {
		return err
	}
	if oracle := t.deployment.Oracles[claim.Oracle]; oracle != nil && oracle.Page != nil && t.owner != nil && t.owner.Dialog() != nil {
		return fmt.Errorf("oracle %q lives in the page, which cannot be read while a dialog is open", claim.Oracle)
	}
	if !t.fresh {
		t.forgetAttempt()
		if err := t.read(ctx, evidence.Checked); err != nil {
			return err
		}
	}
	claim.Reading = len(t.record.Readings) - 1
	t.step.Claim = &claim
	var decision state.Decision
	if err := t.aside(func() (err error) { decision, err = history.Decide(claim); return err }); err != nil || decision.Holds {
		return err
	}
	failure := browser.Failf("%s", decision.Message).With(decision.Details...)
	if claim.Kind == evidence.Unchanged {
		return settled{failure}
	}
	return failure
}

// changedSince reports whether the journey has changed a watched oracle since a moment.
func (t *Trial) changedSince(ctx context.Context, at time.Duration) (bool, error) {
	if err := t.settle(ctx); err != nil || !t.started() {
		return false, err
	}
	if err := t.read(ctx, evidence.Checked); err != nil {
		return false, err
	}
	from := max(0, slices.IndexFunc(t.record.Readings, func(r evidence.Reading) bool { return r.At > at })-1)
	return len(state.Of(&t.record, t.shared.Oracles).Changes(from, len(t.record.Readings)-1)) > 0, nil
}

// forgetAttempt drops the reading on which the running step last failed, so
// that waiting on a changing oracle does not pile up its states.
func (t *Trial) forgetAttempt() {
	all := t.record.Readings
	if last := all[len(all)-1]; last.Step != t.step.Step || last.Moments[0] != evidence.Checked {
		return
	}
	t.record.Readings = all[:len(all)-1]
	t.record.States = t.record.States[:slices.Max(append([]int{-1}, all[len(all)-2].States...))+1]
}

// Records reads an oracle now, outside the trial's record.
func (t *Trial) Records(ctx context.Context, name string) (records []json.RawMessage, err error) {
	oracle := t.deployment.Oracles[name]
	if oracle == nil {
		return nil, fmt.Errorf("the environment has no oracle %q", name)
	}
	if err := t.settle(ctx); err != nil {
		return nil, err
	}
	t.reads++
	err = t.aside(func() (err error) {
		if oracle.Page != nil {
			records, err = t.readPage(ctx, oracle)
		} else {
			records, err = t.shared.Hooks.Read(ctx, t.deployment, t.scope, name)
		}
		return err
	})
	return records, err
}

// behindTheScenes makes changes that are not the journey's own.
func (t *Trial) behindTheScenes(ctx context.Context, change func() error) error {
	if !t.started() || t.preparing {
		return change()
	}
	if t.visitor != nil {
		limited, cancel := t.limited(ctx)
		defer cancel()
		if err := t.visitor.Page().Calm(limited, t.lastAct); err != nil {
			return err
		}
	}
	t.fresh = false
	if err := t.read(ctx, evidence.BeforeMeanwhile); err != nil {
		return err
	}
	err := t.aside(change)
	t.fresh, t.isSettled = false, false
	return errors.Join(err, t.read(ctx, evidence.AfterMeanwhile))
}

// LoadFixture runs a fixture's hooks and gives its storage to every browser of the trial.
func (t *Trial) LoadFixture(ctx context.Context, name string) error {
	fixture := t.spec.Fixtures[name]
	if fixture == nil {
		return fmt.Errorf("fixture %q was not planned; a fixture's name cannot come from a variable", name)
	}
	return t.behindTheScenes(ctx, func() error {
		if err := t.shared.Hooks.Load(ctx, t.deployment, t.scope, fixture); err != nil {
			return err
		}
		items, err := fixture.Items(t.scope)
		if err != nil {
			return err
		}
		stored := browser.Stored{Local: items.Local, Session: items.Session}
		t.storage = append(t.storage, stored)
		for _, v := range t.all {
			if err := t.store(ctx, v, stored); err != nil {
				return err
			}
		}
		return nil
	})
}
