package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
)

// Stored is what a browser keeps for a site, and with it who is logged in.
type Stored struct {
	Cookies []*network.CookieParam
	// Local and Session are the base origin's web storage.
	Local, Session map[string]string
}

// AddCookie adds a cookie for all paths of an address's host.
func (s *Stored) AddCookie(address, name, value string) {
	s.Cookies = append(s.Cookies, &network.CookieParam{Name: name, Value: value, URL: address, Path: "/"})
}

// Store puts cookies and web storage in place.
func (c *Context) Store(ctx context.Context, stored Stored) error {
	if len(stored.Cookies) > 0 {
		if _, err := Call(ctx, c.browser.root, storage.SetCookies, storage.SetCookiesParams{Cookies: stored.Cookies, BrowserContextID: c.id}); err != nil {
			return err
		}
	}
	if len(stored.Local)+len(stored.Session) == 0 {
		return nil
	}
	entries, err := json.Marshal([]map[string]string{stored.Local, stored.Session})
	if err != nil {
		return err
	}
	_, err = c.AtBaseOrigin(ctx, fmt.Sprintf(
		`%s.forEach((entries, i) => Object.entries(entries ?? {}).forEach((entry) => [localStorage, sessionStorage][i].setItem(...entry)))`, entries))
	return err
}

// blankPath is answered by the harness, never by the site.
const blankPath = "/.journeyproof/blank"

// AtBaseOrigin evaluates an expression in a document of the base origin. If the
// tab shows none, it is given an empty one, which the site does not serve.
func (c *Context) AtBaseOrigin(ctx context.Context, expression string) (json.RawMessage, error) {
	p, origin := c.Page(), Origin(c.options.BaseURL)
	if Origin(p.URL()) != origin {
		if IsPage(p.URL()) {
			return nil, fmt.Errorf("the tab shows %s, from where the storage of %s cannot be reached", Origin(p.URL()), origin)
		}
		if err := c.toAll(ctx, func() { c.servesBlank = true }, c.sendInterception); err != nil {
			return nil, err
		}
		began := time.Now()
		if _, err := Call(ctx, p.session, page.Navigate, page.NavigateParams{URL: origin + blankPath}); err != nil {
			return nil, err
		}
		if err := p.Calm(ctx, began); err != nil {
			return nil, err
		}
		if err := c.toAll(ctx, func() { c.servesBlank = false }, c.sendInterception); err != nil {
			return nil, err
		}
	}
	return p.main.Evaluate(ctx, expression)
}

func serveBlank(s *Session, request fetch.RequestID) {
	Send(s, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: request, ResponseCode: http.StatusOK, Body: []byte(`<!doctype html><link rel="icon" href="data:,">`),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	})
}

// Stored returns the context's cookies and the base origin's web storage.
// whole is false if the site also keeps databases, which are not copied.
func (c *Context) Stored(ctx context.Context) (stored Stored, whole bool, err error) {
	if stored.Cookies, err = c.Cookies(ctx); err != nil {
		return stored, false, err
	}
	raw, err := c.AtBaseOrigin(ctx, `indexedDB.databases().then((all) => ({local: {...localStorage}, session: {...sessionStorage}, databases: all.length}))`)
	if err != nil {
		return stored, false, err
	}
	var web struct {
		Local, Session map[string]string
		Databases      int
	}
	if err := json.Unmarshal(raw, &web); err != nil {
		return stored, false, err
	}
	stored.Local, stored.Session = web.Local, web.Session
	return stored, web.Databases == 0, nil
}

// Cookies returns the context's cookies.
func (c *Context) Cookies(ctx context.Context) (cookies []*network.CookieParam, err error) {
	jar, err := Call(ctx, c.browser.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: c.id})
	for _, cookie := range jar.Cookies {
		cookies = append(cookies, &network.CookieParam{
			Name: cookie.Name, Value: cookie.Value, Domain: cookie.Domain, Path: cookie.Path,
			Secure: cookie.Secure, HTTPOnly: cookie.HTTPOnly, SameSite: cookie.SameSite, PartitionKey: cookie.PartitionKey,
		})
	}
	return cookies, err
}

// Forget removes every cookie of the context, and some keys of the base origin's web storage.
func (c *Context) Forget(ctx context.Context, local, session []string) error {
	if _, err := Call(ctx, c.browser.root, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: c.id}); err != nil || len(local)+len(session) == 0 {
		return err
	}
	keys, err := json.Marshal([][]string{local, session})
	if err != nil {
		return err
	}
	_, err = c.AtBaseOrigin(ctx, fmt.Sprintf(`%s.forEach((keys, i) => keys?.forEach((key) => [localStorage, sessionStorage][i].removeItem(key)))`, keys))
	return err
}

// IsPage reports whether a tab at this address shows something other than our own blank.
func IsPage(address string) bool {
	return address != "" && address != "about:blank" && !strings.HasSuffix(address, blankPath)
}
