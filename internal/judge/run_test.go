package judge_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// inArm edits every trial of one arm.
func inArm(arm evidence.Arm, edit func(*evidence.Trial)) func(*evidence.Trial) bool {
	return func(trial *evidence.Trial) bool {
		if trial.Arm == arm {
			edit(trial)
		}
		return true
	}
}

func dirtyStart(trial *evidence.Trial) {
	for i := range trial.States {
		trial.States[i].Records = append(trial.States[i].Records, json.RawMessage(`{"id":9}`))
	}
}

func TestJourneyVerdicts(t *testing.T) {
	mayFail := []string{"@before-may-fail"}
	for name, c := range map[string]struct {
		tags []string
		edit func(*evidence.Trial) bool
		want judge.Verdict
		all  judge.Counts
	}{
		"sound":                 {nil, nil, judge.Passed, judge.Counts{Passed: 4}},
		"the before arm fails":  {nil, inArm(evidence.Before, evidencetest.Fail), judge.Failed, judge.Counts{Passed: 2, Failed: 2}},
		"as it may":             {mayFail, inArm(evidence.Before, evidencetest.Fail), judge.Passed, judge.Counts{Passed: 2, Failed: 2}},
		"the after arm may not": {mayFail, inArm(evidence.After, evidencetest.Fail), judge.Failed, judge.Counts{Passed: 2, Failed: 2}},
		"nor may it break":      {mayFail, inArm(evidence.Before, func(t *evidence.Trial) { t.Broken = "reset" }), judge.Inconclusive, judge.Counts{Passed: 2, Error: 2}},
		"different starts":      {nil, inArm(evidence.After, dirtyStart), judge.Inconclusive, judge.Counts{Error: 4}},
		"an arm never ran":      {nil, func(t *evidence.Trial) bool { return t.Arm == evidence.After }, judge.Inconclusive, judge.Counts{Passed: 2, Error: 2, Missing: 2}},
	} {
		run := evidencetest.New(1, 2)
		run.Plan.Journeys[0].Tags, run.Edit = c.tags, c.edit
		summary := run.Judge(t)
		if summary.Verdict != c.want || summary.Trials != c.all {
			t.Errorf("%s: %s with %+v", name, summary.Verdict, summary.Trials)
		}
		passed := 0
		for trial := range run.Trials() {
			if summary.Outcome(trial).Verdict == judge.Passed {
				passed++
			}
		}
		if passed != c.all.Passed {
			t.Errorf("%s: %d trials pass one by one", name, passed)
		}
	}
}

