package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/shop"
)

// runProgram runs journeyproof in an empty folder.
func runProgram(t *testing.T, args ...string) (stdout string, code int) {
	t.Helper()
	return runProgramIn(t, t.TempDir(), args...)
}

func runProgramIn(t *testing.T, dir string, args ...string) (stdout string, code int) {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("journeyproof", args...)
	command.Dir, command.Stderr = dir, &stderr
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
	for _, defect := range shop.Defects() {
		all.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(defect.Name, func(t *testing.T) {
				if defect.Command == shop.Probe {
					t.Skip("demo does not run probe yet")
				}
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
		if journey.Verdict != judge.Passed || journey.Evidence != judge.Authoritative || len(journey.Findings)+len(journey.Unexercised) > 0 {
			t.Errorf("%s: %s on %s evidence, unexercised %v: %+v %+v", journey.Name, journey.Verdict, journey.Evidence, journey.Unexercised, journey.Failures, journey.Findings)
		}
		missing = slices.DeleteFunc(missing, func(path judge.Path) bool { return slices.Contains(journey.Paths, path) })
	}
	if len(missing) > 0 {
		t.Errorf("paths not exercised: %v", missing)
	}
}

// serveDemo starts the sound shop and returns its address.
func serveDemo(t *testing.T) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), "journeyproof", "demo", "--serve")
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(address)
}

func TestSoundShopRaisesNothing(t *testing.T) {
	address, evidence := serveDemo(t), t.TempDir()+"/journeys"
	t.Setenv("SHOP_URL", address)
	output, code := runProgramIn(t, "../..", "run", "--env", "demo", "--json", "--timeout", "30s", "--out", evidence)
	checkSoundRun(t, output, code)

	output, code = runProgram(t, "assess", address, "--evidence", evidence, "--lab", "0", "--json")
	var assessment score.Assessment
	if err := json.Unmarshal([]byte(output), &assessment); err != nil || code != 0 {
		t.Fatalf("exit code %d, %v:\n%s", code, err, output)
	}
	for _, question := range assessment.Decision.Questions {
		if question.State != method.Pass {
			t.Errorf("%+v", question)
		}
	}
	if assessment.Decision.Verdict != score.Proceed {
		t.Errorf("the decision is %s", assessment.Decision.Verdict)
	}
}
