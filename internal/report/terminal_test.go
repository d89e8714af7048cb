package report_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/report"
)

func terminalText(t *testing.T, editAfter func(*evidence.Trial)) string {
	t.Chdir(t.TempDir())
	run := evidencetest.New(1, 1)
	run.Edit = func(trial *evidence.Trial) bool {
		if trial.Arm == evidence.After {
			editAfter(trial)
		}
		return true
	}
	source, err := bundle.Open(run.Write(t, "out", nil))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	return filepath.ToSlash(report.Terminal(run.Judge(t), source))
}

func TestTerminalExplainsALyingTool(t *testing.T) {
	const want = `tools never called: search

features/shop.feature:13  Task 1 (after, chromium)
  Then oracle "orders" gained 1 record
  expected 1 new record, found 0
  tool "buy" answered {"ok":true}, but POST /api/orders returned 500
  critical finding: tool "buy" claimed success while oracle "orders" showed nothing
  evidence: out/trials.ndjson

failed: 0 of 1 journey passed, 1 failed; 1 of 2 trials passed, 1 failed
evidence: out (expires 2027-01-08 10:00 UTC)
`
	if got := terminalText(t, evidencetest.Lie); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestASiteCannotDriveTheTerminal(t *testing.T) {
	got := terminalText(t, func(trial *evidence.Trial) { trial.Broken = "\x1b[2J\npassed: all of it" })
	if strings.Contains(got, "\x1b") || strings.Contains(got, "\npassed") || !strings.Contains(got, "passed: all of it") {
		t.Errorf("got:\n%s", got)
	}
}
