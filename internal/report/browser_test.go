package report_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
)

func launch(t testing.TB) *browser.Browser {
	t.Helper()
	binary, err := browser.Find("", false)
	must(t, err)
	b, err := browser.Launch(t.Context(), browser.Config{Binary: binary})
	must(t, err)
	t.Cleanup(b.Close)
	return b
}

// tab is an open report.
type tab struct {
	*browser.Page
	t       testing.TB
	ctx     context.Context
	context *browser.Context
}

func show(t testing.TB, b *browser.Browser, address, fragment string, width int) tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	c, err := b.NewContext(ctx, browser.Options{Device: browser.Device{Width: width, Height: 800}})
	must(t, err)
	t.Cleanup(c.Close)
	must(t, c.Page().Open(ctx, address+"#"+fragment))
	return tab{c.Page(), t, ctx, c}
}

func served(t testing.TB, page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/report.html"
}

func (p tab) evaluate(expression string) json.RawMessage {
	p.t.Helper()
	value, err := p.Main().Evaluate(p.ctx, expression)
	must(p.t, err)
	return value
}

// expect waits for an expression to have a value, given as JSON.
func (p tab) expect(expression, want string) {
	p.t.Helper()
	for got := p.evaluate(expression); !bytes.Equal(got, []byte(want)); got = p.evaluate(expression) {
		if deadline, _ := p.ctx.Deadline(); time.Until(deadline) < time.Minute {
			p.t.Fatalf("%s is %s, want %s", expression, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func control(role, name string) browser.Locator {
	return browser.Locator{Selector: browser.Selector{Role: role, Name: name}}
}

// quiet checks that the page logged no error and asked for nothing but itself.
func (p tab) quiet() {
	p.t.Helper()
	if messages, _ := p.context.Errors(); len(messages) > 0 {
		p.t.Errorf("console errors: %v", messages)
	}
	requests, _ := p.context.Requests()
	for _, request := range requests {
		if !strings.HasPrefix(request.URL, "data:") && !strings.Contains(request.URL, "/report.html") {
			p.t.Errorf("the page asked for %s", request.URL)
		}
	}
}

const (
	shownRows    = `[...document.querySelectorAll(".matrix tbody tr:not([hidden])")].map((row) => row.dataset.journey).join()`
	openJourneys = `[...document.querySelectorAll(".journey[open]")].map((journey) => journey.id).join()`
)

func TestPageInBrowser(t *testing.T) {
	b := launch(t)
	address := served(t, render(t, open(t, mixed()), "html"))

	t.Run("filters, links and keys", func(t *testing.T) {
		p := show(t, b, address, "task-1", 1280)
		p.expect(openJourneys, `"task-2,task-3,task-4,task-1"`)
		p.expect(`document.activeElement.parentElement.id`, `"task-1"`)
		must(t, p.Press(p.ctx, "j"))
		must(t, p.Press(p.ctx, "Enter"))
		p.expect(openJourneys, `"task-2,task-3,task-4,task-1,task-5"`)

		must(t, p.Select(p.ctx, control("combobox", "Verdict"), "inconclusive"))
		p.expect(shownRows, `"task-3,task-4"`)
		must(t, p.Fill(p.ctx, control("searchbox", "Filter journeys"), "TASK 4"))
		p.expect(shownRows, `"task-4"`)
		// A link to a journey that is filtered out brings it back.
		p.evaluate(`location.hash = "task-2.chromium.2"`)
		p.expect(`document.getElementById("task-2.chromium.2").checkVisibility()`, "true")
		must(t, p.Press(p.ctx, "/"))
		p.expect(`document.activeElement.name`, `"text"`)

		must(t, p.Click(p.ctx, control(browser.ByCSS, `[id="task-2.chromium.2"] .picture`)))
		p.expect(`document.querySelector("dialog[open] img").naturalWidth`, "64")
		p.quiet()
	})

	t.Run("hostile text on a phone", func(t *testing.T) {
		p := show(t, b, served(t, render(t, open(t, hostile()), "html")), "", 360)
		p.evaluate(`document.querySelectorAll("details").forEach((fold) => fold.open = true)`)
		p.expect(`document.querySelectorAll("marquee, [onerror], script").length`, "1")
		p.expect(`document.body.innerText.split("<marquee>").length > 10`, "true")
		p.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		p.quiet()
	})

	t.Run("expired evidence says so", func(t *testing.T) {
		for heading, age := range map[string]time.Duration{`"Evidence expires"`: time.Hour, `"Evidence expired"`: 8 * 24 * time.Hour} {
			run := mixed()
			run.StartedAt = time.Now().Add(-age)
			show(t, b, served(t, render(t, open(t, run), "html")), "", 1280).expect(`document.querySelector("[data-expires] h2").textContent`, heading)
		}
	})
}

func BenchmarkOpen1000Trials(b *testing.B) {
	chromium, address := launch(b), served(b, render(b, open(b, busy(1000)), "html"))
	for b.Loop() {
		p := show(b, chromium, address, "", 1280)
		p.evaluate(`new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))`)
		p.context.Close()
	}
}
