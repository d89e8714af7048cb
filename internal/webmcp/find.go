package webmcp

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// ErrUnsupported means that the client has no WebMCP, which says nothing about the site.
var ErrUnsupported = errors.New("this client has no WebMCP")

//go:embed survey.js
var surveyScript string

// survey is survey.js's answer. The protocol's WebMCP domain answers even with
// the feature off, so only the page can say whether there is any support.
type survey struct {
	API, Refusal                     string
	Secure, Forbidden, SharedCluster bool
	Tools                            []struct {
		Name, Description       string
		InputSchema             json.RawMessage
		Declarative, AutoSubmit bool
		Annotations             struct{ ReadOnlyHint, ConsequentialHint, UntrustedContentHint bool }
	}
}

func surveyOf(ctx context.Context, frame *browser.Frame) (s survey, err error) {
	raw, err := frame.Evaluate(ctx, surveyScript)
	if thrown, ok := errors.AsType[*browser.ScriptError](err); ok {
		return s, browser.Failf("listing the page's tools threw %s", thrown.Text)
	}
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(raw, &s)
}

// List returns the tools that the tab in use offers now.
func (t *Tools) List(ctx context.Context) ([]*Tool, error) {
	p := t.Page()
	if browser.Origin(p.URL()) == "" {
		return nil, errors.New(`no page is open; start with I am at "/"`)
	}
	var inPage []*Tool
	for _, frame := range p.Frames() {
		found, err := surveyOf(ctx, frame)
		if frame != p.Main() && errors.Is(err, browser.ErrNavigated) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// An insecure page loses the API through the site's own fault.
		if frame == p.Main() && found.API == "" && (found.Secure || !t.options.Enabled) {
			return nil, ErrUnsupported
		}
		if frame == p.Main() && found.API == "native" {
			break
		}
		inPage = append(inPage, t.polyfilled(frame, found)...)
	}
	return append(t.native(p), inPage...), nil
}

func (t *Tools) polyfilled(frame *browser.Frame, found survey) (tools []*Tool) {
	origin := evidence.Polyfill
	if len(t.options.Injected) > 0 {
		origin = evidence.Injected // a polyfill does not say who registered a tool
	}
	t.View(func() {
		for _, listed := range found.Tools {
			hints := listed.Annotations
			tool := &Tool{frame: frame, inPage: true, Tool: evidence.Tool{
				Name: listed.Name, Description: listed.Description, InputSchema: listed.InputSchema, Origin: origin, Page: frame.Address(),
				ReadOnly: hints.ReadOnlyHint, Consequential: hints.ConsequentialHint, Untrusted: hints.UntrustedContentHint,
				Declarative: listed.Declarative, AutoSubmit: listed.AutoSubmit,
			}}
			t.remember(tool.Tool)
			tools = append(tools, tool)
		}
	})
	return tools
}

// Lookup returns the named tool if the tab in use offers it now, and else nil.
func (t *Tools) Lookup(ctx context.Context, name string) (*Tool, error) {
	p := t.Page()
	if tool, err := pick(p, t.native(p), name); tool != nil || err != nil {
		return tool, err
	}
	tools, err := t.List(ctx)
	if err != nil {
		return nil, err
	}
	return pick(p, tools, name)
}

// pick prefers the top frame, since names can repeat across frames.
func pick(p *browser.Page, tools []*Tool, name string) (*Tool, error) {
	tools = slices.DeleteFunc(tools, func(tool *Tool) bool { return tool.Name != name })
	var pages []string
	for _, tool := range tools {
		if tool.frame == p.Main() || len(tools) == 1 {
			return tool, nil
		}
		pages = append(pages, tool.Page)
	}
	if pages != nil {
		return nil, browser.Failf("%d frames offer a tool named %q", len(pages), name).With(pages...)
	}
	return nil, nil
}

// polyfillGrace is how long a page without WebMCP has to load a polyfill.
const polyfillGrace = 300 * time.Millisecond

