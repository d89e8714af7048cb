package run_test

import (
	"os/exec"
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
	inBothBinaries(t, "testdata/awkward.txtar", func(*sitetest.Suite) {})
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

func TestPaths(t *testing.T) {
	suite := sitetest.Load(t, "testdata/paths.txtar")
	suite.Options.Timeout = 2 * waitedOut
	suite.Check()
}
