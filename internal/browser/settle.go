package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"
)

// How long unfinished work is waited for. A page may poll or stream for ever,
// so only a write with no answer can hold a trial up for long.
const (
	navigationGrace = 2 * time.Second        // for the browser to take up a page's wish to navigate
	loadGrace       = 500 * time.Millisecond // for images and frames, once the document is parsed
	readGrace       = time.Second
	writeGrace      = 3 * time.Second       // before the next action; Settle waits for good
	bodyGrace       = 30 * time.Millisecond // the browser never reports the end of a body that the page leaves unread
	abandonedGrace  = time.Second           // for a server to carry out a write whose sender has gone
)

// awaitedUntil says how long the request is worth waiting for.
func (r *Request) awaitedUntil() time.Time {
	switch {
	case r.Blocked, r.Type == "EventSource", r.MIME == "text/event-stream":
		return time.Time{}
	case !r.answered.IsZero() && r.Type != "Script" && (r.sized || !r.Writes()):
		return r.answered.Add(bodyGrace)
	case r.Writes() && r.Type != "Ping", r.Type == "Script":
		return r.Started.Add(writeGrace)
	case slices.Contains([]string{"Fetch", "XHR", "Document", "Ping"}, r.Type):
		return r.Started.Add(readGrace)
	}
	return time.Time{}
}

// act runs something that may set the page to work, and waits for that work:
// the navigation that it starts and the requests that it sends.
func (p *Page) act(ctx context.Context, do func() error) error {
	began := time.Now()
	if err := do(); err != nil && !errors.Is(err, errDialog) {
		return p.explain(err)
	}
	return p.Calm(ctx, began)
}

// Calm waits for the tab to load, and briefly for the requests begun since a given time.
func (p *Page) Calm(ctx context.Context, since time.Time) error {
	c := p.context
	// An answer often leads to one more request or a navigation. A page that polls would lead on for ever.
	for range 3 {
		if err := c.while(ctx, p.loadingUntil); err != nil {
			return p.explain(err)
		}
		cutoff, asked := time.Now(), false
		err := c.while(ctx, func() (until time.Time) {
			asked = c.lastAsked.After(since) && c.dialog == nil
			for _, r := range c.inFlight {
				if r.Started.After(since) && r.Started.Before(cutoff) && c.dialog == nil && (r.Fault == nil || r.Fault.Delay == 0) {
					until = latest(until, r.awaitedUntil())
				}
			}
			return until
		})
		if errors.Is(err, context.DeadlineExceeded) {
			return nil // the action itself is done
		}
		if err != nil || !asked {
			return err
		}
		if _, err := p.syncOn(ctx, p.main, nextTask); err != nil {
			return p.explain(err)
		}
		since = cutoff
	}
	return p.explain(c.while(ctx, p.loadingUntil))
}

func (p *Page) loadingUntil() (until time.Time) {
	c := p.context
	if c.dialog != nil || p.session.life.Err() != nil {
		return until
	}
	if p.main.loading || p.loaded == loadStarted {
		return forever
	}
	if p.loaded == loadParsed {
		until = p.parsedAt.Add(loadGrace)
	}
	return latest(until, p.main.requested.Add(navigationGrace))
}

// Settle waits until no write is under way, and briefly for reads, which may
// lead to one. A write from before since is the page's own, such as a long
// poll, and is given up on. It reports whether it had to wait.
func (c *Context) Settle(ctx context.Context, since time.Time) (waited bool, err error) {
	var pending *Request
	// A message on a socket may be a write, and has no answer that we could know.
	var heard time.Time
	c.View(func() {
		if c.lastMessage.After(since) {
			heard = c.lastMessage.Add(abandonedGrace)
		}
	})
	for round := 0; ; round++ {
		cutoff, busy := time.Now(), false
		err := c.while(ctx, func() time.Time {
			until := latest(heard, c.abandonedWrite.Add(abandonedGrace))
			pending = nil
			for _, r := range c.inFlight {
				switch {
				case r.Started.After(cutoff):
				case c.dialog != nil:
					// A blocked page does not tell us of answers.
					if r.Writes() {
						until = latest(until, r.awaitedUntil())
					}
				case r.answered.IsZero() && !r.Blocked && (r.Writes() || r.Fault != nil) && r.Started.After(since):
					pending, until = r, forever
				case r.Writes() || round < 2:
					until = latest(until, r.awaitedUntil())
				}
			}
			for _, p := range c.pages {
				if p.main.loading || !p.main.requested.IsZero() {
					until = latest(until, p.loadingUntil())
				}
			}
			busy = busy || until.After(cutoff)
			return until
		})
		if errors.Is(err, context.DeadlineExceeded) && pending != nil {
			return true, fmt.Errorf("%s %s was still unanswered, so its effect is not known", pending.Method, pending.URL)
		}
		// A page that polls with POST always has one more.
		if err != nil || !busy || round == 5 {
			return busy || round > 0, err
		}
		for _, p := range c.Pages() {
			if _, err := p.sync(ctx, p.main); err != nil {
				return true, err
			}
		}
	}
}

// sync returns once the frame has handled all input and told us what it began.
// It reports whether guarded input landed on its target.
func (p *Page) sync(ctx context.Context, f *Frame) (landed bool, err error) {
	return p.syncOn(ctx, f, "globalThis.journeyproof?.endInput()")
}

// nextTask lets the page act on the answers that it has just been given.
const nextTask = "new Promise((resolve) => { const {port1, port2} = new MessageChannel(); port1.onmessage = () => resolve(); port2.postMessage(0); })"

func (p *Page) syncOn(ctx context.Context, f *Frame, expression string) (landed bool, err error) {
	c := p.context
	var reply *Reply[runtime.EvaluateResult]
	leaving := func() bool { return p.main.loading || f.loading || c.dialog != nil }
	c.View(func() {
		if leaving() {
			return
		}
		params := runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true)}
		if f.isolated != nil {
			params.UniqueContextID = f.isolated.UniqueID
		}
		reply = Send(f.session, runtime.Evaluate, params)
	})
	if reply == nil {
		return true, nil
	}
	// The browser holds our command back while a navigation is pending.
	go func() {
		<-reply.done
		c.Change(func() {})
	}()
	if err := c.Until(ctx, func() bool { return reply.arrived() || leaving() }); err != nil || !reply.arrived() {
		return true, err
	}
	result, err := reply.Wait(ctx)
	if err != nil {
		if isTransient(err) {
			err = nil
		}
		return true, err
	}
	return string(result.Result.Value) != "false", nil
}
