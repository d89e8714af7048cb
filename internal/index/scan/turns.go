package scan

import (
	"context"
	"maps"
	"sync"
	"time"
)

// turns spaces out the visits that reach one host, whether it is listed twice or
// many domains redirect to it.
type turns struct {
	delay time.Duration

	mu    sync.Mutex
	next  map[string]time.Time
	swept time.Time
}

// reserve takes the host's next turn, and returns how long it is until then.
func (t *turns) reserve(host string, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > time.Second {
		maps.DeleteFunc(t.next, func(_ string, next time.Time) bool { return next.Before(now) })
		t.swept = now
	}
	wait := max(0, t.next[host].Sub(now))
	t.next[host] = now.Add(wait + t.delay)
	return wait
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
