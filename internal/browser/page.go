package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// Page is one tab.
type Page struct {
	context *Context
	session *Session
	main    *Frame

	// The rest is guarded by the context.
	loaded      loadState
	parsedAt    time.Time
	poppedUp    time.Time // until it is first used
	unreachable bool
	chooser     *chooser
}

type loadState int

const (
	loadStarted loadState = iota
	loadParsed
	loadComplete
)

// Main returns the top frame.
func (p *Page) Main() *Frame { return p.main }

// URL returns the tab's address.
func (p *Page) URL() (url string) {
	p.context.View(func() { url = p.main.url })
	return url
}

// Unreachable reports whether the tab shows the browser's own error page.
func (p *Page) Unreachable() (unreachable bool) {
	p.context.View(func() { unreachable = p.unreachable })
	return unreachable
}

// Loaded reports whether the tab has finished loading. The context must be locked.
func (p *Page) Loaded() bool { return time.Now().After(p.loadingUntil()) }

// Frames returns the tab's frames, each before those inside it.
func (p *Page) Frames() (frames []*Frame) {
	p.context.View(func() {
		frames = []*Frame{p.main}
		for i := 0; i < len(frames); i++ {
			frames = append(frames, frames[i].children...)
		}
	})
	return frames
}

// Open loads an address. An error status is a page like any other.
func (p *Page) Open(ctx context.Context, url string) error {
	c := p.context
	if Origin(url) == "" && url != "about:blank" {
		return fmt.Errorf("%q is not an http or https address", url)
	}
	if !c.options.Allows(url) {
		return fmt.Errorf("%s is not an allowed origin; add it to the environment's origins", Origin(url))
	}
	return p.navigate(ctx, func() error {
		result, err := await(ctx, c, Send(p.session, page.Navigate, page.NavigateParams{URL: url}))
		if err != nil {
			return err
		}
		if result.ErrorText != "" && !result.IsDownload && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
			return p.unreachableError(url, result.ErrorText)
		}
		return nil
	})
}

// unreachableError tells a site that is broken from one that we could not get to.
func (p *Page) unreachableError(url, reason string) error {
	requests, _ := p.context.Requests()
	for _, r := range slices.Backward(requests) {
		switch {
		case r.Type != "Document":
			continue
		case r.Blocked:
			return fmt.Errorf("%s leads to %s, which is not an allowed origin; add it to the environment's origins", url, Origin(r.URL))
		case r.Fault != nil, reason == aborted, reason == "net::ERR_INTERNET_DISCONNECTED":
			return nil // the journey's own doing, or the page went elsewhere
		}
		break
	}
	if reason == "net::ERR_TOO_MANY_REDIRECTS" {
		return Failf("%s redirects without end", url)
	}
	return fmt.Errorf("%s could not be reached: %s", url, reason)
}

// Reload loads the page again.
func (p *Page) Reload(ctx context.Context) error {
	return p.navigate(ctx, func() error {
		_, err := await(ctx, p.context, Send(p.session, page.Reload, page.ReloadParams{}))
		return err
	})
}

// Back goes one step back in the tab's history.
func (p *Page) Back(ctx context.Context) error {
	history, err := Call(ctx, p.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return p.explain(err)
	}
	if history.CurrentIndex == 0 || !IsPage(history.Entries[history.CurrentIndex-1].URL) {
		return Failf("there is no page to go back to")
	}
	entry := page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID}
	return p.navigate(ctx, func() error {
		_, err := await(ctx, p.context, Send(p.session, page.NavigateToHistoryEntry, entry))
		return err
	})
}

func (p *Page) navigate(ctx context.Context, start func() error) error {
	if p.context.Dialog() != nil {
		return p.context.DialogInTheWay()
	}
	p.context.Change(func() { p.main.requested = time.Now() })
	return p.act(ctx, start)
}

// Title returns the top document's title.
func (p *Page) Title(ctx context.Context) (string, error) {
	return ask[string](ctx, p.main, "title", nil)
}

// Text returns what the tab shows, in all its frames, with its title and the values of its fields.
func (p *Page) Text(ctx context.Context) (string, error) {
	var texts []string
	for _, f := range p.Frames() {
		if err := f.adoptClosedRoots(ctx); err != nil && !isTransient(err) {
			return "", p.explain(err)
		}
		text, err := ask[string](ctx, f, "text", nil)
		if err != nil && !isTransient(err) {
			return "", p.explain(err)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n"), nil
}

// SearchScripts returns the address of a script or document of the top frame
// that matches a JavaScript regular expression, or "".
func (p *Page) SearchScripts(ctx context.Context, expression string) string {
	tree, err := await(ctx, p.context, Send(p.session, page.GetResourceTree, cdp.Empty{}))
	if err != nil {
		return ""
	}
	top := tree.FrameTree
	for _, resource := range append(top.Resources, &page.FrameResource{URL: top.Frame.URL, Type: "Script"}) {
		if resource.Type != "Script" {
			continue
		}
		search := page.SearchInResourceParams{FrameID: p.main.id, URL: resource.URL, Query: expression, CaseSensitive: new(true), IsRegex: new(true)}
		if found, err := await(ctx, p.context, Send(p.session, page.SearchInResource, search)); err == nil && len(found.Result) > 0 {
			return resource.URL
		}
	}
	return ""
}

// Use makes this the tab that steps act on. A new tab is first given time for
// what it began as it opened, which the next step might otherwise cut short.
func (p *Page) Use(ctx context.Context) error {
	var since time.Time
	p.context.Change(func() { p.context.current, since, p.poppedUp = p, cmp.Or(p.poppedUp, time.Now()), time.Time{} })
	if _, err := Call(ctx, p.session, page.BringToFront, cdp.Empty{}); err != nil {
		return p.explain(err)
	}
	return p.Calm(ctx, since)
}

// Close closes the tab. The newest of the others comes into use.
func (p *Page) Close(ctx context.Context) error {
	c := p.context
	if len(c.Pages()) == 1 {
		return Failf("this is the only tab")
	}
	if _, err := Call(ctx, c.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(p.main.id)}); err != nil {
		return err
	}
	return c.Until(ctx, func() bool { return !slices.Contains(c.pages, p) })
}

// explain turns a page that does not answer into a failure that says why.
func (p *Page) explain(err error) error {
	c := p.context
	switch {
	case err == nil:
		return nil
	case c.Err() != nil:
		return c.Err()
	case errors.Is(err, errDialog):
		return c.DialogInTheWay()
	case !errors.Is(err, context.DeadlineExceeded):
		return err
	}
	failure := Failf("the page did not respond; a script may be running without end")
	c.View(func() {
		if !p.main.loading && p.loaded != loadStarted {
			return
		}
		failure = Failf("the page did not finish loading")
		for _, r := range c.requests {
			if r.Ended.IsZero() && len(failure.Details) < 5 {
				failure.Details = append(failure.Details, "still waiting for "+r.Method+" "+r.URL)
			}
		}
	})
	return failure
}
