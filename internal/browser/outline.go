package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/pattern"
)

// maxEntries bounds the outline of one frame.
const maxEntries = 5000

// Outline is what a tab shows and what can be done in it, in reading order.
// Each frame follows the document that holds it.
type Outline struct {
	URL, Title string
	Entries    []Entry
	// Truncated is set when a frame had more entries than an outline takes.
	Truncated bool
}

// Entry is a run of text, a heading, a landmark, a readout or a control.
type Entry struct {
	// Role is an ARIA role, "iframe", or ByText with the text as Name.
	Selector
	// Depth counts the landmarks and frames around it.
	Depth   int
	Control bool
	// Within is what a control needs besides its role and name to be the only match.
	Within []Selector
	// Value is never that of a password, card number or one-time code.
	Value string
	// States are words such as checked, disabled, required and secret.
	States  []string
	Options []string
	Href    string
}

// Locator finds a control.
func (e Entry) Locator() Locator { return Locator{Selector: e.Selector, Within: e.Within} }

// Phrase is the control's locator as a step spells it.
func (e Entry) Phrase() string {
	phrase := e.Role + " " + pattern.Quote(e.Name)
	for _, scope := range e.Within {
		phrase += " within " + scope.Role + " " + pattern.Quote(scope.Name)
	}
	return phrase
}

func (e Entry) String() string {
	line := strings.Repeat("  ", e.Depth) + e.Phrase()
	if e.Value != "" {
		line += " value=" + pattern.Quote(strings.Join(strings.Fields(e.Value), " "))
	}
	if len(e.Options) > 0 {
		line += fmt.Sprintf(" options=%q", e.Options)
	}
	if len(e.States) > 0 {
		line += " [" + strings.Join(e.States, ", ") + "]"
	}
	if e.Href != "" {
		line += " -> " + e.Href
	}
	return line
}

// String has a line for each entry.
func (o Outline) String() string {
	var text strings.Builder
	for _, entry := range o.Entries {
		text.WriteString(entry.String() + "\n")
	}
	return text.String()
}

type outlineRequest struct {
	Limit  int      `json:"limit"`
	Shared []string `json:"shared"`
}

// frameOutline is one visible frame, with the scopes that lead to it.
type frameOutline struct {
	Outline
	frame  *Frame
	name   string
	scopes []Selector
	depth  int
}

// Outline describes the tab once it has loaded, across frames and shadow roots.
func (p *Page) Outline(ctx context.Context) (Outline, error) {
	for {
		if err := p.context.while(ctx, p.loadingUntil); err != nil {
			return Outline{}, p.explain(err)
		}
		outline, err := p.outline(ctx)
		if !isTransient(err) {
			return outline, p.explain(err)
		}
		if err := p.Pause(ctx, 0); err != nil {
			return Outline{}, p.explain(err)
		}
		p = p.context.Page()
	}
}

func (p *Page) outline(ctx context.Context) (Outline, error) {
	var parts []*frameOutline
	for _, f := range p.Frames() {
		part, err := f.outline(ctx, parts)
		if err != nil && (f == p.main || !isTransient(err)) {
			return Outline{}, err
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	frames := map[Selector][]*Frame{}
	for _, part := range parts {
		for _, entry := range part.Entries {
			if entry.Control && !slices.Contains(frames[entry.Selector], part.frame) {
				frames[entry.Selector] = append(frames[entry.Selector], part.frame)
			}
		}
	}
	whole := Outline{URL: p.URL(), Title: parts[0].Title}
	for _, part := range parts {
		if err := part.tellApart(ctx, func(e Entry) bool { return e.Control && len(frames[e.Selector]) > 1 }); err != nil {
			return Outline{}, err
		}
		if part.frame != p.main && len(part.Entries) > 0 {
			whole.Entries = append(whole.Entries, Entry{Selector: Selector{"iframe", part.name}, Depth: part.depth - 1})
		}
		for _, entry := range part.Entries {
			entry.Depth += part.depth
			whole.Entries = append(whole.Entries, entry)
		}
		whole.Truncated = whole.Truncated || part.Truncated
	}
	return whole, nil
}

// outline returns nil for a frame that is hidden or loading. earlier are the visible frames so far.
func (f *Frame) outline(ctx context.Context, earlier []*frameOutline) (part *frameOutline, err error) {
	part = &frameOutline{frame: f}
	if f != f.page.main {
		var parent *Frame
		loading := false
		f.page.context.View(func() { parent, loading = f.parent, f.loading })
		outer := slices.IndexFunc(earlier, func(other *frameOutline) bool { return other.frame == parent })
		if outer < 0 || loading {
			return nil, nil
		}
		owner, err := askParent[*struct {
			Name   string
			Scopes []Selector
		}](ctx, f, "outlineFrame", nil)
		if owner == nil {
			return nil, err
		}
		part.name, part.scopes, part.depth = owner.Name, append(owner.Scopes, earlier[outer].scopes...), earlier[outer].depth+1
	}
	if err := f.adoptClosedRoots(ctx); err != nil && !isRefusal(err) {
		return nil, err
	}
	if part.Outline, err = ask[Outline](ctx, f, "outline", outlineRequest{Limit: maxEntries}); err != nil {
		return nil, err
	}
	return part, nil
}

// tellApart scopes the controls that have a twin in another frame.
func (part *frameOutline) tellApart(ctx context.Context, hasTwin func(Entry) bool) (err error) {
	request := outlineRequest{Limit: maxEntries}
	for _, entry := range part.Entries {
		if hasTwin(entry) {
			request.Shared = append(request.Shared, entry.Role+" "+entry.Name)
		}
	}
	if request.Shared == nil {
		return nil
	}
	part.Outline, err = ask[Outline](ctx, part.frame, "outline", request)
	for i, entry := range part.Entries {
		if hasTwin(entry) {
			part.Entries[i].Within = append(entry.Within, part.scopes...)
		}
	}
	return err
}
