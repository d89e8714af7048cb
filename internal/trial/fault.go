package trial

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

type disturbances struct {
	planned []*disturbance
	faults  *browser.Faults // nil until a request is to be disturbed
	offline *disturbance    // set while the network is down
}

type disturbance struct {
	evidence.Fault
	request *browser.Fault
}

func (t *Trial) plan(kind evidence.FaultKind) *disturbance {
	planned := &disturbance{Fault: evidence.Fault{Step: t.step.Step, Kind: kind}}
	t.planned = append(t.planned, planned)
	return planned
}

func kindOf(fault *browser.Fault) evidence.FaultKind {
	switch {
	case fault == nil:
		return ""
	case fault.Lose:
		return evidence.LostResponse
	case fault.Status != 0:
		return evidence.ErrorStatus
	}
	return evidence.Delay
}

func (t *Trial) collectFaults() {
	for _, planned := range t.planned {
		if planned.request != nil {
			planned.Fired = t.faults.Fired(planned.request)
		}
		t.record.Faults = append(t.record.Faults, planned.Fault)
	}
}

func (t *Trial) route(name string) (*config.Route, error) {
	if route := t.shared.Environment.Routes[name]; route != nil {
		return route, nil
	}
	return nil, fmt.Errorf("the environment has no route %q", name)
}

// Disturb arms a fault for the next request to a route, whoever sends it.
func (t *Trial) Disturb(ctx context.Context, name string, fault browser.Fault) error {
	route, err := t.route(name)
	if err != nil {
		return err
	}
	if t.faults == nil {
		t.faults = &browser.Faults{}
	}
	fault.Matches = route.Match
	t.faults.Add(&fault)
	planned := t.plan(kindOf(&fault))
	planned.Route, planned.request = name, &fault
	return t.disturbAll(ctx)
}

// awaitDelayed lets a started call get as far as the request that is to be
// held back. Interrupting it sooner would leave the planned delay untested.
func (t *Trial) awaitDelayed(ctx context.Context) error {
	ahead := func(d *disturbance) bool { return d.Kind == evidence.Delay && !t.faults.Fired(d.request) }
	return t.aside(func() error {
		deadline := time.Now().Add(t.shared.Timeout)
		for t.anyCallPending() && t.visitor.Dialog() == nil && slices.ContainsFunc(t.planned, ahead) && time.Now().Before(deadline) {
			if err := sleep(ctx, 5*time.Millisecond); err != nil {
				return err
			}
		}
		return nil
	})
}

// SetOffline cuts the browsers off, or reconnects them. Hooks still get through.
func (t *Trial) SetOffline(ctx context.Context, offline bool) error {
	if _, err := t.Visitor(ctx); err != nil {
		return err
	}
	if !offline {
		t.offline = nil
	} else if t.offline == nil {
		t.offline = t.plan(evidence.Offline)
		t.offline.Fired = t.anyCallPending()
	}
	t.fresh, t.isSettled = false, false
	return t.disturbAll(ctx)
}

func (t *Trial) disturbAll(ctx context.Context) error {
	return t.aside(func() (err error) {
		for _, v := range t.all {
			err = errors.Join(err, t.disturb(ctx, v))
		}
		return err
	})
}

// disturb subjects a visitor to the faults that are in force.
func (t *Trial) disturb(ctx context.Context, v *visitor) (err error) {
	ctx, cancel := t.limited(ctx)
	defer cancel()
	if t.faults != nil {
		err = v.Disturb(ctx, t.faults)
	}
	if slices.ContainsFunc(t.planned, func(d *disturbance) bool { return d.Kind == evidence.Offline }) {
		err = errors.Join(err, v.SetOffline(ctx, t.offline != nil))
	}
	return err
}

// Meanwhile changes the application behind the page's back.
func (t *Trial) Meanwhile(ctx context.Context, fixture string) error {
	err := t.LoadFixture(ctx, fixture)
	t.plan(evidence.Meanwhile).Fired = err == nil
	return err
}

// ExpireSession takes the current identity's credentials out of its browser.
func (t *Trial) ExpireSession(ctx context.Context) error {
	if _, err := t.Visitor(ctx); err != nil {
		return err
	}
	v := t.visitor
	return t.aside(func() error {
		ctx, cancel := t.limited(ctx)
		defer cancel()
		headers, storage := slices.Collect(maps.Keys(v.credentials.Headers)), v.credentials.Storage
		cookies, err := v.Cookies(ctx)
		// With nothing to take away, no session has expired.
		t.plan(evidence.SessionExpired).Fired = len(cookies)+len(headers)+len(storage.Local)+len(storage.Session) > 0
		return errors.Join(err, v.DropHeaders(ctx, headers), v.Forget(ctx, slices.Collect(maps.Keys(storage.Local)), slices.Collect(maps.Keys(storage.Session))))
	})
}

// Reached holds when exactly so many requests to a route got through to the server, logins aside.
func (t *Trial) Reached(ctx context.Context, name string, want int) error {
	route, err := t.route(name)
	if err == nil {
		err = t.settle(ctx)
	}
	if err != nil {
		return err
	}
	count := 0
	for _, v := range t.all {
		requests, omitted := v.Requests()
		if omitted > 0 {
			return fmt.Errorf("%d requests went unrecorded, so the count is not known", omitted)
		}
		for _, r := range requests {
			answeredByUs := r.Fault != nil && r.Fault.Status != 0
			if r.Sent && !r.Cached && !r.Blocked && !answeredByUs && r.Type != "Preflight" && (!r.Idle || r.Writes()) &&
				r.Started.After(v.loggedIn) && route.Match(r.Method, r.URL) {
				count++
			}
		}
	}
	failure := browser.Failf("%q (%s) reached the server %s, not %d", name, route.Pattern, state.Count(count, "time"), want)
	switch {
	case count > want:
		return settled{failure}
	case count < want:
		return failure
	}
	return nil
}
