package cli_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/shop"
)

// runProgram runs journeyproof in an empty folder.
func runProgram(t *testing.T, args ...string) (stdout string, code int) {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("journeyproof", args...)
	command.Dir, command.Stderr = t.TempDir(), &stderr
	output, err := command.Output()
	if code = command.ProcessState.ExitCode(); code < 0 {
		t.Fatal(err)
	}
	t.Log(stderr.String())
	return string(output), code
}

func TestEveryDefectIsCaught(t *testing.T) {
	// Many of these wait out a timeout, so more run at once than there are cores.
	slots := make(chan struct{}, 6)
	var all sync.WaitGroup
	var questions []int
	for _, defect := range shop.Defects() {
		if defect.Command == shop.Assess {
			questions = append(questions, defect.Question)
		}
		all.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(defect.Name, func(t *testing.T) {
				output, code := runProgram(t, "demo", "--defect", defect.Name, "--timeout", "10s", "--screenshots", "none")
				caught := code == 1
				if defect.Command == shop.Assess {
					// An assessment that excludes a site has still done its job, and may exit 0.
					caught = strings.Contains(output, fmt.Sprint("excluded at question ", defect.Question))
					for earlier := 1; earlier < defect.Question; earlier++ {
						caught = caught && strings.Contains(output, fmt.Sprintf("pass     %d. ", earlier))
					}
				}
				if !caught || !strings.Contains(output, defect.Message) {
					t.Errorf("exit code %d; want it caught with %q:\n%s", code, defect.Message, output)
				}
			})
		})
	}
	all.Wait()
	if !slices.Equal(questions, []int{1, 2, 3, 4, 5, 6}) {
		t.Errorf("there are defects for questions %v", questions)
	}
}

// checkSoundRun expects a run of the whole demo to have raised nothing, and to have exercised every path.
func checkSoundRun(t *testing.T, output string, code int) {
	t.Helper()
	var summary judge.Summary
	if err := json.Unmarshal([]byte(output), &summary); err != nil || code != 0 {
		t.Errorf("exit code %d, %v", code, err)
	}
	missing := judge.AllPaths()
	for _, journey := range summary.Journeys {
		if journey.Client == "chromium" { // where WebMCP is on, there is nothing to fall back from
			journey.Unexercised = slices.DeleteFunc(journey.Unexercised, func(path judge.Path) bool { return path == judge.Fallback })
		}
		if journey.Verdict != judge.Passed || journey.Evidence != judge.Authoritative || len(journey.Findings)+len(journey.Unexercised) > 0 {
			t.Errorf("%s: %s on %s evidence, unexercised %v: %+v %+v", journey.Name, journey.Verdict, journey.Evidence, journey.Unexercised, journey.Failures, journey.Findings)
		}
		missing = slices.DeleteFunc(missing, func(path judge.Path) bool { return slices.Contains(journey.Paths, path) })
	}
	if len(missing) > 0 {
		t.Errorf("paths not exercised: %v", missing)
	}
}

func TestSoundShopRaisesNothing(t *testing.T) {
	output, code := runProgram(t, "demo", "--json", "--timeout", "30s")
	checkSoundRun(t, output, code)
}
