package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// network is a made-up internet: names resolve from a table, and whatever address
// is dialled, the connection goes to the test's own server.
type network struct {
	server *httptest.Server
	mu     sync.Mutex
	names  map[string]string
	dialed []string
}

func newNetwork(t *testing.T, names map[string]string) *network {
	n := &network{names: names, server: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		w.Header().Set("X-Saw", r.Header.Get("X-Secret")+r.Header.Get("Authorization"))
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))}
	t.Cleanup(n.server.Close)
	return n
}

func (n *network) client(options Options) *Client {
	options.Resolve = func(_ context.Context, host string) (addresses []netip.Addr, _ error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.names[host] == "broken" {
			return nil, errors.New("server misbehaving")
		}
		for address := range strings.FieldsSeq(n.names[host]) {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		return addresses, nil
	}
	options.Dial = func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
		n.mu.Lock()
		n.dialed = append(n.dialed, address.String())
		n.mu.Unlock()
		switch address.Addr().String() {
		case "11.0.0.91":
			return nil, syscall.ECONNREFUSED
		case "11.0.0.92":
			<-ctx.Done()
			return nil, ctx.Err()
		case "11.0.0.93":
			return nil, syscall.EMFILE
		}
		return net.Dial("tcp", n.server.Listener.Addr().String())
	}
	return New(options)
}

func TestSpecialAddressesAreNeverDialled(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
		192.0.2.1 198.18.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1
		64:ff9b::a00:1 2002:a00:1::1 2001:db8::1`) {
		n := newNetwork(t, map[string]string{"inside.test": address, "site.test": "11.0.0.1"})
		client := n.client(Options{})
		literal := "http://" + net.JoinHostPort(address, "80") + "/"
		for _, target := range []string{"http://inside.test/", literal, "http://site.test/?to=http://inside.test/", "http://site.test/?to=" + literal} {
			if _, err := client.get(t.Context(), target); CodeOf(err) != CodeBlockedAddress {
				t.Errorf("%s as %s: %v", address, target, err)
			}
			if response, err := client.HTTPClient().Get(target); err == nil {
				response.Body.Close()
				t.Errorf("HTTPClient reached %s as %s", address, target)
			}
		}
		if got := slices.Compact(n.dialed); !slices.Equal(got, []string{"11.0.0.1:80"}) {
			t.Errorf("%s: dialled %v", address, got)
		}
	}
}

func TestWhatIsAdmitted(t *testing.T) {
	n := newNetwork(t, map[string]string{
		"named.test": "10.0.0.1", "other.test": "10.0.0.1", "plain.test": "10.0.0.2", "lab.test": "192.168.7.7",
		"nat.test": "64:ff9b::b00:1", "broken.test": "broken", "refusing.test": "11.0.0.91", "full.test": "11.0.0.93",
		"second.test": "11.0.0.91 11.0.0.92 11.0.0.1", "none.test": "11.0.0.91 11.0.0.93",
	})
	client := n.client(Options{
		Sites:        []string{"http://NAMED.test:8080/shop", "https://plain.test"},
		AllowPrivate: []netip.Prefix{netip.MustParsePrefix("192.168.7.0/24")},
	})
	for target, want := range map[string]Code{
		"http://Named.test:8080/":                            "",
		"http://named.test:9090/":                            CodeBlockedAddress,
		"http://named.test:8080/?to=http://other.test:8080/": CodeBlockedAddress,
		"http://named.test:8080/?to=file:///x":               CodeBadRedirect,
		"http://plain.test/":                                 "",
		"http://lab.test/":                                   "",
		"http://nat.test/":                                   "",
		"http://second.test/":                                "",
		"http://none.test/":                                  CodeRefused,
		"http://missing.test/":                               CodeDNSNotFound,
		"http://broken.test/":                                CodeDNSFailure,
		"http://refusing.test/":                              CodeRefused,
		"http://full.test/":                                  CodeLocalResources,
		"http://lab.test:99999/":                             CodeInvalidURL,
		"ftp://lab.test/":                                    CodeInvalidURL,
	} {
		if _, err := client.get(t.Context(), target); CodeOf(err) != want || (err == nil) != (want == "") {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestEachConnectionIsCheckedAfresh(t *testing.T) {
	n := newNetwork(t, map[string]string{"site.test": "10.0.0.1 11.0.0.1"})
	client := n.client(Options{})
	if _, err := client.get(t.Context(), "http://site.test/"); err != nil {
		t.Fatal(err)
	}
	n.names["site.test"] = "10.0.0.1"
	if _, err := client.get(t.Context(), "http://site.test/"); CodeOf(err) != CodeBlockedAddress {
		t.Errorf("after the name moved: %v", err)
	}
	if !slices.Equal(n.dialed, []string{"11.0.0.1:80"}) {
		t.Errorf("dialled %v", n.dialed)
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	client := newNetwork(t, map[string]string{"a.test": "11.0.0.1", "b.test": "11.0.0.2"}).client(Options{})
	for to, want := range map[string]string{"/next": "s", "http://b.test/": "", "http://a.test:81/": "", "http://u:p@b.test/": ""} {
		response, err := client.Do(t.Context(), Request{URL: "http://a.test/?to=" + to, Header: http.Header{"X-Secret": {"s"}}})
		if err != nil || response.Header.Get("X-Saw") != want {
			t.Errorf("to %s: %v, %v", to, response, err)
		}
	}
}
