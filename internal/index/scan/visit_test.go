package scan

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/japanese"

	"github.com/journeyproof/journeyproof/internal/index"
)

func misbehave(w http.ResponseWriter, r *http.Request) {
	write := func(text string) error { _, err := io.WriteString(w, text); return err }
	name, _, _ := strings.Cut(strings.TrimPrefix(r.Host, "plain"), ".")
	redirect := func(to string) { http.Redirect(w, r, to, http.StatusFound) }
	http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
	switch name + r.URL.Path {
	case "disallowing/robots.txt":
		_ = write("User-agent: *\nDisallow: /")
	case "naming/robots.txt":
		_ = write("User-agent: *\nAllow: /\nUser-agent: JourneyProof\nDisallow: /$")
	case "guarded/robots.txt":
		_ = write("User-agent: *\nDisallow: /app")
	case "guarded/":
		redirect("/app")
	case "robots403/robots.txt", "denied/":
		w.WriteHeader(http.StatusForbidden)
	case "robots503/robots.txt", "broken/":
		w.WriteHeader(http.StatusServiceUnavailable)
	case "robots429/robots.txt":
		w.WriteHeader(http.StatusTooManyRequests)
	case "robotsloop/robots.txt", "loop/":
		redirect(r.URL.Path)
	case "missing/":
		http.NotFound(w, r)
	case "moved/":
		redirect("https://www.example.test/en/?token=secret")
	case "inward/", "robotsinward/robots.txt":
		redirect("https://private.example.test/")
	case "toexcluded/":
		redirect("https://shop.optout.test/")
	case "todisallowing/":
		redirect("https://disallowing.example.test/")
	case "upgrading/robots.txt":
		redirect("https://" + r.Host + r.URL.Path)
	case "json/":
		w.Header().Set("Content-Type", "application/json")
		_ = write("{}")
	case "exact/":
		_ = write(homepage + strings.Repeat(" ", MaxBytes-len(homepage)))
	case "endless/":
		for write(homepage+strings.Repeat(" ", 1<<16)) == nil {
		}
	case "gzip/", "bomb/":
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, homepage+strings.Repeat(" ", map[string]int{"bomb": 10 * MaxBytes}[name]))
		zipped.Close()
	case "sjis/":
		w.Header().Set("Content-Type", "text/html; charset=Shift_JIS")
		text, _ := japanese.ShiftJIS.NewEncoder().String("<button>検索</button><button>ログイン</button>")
		_ = write(text)
	case "slow/", "robotsslow/robots.txt":
		<-r.Context().Done()
	case "dripping/":
		for write("<p>") == nil && http.NewResponseController(w).Flush() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	default:
		healthy(w, r)
	}
}

// expect scans the table's hosts, and compares each row's state, code and reason for using HTTP.
func expect(t *testing.T, f farm, want map[string]string, adjust func(*Options)) (map[string]*index.Row, string) {
	var hosts []string
	for host := range want {
		if !strings.Contains(host, ".") {
			host += ".example.test"
		}
		hosts = append(hosts, host)
	}
	options := f.options(t.TempDir(), hosts...)
	adjust(&options)
	if manifest, err := Run(t.Context(), options); err != nil || manifest.Status != index.AuditedComplete {
		t.Fatalf("%+v, %v", manifest, err)
	}
	rows := map[string]*index.Row{}
	for _, row := range readLog(t, options.Dir, index.RowsFile) {
		name := strings.TrimSuffix(row.Host, ".example.test")
		if rows[name] = row; strings.TrimSpace(string(row.State)+" "+row.Code+" "+row.HTTPSError) != want[name] {
			t.Errorf("%s: got %+v, want %s", name, row, want[name])
		}
	}
	return rows, options.Dir
}

