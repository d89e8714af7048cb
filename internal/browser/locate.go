package browser

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Selector picks elements by role and accessible name.
type Selector struct {
	// Role is an ARIA role or one of ByCSS, ByText and ByLabel.
	Role string `json:"role"`
	Name string `json:"name"`
}

// What can stand in for a role.
const (
	ByCSS   = "css"
	ByText  = "text"
	ByLabel = "field"
	byPin   = "pinned"
)

// Locator names a control in any frame or shadow tree of a tab.
type Locator struct {
	Selector
	Within []Selector `json:"within,omitempty"` // innermost first

	// A pinned element is in a known frame, and has a name for messages.
	frame *Frame
	label string
}

func (s Selector) String() string { return fmt.Sprintf("%s %q", s.Role, s.Name) }

func (l Locator) String() string {
	if l.label != "" {
		return l.label
	}
	text := l.Selector.String()
	for _, scope := range l.Within {
		text += " within " + scope.String()
	}
	return text
}

// Sighting is what a locator matches at one moment. The state is that of the first match.
type Sighting struct {
	Count    int
	Listed   []string // the first few matches, described
	Value    string   // a field's value, or else the element's text
	Secret   bool     // it is a password or the like
	Disabled bool
	Checked  *bool // nil where it cannot be checked
}

type search struct {
	Locator Locator `json:"locator"`
	Purpose string  `json:"purpose"`
	Value   string  `json:"value"`
	Prepare bool    `json:"prepare"`
}

// readiness is page/ready.js's answer.
type readiness struct {
	Wait, Refuse, How string
	X, Y              float64
	Keys              []string
}

type match struct {
	Sighting
	readiness
	Rank         int
	MayHideRoots bool
	frame        *Frame
}

// find searches every visible frame once. With one frame and one match, the
// same round trip also readies the control.
func (p *Page) find(ctx context.Context, s search, thorough bool) (best match, err error) {
	frames := p.Frames()
	if s.Locator.frame != nil {
		frames = []*Frame{s.Locator.frame}
	}
	prepare := s.Prepare
	s.Prepare = prepare && len(frames) == 1
	scopes := map[*Frame][]Selector{frames[0]: s.Locator.Within}
	for _, f := range frames {
		found, err := f.find(ctx, s, scopes, thorough)
		switch {
		case isTransient(err) && f != frames[0]:
		case err != nil:
			return best, err
		case found.Refuse != "", found.Count > 0 && (best.Count == 0 || found.Rank < best.Rank):
			best = found
		case found.Count > 0 && found.Rank == best.Rank:
			best.Count, best.Listed = best.Count+found.Count, append(best.Listed, found.Listed...)
		}
	}
	if prepare && !s.Prepare && best.Count == 1 {
		best.readiness, err = ask[readiness](ctx, best.frame, "prepare", s)
	}
	return best, err
}

// find searches one frame. scopes holds, for each visible frame so far, the
// scopes that the frames around it have not met.
func (f *Frame) find(ctx context.Context, s search, scopes map[*Frame][]Selector, thorough bool) (found match, err error) {
	if _, known := scopes[f]; !known {
		outer, visible := scopes[f.parent]
		loading := false
		f.page.context.View(func() { loading = f.loading })
		if !visible || loading {
			return found, nil
		}
		left, err := askParent[int](ctx, f, "scopesLeft", outer)
		if err != nil || left < 0 {
			return found, err
		}
		scopes[f] = outer[:left]
	}
	s.Locator.Within = scopes[f]
	for found.MayHideRoots = thorough; ; {
		if found.MayHideRoots {
			if err := f.adoptClosedRoots(ctx); err != nil && !isRefusal(err) {
				return found, err
			}
		}
		if found, err = ask[match](ctx, f, "find", s); err != nil || !found.MayHideRoots {
			found.frame = f
			return found, err
		}
	}
}

// Look reports what a locator matches now. Finding nothing includes a search of closed shadow roots.
func (p *Page) Look(ctx context.Context, locator Locator) (Sighting, error) {
	s := search{Locator: locator, Purpose: "see"}
	for {
		if err := p.context.while(ctx, p.loadingUntil); err != nil {
			return Sighting{}, p.explain(err)
		}
		found, err := p.find(ctx, s, false)
		if err == nil && found.Count == 0 {
			found, err = p.find(ctx, s, true)
		}
		switch {
		case found.Refuse != "":
			return Sighting{}, fmt.Errorf("%v: %s", locator, found.Refuse)
		case !isTransient(err):
			return found.Sighting, p.explain(err)
		}
		if err := p.Pause(ctx, 0); err != nil {
			return Sighting{}, p.explain(err)
		}
		p = p.context.Page()
	}
}

const (
	shortestPause = 4 * time.Millisecond
	longestPause  = 40 * time.Millisecond
)

// Pause waits for the page to change, and never long. A look that took a while
// earns the page as long again to itself.
func (p *Page) Pause(ctx context.Context, lookTook time.Duration) error {
	rested := time.After(max(shortestPause, lookTook))
	brief, cancel := context.WithTimeout(ctx, longestPause)
	defer cancel()
	if _, err := ask[struct{}](brief, p.main, "changed", longestPause.Milliseconds()); errors.Is(err, errDialog) {
		<-brief.Done()
	}
	select {
	case <-rested:
		if err := p.context.Err(); err != nil {
			return err
		}
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Missing describes a locator that matches nothing, with what the user may have meant.
func (p *Page) Missing(ctx context.Context, locator Locator) *Failure {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	failure := Failf("found no %v at %s", locator, p.URL())
	for _, f := range p.Frames() {
		misses, _ := ask[[]string](ctx, f, "nearMisses", locator)
		for _, miss := range misses {
			if len(failure.Details) < 6 {
				failure.Details = append(failure.Details, "near miss: "+miss)
			}
		}
	}
	if tabs := len(p.context.Pages()); tabs > 1 {
		failure.Details = append(failure.Details, fmt.Sprintf(`%d tabs are open; "I switch to tab" chooses another`, tabs))
	}
	return failure
}

// Ambiguous describes a locator that matches more than one element.
func Ambiguous(locator Locator, seen Sighting) *Failure {
	return Failf("%v matches %d elements; tell them apart with `within`", locator, seen.Count).With(seen.Listed...)
}