// Find waits for the named tool: the list can lag behind the page.
func (t *Tools) Find(ctx context.Context, name string) (*Tool, error) {
	began, looked := time.Now(), false
	for {
		tool, err := t.Lookup(ctx, name)
		switch {
		case errors.Is(err, ErrUnsupported) && time.Since(began) < polyfillGrace && ctx.Err() == nil, errors.Is(err, browser.ErrNavigated):
		case ctx.Err() != nil && looked && t.Err() == nil:
			return nil, t.Missing(ctx, name)
		case tool != nil || err != nil:
			return tool, err
		default:
			looked = true
		}
		var offered int
		t.View(func() { offered = len(t.offered) })
		_ = t.UntilOr(ctx, 25*time.Millisecond, func() bool { return len(t.offered) != offered })
	}
}

// removedAPIs matches the parts of WebMCP that sites still use and browsers have dropped.
const removedAPIs = `navigator\s*\??\.\s*modelContext\b|modelContext['"]\s+in\s+navigator|\.(provideContext|unregisterTool)\s*\(`

// diagnosisTimeout allows for a busy machine: searching a page's scripts may load them again.
const diagnosisTimeout = 8 * time.Second

// Missing says that a tool is not offered, and why, as far as that can be told.
func (t *Tools) Missing(ctx context.Context, name string) *browser.Failure {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTimeout)
	defer cancel()
	p := t.Page()
	failure := browser.Failf("tool %q is not available at %s", name, p.URL())
	tools, _ := t.List(ctx)
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	if names == nil {
		failure.Details = []string{"the page offers no tools"}
	} else {
		failure.Details = []string{"the page offers " + diag.Clip(strings.Join(names, ", "), 400)}
	}
	if closest, ok := diag.Closest(name, names); ok {
		failure.Details = append(failure.Details, fmt.Sprintf("did you mean %q?", closest))
	}
	if slices.ContainsFunc(t.Seen(), func(tool evidence.Tool) bool { return tool.Name == name }) {
		failure.Details = append(failure.Details, "it was offered earlier, then unregistered or left behind on another page")
	}
	return failure.With(t.Obstacles(ctx)...)
}

// Obstacles lists what may keep the tab in use from registering tools.
func (t *Tools) Obstacles(ctx context.Context) (found []string) {
	p := t.Page()
	for _, frame := range p.Frames() {
		s, err := surveyOf(ctx, frame)
		switch {
		case err != nil:
		case frame != p.Main():
			if s.Forbidden {
				found = append(found, `a frame of another origin may not register tools: its <iframe> needs allow="tools"`)
			}
		case !s.Secure:
			found = append(found, "the page is not a secure context: WebMCP needs HTTPS or a loopback address")
		case s.Forbidden:
			found = append(found, "the page's Permissions-Policy header forbids tools")
		case s.SharedCluster && s.API == "native":
			found = append(found, "the page is not origin-keyed (Origin-Agent-Cluster: ?0), so registering a tool throws")
		case s.Refusal != "":
			found = append(found, "the polyfill would not list the tools: "+s.Refusal)
		}
	}
	if script := p.SearchScripts(ctx, removedAPIs); script != "" {
		found = append(found, script+" uses navigator.modelContext, provideContext or unregisterTool, which browsers have removed; use document.modelContext.registerTool")
	}
	messages, _ := t.Errors()
	for _, message := range messages[max(0, len(messages)-3):] {
		found = append(found, "the page reported: "+message.Text)
	}
	return slices.Compact(found)
}

// Supported reports whether a browser offers WebMCP to a secure page.
func Supported(ctx context.Context, b *browser.Browser) (bool, error) {
	c, err := b.NewContext(ctx, browser.Options{BaseURL: "https://journeyproof.invalid"})
	if err != nil {
		return false, err
	}
	defer c.Close()
	answer, err := c.AtBaseOrigin(ctx, `"modelContext" in document`)
	return string(answer) == "true", err
}
