// Package fetch is HTTP for addresses that we do not control. Every connection
// passes an address guard, and redirects, bytes and time are capped. It keeps no
// cookies and uses no proxy, which would resolve names out of the guard's sight.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"golang.org/x/net/html/charset"
)

// Limits that apply where Options leaves a zero.
const (
	DefaultMaxRedirects = 5
	DefaultMaxBytes     = 8 << 20
	DefaultTimeout      = 15 * time.Second
)

const maxHeaderBytes = 256 << 10

// Options configures a Client. The zero value reaches public addresses only.
type Options struct {
	UserAgent string
	// Sites are URLs that the user named. Their host and port may be private;
	// naming port 80 or 443 admits both, so that a site can redirect to HTTPS.
	Sites []string
	// AllowPrivate admits ranges that the guard would refuse.
	AllowPrivate []netip.Prefix

	MaxRedirects int
	MaxBytes     int           // of one body, after decompression
	Timeout      time.Duration // for one request and its body; each redirect starts afresh

	// Resolve, Dial and RootCAs default to the system's. Dial sees only admitted addresses.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
	RootCAs *x509.CertPool
}

// Client is safe for concurrent use.
type Client struct {
	options   Options
	guard     *guard
	transport *renewing
}

// Request is one exchange. Only URL is required.
type Request struct {
	Method string
	URL    string
	// Header is dropped once a redirect leaves the first origin, but for Accept.
	Header http.Header
	Body   []byte
	// MaxBytes replaces the client's cap.
	MaxBytes int
	// NoRedirects returns a redirect as the response.
	NoRedirects bool
	// BeforeRedirect may refuse a target; Do returns its error as it is.
	BeforeRedirect func(target *url.URL) error
	// Last says that nothing more will be asked of this host, so its connection is not kept.
	Last bool
}

// Response is an answer of any status.
type Response struct {
	URL       *url.URL // after redirects
	Redirects int
	Status    int
	Header    http.Header
	Body      []byte // decompressed
	Truncated bool   // Body is a prefix
}

// New returns a client. Close it to drop idle connections.
func New(options Options) *Client {
	options.UserAgent = cmp.Or(options.UserAgent, "journeyproof")
	options.MaxRedirects = cmp.Or(options.MaxRedirects, DefaultMaxRedirects)
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	guard := newGuard(options)
	// HTTP/1.1 only: an HTTP/2 peer may make us buffer megabytes beyond the byte cap.
	return &Client{options: options, guard: guard, transport: &renewing{current: &http.Transport{
		DialContext:            guard.dialContext,
		TLSClientConfig:        &tls.Config{RootCAs: options.RootCAs},
		TLSHandshakeTimeout:    options.Timeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        10 * time.Second,
	}}}
}

// Close drops idle connections.
func (c *Client) Close() { c.transport.closeIdle() }

// Do sends a request and follows its redirects. A status is never an error; CodeOf names those that are.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	target, err := parseURL(nil, request.URL)
	if err != nil {
		return nil, &Error{CodeInvalidURL, err}
	}
	for redirects := 0; ; redirects++ {
		response, err := c.exchange(ctx, request, target)
		if err != nil {
			return nil, classify(ctx, err)
		}
		response.Redirects = redirects
		if request.NoRedirects || !isRedirect(response.Status, response.Header) {
			return response, nil
		}
		if redirects == c.options.MaxRedirects {
			return nil, &Error{CodeTooManyRedirects, fmt.Errorf("more than %d", redirects)}
		}
		next, err := parseURL(target, response.Header.Get("Location"))
		if err != nil {
			return nil, &Error{CodeBadRedirect, err}
		}
		next.User = nil
		if request.BeforeRedirect != nil {
			if err := request.BeforeRedirect(next); err != nil {
				return nil, err
			}
		}
		request.follow(response.Status, target, next)
		target = next
	}
}

// follow rewrites r as browsers do for a redirect.
func (r *Request) follow(status int, from, to *url.URL) {
	if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect && r.Method != http.MethodHead {
		r.Method, r.Body = http.MethodGet, nil
	}
	if from.Scheme != to.Scheme || endpoint(from) != endpoint(to) {
		r.Header = http.Header{"Accept": r.Header.Values("Accept")}
	}
}

func (c *Client) exchange(ctx context.Context, request Request, target *url.URL) (*Response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, target.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, &Error{CodeInvalidURL, err}
	}
	if request.Header != nil {
		outgoing.Header = request.Header
	}
	outgoing.Close = request.Last
	limit := cmp.Or(request.MaxBytes, c.options.MaxBytes)
	incoming, err := bounded{c, limit}.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	defer incoming.Body.Close()

	response := &Response{URL: target, Status: incoming.StatusCode, Header: incoming.Header}
	if !request.NoRedirects && isRedirect(response.Status, response.Header) {
		return response, nil
	}
	response.Body, err = readBody(incoming, limit)
	if response.Truncated = errors.Is(err, errTooLarge); err != nil && !response.Truncated {
		return nil, err
	}
	return response, nil
}

// readBody leaves no spare capacity, because a scan holds many bodies at once.
func readBody(response *http.Response, limit int) ([]byte, error) {
	if response.ContentLength < 0 {
		return io.ReadAll(response.Body)
	}
	body := bytes.NewBuffer(make([]byte, 0, min(response.ContentLength, int64(limit))+bytes.MinRead))
	_, err := body.ReadFrom(response.Body)
	return body.Bytes(), err
}

// HTTPClient serves libraries that need one. It has the same guard and caps, with
// one time limit for all redirects; a body past the byte cap fails with CodeTooLarge.
func (c *Client) HTTPClient() *http.Client {
	return &http.Client{
		Transport: bounded{c, c.options.MaxBytes},
		Timeout:   c.options.Timeout,
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > c.options.MaxRedirects {
				return &Error{CodeTooManyRedirects, fmt.Errorf("more than %d", c.options.MaxRedirects)}
			}
			return nil
		},
	}
}

// HTML returns the body as UTF-8, decoded as a browser decodes a page.
func (r *Response) HTML() []byte {
	encoding, _, _ := charset.DetermineEncoding(r.Body, r.Header.Get("Content-Type"))
	text, _ := encoding.NewDecoder().Bytes(r.Body) // these decoders replace bad bytes and never fail
	return text
}

func isRedirect(status int, header http.Header) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return header.Get("Location") != ""
	}
	return false
}

func parseURL(base *url.URL, reference string) (*url.URL, error) {
	target, err := url.Parse(reference)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper repeats the URL, password included
	}
	if base != nil {
		target = base.ResolveReference(target)
	}
	if target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return nil, fmt.Errorf("%q is not an http or https address", target.Redacted())
	}
	return target, nil
}
