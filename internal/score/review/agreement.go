package review

import (
	"slices"

	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/stats"
)

// Scale is the grades that can be compared, in order.
var Scale = []method.State{method.Fail, method.Partial, method.Pass}

// Agreement compares two graders over the semantic criteria of one or more sites.
type Agreement struct {
	// Compared counts the criteria that both put on the scale, and LeftOut the rest.
	Compared int `json:"compared"`
	Agreed   int `json:"agreed"`
	LeftOut  int `json:"left_out"`
	// Table has a row for each of the first grader's grades, and a column for each of the second's.
	Table [][]int `json:"table"`
	// Linear and Quadratic are weighted kappas, or nil where there is none.
	Linear        *float64       `json:"kappa_linear"`
	Quadratic     *float64       `json:"kappa_quadratic"`
	Disagreements []Disagreement `json:"disagreements,omitempty"`
}

// Disagreement is one criterion of the site that Pair, from 1, is about.
type Disagreement struct {
	Pair   int          `json:"pair"`
	ID     string       `json:"id"`
	First  method.State `json:"first"`
	Second method.State `json:"second"`
}

// Agree pools pairs of reviews, each pair being of one site.
func Agree(pairs [][2]*Review) Agreement {
	var a Agreement
	for range Scale {
		a.Table = append(a.Table, make([]int, len(Scale)))
	}
	for n, pair := range pairs {
		for _, criterion := range method.Criteria {
			first, second := pair[0].Criteria[criterion.ID].State, pair[1].Criteria[criterion.ID].State
			i, j := slices.Index(Scale, first), slices.Index(Scale, second)
			switch {
			case criterion.Kind != method.Semantic:
				continue
			case i < 0 || j < 0:
				a.LeftOut++
				continue
			case i == j:
				a.Agreed++
			default:
				a.Disagreements = append(a.Disagreements, Disagreement{n + 1, criterion.ID, first, second})
			}
			a.Compared++
			a.Table[i][j]++
		}
	}
	if linear, defined := stats.WeightedKappa(a.Table, 1); defined {
		quadratic, _ := stats.WeightedKappa(a.Table, 2)
		a.Linear, a.Quadratic = &linear, &quadratic
	}
	return a
}
