package gather

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/webmcp"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

const (
	renderTimeout = 30 * time.Second
	// lateTools is how long the first page may take to register a tool once it is quiet.
	lateTools        = time.Second
	maxRenderedBytes = 32 << 20
)

var (
	//go:embed page/snapshot.js
	snapshotScript string
	//go:embed page/listeners.js
	listenersScript string
)

// renderer shows pages in a browser that starts while the first requests are under way.
type renderer struct {
	// ready is closed once browser and options, or else err, are set.
	ready   chan struct{}
	browser *browser.Browser
	options browser.Options
	err     error
	idle    chan *webmcp.Tools
}

func (g *gatherer) startRenderer(ctx context.Context) *renderer {
	r := &renderer{ready: make(chan struct{}), idle: make(chan *webmcp.Tools, parallel)}
	go func() {
		defer close(r.ready)
		if g.Browser == "" {
			r.err = errors.New("there is no browser")
			return
		}
		r.options = browser.Options{BaseURL: cmp.Or(g.HeaderOrigin, g.URLs[0]), Headers: g.Headers}
		if r.options.Guard, r.err = g.client.Proxy(ctx); r.err == nil {
			r.browser, r.err = browser.Launch(ctx, browser.Config{Binary: g.Browser, WebMCP: true})
		}
	}()
	return r
}

func (r *renderer) close() {
	if <-r.ready; r.err == nil {
		r.browser.Close()
	}
}

func (r *renderer) product() string {
	if <-r.ready; r.err != nil {
		return ""
	}
	return r.browser.Product
}

// render reuses a few tabs, whose caches spare the site and the clock.
func (r *renderer) render(ctx context.Context, address string, first bool) (rendering *evidence.Rendering, err error) {
	if <-r.ready; r.err != nil {
		return nil, r.err
	}
	ctx, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	var tab *webmcp.Tools
	select {
	case tab = <-r.idle:
	default:
		options := r.options
		options.Scripts = []string{listenersScript}
		if tab, err = webmcp.NewContext(ctx, r.browser, options, webmcp.Options{Enabled: true}); err != nil {
			return nil, err
		}
	}
	if rendering, err = snapshot(ctx, tab, address, first); err != nil || len(tab.Pages()) > 1 {
		tab.Close()
	} else {
		r.idle <- tab
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it was still busy after %s", renderTimeout)
	}
	return rendering, err
}

func snapshot(ctx context.Context, tab *webmcp.Tools, address string, first bool) (*evidence.Rendering, error) {
	page, began := tab.Page(), time.Now()
	if err := page.Open(ctx, address); err != nil {
		return nil, err
	}
	var raw json.RawMessage
	err := browser.ErrNavigated
	// A script may send the visitor on.
	for attempt := 0; attempt < 3 && errors.Is(err, browser.ErrNavigated); attempt++ {
		if err = page.Calm(ctx, began); err == nil {
			raw, err = page.Main().Evaluate(ctx, fmt.Sprintf("(() => {%s\nreturn snapshot(%d)})()", snapshotScript, maxRenderedBytes))
		}
	}
	if err != nil {
		return nil, err
	}
	if webpage.Origin(page.URL()) != webpage.Origin(address) {
		return nil, fmt.Errorf("it sent the browser to %s", page.URL())
	}
	rendering, err := browser.Decode[evidence.Rendering](raw)
	if err != nil {
		return nil, err
	}
	tools, err := tab.List(ctx)
	for deadline := time.Now().Add(lateTools); first && err == nil && len(tools) == 0 && time.Now().Before(deadline); {
		if err = page.Pause(ctx, 0); err == nil {
			tools, err = tab.List(ctx)
		}
	}
	if err != nil && !errors.Is(err, webmcp.ErrUnsupported) {
		return nil, err
	}
	rendering.WebMCP = rendering.WebMCP && err == nil || len(tools) > 0
	for _, tool := range tools {
		rendering.Tools = append(rendering.Tools, tool.Tool)
	}
	return &rendering, nil
}
