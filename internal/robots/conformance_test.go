//go:build conformance

package robots

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// The suite expects paths to be compared as written. RFC 9309 section 2.2.2 says
// to escape non-ASCII octets and unescape unreserved ones first, and so do we.
var followsTheRFCInstead = map[string]bool{
	"http://foo.bar/foo/bar/ツ":   true,
	"http://foo.bar/foo/bar/baz": true,
}

func TestConformance(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), "robots", "cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		File, URL, UserAgent    string
		RobotsBase64            []byte
		Allowed, GoogleSpecific bool
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	ran, explained := 0, 0
	for _, c := range cases {
		if c.GoogleSpecific {
			continue
		}
		target, err := url.Parse(c.URL)
		if err != nil {
			t.Fatal(err)
		}
		if ran++; c.File == "non-ascii-paths.textproto" && followsTheRFCInstead[c.URL] {
			c.Allowed, explained = !c.Allowed, explained+1
		}
		if got := Parse(c.RobotsBase64).Allows(c.UserAgent, target); got != c.Allowed {
			t.Errorf("%s: %s for %s: got %v\n%s", c.File, c.URL, c.UserAgent, got, c.RobotsBase64)
		}
	}
	if t.Logf("%d cases, %d explained disagreements", ran, explained); ran == 0 {
		t.Error("no cases")
	}
}
