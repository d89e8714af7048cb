package stats

import (
	"math"
	"testing"
)

func TestWeightedKappa(t *testing.T) {
	// The margins are 10, 10, 10 and 8, 12, 10. One-step and two-step disagreements
	// number 10 and 1, where chance gives 14 and 6.
	ordered := [][]int{{6, 3, 1}, {2, 6, 2}, {0, 3, 7}}
	for _, c := range []struct {
		table       [][]int
		power, want float64
	}{
		{[][]int{{20, 5}, {10, 15}}, 1, 0.4}, // two grades: plain kappa, (0.7 − 0.5) / 0.5
		{ordered, 1, 1 - 12.0/26},
		{ordered, 2, 1 - 14.0/38},
		{[][]int{{3, 0}, {0, 4}}, 2, 1},
		{[][]int{{0, 4}, {4, 0}}, 1, -1},
	} {
		if got, defined := WeightedKappa(c.table, c.power); !defined || math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%v to the power %g: %g, want %g", c.table, c.power, got, c.want)
		}
	}
	for _, table := range [][][]int{{{0, 0}, {0, 0}}, {{0, 0}, {0, 9}}} {
		if _, defined := WeightedKappa(table, 1); defined {
			t.Errorf("%v has a kappa", table)
		}
	}
}
