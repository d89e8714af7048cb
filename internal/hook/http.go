package hook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
)

const maxRedirects = 10

func newTransport() *http.Transport {
	// Browsers resolve *.localhost themselves, so sites rely on it.
	local := func(host string) bool { return strings.HasSuffix(strings.ToLower(host), ".localhost") }
	return &http.Transport{
		// ProxyFromEnvironment leaves out localhost and loopback addresses itself.
		Proxy: func(request *http.Request) (*url.URL, error) {
			if local(request.URL.Hostname()) {
				return nil, nil
			}
			return http.ProxyFromEnvironment(request)
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if host, port, err := net.SplitHostPort(address); err == nil && local(host) {
				address = net.JoinHostPort("localhost", port)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 128,
		// Shorter than servers' own (Gunicorn's is 2 s): a POST that meets a
		// connection as the server closes it cannot safely be sent again.
		IdleConnTimeout: 1500 * time.Millisecond,
	}
}

// request is an HTTP hook with its references replaced.
type request struct {
	site        *config.Site
	method      string
	address     *url.URL
	headers     map[string]string
	contentType string
	body        []byte
}

type response struct {
	address *url.URL // after redirects
	status  int
	header  http.Header
	body    []byte
}

func (c call) prepare(hook *config.HTTP) (r request, err error) {
	r.method = hook.Method
	if r.site, err = c.deployment.Site(c.scope); err != nil {
		return r, err
	}
	if r.address, err = r.site.URL(c.scope, hook.URL); err != nil {
		return r, err
	}
	if r.headers, err = hook.Headers.Expand(c.scope); err != nil {
		return r, err
	}
	password, _ := r.address.User.Password()
	c.scope.Vault().Add(password, r.headers["Authorization"], r.headers["Cookie"])
	if hook.JSON != "" {
		r.contentType = "application/json"
		r.body, err = c.scope.JSON(string(hook.JSON))
	} else if hook.Form != nil {
		var fields map[string]string
		fields, err = c.scope.Map(hook.Form)
		form := url.Values{}
		for name, value := range fields {
			form.Set(name, value)
		}
		r.contentType, r.body = "application/x-www-form-urlencoded", []byte(form.Encode())
	}
	return r, err
}

// String leaves out the query, where tokens travel.
func (r request) String() string { return r.method + " " + withoutQuery(r.address) }

func withoutQuery(address *url.URL) string { return config.Origin(address) + address.EscapedPath() }

func (c call) runHTTP(ctx context.Context, hook *config.HTTP) ([]byte, error) {
	r, err := c.prepare(hook)
	if err != nil {
		return nil, err
	}
	answer, err := c.send(ctx, r)
	return answer.body, err
}

var passwordField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<input\s[^>]*type\s*=\s*["']?password`)
})

// send follows redirects itself, to decide afresh which headers each origin may see.
func (c call) send(ctx context.Context, first request) (response, error) {
	current := first
	for range maxRedirects + 1 {
		answer, err := c.exchange(ctx, current, first.address)
		if err != nil {
			return answer, fmt.Errorf("%s: %w", current, err)
		}
		location := answer.header.Get("Location")
		if answer.status/100 != 3 || location == "" {
			subject := first.String()
			if current.address != first.address {
				subject += ", redirected to " + withoutQuery(current.address) + ","
			}
			switch {
			case answer.status/100 != 2:
				return answer, fmt.Errorf("%s answered %d %s: %s", subject, answer.status, http.StatusText(answer.status), c.excerpt(answer.body))
			case strings.Contains(answer.header.Get("Content-Type"), "html") && bytes.HasPrefix(bytes.TrimSpace(answer.body), []byte("<")) && passwordField().Match(answer.body):
				return answer, fmt.Errorf("%s answered with a login page; give the hook credentials in `headers`", subject)
			}
			return answer, nil
		}
		if current, err = current.redirected(answer.status, location); err != nil {
			return answer, fmt.Errorf("%s %w", first, err)
		}
	}
	return response{}, fmt.Errorf("%s was redirected more than %d times", first, maxRedirects)
}

func (r request) redirected(status int, location string) (request, error) {
	next, err := r.address.Parse(location)
	if err != nil {
		return r, errors.New("was redirected to something that is not a URL")
	}
	reads := r.method == http.MethodGet || r.method == http.MethodHead
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	elsewhere := config.Origin(next) != config.Origin(r.address)
	// Followed as a GET, a moved POST would look done without having run.
	moved := status == http.StatusMovedPermanently || (status == http.StatusFound && next.Path == r.address.Path+"/")
	if !reads && (moved || (elsewhere && status != http.StatusSeeOther)) {
		return r, fmt.Errorf("was redirected (%d) to %s, so it may not have run; check the hook's address and credentials", status, withoutQuery(next))
	}
	if !reads && !keepsMethod {
		r.method = http.MethodGet
	}
	if !keepsMethod || elsewhere {
		r.body, r.contentType = nil, ""
	}
	r.address = next
	return r, nil
}

// exchange makes one request. The hook's own headers go only to the origin of written, its own address.
func (c call) exchange(ctx context.Context, r request, written *url.URL) (response, error) {
	address := *r.address
	address.User = nil
	outgoing, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	outgoing.Header.Set("Accept", "application/json, */*;q=0.5")
	outgoing.Header.Set("User-Agent", "journeyproof")
	// State from a cache is not the application's.
	outgoing.Header.Set("Cache-Control", "no-cache")
	if r.contentType != "" {
		outgoing.Header.Set("Content-Type", r.contentType)
	}
	origin := config.Origin(r.address)
	if origin == r.site.Origin {
		identify(outgoing, r.site.BaseURL.User, r.site.Headers)
	}
	if origin == config.Origin(written) {
		user := written.User
		if user == r.site.BaseURL.User {
			user = nil // inherited, and so already set
		}
		identify(outgoing, user, r.headers)
	}
	incoming, err := c.transport.RoundTrip(outgoing)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return response{}, fmt.Errorf("%w; add its authority to the system's trust store, or on Linux set SSL_CERT_FILE", err)
	}
	if err != nil {
		return response{}, err
	}
	defer incoming.Body.Close()
	body, err := io.ReadAll(io.LimitReader(incoming.Body, int64(c.limit)+1))
	if len(body) > c.limit {
		err = errTooLarge
	}
	return response{r.address, incoming.StatusCode, incoming.Header, body}, err
}

func identify(outgoing *http.Request, user *url.Userinfo, headers map[string]string) {
	if user != nil {
		password, _ := user.Password()
		outgoing.SetBasicAuth(user.Username(), password)
	}
	for name, value := range headers {
		if name == "Host" {
			outgoing.Host = value
		} else {
			outgoing.Header.Set(name, value)
		}
	}
}
