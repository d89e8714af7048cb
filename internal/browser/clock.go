package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
)

// timerHorizon is how far FastForward runs the pages' clocks.
const timerHorizon = 2 * time.Second

// FastForward runs the timers that the pages have set for the next moments, so
// that a write which they hold back happens now. The pages are of no use for
// acting afterwards.
func (c *Context) FastForward(ctx context.Context) error {
	c.Change(func() { c.runningAhead = true })
	for _, p := range c.Pages() {
		if c.Dialog() != nil || !p.mayHaveTimers(ctx) {
			continue
		}
		s := p.session
		if _, err := await(ctx, c, s.advanceClock(timerHorizon)); err != nil && !isTransient(err) && !errors.Is(err, errDialog) {
			return err
		}
		if err := c.UntilOr(ctx, timerHorizon, func() bool { return s.fastForwarded || c.dialog != nil || s.life.Err() != nil }); err != nil {
			return err
		}
		go s.keepClockGoing()
	}
	return nil
}

func (s *Session) advanceClock(by time.Duration) *Reply[cdp.Empty] {
	return ignoring(s, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
		Policy: emulation.VirtualTimePolicyAdvance, Budget: new(float64(by.Milliseconds())), MaxVirtualTimeTaskStarvationCount: 100,
	})
}

// keepClockGoing stands in for real time, which a page never gets back. With
// its clock stopped, a script that awaits a timer would not answer us.
func (s *Session) keepClockGoing() {
	const tick = 25 * time.Millisecond
	for {
		select {
		case <-s.life.Done():
			return
		case <-time.After(tick):
			_, _ = s.advanceClock(tick).Wait(s.life)
		}
	}
}

// mayHaveTimers is false for a lone document that has never set one: it numbers
// its timers from 1. Running a clock ahead also runs the browser's own
// housekeeping, which is a tenth of a short trial's cost.
func (p *Page) mayHaveTimers(ctx context.Context) bool {
	targets := 0
	p.context.View(func() { targets = len(p.context.sessions) })
	if targets > 1 || len(p.Frames()) > 1 {
		return true
	}
	next, err := p.main.Evaluate(ctx, "setTimeout(() => {})")
	return err != nil || string(next) != "1"
}
