package score

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/journeyproof/journeyproof/internal/score/method"
)

// Fix is one thing to do, and what it is worth.
type Fix struct {
	// About is a criterion's id, "question.N" or "checklist.ID".
	About string `json:"about"`
	// Also names the other checks that the same action helps.
	Also []string `json:"also,omitempty"`
	// Worth says what it gains, in words.
	Worth   string   `json:"worth"`
	Problem string   `json:"problem"`
	Details []string `json:"details,omitempty"`
	Fix     string   `json:"fix"`

	value float64
}

// Values that rank fixes above any number of points.
const (
	criticalValue = 1000
	excludesValue = 500
	// laterValue is that of a question which would exclude the site next.
	laterValue = 15
)

// fixes ranks critical failures first, then the question that excludes the
// site, then the rest by points. Unknown points count a quarter: they may already be earned.
func (a *Assessment) fixes() []Fix {
	var fixes []Fix
	add := func(about, worth string, f Finding, value float64) {
		if f.Fix != "" {
			fixes = append(fixes, Fix{About: about, Worth: worth, Problem: f.Reason, Details: f.Details, Fix: f.Fix, value: value})
		}
	}
	for _, criterion := range method.Criteria {
		c := a.Scores[criterion.Score()].Criteria[criterion.ID]
		lost := float64(c.Weight) - method.Weighted{Weight: c.Weight, State: c.State}.Earned()
		switch {
		case c.State == method.Unknown:
			add(criterion.ID, fmt.Sprintf("up to %g %s points", lost, method.ScoreName(criterion.Score())), c.Finding, lost/4)
		case c.Critical && (c.State == method.Fail || c.State == method.Partial && len(a.Critical) > 0):
			add(criterion.ID, fmt.Sprintf("critical; %g Agent points", lost), c.Finding, criticalValue+lost)
		case c.State == method.Fail || c.State == method.Partial:
			add(criterion.ID, fmt.Sprintf("%g %s points", lost, method.ScoreName(criterion.Score())), c.Finding, lost)
		}
	}
	for _, q := range a.Decision.Questions {
		switch about := fmt.Sprint("question.", q.Number); {
		case q.State == method.Fail && !q.Advice:
			add(about, "agents stop here", q.Finding, excludesValue)
		case q.State == method.Fail:
			add(about, "agents would stop here next", q.Finding, laterValue)
		case q.State == method.Unknown:
			add(about, "settles the question", q.Finding, laterValue/4.0)
		}
	}
	fixes = append(fixes, checklistFixes(a.Checklist)...)
	slices.SortStableFunc(fixes, func(x, y Fix) int { return cmp.Compare(y.value, x.value) })
	return merged(fixes)
}

// merged lists each action once, where it is worth most.
func merged(ranked []Fix) []Fix {
	fixes := []Fix{}
	for _, fix := range ranked {
		if i := slices.IndexFunc(fixes, func(other Fix) bool { return other.Fix == fix.Fix }); i < 0 {
			fixes = append(fixes, fix)
		} else {
			fixes[i].Also = append(fixes[i].Also, fix.About)
		}
	}
	return fixes
}
