package browser

import (
	"context"
	"time"
)

// watchGrace bounds the wait for a page that hangs.
const watchGrace = 5 * time.Second

// WatchPress watches a button. The function that it returns ends the watch, and
// reports whether the button was pressed meanwhile, by pointer or by key.
func (p *Page) WatchPress(ctx context.Context, button Locator) (pressed func() bool, err error) {
	found, err := p.find(ctx, search{Locator: button, Purpose: "see"}, false)
	if err != nil || found.Count == 0 {
		return func() bool { return false }, p.explain(err)
	}
	if _, err := ask[struct{}](ctx, found.frame, "watchPress", nil); err != nil {
		return nil, p.explain(err)
	}
	// The question is put now, as the press may take the document away.
	waiting, stop := context.WithCancel(context.WithoutCancel(ctx))
	answer := make(chan bool, 1)
	go func() {
		yes, _ := ask[bool](waiting, found.frame, "awaitPress", nil)
		answer <- yes
	}()
	return func() bool {
		defer stop()
		brief, cancel := context.WithTimeout(waiting, watchGrace)
		defer cancel()
		_, _ = ask[struct{}](brief, found.frame, "endPressWatch", nil)
		select {
		case yes := <-answer:
			return yes
		case <-brief.Done():
			return false
		}
	}, nil
}
