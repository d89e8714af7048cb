package method

import (
	"fmt"
	"math"
)

// Weighted is one criterion's part in a score.
type Weighted struct {
	Weight int
	State  State
}

// Interval is a score out of 100. Unknown weight widens it and is never left out.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Coverage is the assessed share of the applicable weight, from 0 to 1.
	Coverage float64 `json:"coverage"`
	// Score is set only when everything applicable was assessed.
	Score *float64 `json:"score"`
	// Label is "72", "60–80" or "Not assessed".
	Label string `json:"label"`
}

// NotAssessed labels a score with no assessed evidence.
const NotAssessed = "Not assessed"

// Earned returns the points that the state earns.
func (w Weighted) Earned() float64 {
	switch w.State {
	case Pass:
		return float64(w.Weight)
	case Partial:
		return float64(w.Weight) / 2
	}
	return 0
}

// Combine applies the methodology's formula.
func Combine(parts []Weighted) Interval {
	var applicable, assessed, earned float64
	for _, part := range parts {
		if part.State == NotApplicable {
			continue
		}
		applicable += float64(part.Weight)
		earned += part.Earned()
		if part.State == Pass || part.State == Partial || part.State == Fail {
			assessed += float64(part.Weight)
		}
	}
	if assessed == 0 {
		return Interval{High: 100, Label: NotAssessed}
	}
	interval := Interval{Low: 100 * earned / applicable, High: 100 * (earned + applicable - assessed) / applicable, Coverage: assessed / applicable}
	interval.Label = tenths(interval.Low)
	if assessed == applicable {
		interval.Score = new(interval.Low)
	} else {
		interval.Label += "–" + tenths(interval.High)
	}
	return interval
}

func tenths(points float64) string { return fmt.Sprint(math.Round(points*10) / 10) }
