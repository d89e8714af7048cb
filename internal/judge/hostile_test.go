package judge

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// A record whose indexes and moments make no sense is judged without a panic,
// and never passes with a step that did not.
func TestNonsensicalRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := start("@confirmation").click().ask().meanwhile(other).answer(evidence.Declined, user).
			call("buy", refused).orders(order).repeat(succeeded).orders(order, twin).claim(gained, 1).see()
		trial := &r.trial
		index := func() int { return rapid.IntRange(-2, 12).Draw(t, "index") }
		pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") }
		for range rapid.IntRange(1, 8).Draw(t, "edits") {
			step, call, reading := &trial.Steps[pick(len(trial.Steps))], &trial.Calls[pick(len(trial.Calls))], &trial.Readings[pick(len(trial.Readings))]
			edits := []func(){
				func() { step.Step = index() },
				func() { step.Status = evidence.Failed },
				func() { step.Claim = &evidence.Claim{Kind: gained, Oracle: "orders", Count: index(), Reading: index()} },
				func() { call.Step, call.At = index(), time.Duration(index())*time.Second },
				func() { reading.Step, reading.States = index(), []int{index()} },
				func() { reading.Moments = trial.Readings[pick(len(trial.Readings))].Moments },
				func() { trial.Confirmations[0].Asked, trial.Confirmations[0].Answered = index(), index() },
				func() { trial.States[0].Records = []json.RawMessage{[]byte(`null`), []byte(`[]`)} },
			}
			edits[pick(len(edits))]()
		}
		trial.Readings = trial.Readings[:pick(len(trial.Readings)+1)]
		outcome := Trial([]evidence.Oracle{r.oracle}, &r.journey, trial)
		for _, step := range trial.Steps {
			if outcome.Verdict == Passed && step.Status != evidence.Passed {
				t.Fatalf("passed with %+v", step)
			}
		}
	})
}
