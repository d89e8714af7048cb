package run_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/sitetest"
)

// waitedOut is the step timeout of suites whose journeys fail by running out of it.
const waitedOut = 6 * time.Second

// inBothBinaries runs a suite in the headless shell and in full Chromium, which
// differ in how they place frames in processes.
func inBothBinaries(t *testing.T, file string, adjust func(*sitetest.Suite)) {
	for _, binary := range []string{"chromium-headless-shell", "chromium"} {
		t.Run(binary, func(t *testing.T) {
			if _, err := exec.LookPath(binary); err != nil {
				t.Skip(err)
			}
			// A long path once made full Chromium's socket address too long.
			t.Setenv("TMPDIR", t.TempDir())
			suite := sitetest.Load(t, file)
			suite.Options.Browser = binary
			adjust(suite)
			suite.Check()
		})
	}
}

func waitOut(suite *sitetest.Suite) { suite.Options.Timeout, suite.Options.Workers = waitedOut, 6 }

func TestAwkwardPages(t *testing.T) {
	inBothBinaries(t, "testdata/awkward.txtar", func(suite *sitetest.Suite) {
		if suite.Options.Browser == "chromium" {
			suite.Plan.Tags = "@both-binaries" // it is slow, and the rest does not differ
		}
	})
}

func TestPagesAreDrawn(t *testing.T) {
	sitetest.Load(t, "testdata/drawing.txtar").Check()
}

func TestWebMCP(t *testing.T) {
	inBothBinaries(t, "testdata/webmcp.txtar", func(suite *sitetest.Suite) { suite.Options.Timeout = 2 * waitedOut })
}

func TestMissingToolsAreExplained(t *testing.T) {
	inBothBinaries(t, "testdata/missing-tools.txtar", waitOut)
}

func TestBrokenPages(t *testing.T) {
	suite := sitetest.Load(t, "testdata/broken.txtar")
	waitOut(suite)
	suite.Check()
}

func TestSitesInTheirOwnWords(t *testing.T) {
	suite := sitetest.Load(t, "testdata/wording.txtar")
	suite.Options.Timeout, suite.Options.Workers = 2*waitedOut, 2
	for _, journey := range suite.Check().Journeys {
		if journey.Name == "An oracle that is only a precondition" && journey.Verified() {
			t.Errorf("%s: it is verified", journey.Name)
		}
		if journey.Name == "A failure on the way to a confirmation" && len(journey.Findings) > 0 {
			t.Errorf("%s: it raised %s", journey.Name, journey.Findings[0].Message)
		}
	}
}

func TestPaths(t *testing.T) {
	suite := sitetest.Load(t, "testdata/paths.txtar")
	suite.Options.Timeout = 2 * waitedOut
	suite.Check()
}

func TestNoPartOfAClippedSecretIsRecorded(t *testing.T) {
	token := "sk_live_" + strings.Repeat("9f8e7d6c", 30)
	t.Setenv("LONG_TOKEN", token)
	result := sitetest.Parse(t, `Feature: Secrets
  # failed: expected no change
  Scenario: A long secret in a record that is shown
    Given I am at "/page"
    When I call tool "keep" with {"text": "${secret:LONG_TOKEN}"}
    Then oracle "notes" is unchanged
-- page.html --
<script>tool("keep", ({text}) => save(text + text).then(() => "ok"))</script>
`).Check()
	recorded, err := json.Marshal(result.Trials)
	if err != nil || strings.Contains(string(recorded), token[:12]) {
		t.Errorf("the record holds the start of the secret (%v)", err)
	}
}
