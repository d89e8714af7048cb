package browser

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

// maxRequests bounds what one context records. Later ones are still waited for.
const maxRequests = 5000

// Request is one exchange with a server. A redirect starts another.
type Request struct {
	Method, URL, Type string
	Status            int
	MIME, Protocol    string
	Bytes             int64
	Started, Ended    time.Time
	Failure           string
	Cached, Blocked   bool
	// Sent is set once the request has left the browser.
	Sent bool
	// Idle is set on a request that only began because timers were run ahead.
	Idle  bool
	Fault *Fault

	id       string
	session  *Session
	frame    cdp.FrameID
	loader   cdp.LoaderID
	answered time.Time
	sized    bool // its response said how long it is
}

// Writes reports whether the request may change something.
func (r *Request) Writes() bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
}

type traffic struct {
	requests        []*Request
	omittedRequests int
	inFlight        map[string]*Request
	// early holds what the browser's process told us of a request before the page's process announced it.
	early map[string]Request
	// lastAsked is when a script last sent a request.
	lastAsked time.Time
	// lastMessage is when one was last sent on a WebSocket.
	lastMessage time.Time
	// abandonedWrite is when we last lost sight of a write that the server may still carry out.
	abandonedWrite time.Time
	offline        bool
	faults         *Faults
	runningAhead   bool
	servesBlank    bool
}

// Requests returns what the context has asked of servers, and how many more went unrecorded.
func (c *Context) Requests() (requests []Request, omitted int) {
	c.View(func() {
		for _, r := range c.requests {
			requests = append(requests, *r)
		}
		omitted = c.omittedRequests
	})
	return requests, omitted
}

// networkEvent has the fields that we read from the Network domain's events.
// They are by far the most frequent, so the rest is not decoded.
type networkEvent struct {
	RequestID string       `json:"requestId"`
	LoaderID  cdp.LoaderID `json:"loaderId"`
	FrameID   cdp.FrameID  `json:"frameId"`
	Type      string       `json:"type"`
	URL       string       `json:"url"`
	Request   struct {
		URL    string `json:"url"`
		Method string `json:"method"`
	} `json:"request"`
	Response          *response `json:"response"`
	RedirectResponse  *response `json:"redirectResponse"`
	EncodedDataLength float64   `json:"encodedDataLength"`
	ErrorText         string    `json:"errorText"`
}

type response struct {
	Status            int               `json:"status"`
	Headers           map[string]string `json:"headers"`
	MimeType          string            `json:"mimeType"`
	Protocol          string            `json:"protocol"`
	EncodedDataLength float64           `json:"encodedDataLength"`
	FromDiskCache     bool              `json:"fromDiskCache"`
	FromServiceWorker bool              `json:"fromServiceWorker"`
}

func (c *Context) onNetwork(s *Session, method string, params []byte) {
	if c.options.KeepReceived {
		c.keepFromNetwork(method, params)
	}
	onRequest := func(apply func(*Request, networkEvent)) {
		On(params, func(e networkEvent) {
			if r := c.inFlight[e.RequestID]; r != nil {
				apply(r, e)
			}
		})
	}
	switch method {
	case network.RequestWillBeSent.Method:
		On(params, func(e networkEvent) { c.began(s, e) })
	case network.RequestWillBeSentExtraInfo.Method:
		On(params, func(e networkEvent) { c.learn(e.RequestID, func(r *Request) { r.Sent = true }) })
	case network.RequestServedFromCache.Method:
		onRequest(func(r *Request, _ networkEvent) { r.Cached = true })
	case network.ResponseReceived.Method:
		onRequest(func(r *Request, e networkEvent) {
			if r.answer(e.Response); r.Type == "Document" && c.frames[r.frame] != nil {
				c.frames[r.frame].status = r.Status
			}
		})
	case network.LoadingFinished.Method:
		onRequest(func(r *Request, e networkEvent) {
			r.Bytes = max(r.Bytes, int64(e.EncodedDataLength))
			c.finish(r, "")
		})
	case network.LoadingFailed.Method:
		onRequest(func(r *Request, e networkEvent) { c.finish(r, e.ErrorText) })
	case network.WebSocketFrameSent.Method:
		c.lastMessage = time.Now()
	case network.WebSocketCreated.Method:
		On(params, func(e networkEvent) {
			now := time.Now()
			c.record(&Request{Method: http.MethodGet, URL: e.URL, Type: "WebSocket", Started: now, Ended: now, Blocked: !c.options.Allows(e.URL)})
		})
	}
}

