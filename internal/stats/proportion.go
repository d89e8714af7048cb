// Package stats holds the estimators and tests behind lift and reliability.
// Every result is a function of its input alone.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the error rate of every test and interval here.
const Alpha = 0.05

// FewestUnits is how many differing units a two-sided exact test needs to reach Alpha.
const FewestUnits = 6

// z is the normal quantile at 1 - Alpha/2.
const z = 1.959963984540054

// Interval is a confidence interval, with the level that it really has.
type Interval struct {
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Level float64 `json:"level"`
}

// Wilson is the score interval of a proportion.
func Wilson(successes, n int) Interval {
	if n == 0 {
		return Interval{0, 1, 1 - Alpha}
	}
	k, total := float64(successes), float64(n)
	centre := (k + z*z/2) / (total + z*z)
	half := z * math.Sqrt(k*(total-k)/total+z*z/4) / (total + z*z)
	return Interval{max(0, centre-half), min(1, centre+half), 1 - Alpha}
}

// LowerBound is the exact one-sided (Clopper–Pearson) bound on a success rate.
func LowerBound(successes, n int) float64 {
	if successes == 0 {
		return 0
	}
	return mathext.InvRegIncBeta(float64(successes), float64(n-successes+1), Alpha)
}

// TrialsFor is how many passes in a row bring LowerBound up to a rate below 1.
func TrialsFor(rate float64) int { return int(math.Ceil(math.Log(Alpha) / math.Log(rate))) }

// McNemar is the exact two-sided p-value for the two discordant counts of a paired table.
func McNemar(up, down int) float64 {
	if up == down {
		return 1
	}
	fewer, more := float64(min(up, down)), float64(max(up, down))
	return min(1, 2*mathext.RegIncBeta(more, fewer+1, 0.5))
}

// Tango is the score interval for (up - down) / n in a paired table. Fractional
// counts, from rates in place of outcomes, make it conservative.
func Tango(up, down float64, n int) Interval {
	total := float64(n)
	rejects := func(delta float64) bool {
		b := -up - down + (2*total-up+down)*delta
		c := -down * delta * (1 - delta)
		constrained := (math.Sqrt(max(0, b*b-8*total*c)) - b) / (4 * total)
		variance := total * (2*constrained + delta*(1-delta))
		return math.Abs(up-down-total*delta) > z*math.Sqrt(max(0, variance))
	}
	edge := func(outside float64) float64 {
		inside := (up - down) / total
		for range 60 {
			if middle := (inside + outside) / 2; rejects(middle) {
				outside = middle
			} else {
				inside = middle
			}
		}
		return inside
	}
	return Interval{edge(-1), edge(1), 1 - Alpha}
}

// Tally is one task's successes in N trials.
type Tally struct{ Successes, N int }

// PassK is the chance that k trials of a task all pass, averaged over tasks.
// Each task needs at least k trials.
func PassK(tasks []Tally, k int) float64 {
	sum := 0.0
	for _, task := range tasks {
		chance := 1.0
		for i := range k {
			chance *= float64(max(0, task.Successes-i)) / float64(task.N-i)
		}
		sum += chance
	}
	return sum / float64(len(tasks))
}
