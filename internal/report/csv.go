package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// CSV writes a row for each trial in the order in which they finished, then one for each that never ran.
func (r Run) CSV(w io.Writer) error {
	out := csv.NewWriter(w)
	header := strings.Fields("journey name file line client repeat arm verdict evidence started_at time_ms actions requests bytes findings message")
	_ = out.Write(header) // Error reports it
	row := func(journey *evidence.Journey, client string, repeat int, arm evidence.Arm, rest ...string) {
		cells := append([]string{string(journey.ID), journey.Name, journey.File, strconv.Itoa(journey.Line), client, strconv.Itoa(repeat), string(arm)}, rest...)
		for i := range cells {
			cells[i] = diag.Cell(cells[i])
		}
		_ = out.Write(cells)
	}
	for trial, err := range r.Source.Trials() {
		if err != nil {
			return err
		}
		outcome := r.Summary.Outcome(trial)
		var findings []string
		for _, finding := range outcome.Findings {
			findings = append(findings, string(finding.Kind))
		}
		cost := outcome.Cost
		row(r.Summary.Planned(trial.Journey, trial.Client), trial.Client, trial.Repeat, trial.Arm,
			string(outcome.Verdict), string(outcome.Evidence), trial.StartedAt.UTC().Format(time.RFC3339Nano), strconv.FormatFloat(milliseconds(cost.Time), 'f', 3, 64),
			strconv.Itoa(cost.Actions), strconv.Itoa(cost.Requests), strconv.FormatInt(cost.Bytes, 10), strings.Join(findings, " "), outcome.Message)
	}
	for journey, pair := range r.missing {
		row(r.Summary.Planned(journey.ID, journey.Client), journey.Client, pair.Repeat, pair.Arms[0].Arm, string(judge.Errored), "", "", "", "", "", "", "", missingTrial)
	}
	out.Flush()
	return out.Error()
}

const missingTrial = "the trial never ran"

// missing yields each planned trial that was never recorded, as a pair of that one arm.
func (r Run) missing(yield func(*judge.Journey, judge.Pair) bool) {
	for i := range r.Summary.Journeys {
		journey := &r.Summary.Journeys[i]
		for _, pair := range r.Summary.Pairs(journey) {
			for _, arm := range pair.Arms {
				if arm.Missing && !yield(journey, judge.Pair{Repeat: pair.Repeat, Arms: []judge.Attempt{arm}}) {
					return
				}
			}
		}
	}
}
