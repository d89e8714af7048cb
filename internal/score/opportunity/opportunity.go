// Package opportunity is the readiness index's frozen formula (wri-v1), and our
// definition of the signals that it takes. All arithmetic is in integers.
package opportunity

import (
	"math/bits"

	"github.com/journeyproof/journeyproof/internal/score/checklist"
)

// Method names the formula and the definition of its signals. Change it when
// Measure, the action words or the checklist changes, so that scans are never mixed.
const Method = "wri-v1+journeyproof-signals-1"

// Signals are all that is kept of a page.
type Signals struct {
	// ActionCandidates counts the kinds of action, such as search or booking, that controls name.
	ActionCandidates int `json:"action_candidates"`
	Forms            int `json:"forms"`
	Controls         int `json:"controls"`
	// Actionability is the percentage, by severity weight, of the decided source-only checks that pass.
	Actionability int  `json:"actionability"`
	StaticHint    bool `json:"static_hint"`
}

// Measure derives the signals from a surveyed page.
func Measure(survey *checklist.Survey) Signals {
	var named action
	for control := range survey.Operable() {
		named |= actionOf(control)
	}
	return Signals{
		ActionCandidates: bits.OnesCount(uint(named)), Forms: survey.Forms, Controls: survey.Controls,
		Actionability: rounded(100*survey.Passed, max(survey.Decided, 1)), StaticHint: survey.ToolHint,
	}
}

// Band is a range of scores.
type Band string

// The bands.
const (
	HighLeverage    Band = "high leverage"
	StrongCandidate Band = "strong candidate"
	Foundation      Band = "foundation"
	LowInteraction  Band = "low interaction"
)

// Score is the formula's parts and result, each from 0 to 100.
type Score struct {
	Workflow    int  `json:"workflow"`
	Friction    int  `json:"friction"`
	Gap         int  `json:"gap"`
	Opportunity int  `json:"opportunity"`
	Band        Band `json:"band"`
}

// Score applies the formula.
func (s Signals) Score() Score {
	gap := 100
	if s.StaticHint {
		gap = 35
	}
	return combine(min(100, 13*s.ActionCandidates+10*s.Forms+2*s.Controls), 100-s.Actionability, gap)
}

func combine(workflow, friction, gap int) Score {
	score := Score{workflow, friction, gap, rounded(55*workflow+35*friction+10*gap, 100), LowInteraction}
	switch {
	case score.Opportunity >= 70:
		score.Band = HighLeverage
	case score.Opportunity >= 45:
		score.Band = StrongCandidate
	case score.Opportunity >= 20:
		score.Band = Foundation
	}
	return score
}

// rounded divides, and rounds halves up.
func rounded(numerator, denominator int) int { return (2*numerator + denominator) / (2 * denominator) }

// Distribution counts the sites at each score.
type Distribution [101]int

// DenseRank is 1 for the highest score. Equal scores share a rank, and no rank is skipped.
func (d *Distribution) DenseRank(score int) int {
	rank := 1
	for _, sites := range d[score+1:] {
		rank += min(sites, 1)
	}
	return rank
}
