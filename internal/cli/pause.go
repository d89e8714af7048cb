package cli

import (
	"bufio"
	"context"
	"sync"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/report"
)

// pauseOnFailure keeps a failed trial's browser open until the user presses Enter.
func (a *App) pauseOnFailure() func(context.Context, evidence.Step) {
	var oneAtATime sync.Mutex
	lines := bufio.NewReader(a.Stdin)
	return func(ctx context.Context, step evidence.Step) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if ctx.Err() != nil {
			return
		}
		for _, line := range append([]string{string(step.Status) + ": " + step.Message}, step.Details...) {
			a.progressf("%s", report.Line("%s", line))
		}
		a.progressf("The browser is paused; the trial is already recorded. Press Enter to go on, or Ctrl-C to stop.\n")
		pressed := make(chan struct{})
		go func() {
			_, _ = lines.ReadString('\n') // the end of input goes on too
			close(pressed)
		}()
		select {
		case <-pressed:
		case <-ctx.Done():
		}
	}
}
