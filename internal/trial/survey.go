package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// How long a quiet page has to register its first tool, and each one after that.
const (
	firstToolGrace = 2 * time.Second
	nextToolGrace  = 400 * time.Millisecond
)

// Offer is what a page offers an agent.
type Offer struct {
	// Foreign tools come from a frame or a redirect outside base_url's origin.
	Own, Foreign []evidence.Tool
	// Obstacles may explain why there are none.
	Obstacles []string
}

// Survey lists the page's tools, once it has stopped adding to them.
func (t *Trial) Survey(ctx context.Context) (offer Offer, err error) {
	v, err := t.Visitor(ctx)
	if err != nil {
		return offer, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.shared.Timeout+firstToolGrace)
	defer cancel()
	t.fresh, t.isSettled = false, false
	tools, err := v.List(ctx)
	for count, since := 0, time.Now(); ; tools, err = v.List(ctx) {
		if err != nil && !errors.Is(err, browser.ErrNavigated) && !errors.Is(err, ErrUnsupported) {
			return offer, err
		}
		if len(tools) != count {
			count, since = len(tools), time.Now()
		}
		if quiet := time.Since(since); quiet > firstToolGrace || count > 0 && quiet > nextToolGrace {
			break
		}
		if err := errors.Join(sleep(ctx, nextToolGrace/4), v.Page().Calm(ctx, t.record.StartedAt)); err != nil {
			return offer, err
		}
	}
	for _, listed := range tools {
		// Of several with one name, a call goes to the one that Lookup picks.
		if picked, err := v.Lookup(ctx, listed.Name); err == nil && picked != nil {
			listed = picked
		}
		tool := listed.Tool
		origin := browser.Origin(tool.Page)
		if origin == "" { // a frame with no address of its own
			origin = browser.Origin(v.Page().URL())
		}
		switch {
		case slices.ContainsFunc(slices.Concat(offer.Own, offer.Foreign), func(other evidence.Tool) bool { return other.Name == tool.Name }):
		case origin == t.site.Origin:
			offer.Own = append(offer.Own, tool)
		default:
			offer.Foreign = append(offer.Foreign, tool)
		}
	}
	if len(tools) == 0 {
		offer.Obstacles = append(v.Obstacles(ctx), t.blockedOrigins()...)
	}
	return offer, err
}

// NoteQuestion lets the last call run its course, and records what the site
// then asks the user, if anything. It gives no answer.
func (t *Trial) NoteQuestion(ctx context.Context) error {
	if err := t.settle(ctx); err != nil {
		return err
	}
	q, err := t.question(ctx)
	if _, unasked := errors.AsType[*browser.Failure](err); unasked {
		return nil
	}
	if err == nil {
		t.note(q)
	}
	return err
}
