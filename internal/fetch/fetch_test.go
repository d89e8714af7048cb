package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

func (c *Client) get(ctx context.Context, address string) (*Response, error) {
	return c.Do(ctx, Request{URL: address})
}

func serve(t *testing.T, options Options, handler http.HandlerFunc) (*Client, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options.Sites = []string{server.URL}
	client := New(options)
	t.Cleanup(client.Close)
	return client, server.URL
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data)
	writer.Close()
	return out.Bytes()
}

func TestBodies(t *testing.T) {
	const limit = 1000
	letters := func(n int) []byte { return bytes.Repeat([]byte("a"), n) }
	for name, c := range map[string]struct {
		coding     string
		body, then []byte // then repeats for ever
		size       int
		truncated  bool
		code       Code
	}{
		"at the cap":        {body: letters(limit), size: limit},
		"one over":          {body: letters(limit + 1), size: limit, truncated: true},
		"endless":           {then: letters(512), size: limit, truncated: true},
		"gzip":              {coding: "gzip", body: zipped(letters(limit)), size: limit},
		"gzip bomb":         {coding: "gzip", body: zipped(letters(4 << 20)), size: limit, truncated: true},
		"endless and empty": {coding: "gzip", then: bytes.Repeat(zipped(nil), 100), truncated: true},
		"empty gzip":        {coding: "gzip"},
		"not gzip":          {coding: "gzip", body: letters(50), code: CodeBadEncoding},
		"brotli":            {coding: "br", body: letters(50), code: CodeBadEncoding},
		"made-up coding":    {coding: "UTF-8", body: letters(50), size: 50},
	} {
		client, site := serve(t, Options{MaxBytes: limit}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", c.coding)
			for _, err := w.Write(c.body); err == nil && c.then != nil; {
				_, err = w.Write(c.then)
			}
		})
		response, err := client.get(t.Context(), site)
		if CodeOf(err) != c.code || err == nil && (len(response.Body) != c.size || response.Truncated != c.truncated) {
			t.Errorf("%s: %+v, %v", name, response, err)
		}
		if c.truncated {
			plain, err := client.HTTPClient().Get(site)
			if err != nil {
				t.Fatal(err)
			}
			if _, err = io.ReadAll(plain.Body); CodeOf(err) != CodeTooLarge {
				t.Errorf("%s through HTTPClient: %v", name, err)
			}
			plain.Body.Close()
		}
	}
}

func TestRedirects(t *testing.T) {
	client, site := serve(t, Options{MaxRedirects: 3}, func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.SetCookie(w, &http.Cookie{Name: "a", Value: "b"})
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusSeeOther)
			return
		}
		_, _ = io.WriteString(w, r.Method+" "+r.UserAgent()+r.Header.Get("Cookie"))
	})
	response, err := client.Do(t.Context(), Request{Method: http.MethodPost, URL: site + "/3", Body: []byte("x")})
	if err != nil || response.Redirects != 3 || response.URL.Path != "/0" || string(response.Body) != "GET journeyproof" {
		t.Errorf("%+v, %v", response, err)
	}
	if _, err := client.get(t.Context(), site+"/4"); CodeOf(err) != CodeTooManyRedirects {
		t.Errorf("one too many: %v", err)
	}
	if response, err := client.Do(t.Context(), Request{URL: site + "/1", NoRedirects: true}); err != nil || response.Status != http.StatusSeeOther {
		t.Errorf("NoRedirects: %+v, %v", response, err)
	}
	veto := errors.New("no")
	if _, err := client.Do(t.Context(), Request{URL: site + "/1", BeforeRedirect: func(*url.URL) error { return veto }}); !errors.Is(err, veto) {
		t.Errorf("BeforeRedirect: %v", err)
	}
}

func TestBrokenServers(t *testing.T) {
	for reply, want := range map[string]Code{
		"":              CodeConnectionLost,
		"SSH-2.0-x\r\n": CodeBadResponse,
		"HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\nshort":                        CodeConnectionLost,
		"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("a", maxHeaderBytes) + "\r\n\r\n": CodeBadResponse,
	} {
		client, site := serve(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, reply)
			conn.Close()
		})
		if _, err := client.get(t.Context(), site); CodeOf(err) != want {
			t.Errorf("%.40q: got %v, want %s", reply, err, want)
		}
	}
}

func TestTimeoutAndCancellation(t *testing.T) {
	client, site := serve(t, Options{Timeout: 50 * time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	for _, path := range []string{"/header", "/body"} {
		if _, err := client.get(t.Context(), site+path); CodeOf(err) != CodeTimeout {
			t.Errorf("%s: %v", path, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.get(ctx, site); CodeOf(err) != CodeCanceled {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTLSAndCharset(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<meta charset=shift_jis>\x93\xfa\x96\x7b")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	roots := x509.NewCertPool()
	options := Options{Sites: []string{server.URL}, RootCAs: roots}
	if _, err := New(options).get(t.Context(), server.URL); CodeOf(err) != CodeTLS {
		t.Errorf("unknown authority: %v", err)
	}
	options.RootCAs = roots.Clone()
	options.RootCAs.AddCert(server.Certificate())
	if response, err := New(options).get(t.Context(), server.URL); err != nil || !bytes.HasSuffix(response.HTML(), []byte("日本")) {
		t.Errorf("%+v, %v", response, err)
	}
}
