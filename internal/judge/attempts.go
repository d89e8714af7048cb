package judge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Pair is one planned repeat of a journey in one client.
type Pair struct {
	Repeat int
	// Arms has before, if it was planned, ahead of after.
	Arms []Attempt
}

// Attempt is what a summary keeps of one planned trial.
type Attempt struct {
	Arm     evidence.Arm
	Verdict Verdict
	// Missing is set when the trial was never recorded; it counts as an error.
	Missing   bool
	Cost      Cost
	StartedAt time.Time
	Duration  time.Duration
}

// Passed reports whether every arm of the pair passed.
func (p Pair) Passed() bool {
	return !slices.ContainsFunc(p.Arms, func(a Attempt) bool { return a.Verdict != Passed })
}

// Pairs returns a journey's planned pairs in order, without reading the trials again.
func (s *Summary) Pairs(journey *Journey) []Pair {
	c := s.cells[cellKey{journey.ID, journey.Client}]
	pairs := make([]Pair, len(c.pairs))
	for i, repeat := range slices.Sorted(maps.Keys(c.pairs)) {
		pairs[i].Repeat = repeat
		for _, arm := range []evidence.Arm{evidence.Before, evidence.After} {
			if a := c.pairs[repeat].arm(arm); slices.Contains(c.arms, arm) {
				pairs[i].Arms = append(pairs[i].Arms, Attempt{arm, cmp.Or(a.verdict, Errored), a.verdict == "", a.cost, a.startedAt, a.duration})
			}
		}
	}
	return pairs
}

// Planned returns the plan of one of the summarized journeys.
func (s *Summary) Planned(id evidence.JourneyID, client string) *evidence.Journey {
	return s.cells[cellKey{id, client}].journey
}
