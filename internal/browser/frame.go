package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// Frame is a tab's top document or an iframe. Its state is guarded by its context.
type Frame struct {
	id       cdp.FrameID
	page     *Page
	session  *Session
	parent   *Frame
	children []*Frame
	url      string
	status   int
	worlds
	// requested is when the page last asked to navigate; loading is set from the
	// moment the browser agrees until the new document arrives or is given up.
	requested time.Time
	loading   bool
}

// worlds are the script contexts of a frame's present document.
type worlds struct {
	main, isolated *runtime.ExecutionContextDescription
	injected       bool
}

// ID is the protocol's name for the frame.
func (f *Frame) ID() cdp.FrameID { return f.id }

// Page is the tab that holds the frame.
func (f *Frame) Page() *Page { return f.page }

// Frame returns the frame that a session's event names. The context must be locked.
func (s *Session) Frame(id cdp.FrameID) *Frame { return s.context.frame(s, id) }

// Address is the frame's URL. The context must be locked.
func (f *Frame) Address() string { return f.url }

// Status is the HTTP status of the frame's document. The context must be locked.
func (f *Frame) Status() int { return f.status }

// Sync returns once we have heard of all that the frame has begun.
func (f *Frame) Sync(ctx context.Context) error {
	_, err := f.page.sync(ctx, f)
	return f.page.explain(err)
}

// Session is the channel to the frame's process.
func (f *Frame) Session() (s *Session) {
	f.page.context.View(func() { s = f.session })
	return s
}

func (c *Context) frame(s *Session, id cdp.FrameID) *Frame {
	if c.frames[id] == nil {
		c.frames[id] = &Frame{id: id, page: s.page, session: s}
	}
	return c.frames[id]
}

func (f *Frame) attachTo(parent *Frame) {
	if parent != nil && f.parent == nil {
		f.parent, parent.children = parent, append(parent.children, f)
	}
}

// leave ends a frame's document, and with it the frames inside.
func (c *Context) leave(f *Frame, restored bool) {
	for len(f.children) > 0 {
		c.removeFrame(f.children[0])
	}
	if leave := c.options.Extension.Leave; leave != nil {
		leave(f, restored)
	}
}

func (c *Context) removeFrame(f *Frame) {
	c.leave(f, false)
	c.abandon(func(r *Request) bool { return r.frame == f.id })
	f.worlds, f.loading = worlds{}, false
	if f.parent != nil {
		f.parent.children = slices.DeleteFunc(f.parent.children, func(child *Frame) bool { return child == f })
	}
	delete(c.frames, f.id)
}

// frameEvent has the fields that we read from the Page domain's frame events.
type frameEvent struct {
	FrameID        cdp.FrameID `json:"frameId"`
	ParentFrameID  cdp.FrameID `json:"parentFrameId"`
	URL            string      `json:"url"`
	Reason         string      `json:"reason"`
	Disposition    string      `json:"disposition"`
	NavigationType string      `json:"navigationType"`
}

func (c *Context) onPage(s *Session, method string, params []byte) {
	onFrame := func(apply func(*Frame, frameEvent)) {
		On(params, func(e frameEvent) {
			if f := c.frames[e.FrameID]; f != nil {
				apply(f, e)
			}
		})
	}
	switch method {
	case page.FrameAttached.Method:
		On(params, func(e frameEvent) {
			f := c.frame(s, e.FrameID)
			f.session = s
			f.attachTo(c.frames[e.ParentFrameID])
		})
	case page.FrameDetached.Method:
		onFrame(func(f *Frame, e frameEvent) {
			if e.Reason != "swap" {
				c.removeFrame(f)
			}
		})
	case page.FrameRequestedNavigation.Method:
		onFrame(func(f *Frame, e frameEvent) {
			if e.Disposition == "currentTab" && Origin(e.URL) != "" {
				f.requested = time.Now()
			}
		})
	case page.FrameStartedNavigating.Method:
		onFrame(func(f *Frame, e frameEvent) {
			f.requested, f.loading = time.Time{}, e.NavigationType != "sameDocument" && e.NavigationType != "historySameDocument"
		})
	case page.NavigatedWithinDocument.Method:
		onFrame(func(f *Frame, e frameEvent) { f.url, f.requested = e.URL, time.Time{} })
	case page.FrameStoppedLoading.Method:
		onFrame(func(f *Frame, _ frameEvent) {
			if f.loading = false; f.parent == nil {
				f.page.loaded = loadComplete
			}
		})
	case page.FrameNavigated.Method:
		On(params, func(e page.EventFrameNavigated) { c.navigated(s, e) })
	case page.DomContentEventFired.Method:
		if s.kind == "page" {
			s.page.loaded, s.page.parsedAt = max(s.page.loaded, loadParsed), time.Now()
		}
	case page.LoadEventFired.Method:
		if s.kind == "page" {
			s.page.loaded = loadComplete
		}
	case page.JavascriptDialogOpening.Method:
		On(params, func(e page.EventJavascriptDialogOpening) { c.dialogOpened(s, e) })
	case page.JavascriptDialogClosed.Method:
		if c.dialog != nil && c.dialog.session == s {
			c.dialogClosed()
		}
	case page.FileChooserOpened.Method:
		On(params, func(e page.EventFileChooserOpened) { s.page.chooser = &chooser{s, e.BackendNodeID} })
	}
}

func (c *Context) navigated(s *Session, event page.EventFrameNavigated) {
	f, restored := c.frame(s, event.Frame.ID), event.Type == page.NavigationTypeBackForwardCacheRestore
	f.attachTo(c.frames[event.Frame.ParentID])
	c.leave(f, restored)
	c.abandon(func(r *Request) bool { return r.frame == f.id && r.loader != event.Frame.LoaderID })
	f.session, f.requested, f.loading = s, time.Time{}, false
	f.url = cmp.Or(event.Frame.UnreachableURL, event.Frame.URL+event.Frame.URLFragment)
	if f == s.page.main {
		s.page.loaded, s.page.unreachable = loadStarted, event.Frame.UnreachableURL != ""
		if restored {
			s.page.loaded = loadComplete
		}
	}
}

func (c *Context) onRuntime(s *Session, method string, params []byte) {
	switch method {
	case runtime.ExecutionContextCreated.Method:
		On(params, func(e runtime.EventExecutionContextCreated) {
			about, _ := Decode[struct {
				FrameID   cdp.FrameID `json:"frameId"`
				IsDefault bool        `json:"isDefault"`
			}](e.Context.AuxData)
			switch f := c.frames[about.FrameID]; {
			case f == nil || f.session != s:
			case about.IsDefault:
				f.main = e.Context
			case e.Context.Name == worldName:
				f.isolated, f.injected = e.Context, false
			}
		})
	case runtime.ExecutionContextDestroyed.Method:
		On(params, func(e runtime.EventExecutionContextDestroyed) {
			for _, f := range c.frames {
				if f.main != nil && f.main.UniqueID == e.ExecutionContextUniqueID {
					f.main = nil
				}
				if f.isolated != nil && f.isolated.UniqueID == e.ExecutionContextUniqueID {
					f.isolated = nil
				}
			}
		})
	case runtime.ExecutionContextsCleared.Method:
		for _, f := range c.frames {
			if f.session == s {
				f.worlds = worlds{}
			}
		}
	case runtime.ConsoleAPICalled.Method:
		On(params, c.logged)
	case runtime.ExceptionThrown.Method:
		On(params, c.threw)
	}
}
