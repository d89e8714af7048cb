package trial

import (
	"context"
	"errors"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
)

// settle waits until nothing that the trial began is still under way.
func (t *Trial) settle(ctx context.Context) error { return t.settleWithin(ctx, t.shared.Timeout) }

func (t *Trial) settleWithin(ctx context.Context, patience time.Duration) error {
	if t.isSettled || t.probing {
		return nil
	}
	for _, c := range t.calls {
		if c.Pending() {
			t.fresh = false
			if err := t.await(ctx, c, patience, true); err != nil {
				if failure, ok := errors.AsType[*browser.Failure](err); ok {
					return settled{failure}
				}
				return err
			}
		}
	}
	if err := t.settleRequests(ctx, patience); err != nil {
		return err
	}
	// Sites that write late are given their quiet time, counted from the last act.
	if quiet := t.shared.Environment.Settle - time.Since(t.lastAct); quiet > 0 {
		t.fresh = false
		if err := t.aside(func() error { return errors.Join(sleep(ctx, quiet), t.settleRequests(ctx, patience)) }); err != nil {
			return err
		}
	}
	t.isSettled = true
	return nil
}

func (t *Trial) settleRequests(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, v := range t.all {
		waited, err := v.Settle(ctx, t.setOut())
		if t.fresh = t.fresh && !waited; err != nil {
			return err
		}
	}
	return nil
}
