package method

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWorkedExample(t *testing.T) {
	got := Combine([]Weighted{{50, Pass}, {20, Partial}, {10, Fail}, {20, Unknown}})
	if want := (Interval{Low: 60, High: 80, Coverage: 0.8, Label: "60–80"}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestWeights(t *testing.T) {
	totals := map[string]int{}
	for _, criterion := range Criteria {
		totals[criterion.Score()] += criterion.Weight
	}
	if len(Criteria) != 19 || len(totals) != 4 || slices.ContainsFunc(Scores, func(name string) bool { return totals[name] != 100 }) {
		t.Errorf("%d criteria weigh %v", len(Criteria), totals)
	}
}

func TestIntervalRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Weighted {
			return Weighted{rapid.IntRange(1, 40).Draw(t, "weight"), rapid.SampledFrom([]State{Pass, Partial, Fail, Unknown, NotApplicable}).Draw(t, "state")}
		}), 0, 6).Draw(t, "parts")
		has := func(states ...State) bool {
			return slices.ContainsFunc(parts, func(p Weighted) bool { return slices.Contains(states, p.State) })
		}
		got, assessed := Combine(parts), has(Pass, Partial, Fail)
		if got.Low < 0 || got.Low > got.High || got.High > 100 || math.Abs(got.High-got.Low-100*(1-got.Coverage)) > 1e-9 {
			t.Fatalf("the width is not the uncovered share: %+v", got)
		}
		if (got.Score != nil) != (assessed && !has(Unknown)) || (got.Label == NotAssessed) == assessed {
			t.Fatalf("wrong form: %+v", got)
		}
		if (got.Low == 100) != (assessed && !has(Partial, Fail, Unknown)) {
			t.Fatalf("100 means that everything applicable passed: %+v", got)
		}
		if more := Combine(append(slices.Clone(parts), Weighted{7, NotApplicable})); more.Low != got.Low || more.High != got.High {
			t.Fatalf("a criterion that does not apply moved %+v to %+v", got, more)
		}
		if i := slices.IndexFunc(parts, func(p Weighted) bool { return p.State == Unknown }); i >= 0 {
			for _, parts[i].State = range []State{Pass, Partial, Fail} {
				if learned := Combine(parts); learned.Low < got.Low || learned.High > got.High || learned.Coverage <= got.Coverage {
					t.Fatalf("learning %s moved %+v to %+v", parts[i].State, got, learned)
				}
			}
		}
	})
}
