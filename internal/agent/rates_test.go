//go:build stress

package agent_test

import (
	"fmt"
	"testing"

	"github.com/journeyproof/journeyproof/internal/stats"
)

// The whole chain, from an agent's process to the interval. How often such
// intervals cover the truth is simulated in package judge.
func TestIntervalsCoverASeededAgentsKnownRates(t *testing.T) {
	const tasks, trials = 8, 10
	feature := "Feature: F\n"
	for i := range tasks {
		feature += scenario(fmt.Sprint("task ", i), "gamble")
	}
	s := suite(t, feature+page+"<script>tool('any', () => 1)</script>\n", external(t))
	s.Plan.Trials = trials
	result := s.Run()
	covers := func(interval stats.Interval, truth float64) bool {
		return interval.Low <= truth && truth <= interval.High
	}
	covered := 0
	for _, journey := range result.Journeys {
		c := journey.Lift.Completion
		for _, holds := range []bool{covers(c.Before.Interval, beforeRate), covers(c.After.Interval, afterRate), covers(c.Interval, afterRate-beforeRate)} {
			if holds {
				covered++
			}
		}
	}
	lift := result.Lift[0]
	t.Logf("%d of %d intervals of single journeys cover the truth. %s", covered, 3*tasks, lift.Sentence)
	// Of 24 intervals at 95%, more than four miss less than once in a hundred times.
	if covered < 3*tasks-4 || lift.Pairs.Matched != tasks*trials || !covers(lift.Completion.Interval, afterRate-beforeRate) {
		t.Errorf("%+v", lift.Completion)
	}
}
