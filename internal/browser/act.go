package browser

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
)

// ambiguityGrace lets a page finish swapping one view for the next.
const ambiguityGrace = time.Second

// use waits until one control matches and can be used, then sends input to it.
// It tries again only if no input reached the page.
func (p *Page) use(ctx context.Context, s search, send func(match) error) error {
	s.Prepare = true
	var last *match
	var ambiguousSince time.Time
	nextThorough := time.Now().Add(longestPause)
	for thorough := false; ; {
		began := time.Now()
		found, err := p.ready(ctx, s, thorough)
		took := time.Since(began)
		if thorough {
			nextThorough, took = time.Now().Add(max(4*took, 4*longestPause)), 0
		}
		if err == nil {
			last = &found
		}
		if found.Count < 2 {
			ambiguousSince = time.Now()
		} else if ambiguousSince.IsZero() {
			ambiguousSince = began
		}
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return p.gaveUp(ctx, s.Locator, last, time.Since(began))
		case isTransient(err):
		case err != nil:
			return p.explain(err)
		case found.Refuse != "":
			return Failf("%v cannot be used: %s", s.Locator, found.Refuse)
		case found.Count > 1 && time.Since(ambiguousSince) > ambiguityGrace:
			return Ambiguous(s.Locator, found.Sighting)
		case found.How == "nothing":
			return nil
		case found.Count == 1 && found.Wait == "":
			if landed, err := p.deliver(ctx, found, send); landed || err != nil {
				return err
			}
			last.Wait = "it moved or was replaced as the input arrived"
		}
		if err := p.Pause(ctx, took); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		p, thorough = p.context.Page(), found.Count == 0 && time.Now().After(nextThorough)
	}
}

func (p *Page) gaveUp(ctx context.Context, locator Locator, last *match, silence time.Duration) error {
	switch {
	case last == nil || silence > time.Second:
		return p.explain(context.DeadlineExceeded)
	case last.Count == 0:
		return p.Missing(ctx, locator)
	case last.Count > 1:
		return Ambiguous(locator, last.Sighting)
	}
	return Failf("%v cannot be used: %s", locator, last.Wait)
}

// ready finds the control, with its point in the top frame's terms.
func (p *Page) ready(ctx context.Context, s search, thorough bool) (match, error) {
	if err := errors.Join(ctx.Err(), p.context.while(ctx, p.loadingUntil)); err != nil {
		return match{}, err
	}
	found, err := p.find(ctx, s, thorough)
	if err != nil || found.Count != 1 || !found.byPointer() {
		return found, err
	}
	for f := found.frame; f.parent != nil && found.Wait == ""; f = f.parent {
		outer, err := askParent[readiness](ctx, f, "throughFrame", struct {
			X     float64 `json:"x"`
			Y     float64 `json:"y"`
			Guard bool    `json:"guard"`
		}{found.X, found.Y, s.Purpose != "hover"})
		if err != nil {
			return found, err
		}
		found.X, found.Y, found.Wait = outer.X, outer.Y, outer.Wait
	}
	return found, nil
}

func (m match) byPointer() bool { return m.How == "pointer" || m.How == "toggle" || m.How == "menu" }

func (p *Page) deliver(ctx context.Context, found match, send func(match) error) (landed bool, err error) {
	landed = true
	err = p.act(ctx, func() (err error) {
		sendErr := send(found)
		if sendErr != nil && !errors.Is(sendErr, errDetached) && !errors.Is(sendErr, errDialog) {
			return sendErr
		}
		if landed, err = p.sync(ctx, found.frame); err != nil {
			return err
		}
		for f := found.frame.parent; f != nil && err == nil; f = f.parent {
			_, err = p.sync(ctx, f)
		}
		return err
	})
	return landed, err
}

// send gives a readied control the input that it needs.
func (p *Page) send(ctx context.Context, text string) func(match) error {
	return func(found match) error {
		switch found.How {
		case "insert":
			return p.dispatched(ctx, ignoring(p.session, input.InsertText, input.InsertTextParams{Text: text}))
		case "keys":
			return p.pressAll(ctx, found.Keys)
		case "toggle":
			if runtime.GOOS == "darwin" {
				return p.click(ctx, found, 1, modifierBits["Meta"])
			}
			return p.click(ctx, found, 1, modifierBits["Control"])
		}
		return p.click(ctx, found, 1, 0)
	}
}

// dispatched waits until the page has taken the events, which were sent together.
func (p *Page) dispatched(ctx context.Context, replies ...*Reply[cdp.Empty]) error {
	for _, reply := range replies {
		if _, err := await(ctx, p.context, reply); err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) click(ctx context.Context, at match, clicks, modifiers int64) error {
	event := input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X, Y: at.Y, Modifiers: modifiers}
	replies := []*Reply[cdp.Empty]{ignoring(p.session, input.DispatchMouseEvent, event)}
	event.Button = input.MouseButtonLeft
	for event.ClickCount = 1; event.ClickCount <= clicks; event.ClickCount++ {
		event.Type, event.Buttons = "mousePressed", 1
		replies = append(replies, ignoring(p.session, input.DispatchMouseEvent, event))
		event.Type, event.Buttons = "mouseReleased", 0
		replies = append(replies, ignoring(p.session, input.DispatchMouseEvent, event))
	}
	return p.dispatched(ctx, replies...)
}

