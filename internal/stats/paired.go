package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Median is the middle of one or more values.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// HodgesLehmann estimates the centre of one or more paired differences. Its
// signed-rank interval is nil below FewestUnits, where none exists.
func HodgesLehmann(differences []float64) (float64, *Interval) {
	sorted := slices.Sorted(slices.Values(differences))
	n := len(sorted)
	averages := n * (n + 1) / 2
	estimate := (walsh(sorted, (averages+1)/2) + walsh(sorted, averages/2+1)) / 2
	if n < FewestUnits {
		return estimate, nil
	}
	cdf := signedRankCDF(n)
	k := sort.Search(averages/2, func(v int) bool { return cdf(v) > Alpha/2 })
	return estimate, &Interval{walsh(sorted, k), walsh(sorted, averages+1-k), 1 - 2*cdf(k-1)}
}

// walsh returns the k-th smallest (from 1) of the pairwise averages, without
// listing them: there are 12 million for 5,000 pairs.
func walsh(sorted []float64, k int) float64 {
	// split counts the averages up to limit, and returns those on either side of it.
	split := func(limit float64) (count int, below, above float64) {
		below, above = math.Inf(-1), math.Inf(1)
		j := len(sorted) - 1
		for i, value := range sorted {
			for j >= i && (value+sorted[j])/2 > limit {
				j--
			}
			if next := max(i, j+1); next < len(sorted) {
				above = min(above, (value+sorted[next])/2)
			}
			if j < i {
				break
			}
			count, below = count+j-i+1, max(below, (value+sorted[j])/2)
		}
		return count, below, above
	}
	low, high := sorted[0], sorted[len(sorted)-1]
	for low < high {
		middle := min(low+(high-low)/2, math.Nextafter(high, low))
		if count, below, above := split(middle); count >= k {
			high = below
		} else {
			low = above
		}
	}
	return low
}

// exactUpTo bounds the exact distribution, whose cost is cubic.
const exactUpTo = 200

// signedRankCDF returns P(V ≤ v) for Wilcoxon's statistic on n differences.
func signedRankCDF(n int) func(v int) float64 {
	if n > exactUpTo {
		size := float64(n)
		mean, deviation := size*(size+1)/4, math.Sqrt(size*(size+1)*(2*size+1)/24)
		return func(v int) float64 { return math.Erfc((mean-float64(v)-0.5)/deviation/math.Sqrt2) / 2 }
	}
	ways := make([]float64, n*(n+1)/2+1)
	ways[0] = math.Ldexp(1, -n)
	for rank := 1; rank <= n; rank++ {
		for v := rank * (rank + 1) / 2; v >= rank; v-- {
			ways[v] += ways[v-rank]
		}
	}
	for v := 1; v < len(ways); v++ {
		ways[v] += ways[v-1]
	}
	return func(v int) float64 { return ways[v] }
}

// Test is an estimate with its interval and two-sided p-value.
type Test struct {
	Estimate float64
	Interval Interval
	P        float64
}

// SignFlip tests whether the mean of per-task rate differences is zero, and
// inverts the test for an interval. Up to 14 tasks it tries every flip; past
// that, as many drawn from a fixed seed.
func SignFlip(differences []float64) Test {
	differences = slices.Sorted(slices.Values(differences))
	var up, down float64
	differing := 0
	for _, d := range differences {
		up, down = up+max(d, 0), down+max(-d, 0)
		if d != 0 {
			differing++
		}
	}
	// Flipping a subset raises the total exactly when the subset's mean is negative.
	means := subsetMeans(differences)
	const rounding = 1e-12
	atMost := sort.SearchFloat64s(means, rounding)
	atLeast := len(means) - sort.SearchFloat64s(means, -rounding)
	test := Test{
		Estimate: (up - down) / float64(len(differences)),
		P:        min(1, 2*float64(1+min(atMost, atLeast))/float64(1+len(means))),
	}
	// Where few tasks differ, or all differ alike, the flips show too little spread to trust.
	if differing < FewestUnits || differences[0] == differences[len(differences)-1] {
		test.Interval = Tango(up, down, len(differences))
		return test
	}
	k := int(Alpha / 2 * float64(1+len(means)))
	test.Interval = Interval{means[k-1], means[len(means)-k], 1 - 2*float64(k)/float64(1+len(means))}
	return test
}

func subsetMeans(values []float64) []float64 {
	const exhaustive = 14
	random := rand.NewPCG(1, 1)
	var means []float64
	for subset := uint64(1); len(means) < 1<<min(len(values), exhaustive)-1; subset++ {
		sum, size, bits := 0.0, 0, subset
		for i, value := range values {
			if len(values) > exhaustive && i%64 == 0 {
				bits = random.Uint64()
			}
			sum, size, bits = sum+value*float64(bits&1), size+int(bits&1), bits>>1
		}
		if size > 0 {
			means = append(means, sum/float64(size))
		}
	}
	slices.Sort(means)
	return means
}
