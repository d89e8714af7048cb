package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The sources are R's contingencytables and wilcox.test, Newcombe (1998) and tau-bench.
func TestPublishedValues(t *testing.T) {
	near := func(name string, got, want, tolerance float64) {
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s = %.6f, want %v", name, got, want)
		}
	}
	between := func(name string, got Interval, low, high float64) {
		near(name+" low", got.Low, low, 5e-5)
		near(name+" high", got.High, high, 5e-5)
	}
	near("McNemar", McNemar(6, 16), 0.052479, 5e-7)
	between("Tango", Tango(6, 16, 161), -0.1240, -0.0054)
	between("Tango at the edge", Tango(3, 0, 3), -0.1230, 1)
	between("Wilson", Wilson(81, 263), 0.2553, 0.3662)
	between("Wilson at zero", Wilson(0, 20), 0, 0.1611)

	estimate, interval := HodgesLehmann([]float64{.952, -.147, 1.022, .43, .62, .59, .49, -.08, .01})
	near("Hodges–Lehmann", estimate, 0.46, 5e-5)
	between("signed rank", *interval, 0.010, 0.786)
	near("signed-rank level", interval.Level, 0.961, 5e-4)
	near("P(V ≥ 40)", 1-signedRankCDF(9)(39), 0.01953, 5e-6)

	var airline []Tally
	for successes, tasks := range []int{14, 12, 10, 4, 10} {
		airline = append(airline, slices.Repeat([]Tally{{successes, 4}}, tasks)...)
	}
	for k, want := range []float64{0.420, 0.273, 0.220, 0.200} {
		near("pass^k", PassK(airline, k+1), want, 5e-4)
	}
	near("10 of 10", LowerBound(10, 10), 0.741, 5e-4)
	if TrialsFor(0.95) != 59 || LowerBound(59, 59) < 0.95 || LowerBound(58, 58) >= 0.95 {
		t.Error("95% should take 59 of 59")
	}
	if McNemar(5, 0) < Alpha || McNemar(FewestUnits, 0) >= Alpha {
		t.Error("significance should take six discordant tasks")
	}
	if _, interval := HodgesLehmann([]float64{1, 2, 3, 4, 5}); interval != nil {
		t.Error("five pairs gave an interval")
	}
}

func TestWalshSelectsWhatSortingWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Float64Range(-1e6, 1e6), rapid.SampledFrom([]float64{-1, 0, 0.1, 2}))
		values := slices.Sorted(slices.Values(rapid.SliceOfN(value, 1, 12).Draw(t, "values")))
		var averages []float64
		for i, a := range values {
			for _, b := range values[i:] {
				averages = append(averages, (a+b)/2)
			}
		}
		slices.Sort(averages)
		for k, want := range averages {
			if got := walsh(values, k+1); got != want {
				t.Fatalf("average %d is %v, want %v", k+1, got, want)
			}
		}
	})
}

func TestSignFlipOnOutcomesIsMcNemar(t *testing.T) {
	if got, want := SignFlip([]float64{1, 1, 1, 1, 1, 1, 1, -1, 0, 0}).P, McNemar(7, 1); math.Abs(got-want) > 1e-12 {
		t.Errorf("p = %v, want %v", got, want)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	successes := func(n int, p float64) (count int) {
		for range n {
			if random.Float64() < p {
				count++
			}
		}
		return count
	}
	signedRank := func(n int) func() (Interval, float64) {
		return func() (Interval, float64) {
			differences := make([]float64, n)
			for i := range differences {
				differences[i] = -0.7 + random.NormFloat64()*random.ExpFloat64()
			}
			_, interval := HodgesLehmann(differences)
			return *interval, -0.7
		}
	}
	signFlip := func(tasks, repeats int, effect float64) func() (Interval, float64) {
		return func() (Interval, float64) {
			differences := make([]float64, tasks)
			for i := range differences {
				p := random.Float64() * (1 - 2*effect)
				differences[i] = float64(successes(repeats, p+2*effect*random.Float64())-successes(repeats, p)) / float64(repeats)
			}
			return SignFlip(differences).Interval, effect
		}
	}
	for _, c := range []struct {
		name string
		runs int
		draw func() (Interval, float64)
	}{
		{"Wilson", 2000, func() (Interval, float64) { return Wilson(successes(30, 0.8), 30), 0.8 }},
		{"one-sided bound", 2000, func() (Interval, float64) { return Interval{LowerBound(successes(30, 0.9), 30), 1, 0.95}, 0.9 }},
		{"Tango", 2000, func() (Interval, float64) {
			discordant := successes(20, 0.4)
			up := successes(discordant, 0.75)
			return Tango(float64(up), float64(discordant-up), 20), 0.2
		}},
		{"signed rank, 6", 2000, signedRank(6)},
		{"signed rank, 30", 2000, signedRank(30)},
		{"signed rank, 300", 1000, signedRank(300)},
		{"sign flip, 8 × 3", 2000, signFlip(8, 3, 0.2)},
		{"sign flip, 10 × 30", 2000, signFlip(10, 30, 0.2)},
		{"sign flip, 25 × 5", 200, signFlip(25, 5, 0.1)},
	} {
		covered, stated := 0.0, 0.0
		for range c.runs {
			interval, truth := c.draw()
			if stated += interval.Level / float64(c.runs); interval.Low <= truth+1e-12 && truth <= interval.High+1e-12 {
				covered += 1 / float64(c.runs)
			}
		}
		t.Logf("%s: covered %.3f, stated %.3f", c.name, covered, stated)
		if noise := 3 * math.Sqrt(stated*(1-stated)/float64(c.runs)); covered < stated-noise || covered > 0.995 {
			t.Errorf("%s covered the truth in %.3f of runs, and stated %.3f", c.name, covered, stated)
		}
	}
}
