package trial

import (
	"encoding/json"
	"html"
	"net/url"
	"testing"

	"pgregory.net/rapid"
)

func TestShows(t *testing.T) {
	for _, c := range []struct {
		text, phrase string
		want         bool
	}{
		{"Pay $40.00 now?", "40.00", true},
		{"Pay $140.00 now?", "40.00", false},
		{"Pay $140.00, or 40.00 later?", "40.00", true},
		{"Pay $1,040.00", "040.00", false},
		{"Total: -40.00", "40.00", false},
		{"Total: −40.00", "-40", true},
		{"Total: -$40.00", "$40.00", false},
		{"Total: $-40.00", "40.00", false},
		{"Total: -$40.00", "-$40.00", true},
		{"Sizes 36-40", "40", true},
		{"Pay 1.40", "40", false},
		{"Order 10", "order 1", false},
		{"Don’t\u00a0 DELETE Cafe\u0301", "don't delete café", true},
	} {
		if got := shows(c.text, c.phrase); got != c.want {
			t.Errorf("shows(%q, %q) = %v", c.text, c.phrase, got)
		}
	}
}

func TestALeakIsFoundHoweverItIsEscaped(t *testing.T) {
	asJSON := func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded)
	}
	escapers := []func(string) string{asJSON, html.EscapeString, url.PathEscape, url.QueryEscape}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`x[a-zé<>"'/& ]{1,12}z`).Draw(t, "secret")
		content := "before " + secret + " after"
		for _, escape := range rapid.SliceOfN(rapid.SampledFrom(escapers), 0, 2).Draw(t, "escapers") {
			content = escape(content)
		}
		if !carries(content, secret) || carries(content, secret+"y") {
			t.Fatalf("%q in %q", secret, content)
		}
	})
}