func TestEachKindOfHostGetsItsState(t *testing.T) {
	var (
		mu    sync.Mutex
		asked = map[string][]string{}
	)
	f := newFarm(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.UserAgent(), "qa@example.test") || r.Header.Get("Cookie") != "" {
			t.Errorf("%s was sent %v", r.Host, r.Header)
		}
		mu.Lock()
		asked[r.Host] = append(asked[r.Host], r.URL.Path)
		mu.Unlock()
		misbehave(w, r)
	})
	rows, dir := expect(t, f, map[string]string{
		"ok": "scored", "gzip": "scored", "sjis": "scored", "moved": "scored", "exact": "scored", "port.example.test:8443": "scored",
		"endless": "partial", "bomb": "partial",

		"plain":                  "scored  connection_refused",
		"port.example.test:8080": "scored  tls_failure",
		"wrong-name.test":        "scored  tls_failure",
		"wrong-name.test:8443":   "unreachable tls_failure",
		"upgrading.wrong.test":   "unreachable tls_failure",

		"disallowing": "robots_excluded", "naming": "robots_excluded", "guarded": "robots_excluded", "todisallowing": "robots_excluded",
		"robots403": "robots_denied http_403", "robots503": "robots_failed http_503", "robots429": "robots_failed http_429",
		"robotsloop": "robots_failed too_many_redirects",

		"denied": "denied http_403", "broken": "http_error http_503", "missing": "http_error http_404", "json": "not_html",
		"loop": "unreachable too_many_redirects", "gone": "unreachable dns_not_found", "refusing": "unreachable connection_refused",
		"private": "blocked blocked_address", "inward": "blocked blocked_address", "robotsinward": "blocked blocked_address",
		"optout.test": "excluded", "toexcluded": "excluded",
	}, func(o *Options) { o.Exclusions = index.Exclusions{"optout.test": true} })

	mu.Lock()
	defer mu.Unlock()
	for host, want := range map[string][]string{
		"ok.example.test": {"/robots.txt", "/"}, "www.example.test": {"/robots.txt", "/en/"}, "guarded.example.test": {"/robots.txt", "/"},
		"disallowing.example.test": {"/robots.txt", "/robots.txt"}, "robots403.example.test": {"/robots.txt"}, "robots503.example.test": {"/robots.txt"},
		"optout.test": nil, "shop.optout.test": nil, "private.example.test": nil,
	} {
		if !slices.Equal(asked[host], want) {
			t.Errorf("%s was asked for %v", host, asked[host])
		}
	}
	if *rows["gzip"].Signals != *rows["ok"].Signals || rows["sjis"].Signals.ActionCandidates != 2 || rows["bomb"].Bytes != MaxBytes || rows["moved"].URL != "https://www.example.test/en/" {
		t.Errorf("gzip %+v, sjis %+v, bomb %+v, moved %+v", rows["gzip"].Signals, rows["sjis"].Signals, rows["bomb"], rows["moved"])
	}
	if log, _ := os.ReadFile(filepath.Join(dir, index.RowsFile)); strings.Contains(string(log), "Private words") {
		t.Error("page content was kept")
	}
}

// patience leaves a loaded machine time for the requests that do get an answer.
const patience = 4 * time.Second

func TestSlowHostsMeetTheRequestLimit(t *testing.T) {
	t.Parallel()
	expect(t, newFarm(t, misbehave), map[string]string{
		"plainslow":       "unreachable timeout connection_refused",
		"plaindripping":   "unreachable timeout connection_refused",
		"plainrobotsslow": "robots_failed timeout connection_refused",
	}, func(o *Options) { o.Fetch.Timeout = patience })
}

func TestSlowHostsMeetTheVisitLimit(t *testing.T) {
	t.Parallel()
	expect(t, newFarm(t, misbehave), map[string]string{"slow": "unreachable timeout", "robotsslow": "robots_failed timeout"},
		func(o *Options) { o.Fetch.Timeout, o.VisitTimeout = time.Hour, patience })
}

func TestVisitsThatConvergeTakeTurns(t *testing.T) {
	const delay = 100 * time.Millisecond
	f := newFarm(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && r.Host != "www.example.test" {
			http.Redirect(w, r, "https://www.example.test/", http.StatusFound)
		} else {
			healthy(w, r)
		}
	})
	options := f.options(t.TempDir(), numbered("", 4)...)
	options.HostDelay = delay
	started := time.Now()
	manifest, err := Run(t.Context(), options)
	if took := time.Since(started); err != nil || manifest.States[index.Scored] != 4 || took < 3*delay { // a lower bound holds on any machine
		t.Errorf("%+v, %v, in %s", manifest, err, took)
	}
}

func TestTurnsAreForgotten(t *testing.T) {
	turns, now := &turns{delay: time.Second, next: map[string]time.Time{}}, time.Now()
	waits := []time.Duration{turns.reserve("a", now), turns.reserve("a", now), turns.reserve("b", now), turns.reserve("a", now.Add(time.Minute))}
	if !slices.Equal(waits, []time.Duration{0, time.Second, 0, 0}) || len(turns.next) != 1 {
		t.Errorf("waits %v, remembered %v", waits, turns.next)
	}
}
