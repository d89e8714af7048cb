// Package webmcp observes the tools that pages offer, and calls them. It owns
// the differences between browser versions and between the browser's own API
// and a polyfill.
package webmcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	protocol "github.com/chromedp/cdproto/webmcp"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// injectedURL is the address that injected scripts go by in stack traces.
const injectedURL = "journeyproof-injected.js"

// maxTools bounds what one context records of pages that make up tools without end.
const maxTools = 2000

// Options say how a context's pages come by their tools.
type Options struct {
	// Enabled says that the browser was asked to offer WebMCP.
	Enabled bool
	// Polyfills supply the API, and Injected scripts register tools. They run in every document.
	Polyfills, Injected []string
	// TokenFields are the fields of an answer that ask for confirmation.
	TokenFields []string
}

// Tools is a browser context together with the tools of its pages.
type Tools struct {
	*browser.Context
	options Options

	// The rest is guarded by the context.
	offered []*Tool
	seen    []evidence.Tool
	calls   []*Call
	// early holds answers that overtook the reply which names their call.
	early      map[string]protocol.EventToolResponded
	navigating map[cdp.FrameID]time.Time
}

// Tool is a tool that a frame offers now.
type Tool struct {
	evidence.Tool
	frame *browser.Frame
	// id is set by browsers that invoke tools by id.
	id        protocol.ToolID
	announced time.Time
	inPage    bool // only a polyfill knows it
}

// NewContext opens a browser context whose tools are observed from its first page on.
func NewContext(ctx context.Context, b *browser.Browser, base browser.Options, options Options) (*Tools, error) {
	t := &Tools{options: options, early: map[string]protocol.EventToolResponded{}, navigating: map[cdp.FrameID]time.Time{}}
	base.Scripts = slices.Concat(options.Polyfills, base.Scripts)
	for _, source := range options.Injected {
		base.Scripts = append(base.Scripts, source+"\n//# sourceURL="+injectedURL)
	}
	base.Extension = browser.Extension{
		// Enabled late, the domain would replay only the top frame's tools. An older browser refuses it.
		Attach: func(s *browser.Session) { browser.Send(s, protocol.Enable, cdp.Empty{}) },
		Event:  t.onEvent,
		Leave:  t.onLeave,
	}
	var err error
	if t.Context, err = b.NewContext(ctx, base); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tools) onEvent(s *browser.Session, method string, params []byte) {
	switch method {
	case protocol.ToolsAdded.Method:
		browser.On(params, func(e protocol.EventToolsAdded) {
			for _, announced := range e.Tools {
				t.add(s.Frame(announced.FrameID), announced)
			}
		})
	case protocol.ToolsRemoved.Method:
		browser.On(params, func(e protocol.EventToolsRemoved) {
			for _, removed := range e.Tools {
				t.withdraw(func(tool *Tool) bool { return tool.frame.ID() == removed.FrameID && tool.Name == removed.Name })
			}
		})
	case protocol.ToolResponded.Method:
		browser.On(params, t.onResponse)
	case page.FrameStartedNavigating.Method:
		browser.On(params, func(e page.EventFrameStartedNavigating) { t.navigating[e.FrameID] = time.Now() })
	}
}

func (t *Tools) add(frame *browser.Frame, announced *protocol.Tool) {
	tool := &Tool{frame: frame, id: announced.ToolID, announced: time.Now(), Tool: evidence.Tool{
		Name: announced.Name, Description: announced.Description, InputSchema: json.RawMessage(announced.InputSchema),
		Declarative: announced.BackendNodeID != 0, Page: frame.Address(), Origin: t.originOf(frame, announced.StackTrace),
	}}
	if hints := announced.Annotations; hints != nil {
		tool.ReadOnly, tool.Consequential = hints.ReadOnly, hints.Consequential
		tool.Untrusted, tool.AutoSubmit = hints.UntrustedContent, hints.Autosubmit
	}
	// A form may be announced twice, first with part of its schema.
	t.withdraw(func(other *Tool) bool { return other.frame == frame && other.Name == tool.Name })
	t.offered = append(t.offered, tool)
	t.remember(tool.Tool)
}

// originOf gives the site no credit that may be an injected script's: beside
// one, only a tool that the site's own origin visibly registered is native.
func (t *Tools) originOf(frame *browser.Frame, stack *runtime.StackTrace) evidence.ToolOrigin {
	if len(t.options.Injected) == 0 {
		return evidence.Native
	}
	if stack == nil || !slices.ContainsFunc(stack.CallFrames, func(f *runtime.CallFrame) bool { return browser.Origin(f.URL) == browser.Origin(frame.Address()) }) ||
		slices.ContainsFunc(stack.CallFrames, func(f *runtime.CallFrame) bool { return strings.HasSuffix(f.URL, injectedURL) }) {
		return evidence.Injected
	}
	return evidence.Native
}

func (t *Tools) remember(tool evidence.Tool) {
	if i := slices.IndexFunc(t.seen, func(other evidence.Tool) bool { return other.Name == tool.Name }); i >= 0 {
		t.seen[i] = tool
	} else if len(t.seen) < maxTools {
		t.seen = append(t.seen, tool)
	}
}

func (t *Tools) withdraw(gone func(*Tool) bool) { t.offered = slices.DeleteFunc(t.offered, gone) }

// onLeave withdraws a document's tools, which the browser does not announce.
// A page that comes back from the cache announces its own before it arrives.
func (t *Tools) onLeave(frame *browser.Frame, restored bool) {
	began := t.navigating[frame.ID()]
	delete(t.navigating, frame.ID())
	t.withdraw(func(tool *Tool) bool { return tool.frame == frame && (!restored || tool.announced.Before(began)) })
	for _, call := range t.calls {
		if call.tool.frame == frame && call.pending() && call.left.IsZero() {
			call.left = time.Now()
		}
	}
}

// Seen returns every tool that has been offered, each as last defined.
func (t *Tools) Seen() (seen []evidence.Tool) {
	t.View(func() { seen = slices.Clone(t.seen) })
	return seen
}

// native returns the tools that the browser has announced for a tab.
func (t *Tools) native(p *browser.Page) (tools []*Tool) {
	t.View(func() {
		for _, tool := range t.offered {
			if tool.frame.Page() == p {
				tools = append(tools, tool)
			}
		}
	})
	return tools
}
