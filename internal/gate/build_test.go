package gate_test

import (
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/gate"
	"github.com/journeyproof/journeyproof/internal/judge"
)

func redeployed(r *run) {
	r.BuildChange = &evidence.BuildChange{Arm: evidence.After, From: "b1", To: "b2"}
}

func TestARunWhoseBuildChangedVerifiesNothing(t *testing.T) {
	offered := offer(t, redeployed)
	summary := offered.Sealed.Summary
	if summary.Verdict != judge.Inconclusive || summary.Trials.Passed != 0 {
		t.Errorf("%s with %+v", summary.Verdict, summary.Trials)
	}
	// An assessment reads each trial's outcome.
	for trial := range evidencetest.New(2, 1).Trials() {
		if got := summary.Outcome(trial); got.Verdict != judge.Errored || got.Message != summary.BuildDoubt() {
			t.Errorf("a trial is %s: %s", got.Verdict, got.Message)
		}
	}
	waived := request(t, `waivers: [{journey: Task 1, owner: qa, reason: r, expires: 2027-01-05}, {journey: Task 2, owner: qa, reason: r, expires: 2027-01-05}]`)
	anyBuild := request(t, "")
	anyBuild.Policy.Build = ""
	for _, asked := range []gate.Request{request(t, ""), waived, anyBuild} {
		if got := outcome(t, gate.Decide([]gate.Offered{offered}, asked)); got != "build" {
			t.Errorf("got %s", got)
		}
	}
	failing := offer(t, redeployed, spoil(evidencetest.Fail))
	if got := outcome(t, gate.Decide([]gate.Offered{offer(t), failing}, request(t, ""))); got != "failed" || failing.Sealed.Summary.Verdict != judge.Failed {
		t.Errorf("a failure gave %s", got)
	}
}
