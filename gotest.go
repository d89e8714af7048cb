package journeyproof

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/steps"
)

// Options say what Test runs. The zero value is `journeyproof run`.
type Options struct {
	// Paths are feature files or folders. The default is features/.
	Paths []string
	// Env is a name in environments/, or a file.
	Env string
	// Flags are any others of `journeyproof run`, such as "--trials=5".
	Flags []string
	// Steps are added to the built-in ones.
	Steps []steps.Step
}

// Test runs journeys and reports each as a subtest. A journey that could not be
// tested fails, since go test would count a skip as a pass.
func Test(t *testing.T, options Options) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	args := slices.Concat([]string{"run", "--json", "--env=" + options.Env}, options.Flags, []string{"--"}, options.Paths)
	code := newApp(&stdout, &stderr, options.Steps).Main(t.Context(), args)
	var result struct {
		Journeys []judge.Journey
		Bundle   string
	}
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || result.Bundle == "" {
		t.Fatalf("no journey ran:\n%s", &stderr)
	}
	for _, journey := range result.Journeys {
		t.Run(string(journey.ID)+"/"+journey.Client, func(t *testing.T) {
			if journey.Verdict != judge.Passed {
				t.Errorf("%s:%d: %s: %s%s", journey.File, journey.Line, diag.Printable(journey.Name), journey.Verdict, reasons(journey))
			}
		})
	}
	// A -run filter must not hide a journey that ran and did not pass.
	if code != cli.ExitPassed {
		t.Errorf("the run did not pass; its evidence is in %s", result.Bundle)
	}
}

func reasons(journey judge.Journey) string {
	var lines []string
	for _, failure := range journey.Failures {
		lines = append(append(lines, "", string(failure.Arm)+": "+failure.Step, failure.Message), failure.Details...)
	}
	return diag.Printable(strings.Join(lines, "\n"))
}
