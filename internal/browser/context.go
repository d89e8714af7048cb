package browser

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

const closeTimeout = 10 * time.Second

// Context is a browser profile of its own: cookies, storage, cache and
// processes that nothing else shares. One goroutine drives it at a time.
type Context struct {
	browser *Browser
	id      cdp.BrowserContextID
	options Options
	// blocksByProxy is false where the user's own proxy has that place.
	blocksByProxy bool
	life          context.Context
	end           context.CancelCauseFunc

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced on every change
	sessions []*Session
	pages    []*Page
	current  *Page
	frames   map[cdp.FrameID]*Frame
	traffic
	dialogs
	console
	downloads
	received
}

// NewContext opens a fresh context with one blank tab. The caller must Close it.
func (b *Browser) NewContext(ctx context.Context, options Options) (*Context, error) {
	c := &Context{browser: b, options: options, changed: make(chan struct{}), frames: map[cdp.FrameID]*Frame{}}
	c.inFlight, c.dialogOpen = map[string]*Request{}, make(chan struct{})
	c.life, c.end = context.WithCancelCause(b.root.life)
	params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
	if options.Guard != "" {
		params.ProxyServer, params.ProxyBypassList = options.Guard, options.bypassList()
	} else if c.blocksByProxy = options.BaseURL != "" && !b.hasOwnProxy() && !isProxied(options.BaseURL); c.blocksByProxy {
		params.ProxyServer, params.ProxyBypassList = nowhere+":1", options.bypassList()
	}
	created, err := Call(ctx, b.root, target.CreateBrowserContext, params)
	if err != nil {
		c.end(err)
		return nil, err
	}
	c.id = created.BrowserContextID
	b.mu.Lock()
	b.contexts[c.id] = c
	b.mu.Unlock()
	if err := errors.Join(c.setUpDownloads(), c.openTab(ctx)); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func isProxied(address string) bool {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return false
	}
	proxy, _ := http.ProxyFromEnvironment(request)
	return proxy != nil
}

func (c *Context) openTab(ctx context.Context) error {
	_, err := Call(ctx, c.browser.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.id})
	if err != nil {
		return err
	}
	if err := c.Until(ctx, func() bool { return c.current != nil }); err != nil {
		return err
	}
	for _, reply := range c.Page().session.setup {
		if _, err := reply.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close discards the context and all that it stored. A browser that cannot do so is closed.
func (c *Context) Close() {
	c.end(errDetached)
	b := c.browser
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if _, err := Call(ctx, b.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: c.id}); errors.Is(err, context.DeadlineExceeded) {
		b.Close()
	}
	b.mu.Lock()
	delete(b.contexts, c.id)
	for id, session := range b.sessions {
		if session.context == c {
			delete(b.sessions, id)
		}
	}
	b.mu.Unlock()
	if c.downloadFolder != "" {
		_ = os.RemoveAll(c.downloadFolder)
	}
}

// Err says why the context can no longer be used, or is nil.
func (c *Context) Err() error { return context.Cause(c.life) }

// Page returns the tab in use.
func (c *Context) Page() (current *Page) {
	c.View(func() { current = c.current })
	return current
}

// Pages returns the open tabs, oldest first.
func (c *Context) Pages() (pages []*Page) {
	c.View(func() { pages = slices.Clone(c.pages) })
	return pages
}

// View runs read while no event is being handled.
func (c *Context) View(read func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	read()
}

// Change is View for a writer: it wakes those who wait.
func (c *Context) Change(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	write()
	close(c.changed)
	c.changed = make(chan struct{})
}

// Until waits for a condition, which is tried as by View after every change.
func (c *Context) Until(ctx context.Context, holds func() bool) error {
	return c.while(ctx, func() time.Time {
		if holds() {
			return time.Time{}
		}
		return forever
	})
}

// UntilOr is Until that gives up quietly after a while.
func (c *Context) UntilOr(ctx context.Context, patience time.Duration, holds func() bool) error {
	limit := time.Now().Add(patience)
	return c.while(ctx, func() time.Time {
		if holds() {
			return time.Time{}
		}
		return limit
	})
}

var forever = time.Now().AddDate(100, 0, 0)

// while waits until the time that busyUntil gives has passed, and asks again after every change.
func (c *Context) while(ctx context.Context, busyUntil func() time.Time) error {
	for {
		c.mu.Lock()
		left, changed := time.Until(busyUntil()), c.changed
		c.mu.Unlock()
		if left <= 0 {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-c.life.Done():
			return c.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
