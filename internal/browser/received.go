package browser

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// maxReceived bounds what one context keeps. Past it, absence cannot be shown.
const maxReceived = 128 << 20

// Delivery is something that reached the browser.
type Delivery struct {
	Where   string
	Content []byte
}

type received struct {
	deliveries []*Delivery
	streams    map[string]*Delivery // by request
	keptBytes  int
	reading    int
	unread     string
}

// Received returns all that servers have sent to the context, and what its
// pages show now. If something could not be read, unread names it.
func (c *Context) Received(ctx context.Context) (all []Delivery, unread string, err error) {
	if err := c.Until(ctx, func() bool { return c.reading == 0 }); err != nil {
		return nil, "", err
	}
	c.View(func() {
		for _, delivery := range c.deliveries {
			all = append(all, *delivery)
		}
		all = append(all, Delivery{"an alert", []byte(strings.Join(c.alerts, "\n"))})
		if c.dialog != nil {
			all = append(all, Delivery{"a dialog", []byte(c.dialog.Text)})
		}
		unread = c.unread
	})
	for _, p := range c.Pages() {
		if text, err := p.Text(ctx); err == nil {
			all = append(all, Delivery{"the text of " + p.URL(), []byte(text)})
		} else if c.Dialog() == nil {
			return nil, "", err
		}
	}
	return all, unread, nil
}

// Listening reports whether a server can still push something to the context.
func (c *Context) Listening() (listening bool) {
	c.View(func() {
		listening = len(c.inFlight) > 0 || slices.ContainsFunc(c.requests, func(r *Request) bool { return r.Type == "WebSocket" })
	})
	return listening
}

func (c *received) keep(where string, content []byte) *Delivery {
	delivery := &Delivery{Where: where}
	c.deliveries = append(c.deliveries, delivery)
	c.extend(delivery, content)
	return delivery
}

func (c *received) extend(delivery *Delivery, content []byte) {
	if c.keptBytes += len(content); c.keptBytes > maxReceived {
		c.unread = fmt.Sprintf("more than %d MB", maxReceived>>20)
		return
	}
	delivery.Content = append(delivery.Content, content...)
}

// body is a reply that holds a response body. cdproto's own type cannot hold one that is not base64.
type body struct {
	Body   string `json:"body"`
	Base64 bool   `json:"base64Encoded"`
}

func (b body) bytes() []byte {
	if !b.Base64 {
		return []byte(b.Body)
	}
	decoded, _ := base64.StdEncoding.DecodeString(b.Body)
	return decoded
}

// keepResponse reads a body before the page can ignore it or navigate away.
// One that may never end is followed as it flows instead.
func (c *Context) keepResponse(s *Session, e pausedRequest) {
	where := "the response to " + e.Request.Method + " " + e.Request.URL
	headers, text := http.Header{}, ""
	for _, header := range e.Headers {
		headers.Add(header.Name, header.Value)
		text += header.Value + "\n"
	}
	c.keep("the headers of "+where, []byte(text))
	proceed := func() { Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID}) }
	mime, _, _ := strings.Cut(headers.Get("Content-Type"), ";")
	switch {
	case e.Status/100 == 3 || e.Status == http.StatusNoContent || e.Request.Method == http.MethodHead:
		proceed()
	case headers.Get("Content-Length") != "" || strings.HasSuffix(mime, "/json") || (e.Type != "Fetch" && e.Type != "XHR" && e.Type != "EventSource"):
		c.reading++
		reply := Send(s, cdp.Command[fetch.GetResponseBodyParams, body]{Method: fetch.GetResponseBody.Method}, fetch.GetResponseBodyParams{RequestID: e.RequestID})
		go func() {
			// An error means that the request was given up, and its body never arrived.
			content, _ := reply.Wait(c.life)
			c.Change(func() {
				c.reading--
				c.keep(where, content.bytes())
			})
			proceed()
		}()
	default:
		c.follow(s, e.NetworkID, where, proceed)
	}
}

func (c *Context) follow(s *Session, id, where string, proceed func()) {
	if c.streams == nil {
		c.streams = map[string]*Delivery{}
	}
	c.streams[id] = c.keep(where, nil)
	c.reading++
	go func() {
		// The page's process must have announced the request before it can be asked to stream it.
		_ = c.UntilOr(c.life, readGrace, func() bool {
			if r := c.inFlight[id]; r != nil {
				s = r.session
			}
			return c.inFlight[id] != nil
		})
		_, err := await(c.life, c, Send(s, network.StreamResourceContent, network.StreamResourceContentParams{RequestID: network.RequestID(id)}))
		c.Change(func() {
			if c.reading--; isRefusal(err) && c.inFlight[id] != nil {
				c.unread = where
			}
		})
		proceed()
	}()
}

func (c *Context) keepFromNetwork(method string, params []byte) {
	switch method {
	case network.DataReceived.Method:
		On(params, func(e network.EventDataReceived) {
			if stream := c.streams[string(e.RequestID)]; stream != nil {
				c.extend(stream, e.Data)
			}
		})
	case network.EventSourceMessageReceived.Method:
		On(params, func(e network.EventEventSourceMessageReceived) { c.keep("an event-stream message", []byte(e.Data)) })
	case network.WebSocketFrameReceived.Method:
		On(params, func(e struct {
			Response struct {
				Opcode  int    `json:"opcode"`
				Payload string `json:"payloadData"`
			} `json:"response"`
		}) {
			const textFrame = 1
			c.keep("a WebSocket message", body{e.Response.Payload, e.Response.Opcode != textFrame}.bytes())
		})
	}
}
