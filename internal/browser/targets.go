package browser

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// The viewport of a Device that gives none.
const (
	DefaultWidth  = 1280
	DefaultHeight = 720
)

//go:embed cookie.js
var cookieScript string

// adopt instruments a target that is paused before its first request, and lets it go on.
func (c *Context) adopt(s *Session, info *target.Info) {
	c.sessions = append(c.sessions, s)
	id := cdp.FrameID(info.TargetID)
	switch s.kind {
	case "page":
		s.page = &Page{context: c, session: s, loaded: loadComplete}
		s.page.main = c.frame(s, id)
		c.pages = append(c.pages, s.page)
		if c.current = cmp.Or(c.current, s.page); c.current != s.page {
			s.page.poppedUp = time.Now()
		}
	case "iframe":
		frame := c.frame(s, id)
		frame.session, frame.worlds = s, worlds{}
		if frame.parent == nil {
			frame.attachTo(c.frames[info.ParentFrameID])
		}
	}
	if s.hasDocuments() {
		s.setup = append(s.setup, ignoring(s, page.Enable, page.EnableParams{}))
		c.emulate(s)
		for _, source := range append([]string{cookieScript}, c.options.Scripts...) {
			s.setup = append(s.setup, ignoring(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source}))
		}
		if attach := c.options.Extension.Attach; attach != nil {
			attach(s)
		}
	}
	s.setup = append(s.setup, c.watchNetwork(s)...)
	s.setup = append(s.setup,
		ignoring(s, runtime.Enable, cdp.Empty{}),
		ignoring(s, target.SetAutoAttach, autoAttach("iframe", "worker")),
		ignoring(s, runtime.RunIfWaitingForDebugger, cdp.Empty{}))
}

func (s *Session) hasDocuments() bool { return s.kind == "page" || s.kind == "iframe" }

func (c *Context) emulate(s *Session) {
	device := c.options.Device
	add := func(reply *Reply[cdp.Empty]) { s.setup = append(s.setup, reply) }
	if s.kind == "page" {
		add(ignoring(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
		width, height := int64(cmp.Or(device.Width, DefaultWidth)), int64(cmp.Or(device.Height, DefaultHeight))
		add(ignoring(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: width, Height: height, ScreenWidth: width, ScreenHeight: height,
			DeviceScaleFactor: cmp.Or(device.Scale, 1), Mobile: device.Mobile,
		}))
	}
	if device.Mobile {
		add(ignoring(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true}))
	}
	if device.UserAgent != "" || device.Locale != "" || device.Mobile {
		agent := c.browser.userAgent
		if device.Mobile {
			_, version, _ := strings.Cut(c.browser.Product, "/")
			agent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/" + version + " Mobile Safari/537.36"
		}
		add(ignoring(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: cmp.Or(device.UserAgent, agent), AcceptLanguage: device.Locale}))
	}
	if device.Locale != "" {
		add(ignoring(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: device.Locale}))
	}
	if device.TimeZone != "" {
		add(ignoring(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: device.TimeZone}))
	}
	if device.CPUSlowdown > 1 {
		add(ignoring(s, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: device.CPUSlowdown}))
	}
}

func (c *Context) watchNetwork(s *Session) []*Reply[cdp.Empty] {
	params := network.EnableParams{MaxPostDataSize: new(int64(1))}
	if !c.options.KeepReceived {
		// Otherwise the page's process copies every body, in case we ask for it.
		params.MaxTotalBufferSize, params.MaxResourceBufferSize = new(int64(1)), new(int64(1))
	}
	replies := []*Reply[cdp.Empty]{ignoring(s, network.Enable, params)}
	if len(c.options.Headers) > 0 && !c.addsHeadersOneByOne() {
		replies = append(replies, c.sendHeaders(s))
	}
	if device := c.options.Device; c.offline || device.Latency > 0 || device.Download > 0 || device.Upload > 0 {
		replies = append(replies, c.sendConditions(s)...)
	}
	if c.intercepts() {
		replies = append(replies, c.sendInterception(s)...)
	}
	return replies
}

// release forgets a target that has gone.
func (c *Context) release(s *Session) {
	s.end(errDetached)
	c.sessions = slices.DeleteFunc(c.sessions, func(other *Session) bool { return other == s })
	c.abandon(func(r *Request) bool { return r.session == s })
	if c.dialog != nil && c.dialog.session == s {
		c.dialogClosed()
	}
	for _, frame := range c.frames {
		if frame.session == s {
			c.leave(frame, false)
			frame.worlds = worlds{}
		}
	}
	if s.kind != "page" {
		return
	}
	c.removeFrame(s.page.main)
	c.pages = slices.DeleteFunc(c.pages, func(p *Page) bool { return p == s.page })
	if c.current == s.page && len(c.pages) > 0 {
		c.current = c.pages[len(c.pages)-1]
	}
}

// handle applies one event.
func (c *Context) handle(s *Session, method string, params []byte) {
	c.Change(func() {
		switch domain, _, _ := strings.Cut(method, "."); domain {
		case "Network":
			c.onNetwork(s, method, params)
		case "Fetch":
			On(params, func(e pausedRequest) { c.onPaused(s, e) })
		case "Page":
			c.onPage(s, method, params)
		case "Runtime":
			c.onRuntime(s, method, params)
		case "Browser":
			c.onDownload(method, params)
		case "Emulation":
			s.fastForwarded = true
		case "Inspector":
			if method == "Inspector.targetCrashed" && s.hasDocuments() {
				c.end(ErrCrashed)
			}
		}
		if event := c.options.Extension.Event; event != nil {
			event(s, method, params)
		}
	})
}
