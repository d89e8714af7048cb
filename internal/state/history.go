// Package state decides what a trial's oracle readings show. The runner and the
// judge both call it, so an assertion means the same live and from a bundle.
package state

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// History is a view of one trial's readings and states. It keeps nothing of
// its own, so the trial may grow between calls.
type History struct {
	trial   *evidence.Trial
	oracles []evidence.Oracle
}

// Of returns the history of a trial whose environment has these oracles.
func Of(trial *evidence.Trial, oracles []evidence.Oracle) History { return History{trial, oracles} }

// Oracle returns the description of an oracle.
func (h History) Oracle(name string) (evidence.Oracle, bool) {
	i := slices.IndexFunc(h.oracles, func(o evidence.Oracle) bool { return o.Name == name })
	if i < 0 {
		return evidence.Oracle{}, false
	}
	return h.oracles[i], true
}

// stateAt returns the index of an oracle's state in a reading.
func (h History) stateAt(oracle string, reading int) (int, error) {
	if reading >= 0 && reading < len(h.trial.Readings) {
		for _, i := range h.trial.Readings[reading].States {
			if i >= 0 && i < len(h.trial.States) && h.trial.States[i].Oracle == oracle {
				return i, nil
			}
		}
	}
	return 0, fmt.Errorf("the trial has no reading %d of oracle %q", reading, oracle)
}

// Records returns what an oracle held at a reading.
func (h History) Records(oracle string, reading int) ([]json.RawMessage, error) {
	i, err := h.stateAt(oracle, reading)
	if err != nil {
		return nil, err
	}
	return h.trial.States[i].Records, nil
}

// Between returns what the journey did to an oracle from one reading to a
// later one. What `meanwhile` did is left out.
func (h History) Between(oracle evidence.Oracle, from, to int) (Delta, error) {
	if _, err := h.stateAt(oracle.Name, to); err != nil {
		return Delta{}, err
	}
	sum := newLedger(oracle)
	for _, span := range h.ownSpans(from, to) {
		first, err := h.stateAt(oracle.Name, span[0])
		if err != nil {
			return Delta{}, err
		}
		last, err := h.stateAt(oracle.Name, span[1])
		if err != nil {
			return Delta{}, err
		}
		if first != last {
			sum.add(h.trial.States[first].Records, h.trial.States[last].Records)
		}
	}
	return sum.delta(oracle.Name), nil
}

// ownSpans cuts the meanwhile intervals out of a range of readings.
func (h History) ownSpans(from, to int) [][2]int {
	var spans [][2]int
	open := -1
	for i, reading := range h.trial.Readings[:to+1] {
		if open >= 0 && slices.Contains(reading.Moments, evidence.AfterMeanwhile) {
			if open > from {
				spans = append(spans, [2]int{from, open})
			}
			from, open = max(from, i), -1
		}
		if slices.Contains(reading.Moments, evidence.BeforeMeanwhile) {
			open = i
		}
	}
	if from < to {
		spans = append(spans, [2]int{from, to})
	}
	return spans
}

// Changes returns what the journey did between two readings to each watched
// oracle that it changed.
func (h History) Changes(from, to int) []Delta {
	var deltas []Delta
	for _, oracle := range h.oracles {
		if oracle.Unwatched {
			continue
		}
		// An oracle that this trial never read shows no change.
		if delta, err := h.Between(oracle, from, to); err == nil && !delta.Empty() {
			deltas = append(deltas, delta)
		}
	}
	return deltas
}

// Substance is a record's content without its key: two records with the same
// substance are the same thing done twice.
func Substance(record Record, oracle evidence.Oracle) string {
	return canonical(gjson.Parse(record.Content), maskOf(oracle.Key...))
}
