package run_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

func TestTheBuildIsReadAgainAtTheEnd(t *testing.T) {
	for _, c := range []struct {
		later, doubt string
		verdict      judge.Verdict
	}{
		{"v1", "", judge.Passed},
		{"v2", `the build changed from "v1" to "v2"`, judge.Inconclusive},
		{"", "the build could not be read again", judge.Inconclusive},
	} {
		var reads atomic.Int32
		version := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if reads.Add(1) == 1 {
				fmt.Fprint(w, "v1")
			} else {
				fmt.Fprint(w, c.later)
			}
		}))
		t.Cleanup(version.Close)
		result := sitetest.Parse(t, `Feature: Notes
  Scenario: Write a note
    Given I am at "/desk"
    When I click button "Write"
    Then oracle "notes" gained 1 record
-- desk.html --
<button onclick="save('tea')">Write</button>
-- env.yaml --
build: {http: "`+version.URL+`"}
`).Run()
		if result.Verdict != c.verdict || result.Build != "v1" || !strings.HasPrefix(result.BuildDoubt(), c.doubt) {
			t.Errorf("then %q: %s for build %s: %s", c.later, result.Verdict, result.Build, result.BuildDoubt())
		}
	}
}
