package browser

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// Fault disturbs the first request that it matches, in one of three ways.
type Fault struct {
	Matches func(method, url string) bool
	// Lose lets the server answer, then fails the request. Dropping the socket
	// would not do: Chromium would send the request again unasked.
	Lose bool
	// Status answers in the server's place.
	Status int
	Delay  time.Duration

	fired bool
}

// Faults are the faults of one trial, which its contexts share.
type Faults struct {
	mu   sync.Mutex
	list []*Fault
}

// Add arms a fault.
func (f *Faults) Add(fault *Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.list = append(f.list, fault)
}

// Fired reports whether the fault has met its request.
func (f *Faults) Fired(fault *Fault) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return fault.fired
}

func (f *Faults) take(method, url string, atResponse bool) *Fault {
	if f == nil || method == http.MethodOptions {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range f.list {
		if !fault.fired && fault.Lose == atResponse && fault.Matches(method, url) {
			fault.fired = true
			return fault
		}
	}
	return nil
}

// Disturb subjects the context's requests to faults, from now on.
func (c *Context) Disturb(ctx context.Context, faults *Faults) error {
	return c.toAll(ctx, func() { c.faults = faults }, c.sendInterception)
}

// DropHeaders stops sending some of the context's headers.
func (c *Context) DropHeaders(ctx context.Context, names []string) error {
	drop := func() {
		c.options.Headers = maps.Clone(c.options.Headers)
		for _, name := range names {
			delete(c.options.Headers, name)
		}
	}
	return c.toAll(ctx, drop, func(s *Session) []*Reply[cdp.Empty] {
		if c.addsHeadersOneByOne() {
			return nil
		}
		return []*Reply[cdp.Empty]{c.sendHeaders(s)}
	})
}

// Where only the base origin can be reached, headers are safe to set for all
// requests, which costs nothing. Otherwise each request is paused and looked at.
func (c *Context) addsHeadersOneByOne() bool { return len(c.options.Origins) > 0 || !c.blocksByProxy }

func (c *Context) intercepts() bool {
	return c.faults != nil || c.options.KeepReceived || c.servesBlank ||
		(c.options.BaseURL != "" && c.options.Guard == "" && !c.blocksByProxy) || (len(c.options.Headers) > 0 && c.addsHeadersOneByOne())
}

func (c *Context) sendHeaders(s *Session) *Reply[cdp.Empty] {
	headers := network.Headers{}
	for name, value := range c.options.Headers {
		headers[name] = value
	}
	return ignoring(s, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: headers})
}

func (c *Context) sendInterception(s *Session) []*Reply[cdp.Empty] {
	if s.kind == "worker" {
		return nil // its page intercepts for it
	}
	if !c.intercepts() {
		return []*Reply[cdp.Empty]{ignoring(s, fetch.Disable, cdp.Empty{})}
	}
	patterns := []*fetch.RequestPattern{{URLPattern: "*", RequestStage: fetch.RequestStageRequest}}
	if c.faults != nil || c.options.KeepReceived {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*", RequestStage: fetch.RequestStageResponse})
	}
	return []*Reply[cdp.Empty]{ignoring(s, fetch.Enable, fetch.EnableParams{Patterns: patterns})}
}

type pausedRequest struct {
	RequestID fetch.RequestID `json:"requestId"`
	NetworkID string          `json:"networkId"`
	Type      string          `json:"resourceType"`
	Request   struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
	} `json:"request"`
	Status  int                  `json:"responseStatusCode"`
	Error   string               `json:"responseErrorReason"`
	Headers []*fetch.HeaderEntry `json:"responseHeaders"`
}

func (c *Context) onPaused(s *Session, e pausedRequest) {
	proceed := fetch.ContinueRequestParams{RequestID: e.RequestID}
	fail := func(reason network.ErrorReason) {
		Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: reason})
	}
	atResponse := e.Status != 0
	if e.Error != "" {
		Send(s, fetch.ContinueRequest, proceed)
		return
	}
	if c.servesBlank && strings.HasSuffix(e.Request.URL, blankPath) {
		serveBlank(s, e.RequestID)
		return
	}
	if !c.options.Allows(e.Request.URL) {
		fail(network.ErrorReasonBlockedByClient)
		return
	}
	if !atResponse && c.addsHeadersOneByOne() && Origin(e.Request.URL) == Origin(c.options.BaseURL) {
		proceed.Headers = withHeaders(e.Request.Headers, c.options.Headers)
	}
	fault := c.faults.take(e.Request.Method, e.Request.URL, atResponse)
	if fault != nil {
		c.learn(e.NetworkID, func(r *Request) { r.Fault, r.Sent = fault, atResponse })
	}
	switch {
	case fault == nil && atResponse && c.options.KeepReceived:
		c.keepResponse(s, e)
	case fault == nil:
		Send(s, fetch.ContinueRequest, proceed)
	case fault.Lose:
		fail(network.ErrorReasonConnectionReset)
	case fault.Status != 0:
		Send(s, fetch.FulfillRequest, refusal(e, fault.Status))
	default:
		time.AfterFunc(fault.Delay, func() { Send(s, fetch.ContinueRequest, proceed) })
	}
}

func withHeaders(own, added map[string]string) (entries []*fetch.HeaderEntry) {
	merged := map[string]string{}
	for _, headers := range []map[string]string{own, added} {
		for name, value := range headers {
			merged[strings.ToLower(name)] = value
		}
	}
	for name, value := range merged {
		entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
	}
	return entries
}

// refusal is what a gateway would answer. It lets a page of another origin read the status.
func refusal(e pausedRequest, status int) fetch.FulfillRequestParams {
	headers := []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/plain"}}
	if origin := e.Request.Headers["Origin"]; origin != "" {
		headers = append(headers,
			&fetch.HeaderEntry{Name: "Access-Control-Allow-Origin", Value: origin},
			&fetch.HeaderEntry{Name: "Access-Control-Allow-Credentials", Value: "true"})
	}
	phrase := http.StatusText(status)
	if phrase == "" {
		phrase = "Error"
	}
	return fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: int64(status), ResponsePhrase: phrase, ResponseHeaders: headers, Body: []byte(phrase)}
}