// Click clicks a control with the mouse.
func (p *Page) Click(ctx context.Context, locator Locator) error {
	return p.use(ctx, search{Locator: locator, Purpose: "click"}, p.send(ctx, ""))
}

// DoubleClick clicks a control twice.
func (p *Page) DoubleClick(ctx context.Context, locator Locator) error {
	return p.use(ctx, search{Locator: locator, Purpose: "click"}, func(found match) error { return p.click(ctx, found, 2, 0) })
}

// Hover moves the mouse over a control.
func (p *Page) Hover(ctx context.Context, locator Locator) error {
	return p.use(ctx, search{Locator: locator, Purpose: "hover"}, func(found match) error { return p.click(ctx, found, 0, 0) })
}

// Fill replaces a field's text in one go, as pasting does.
func (p *Page) Fill(ctx context.Context, field Locator, text string) error {
	return p.use(ctx, search{Locator: field, Purpose: "fill", Value: text}, p.send(ctx, text))
}

// Type replaces a field's text key by key.
func (p *Page) Type(ctx context.Context, field Locator, text string) error {
	return p.use(ctx, search{Locator: field, Purpose: "fill", Value: text}, func(found match) error {
		if found.How != "insert" {
			return p.send(ctx, text)(found)
		}
		for i, character := range text {
			if i > 0 {
				if _, err := p.syncOn(ctx, found.frame, "globalThis.journeyproof?.caughtUp()"); err != nil {
					return err
				}
			}
			if err := p.pressAll(ctx, []string{string(character)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Check brings a checkbox, switch or radio button into a state, with at most one click.
func (p *Page) Check(ctx context.Context, field Locator, checked bool) error {
	if err := p.use(ctx, search{Locator: field, Purpose: "click", Value: strconv.FormatBool(checked)}, p.send(ctx, "")); err != nil {
		return err
	}
	for p.context.Dialog() == nil {
		// A box that went away took the click, as in a list of open tasks.
		found, err := p.find(ctx, search{Locator: field, Purpose: "see"}, false)
		if isTransient(err) || (err == nil && (found.Count != 1 || found.Checked == nil || *found.Checked == checked)) {
			return nil
		}
		if err == nil {
			err = p.Pause(ctx, 0)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return Failf("%v did not change when it was clicked", field)
		} else if err != nil && !errors.Is(err, errDialog) {
			return p.explain(err)
		}
	}
	return nil
}

// Select chooses an option in a <select> or a custom combobox.
func (p *Page) Select(ctx context.Context, field Locator, option string) error {
	custom := false
	err := p.use(ctx, search{Locator: field, Purpose: "select", Value: option}, func(found match) error {
		custom = found.How == "menu"
		return p.send(ctx, "")(found)
	})
	if err != nil || !custom {
		return err
	}
	choice := Locator{Selector: Selector{"option", option}}
	if seen, err := p.Look(ctx, choice); err == nil && seen.Count == 0 {
		// Some lists show an option only once it is typed. Others take no text, and open by themselves.
		if found, err := p.find(ctx, search{Locator: field, Purpose: "fill", Value: option, Prepare: true}, false); err == nil && found.How == "insert" {
			if _, err := p.deliver(ctx, found, p.send(ctx, option)); err != nil {
				return err
			}
		}
	}
	return p.Click(ctx, choice)
}

type chooser struct {
	session *Session
	input   cdp.BackendNodeID
}

// Upload gives a file to a file field, or to the chooser that a button opens.
func (p *Page) Upload(ctx context.Context, field Locator, path string) error {
	c := p.context
	return p.use(ctx, search{Locator: field, Purpose: "upload"}, func(found match) error {
		s, files := found.frame.Session(), dom.SetFileInputFilesParams{Files: []string{path}}
		if found.How == "files" {
			element, err := found.frame.call(ctx, "chosen", nil, false)
			if err != nil {
				return err
			}
			files.ObjectID = element.ObjectID
			return p.dispatched(ctx, ignoring(s, dom.SetFileInputFiles, files))
		}
		c.Change(func() { p.chooser = nil })
		if _, err := Call(ctx, s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}); err != nil {
			return err
		}
		if err := p.click(ctx, found, 1, 0); err != nil {
			return err
		}
		var opened *chooser
		if err := c.Until(ctx, func() bool { opened = p.chooser; return opened != nil }); errors.Is(err, context.DeadlineExceeded) {
			return Failf("%v opened no file chooser", field)
		} else if err != nil {
			return err
		}
		files.BackendNodeID = opened.input
		return p.dispatched(ctx, ignoring(opened.session, dom.SetFileInputFiles, files))
	})
}
