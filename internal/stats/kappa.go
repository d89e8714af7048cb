package stats

import "math"

// WeightedKappa is Cohen's agreement beyond chance for ordered grades. Cell i, j
// counts the items that one grader gave grade i and the other grade j; such a
// disagreement weighs |i−j| to the given power. It is undefined where chance
// alone would agree on everything.
func WeightedKappa(table [][]int, power float64) (kappa float64, defined bool) {
	rows, columns, total := make([]float64, len(table)), make([]float64, len(table)), 0.0
	for i := range table {
		for j, n := range table[i] {
			rows[i], columns[j], total = rows[i]+float64(n), columns[j]+float64(n), total+float64(n)
		}
	}
	var observed, expected float64
	for i := range table {
		for j, n := range table[i] {
			weight := math.Pow(math.Abs(float64(i-j)), power)
			observed, expected = observed+weight*float64(n)*total, expected+weight*rows[i]*columns[j]
		}
	}
	if expected == 0 {
		return 0, false
	}
	return 1 - observed/expected, true
}
