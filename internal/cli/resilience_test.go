//go:build linux

package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

// slowNote keeps each trial inside a request for a while, so that there is a middle to strike at.
const slowNote = `Feature: Notes
  Scenario: Write a note
    Given the goal is "Write down tea"
    And I am at "/desk"
    When I click button "Write"
    Then oracle "notes" gained 1 record
-- desk.html --
<button onclick="save('tea', '?delay=500')">Write</button>
`

// running is `journeyproof run` as a process of its own.
type running struct {
	*exec.Cmd
	t              *testing.T
	suite          *sitetest.Suite
	temp           string
	stdout, stderr bytes.Buffer
}

func start(t *testing.T, suite *sitetest.Suite, shell string, flags ...string) *running {
	r := &running{t: t, suite: suite, temp: t.TempDir()}
	r.Cmd = exec.CommandContext(t.Context(), "sh", append([]string{"-c", shell + ` exec journeyproof run --json --out out --timeout 20s "$@"`, "sh"}, flags...)...)
	r.Dir, r.Stdout, r.Stderr, r.Env = suite.Dir, &r.stdout, &r.stderr, append(os.Environ(), "TMPDIR="+r.temp)
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *running) await(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// inSecondTrial starts three trials in turn, and returns in the middle of the second.
func inSecondTrial(t *testing.T) (r *running, browser int) {
	r = start(t, sitetest.Parse(t, slowNote), "", "--trials=3", "--workers=1")
	r.await("the second trial", func() bool { return r.suite.Hits("POST /notes") == 2 })
	children := processes(func(p process) bool { return p.parent == r.Process.Pid })
	if len(children) != 1 {
		t.Fatalf("want one browser, found %v", children)
	}
	return r, children[0].id
}

type process struct {
	id, parent, group int
	command           string
}

// processes lists the living ones that match.
func processes(match func(process) bool) (found []process) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		stat, _ := os.ReadFile(folder + "/stat")
		command, _ := os.ReadFile(folder + "/cmdline")
		p, state := process{command: string(command)}, ""
		p.id, _ = strconv.Atoi(filepath.Base(folder))
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &p.group); err == nil && state != "Z" && match(p) {
			found = append(found, p)
		}
	}
	return found
}

// finish checks the exit code, and that nothing is left behind. It returns the trials that the bundle holds.
func (r *running) finish(code, browser int) judge.Counts {
	r.t.Helper()
	_ = r.Wait()
	if got := r.ProcessState.ExitCode(); got != code {
		r.t.Errorf("exit code %d, want %d\n%s%s", got, code, &r.stderr, &r.stdout)
	}
	if browser != 0 {
		r.await("the browser to end", func() bool { return processes(func(p process) bool { return p.group == browser }) == nil })
	}
	if left, _ := os.ReadDir(r.temp); len(left) > 0 {
		r.t.Errorf("left behind: %v", left)
	}
	source, err := bundle.Open(filepath.Join(r.Dir, "out"))
	if err != nil {
		r.t.Fatal(err)
	}
	defer source.Close()
	summary, err := judge.Bundle(source)
	if err != nil {
		r.t.Fatal(err)
	}
	return summary.Trials
}

func (r *running) want(got judge.Counts, passed, unknown int) {
	r.t.Helper()
	if got.Passed != passed || got.Error != unknown || got.Failed != 0 {
		r.t.Errorf("got %+v, want %d passed and %d in error\n%s", got, passed, unknown, &r.stdout)
	}
}

func TestInterruptLeavesASealedPartialBundle(t *testing.T) {
	r, browser := inSecondTrial(t)
	_ = r.Process.Signal(os.Interrupt)
	r.want(r.finish(3, browser), 1, 2)
	if _, err := judge.Verify(filepath.Join(r.Dir, "out")); err != nil || !json.Valid(r.stdout.Bytes()) {
		t.Errorf("%v\n%s", err, &r.stdout)
	}
}

func TestKillingTheHarnessEndsTheBrowserAndKeepsFinishedTrials(t *testing.T) {
	r, browser := inSecondTrial(t)
	_ = r.Process.Kill()
	r.want(r.finish(-1, browser), 1, 2)
}

func TestTheRunOutlivesItsBrowser(t *testing.T) {
	r, browser := inSecondTrial(t)
	_ = syscall.Kill(-browser, syscall.SIGKILL)
	r.want(r.finish(3, browser), 2, 1)
}

func TestTheRunOutlivesARenderer(t *testing.T) {
	r, browser := inSecondTrial(t)
	for _, p := range processes(func(p process) bool { return p.group == browser && strings.Contains(p.command, "--type=renderer") }) {
		_ = syscall.Kill(p.id, syscall.SIGKILL)
	}
	r.want(r.finish(3, browser), 2, 1)
}

func TestASiteThatDiesIsNotAFailure(t *testing.T) {
	r, browser := inSecondTrial(t)
	r.suite.Stop()
	r.want(r.finish(3, browser), 1, 2)
}

func TestAnUnreachableOracleIsInconclusive(t *testing.T) {
	r := start(t, sitetest.Parse(t, slowNote+"-- env.yaml --\noracles: {notes: {http: /gone}}\n"), "")
	if r.want(r.finish(3, 0), 0, 1); !strings.Contains(r.stdout.String(), "404") {
		t.Errorf("the cause is not named:\n%s", &r.stdout)
	}
}

// A limit on the size of files makes writes fail part way, as a full disk does.
func TestAFullDiskStopsTheRunAndKeepsFinishedTrials(t *testing.T) {
	unlimited := filepath.Join(t.TempDir(), "headless-browser")
	if err := os.WriteFile(unlimited, []byte("#!/bin/sh\nulimit -Sf unlimited\nexec \"$REAL_BROWSER\" \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	binary, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		t.Skip(err)
	}
	t.Setenv("REAL_BROWSER", binary)
	r := start(t, sitetest.Parse(t, slowNote), "ulimit -Sf 16;", "--trials=50", "--screenshots=none", "--browser", unlimited)
	if got := r.finish(3, 0); got.Passed == 0 || got.Error == 0 || !strings.Contains(r.stderr.String(), "could not be written") {
		t.Errorf("got %+v\n%s", got, &r.stderr)
	}
}
