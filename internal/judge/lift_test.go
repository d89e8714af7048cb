package judge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/judge"
)

func TestTheSentenceNamesItsScope(t *testing.T) {
	summary := evidencetest.New(8, 3).Judge(t)
	lift := summary.Lift[0]
	const want = "Over 8 scripted tasks (48 trials) in chromium (Chrome/156) with native tools, " +
		"0 of 8 tasks fixed, 0 regressed (0 points, 95% interval -32 to +32, exact McNemar p = 1: no significant change); " +
		"in the 8 tasks that both arms completed, the after arm took 0.25× the time (96% interval 0.25 to 0.25) and 2 fewer actions (96% interval -2 to -2); " +
		"this is the cost of a scripted path, not an agent's success; the evidence expires 2027-01-08 10:00 UTC."
	if lift.Sentence != want || lift.Caveats != nil || lift.Bytes.Estimate != -2000 || lift.Requests.Before != 3 {
		t.Errorf("got %+v", lift)
	}
	if own := summary.Journeys[0].Lift; own.Time.Estimate != 0.25 || own.Time.Interval != nil || own.Completion.After.Passed != 3 {
		t.Errorf("got %+v", own)
	}
}

func TestLiftDefences(t *testing.T) {
	type run = evidencetest.Run
	for want, edit := range map[string]func(*run){
		"6 of 6 tasks fixed, 0 regressed (+100 points": func(r *run) { r.Edit = inArm(evidence.Before, evidencetest.Fail) },
		"unknown: no tool inventory":                   func(r *run) { r.Edit = inArm(evidence.After, func(t *evidence.Trial) { t.Tools = nil }) },
		"unknown: no pair has":                         func(r *run) { r.Edit = inArm(evidence.After, dirtyStart) },
		"unknown: the before script never reached": func(r *run) {
			r.Edit = inArm(evidence.Before, func(t *evidence.Trial) { t.Steps[0].Status = evidence.Failed })
		},
		"with polyfill tools": func(r *run) {
			r.Edit = inArm(evidence.After, func(t *evidence.Trial) { t.Calls[0].Origin = evidence.Polyfill })
		},
		"unbalanced order": func(r *run) {
			r.Edit = inArm(evidence.After, func(t *evidence.Trial) { t.StartedAt = t.StartedAt.Add(time.Second) })
		},
		"partial run, 6 pairs":     func(r *run) { r.Edit = func(t *evidence.Trial) bool { return t.Repeat > 1 } },
		"caveats: partial run":     func(r *run) { r.Plan.Filters = []string{"--tags @fast"} },
		"caveats: confounded":      func(r *run) { r.Environment.Deployments[1].Build = "b2" },
		"caveats: page evidence":   func(r *run) { r.Environment.Oracles[0].Source = evidence.SourcePage },
		"caveats: no reset":        func(r *run) { r.Environment.HasReset, r.Environment.Isolation = false, evidence.IsolationShared },
		"after arm was handed":     func(r *run) { r.Plan.Journeys[0].Unshared = []evidence.Literal{{Arm: evidence.After, Value: "sku-1"}} },
		"Over 5 scripted tasks (4": func(r *run) { r.Plan.Journeys[1].Task = r.Plan.Journeys[0].Task },
	} {
		r := evidencetest.New(6, 4)
		edit(r)
		if got := r.Judge(t).Lift[0].Sentence; !strings.Contains(got, want) {
			t.Errorf("no %q in: %s", want, got)
		}
	}
}

func TestTooFewTasksIsSaidBeforeTheRun(t *testing.T) {
	if judge.TooFewTasks(&evidencetest.New(5, 30).Plan) == "" || judge.TooFewTasks(&evidencetest.New(6, 30).Plan) != "" {
		t.Error("the line is at six tasks")
	}
}

// Five tasks that each happen to favour the after arm, 30 times over, would be
// overwhelming if their trials were pooled.
func TestRepeatsAddNoWeight(t *testing.T) {
	for _, agent := range []bool{false, true} {
		run := evidencetest.New(5, 30)
		for i := range run.Plan.Journeys {
			run.Plan.Journeys[i].Agent = agent
		}
		run.Edit = inArm(evidence.Before, func(t *evidence.Trial) {
			if t.Repeat > 10 {
				evidencetest.Fail(t)
			}
		})
		lift := run.Judge(t).Lift[0]
		if c := lift.Completion; c.Significant || c.P != 0.0625 || c.Fixed != 5 || lift.Time.Interval != nil {
			t.Errorf("%s: %+v", lift.Sentence, c)
		}
		if passK := lift.Completion.PassK[evidence.Before]; agent && (passK[0] != 0.333333 || passK[1] != 0.103448) {
			t.Errorf("pass^k: %v", passK)
		}
	}
}
