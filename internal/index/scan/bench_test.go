//go:build linux

package scan

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/index"
)

// storefront is about 100 KB, nearly all of it markup, which costs more to read than script or prose.
func storefront() []byte {
	var page strings.Builder
	page.WriteString(`<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><header><nav aria-label="Main"><a href="/">Home</a><a href="/login">Sign in</a></nav>
<form action="/search"><label>Search <input type="search" name="q"></label><button>Search</button></form></header><main><h1>Kettles</h1>`)
	for i := 0; page.Len() < 100_000; i++ {
		fmt.Fprintf(&page, `<article class="card card--wide"><h2 class="card__title"><a href="/products/%[1]d">Kettle no. %[1]d</a></h2><img src="/i/%[1]d.jpg" alt="A kettle">
<p>Boils a litre in a minute, switches itself off &amp; keeps the water warm for an hour.</p><span class="price">£%[1]d.00</span><button type="button" class="btn">Add to cart</button></article>`, i)
	}
	return []byte(page.String() + "</main><footer>© Shop</footer>")
}

func cpu(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkScan times whole scans, audit included. The scanner has its own process, so
// that its memory is measured alone; the servers share the machine's cores with it.
// Each site costs a new connection, and over HTTPS a full handshake.
//
//	go test ./internal/index/scan -run '^$' -bench Scan -benchtime 1x -timeout 30m
func BenchmarkScan(b *testing.B) {
	page := storefront()
	f := newFarm(b, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			_, _ = w.Write([]byte("User-agent: *\nDisallow: /cart\n"))
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = w.Write(page)
	})
	for _, ranks := range []int{10_000, 100_000} {
		for _, scheme := range [][2]string{{"http", "plain"}, {"https", ""}} {
			b.Run(fmt.Sprintf("%d/%s", ranks, scheme[0]), func(b *testing.B) {
				for b.Loop() {
					j := job{Farm: f, Dir: b.TempDir(), Prefix: scheme[1], Ranks: ranks, Workers: Defaults().Workers}
					var before, after syscall.Rusage
					_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
					process, started := j.command(b), time.Now()
					status, err := process.Output()
					if err != nil {
						b.Fatal(err)
					}
					// A child's rusage starts from its parent's peak, so the scanner reports its own.
					var peak float64
					_, value, _ := strings.Cut(string(status), "VmHWM:")
					_, _ = fmt.Sscan(value, &peak)
					b.ReportMetric(float64(ranks)/time.Since(started).Seconds(), "pages/s")
					_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
					scanner := process.ProcessState.SysUsage().(*syscall.Rusage)
					b.ReportMetric(peak/1024, "peak-MB")
					b.ReportMetric(cpu(scanner).Seconds()*1000/float64(ranks), "scanner-cpu-ms/page")
					b.ReportMetric((cpu(&after)-cpu(&before)).Seconds()*1000/float64(ranks), "server-cpu-ms/page")
					if m, err := index.Audit(j.Dir); err != nil || m.States[index.Scored] != ranks {
						b.Fatalf("%+v, %v", m, err)
					}
				}
			})
		}
	}
}
