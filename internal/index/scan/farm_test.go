package scan

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/indextest"
)

// farm is two loopback servers that answer for every name under example.test.
// Scans reach it through a made-up resolver and a dialer that connects nowhere else.
type farm struct {
	Plain, Secure string // addresses
	Certificate   []byte
}

func newFarm(t testing.TB, handler http.HandlerFunc) farm {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"*.example.test"}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	return farm{plain.Listener.Addr().String(), secure.Listener.Addr().String(), certificate}
}

// options scan the hosts. Ports 443 and 8443 speak TLS; names say what else is special.
func (f farm) options(dir string, hosts ...string) Options {
	const ordinary, plainOnly, refusing = "11.0.0.1", "11.0.0.2", "11.0.0.3"
	o := Defaults()
	o.Dir, o.Contact, o.List, o.HostDelay, o.FirstPause = dir, "qa@example.test", &index.List{}, 0, time.Millisecond
	for i, host := range hosts {
		o.List.Entries = append(o.List.Entries, index.Entry{Rank: i + 1, Host: host})
	}
	certificate, _ := x509.ParseCertificate(f.Certificate)
	o.Fetch.RootCAs = x509.NewCertPool()
	o.Fetch.RootCAs.AddCert(certificate)
	o.Fetch.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		address := ordinary
		switch {
		case strings.HasPrefix(host, "gone"):
			return nil, nil
		case strings.HasPrefix(host, "private"):
			address = "10.0.0.1"
		case strings.HasPrefix(host, "plain"):
			address = plainOnly
		case strings.HasPrefix(host, "refusing"):
			address = refusing
		}
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}
	o.Fetch.Dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		server := f.Plain
		if to.Port()%1000 == 443 {
			server = f.Secure
		}
		if to.Addr().String() == refusing || to.Addr().String() == plainOnly && server == f.Secure {
			return nil, syscall.ECONNREFUSED
		}
		return new(net.Dialer).DialContext(ctx, "tcp", server)
	}
	return o
}

func numbered(prefix string, count int) []string {
	hosts := make([]string, count)
	for i := range hosts {
		hosts[i] = prefix + indextest.Host(i+1)
	}
	return hosts
}

const homepage = `<!doctype html><h1>Private words</h1><form><input type=search><button>Add to cart</button></form>`

func healthy(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/robots.txt" {
		http.NotFound(w, r)
	} else {
		_, _ = io.WriteString(w, homepage)
	}
}

func readLog(t testing.TB, dir, name string) (rows []*index.Row) {
	if _, err := index.ReadRows(dir, name, func(_ diag.Pos, row *index.Row) { rows = append(rows, row) }); err != nil {
		t.Fatal(err)
	}
	return rows
}

// job is a scan for a process of its own, which can be killed or measured.
type job struct {
	Farm           farm
	Dir, Prefix    string
	Ranks, Workers int
}

const jobVariable = "JOURNEYPROOF_TEST_SCAN"

func (j job) command(t testing.TB) *exec.Cmd {
	encoded, _ := json.Marshal(j)
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env, command.Stderr = append(os.Environ(), jobVariable+"="+string(encoded)), os.Stderr
	return command
}

func TestMain(m *testing.M) {
	var j job
	if json.Unmarshal([]byte(os.Getenv(jobVariable)), &j) != nil {
		os.Exit(m.Run())
	}
	options := j.Farm.options(j.Dir, numbered(j.Prefix, j.Ranks)...)
	options.Workers, options.HostDelay = j.Workers, Defaults().HostDelay
	if _, err := Run(context.Background(), options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status, _ := os.ReadFile("/proc/self/status") // for the benchmark
	fmt.Print(string(status))
}