func (c *Context) began(s *Session, e networkEvent) {
	if earlier := c.inFlight[e.RequestID]; earlier != nil {
		if e.RedirectResponse == nil {
			return // announced by a worker and by its page
		}
		earlier.answer(e.RedirectResponse)
		c.finish(earlier, "")
	}
	if Origin(e.Request.URL) == "" || c.servesBlank {
		return
	}
	r := new(c.early[e.RequestID])
	delete(c.early, e.RequestID)
	r.id, r.session, r.frame, r.loader = e.RequestID, s, e.FrameID, e.LoaderID
	r.Method, r.URL, r.Type, r.Started = e.Request.Method, e.Request.URL, cmp.Or(e.Type, "Other"), time.Now()
	r.Blocked, r.Idle = !c.options.Allows(r.URL), c.runningAhead
	if r.Type == "Fetch" || r.Type == "XHR" {
		c.lastAsked = r.Started
	}
	c.inFlight[r.id] = r
	c.record(r)
}

func (c *Context) record(r *Request) {
	if len(c.requests) == maxRequests {
		c.omittedRequests++
		return
	}
	c.requests = append(c.requests, r)
}

// learn notes a fact about a request that may not have been announced yet.
func (c *Context) learn(id string, note func(*Request)) {
	if r := c.inFlight[id]; r != nil {
		note(r)
		return
	}
	if c.early == nil || len(c.early) > maxRequests {
		c.early = map[string]Request{}
	}
	r := c.early[id]
	note(&r)
	c.early[id] = r
}

func (r *Request) answer(response *response) {
	r.Status, r.MIME, r.Protocol = response.Status, response.MimeType, response.Protocol
	r.Bytes, r.answered, r.Sent = int64(response.EncodedDataLength), time.Now(), true
	r.Cached = r.Cached || response.FromDiskCache || response.FromServiceWorker
	for name := range response.Headers {
		r.sized = r.sized || strings.EqualFold(name, "Content-Length")
	}
}

func (c *Context) finish(r *Request, failure string) {
	r.Ended = time.Now()
	if r.answered.IsZero() || failure != aborted {
		r.Failure = failure
	}
	if failure == aborted && r.answered.IsZero() && r.Writes() && !r.Blocked && (r.Fault == nil || r.Sent) {
		c.abandonedWrite = r.Ended
	}
	delete(c.inFlight, r.id)
}

const aborted = "net::ERR_ABORTED"

// abandon ends requests whose document has gone; the browser says no more about them.
func (c *Context) abandon(gone func(*Request) bool) {
	for _, r := range c.inFlight {
		if gone(r) {
			c.finish(r, aborted)
		}
	}
}

// SetOffline cuts the context off from every server, or reconnects it.
func (c *Context) SetOffline(ctx context.Context, offline bool) error {
	return c.toAll(ctx, func() { c.offline = offline }, c.sendConditions)
}

// toAll changes a setting and tells every target.
func (c *Context) toAll(ctx context.Context, change func(), send func(*Session) []*Reply[cdp.Empty]) error {
	var replies []*Reply[cdp.Empty]
	c.Change(func() {
		change()
		for _, s := range c.sessions {
			replies = append(replies, send(s)...)
		}
	})
	for _, reply := range replies {
		// A blocked page applies the setting before it next runs. Workers lack some commands.
		if _, err := await(ctx, c, reply); err != nil && !errors.Is(err, errDialog) && !isTransient(err) {
			return err
		}
	}
	return nil
}

func (c *Context) sendConditions(s *Session) []*Reply[cdp.Empty] {
	device := c.options.Device
	conditions := &network.Conditions{
		Offline: c.offline, Latency: float64(device.Latency.Milliseconds()),
		DownloadThroughput: cmp.Or(device.Download, -1), UploadThroughput: cmp.Or(device.Upload, -1),
	}
	return []*Reply[cdp.Empty]{
		ignoring(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{conditions}}),
		ignoring(s, network.OverrideNetworkState, network.OverrideNetworkStateParams{
			Offline: c.offline, Latency: conditions.Latency,
			DownloadThroughput: conditions.DownloadThroughput, UploadThroughput: conditions.UploadThroughput,
		}),
	}
}
