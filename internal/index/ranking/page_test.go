package ranking_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/indextest"
	"github.com/journeyproof/journeyproof/internal/report"
)

func TestThePageInABrowser(t *testing.T) {
	const markup = `</script><b>bold</b>`
	rows := []index.Row{indextest.Failure(1, markup)}
	for rank := 2; rank <= 250; rank++ {
		rows = append(rows, indextest.Scored(rank, rank%50))
	}
	table := build(t, nil, rows, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = report.IndexHTML(w, table) }))
	defer server.Close()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	binary, err := browser.Find("", false)
	must(err)
	chromium, err := browser.Launch(t.Context(), browser.Config{Binary: binary})
	must(err)
	defer chromium.Close()
	profile, err := chromium.NewContext(t.Context(), browser.Options{BaseURL: server.URL})
	must(err)
	defer profile.Close()
	must(profile.Page().Open(t.Context(), server.URL))

	// After each action: the count shown, and the first row's host and state.
	for _, step := range []struct {
		action string
		want   []string
	}{
		{``, []string{"1–100 of 250", indextest.Host(49), "scored"}},
		{`$("th:nth-child(8) button").click()`, []string{"1–100 of 250", indextest.Host(1), "unreachable, " + markup}},
		{`$("#next").click(); $("#next").click()`, []string{"201–250 of 250", indextest.Host(201), "scored"}},
		{`set("#search", "SITE17 scored", "input")`, []string{"1–11 of 11", indextest.Host(17), "scored"}},
		{`set("#state", "unreachable", "change")`, []string{"No rows match", "", ""}},
	} {
		raw, err := profile.Page().Main().Evaluate(t.Context(), `{
			const $ = (selector) => document.querySelector(selector);
			const set = (selector, value, event) => { $(selector).value = value; $(selector).dispatchEvent(new Event(event)); };
			`+step.action+`;
			["#shown", "td", "td:nth-child(9)"].map((selector) => $(selector)?.textContent ?? "") }`)
		must(err)
		var got []string
		if must(json.Unmarshal(raw, &got)); !slices.Equal(got, step.want) {
			t.Errorf("after %s: %q", step.action, got)
		}
	}
}
