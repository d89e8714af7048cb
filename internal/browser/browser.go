// Package browser drives Chromium over the DevTools protocol: its process,
// contexts, frames, locators, input and network.
package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	rod "github.com/go-rod/rod/lib/cdp"
)

const startTimeout = 60 * time.Second

// Config says which browser to start or reach.
type Config struct {
	Binary   string // from Find
	Endpoint string // a running browser's DevTools address, in place of Binary
	Flags    []string
	WebMCP   bool
	Headed   bool
}

// Browser is one running Chromium. Its methods are safe for concurrent use.
type Browser struct {
	// Product is the name and version that the browser reports.
	Product string
	// Flags are those it was started with.
	Flags []string

	userAgent string
	process   *process
	wire      *ordered
	client    *rod.Client
	root      *Session
	caughtUp  chan struct{}
	closed    sync.Once

	mu       sync.Mutex
	sessions map[string]*Session
	contexts map[cdp.BrowserContextID]*Context
}

// Launch starts a browser, or connects to one. The caller must Close it.
func Launch(ctx context.Context, config Config) (*Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	b := &Browser{
		wire:     &ordered{},
		caughtUp: make(chan struct{}),
		sessions: map[string]*Session{},
		contexts: map[cdp.BrowserContextID]*Context{},
	}
	var err error
	if config.Endpoint != "" {
		b.wire.transport, err = dial(ctx, config.Endpoint)
	} else {
		b.Flags = config.flags()
		b.process, b.wire.transport, err = startProcess(ctx, config.Binary, b.Flags)
	}
	if err != nil {
		return nil, err
	}
	b.root = &Session{browser: b}
	b.root.life, b.root.end = context.WithCancelCause(context.Background())
	b.client = rod.New().Start(b.wire)
	go b.dispatch()

	attached := Send(b.root, target.SetAutoAttach, autoAttach("page", "service_worker", "shared_worker"))
	version, err := Call(ctx, b.root, cdpbrowser.GetVersion, cdp.Empty{})
	if err == nil {
		_, err = attached.Wait(ctx)
	}
	if err != nil {
		b.Close()
		if b.process != nil {
			return nil, fmt.Errorf("%s did not start: %w\n%s", config.Binary, err, &b.process.stderr)
		}
		return nil, err
	}
	b.Product, b.userAgent = version.Product, version.UserAgent
	return b, nil
}

// autoAttach pauses new targets until we have instrumented them.
func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, kind := range kinds {
		params.Filter = append(params.Filter, target.FilterEntry{Type: kind})
	}
	return params
}

// Alive reports whether the browser can still be used.
func (b *Browser) Alive() bool { return b.root.life.Err() == nil }

// PID is the process that we started, which leads the browser's process group; 0 for a remote browser.
func (b *Browser) PID() int {
	if b.process == nil {
		return 0
	}
	return b.process.cmd.Process.Pid
}

// Close ends the browser and all its processes. A remote browser only loses our contexts.
func (b *Browser) Close() {
	b.closed.Do(func() {
		b.root.end(ErrBrowserGone)
		b.wire.close()
		if b.process != nil {
			b.process.stop()
		}
	})
}

func (b *Browser) hasOwnProxy() bool {
	return slices.ContainsFunc(b.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--proxy-") })
}

// dispatch hands each event to the context that it concerns, in order.
func (b *Browser) dispatch() {
	defer b.root.end(ErrBrowserGone)
	for {
		select {
		case <-b.caughtUp:
		case event, open := <-b.client.Event():
			if !open {
				return
			}
			b.route(event)
		}
	}
}

func (b *Browser) route(event *rod.Event) {
	b.mu.Lock()
	session := b.sessions[event.SessionID]
	b.mu.Unlock()
	switch {
	case event.Method == target.AttachedToTarget.Method:
		On(event.Params, func(e target.EventAttachedToTarget) { b.attach(session, e) })
	case event.Method == target.DetachedFromTarget.Method:
		On(event.Params, b.detach)
	case session != nil:
		session.context.handle(session, event.Method, event.Params)
	case event.Method == cdpbrowser.DownloadWillBegin.Method, event.Method == cdpbrowser.DownloadProgress.Method:
		for _, c := range b.openContexts() {
			c.handle(b.root, event.Method, event.Params)
		}
	}
}

// On decodes an event for its handler.
func On[E any](raw []byte, handle func(E)) {
	if event, err := Decode[E](raw); err == nil {
		handle(event)
	}
}

func (b *Browser) openContexts() (open []*Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.contexts {
		open = append(open, c)
	}
	return open
}

func (b *Browser) attach(parent *Session, event target.EventAttachedToTarget) {
	session := &Session{id: string(event.SessionID), kind: event.TargetInfo.Type, browser: b}
	b.mu.Lock()
	session.context = b.contexts[event.TargetInfo.BrowserContextID]
	if parent != nil {
		session.context, session.page = parent.context, parent.page
	}
	if session.context != nil {
		session.life, session.end = context.WithCancelCause(session.context.life)
		b.sessions[session.id] = session
	}
	b.mu.Unlock()
	if session.context == nil {
		// A target of someone else, in a remote browser.
		session.life = b.root.life
		Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		Send(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: event.SessionID})
		return
	}
	session.context.Change(func() { session.context.adopt(session, event.TargetInfo) })
}

func (b *Browser) detach(event target.EventDetachedFromTarget) {
	b.mu.Lock()
	session := b.sessions[string(event.SessionID)]
	delete(b.sessions, string(event.SessionID))
	b.mu.Unlock()
	if session != nil {
		session.context.Change(func() { session.context.release(session) })
	}
}