func TestDifferentStartsShowTheField(t *testing.T) {
	run := evidencetest.New(1, 1)
	run.Edit = func(trial *evidence.Trial) bool {
		for i := range trial.States {
			trial.States[i].Records = append(trial.States[i].Records, json.RawMessage(`{"id":9,"seeded":"`+trial.Arm+`"}`))
		}
		return true
	}
	if got := strings.Join(run.Judge(t).Journeys[0].Failures[0].Details, "\n"); !strings.Contains(got, "- seeded: \"before\"\n+ seeded: \"after\"") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTrialsOutsideThePlanAreRefused(t *testing.T) {
	for want, edit := range map[string]func(*evidence.Trial){
		"recorded twice":  func(t *evidence.Trial) { t.Repeat = 1 },
		"not in the plan": func(t *evidence.Trial) { t.Client = "other" },
	} {
		run := evidencetest.New(1, 2)
		run.Edit = inArm(evidence.After, edit)
		if _, err := judge.Run(&run.Run, run.Trials()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSummaryIgnoresTheOrderOfTrials(t *testing.T) {
	run := evidencetest.New(3, 7)
	run.Edit = func(trial *evidence.Trial) bool {
		if trial.Repeat%3 == 0 {
			evidencetest.Lie(trial)
			trial.Requests[0].Status += trial.Repeat
		}
		return true
	}
	var trials []*evidence.Trial
	for trial := range run.Trials() {
		trials = append(trials, trial)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(trials), reflect.Swapper(trials))
	shuffled, err := judge.Run(&run.Run, func(yield func(*evidence.Trial, error) bool) {
		slices.Values(trials)(func(trial *evidence.Trial) bool { return yield(trial, nil) })
	})
	got, _ := json.Marshal(shuffled)
	want, _ := json.Marshal(run.Judge(t))
	if err != nil || string(got) != string(want) {
		t.Errorf("error %v\ngot  %s\nwant %s", err, got, want)
	}
}

func TestExpiryRunsFromTheOldestObservation(t *testing.T) {
	run := evidencetest.New(1, 1)
	run.Edit = inArm(evidence.Before, func(t *evidence.Trial) { t.StartedAt = evidencetest.Start.Add(-48 * time.Hour) })
	if got := run.Judge(t).ExpiresAt; !got.Equal(evidencetest.Start.Add(5 * 24 * time.Hour)) {
		t.Errorf("expires %s", got)
	}
}

func TestAResealedSummaryIsCaught(t *testing.T) {
	run := evidencetest.New(6, 1)
	run.Edit = inArm(evidence.After, func(t *evidence.Trial) {
		if t.Journey == "task-1" {
			evidencetest.Lie(t)
		}
	})
	for field, forge := range map[string]func(*judge.Summary){
		"verdict":    func(s *judge.Summary) { s.Verdict = judge.Passed },
		"expires_at": func(s *judge.Summary) { s.ExpiresAt = s.ExpiresAt.Add(time.Hour) },
		"findings":   func(s *judge.Summary) { s.Journeys[0].Findings = nil },
		"estimate":   func(s *judge.Summary) { s.Lift[0].Time.Estimate /= 2 },
		"method":     func(s *judge.Summary) { s.Method++ },
	} {
		out, err := bundle.Create(t.TempDir(), run.Run, nil)
		for trial := range run.Trials() {
			err = errors.Join(err, out.Add(trial))
		}
		summary := run.Judge(t)
		forge(summary)
		if err := errors.Join(err, out.WriteJSON(bundle.SummaryFile, summary), out.Seal(nil)); err != nil {
			t.Fatal(err)
		}
		_, err = judge.Verify(out.Dir)
		if damaged, ok := errors.AsType[*bundle.Damaged](err); !ok || !strings.Contains(strings.Join(damaged.Problems, "\n"), field) {
			t.Errorf("a forged %s gave %v", field, err)
		}
	}
}

// Whatever a stranger puts in a bundle, judging it ends without a panic.
func FuzzBundle(f *testing.F) {
	run := evidencetest.New(1, 1)
	run.Edit = inArm(evidence.After, func(t *evidence.Trial) {
		t.Calls[0].Outcome, t.Calls[0].Repeated = evidence.Refused, true
		t.Confirmations = []evidence.Confirmation{{Asked: 1, Answered: 2, Answer: evidence.Declined}}
		t.Readings[0].Moments = append(t.Readings[0].Moments, evidence.BeforeConfirming, evidence.BeforeMeanwhile)
	})
	seed := run.Write(f, f.TempDir(), nil)
	plan, _ := os.ReadFile(filepath.Join(seed, bundle.RunFile))
	trials, _ := os.ReadFile(filepath.Join(seed, bundle.TrialsFile))
	f.Add(plan, trials)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, plan, trials []byte) {
		if err := errors.Join(os.WriteFile(filepath.Join(dir, bundle.RunFile), plan, 0o644), os.WriteFile(filepath.Join(dir, bundle.TrialsFile), trials, 0o644)); err != nil {
			t.Fatal(err)
		}
		r, err := bundle.Open(dir)
		if err != nil {
			t.Skip()
		}
		defer r.Close()
		if summary, err := judge.Bundle(r); err == nil && summary.Verdict == judge.Passed && summary.Trials.Unknown() > 0 {
			t.Errorf("passed with %+v", summary.Trials)
		}
	})
}
