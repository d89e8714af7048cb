//go:build stress

package run_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

func TestAwkwardPagesFiftyTimesUnderLoad(t *testing.T) {
	suite := sitetest.Load(t, "testdata/awkward.txtar")
	// This many workers keep every core busy, and every page waiting its turn.
	suite.Plan.Trials, suite.Options.Workers = 50, 3*runtime.NumCPU()
	t.Logf("%+v", suite.Check().Summary.Trials)
}

// twins is a pair whose arms do the same, but for a delay in the server.
const twins = `Feature: Twins
  Scenario: Write a note
    Given the goal is "Write down tea"
    And I am at "/desk"
    When before: %[1]s
    And after: %[2]s
    Then oracle "notes" gained 1 record
-- desk.html --
<button onclick="save('tea')">Quick</button><button onclick="save('tea', '?delay=200')">Slow</button>
<script>tool("write", ({delay}) => save("tea", "?delay=" + delay).then(() => "ok"))</script>
`

// BenchmarkLiftIsNoArtefact reports the median of the after arm's time less
// the before arm's: about 0 for identical arms, and 200 ms for a delayed one.
func BenchmarkLiftIsNoArtefact(b *testing.B) {
	const quick, call = `I click button "Quick"`, `I call tool "write" with {"delay": %d}`
	for _, c := range []struct{ name, before, after string }{
		{"identical", quick, quick},
		{"click+200ms", quick, `I click button "Slow"`},
		{"call+200ms", fmt.Sprintf(call, 0), fmt.Sprintf(call, 200)},
	} {
		for _, workers := range []int{1, 4} {
			b.Run(fmt.Sprintf("%s/workers=%d", c.name, workers), func(b *testing.B) {
				suite := sitetest.Parse(b, fmt.Sprintf(twins, c.before, c.after))
				suite.Plan.Trials, suite.Options.Workers = 30, workers
				result := suite.Check()
				differences := make([]time.Duration, suite.Plan.Trials)
				for _, trial := range result.Trials {
					sign := map[evidence.Arm]time.Duration{evidence.Before: -1, evidence.After: 1}[trial.Arm]
					differences[trial.Repeat-1] += sign * result.Outcome(trial).Cost.Time
				}
				slices.Sort(differences)
				b.ReportMetric(differences[len(differences)/2].Seconds()*1000, "ms-more")
				ratio := result.Journeys[0].Lift.Time
				b.Logf("time ratio %.2f, interval %.2f", ratio.Estimate, *ratio.Interval)
			})
		}
	}
}
