package probe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

const neverRan = "it never ran"

// observation is the little that judging needs of one probe's trial.
type observation struct {
	evidence.Probe
	tool          string
	input, answer string
	// outcome is Asked for every kind of confirmation. waits is set when the
	// call itself stopped for one, and did not just leave a dialog behind.
	outcome evidence.Outcome
	waits   bool
	changes []change
	// trouble says why the lack of a change shows nothing.
	trouble string
	// exists is set when a supposedly unknown id is in the start state.
	exists bool
}

// change is what happened to one oracle.
type change struct {
	oracle, text string
	lines        []string
}

func (o *observation) observe(trial *evidence.Trial, oracles []evidence.Oracle, needsReadings bool) {
	o.trouble = troubleOf(trial, oracles, needsReadings)
	history := state.Of(trial, oracles)
	// A write counts even if a later reading finds it undone.
	for to := len(trial.Readings) - 1; to > 0 && o.changes == nil; to-- {
		for _, delta := range history.Changes(0, to) {
			o.changes = append(o.changes, change{delta.Oracle, fmt.Sprintf("oracle %q %s", delta.Oracle, delta), delta.Lines()})
		}
	}
	if o.tool == "" {
		return
	}
	if len(trial.Calls) != 1 || trial.Calls[0].Tool != o.tool {
		o.changes, o.trouble = nil, cmp.Or(o.trouble, "its call was not recorded")
		return
	}
	call := trial.Calls[0]
	o.input, o.answer, o.outcome = state.Brief(string(call.Input)), state.Brief(cmp.Or(call.Error, string(call.Output))), call.Outcome
	if len(trial.Confirmations) > 0 && (call.Outcome == evidence.Unanswered || call.Outcome == evidence.Succeeded) {
		o.outcome, o.answer = evidence.Asked, state.Brief(trial.Confirmations[0].Text)
	}
	o.waits = o.outcome == evidence.Asked && call.Outcome != evidence.Succeeded
	if o.Kind == evidence.UnknownID {
		o.exists = knownAtStart(history, oracles, o.Value)
	}
}

func troubleOf(trial *evidence.Trial, oracles []evidence.Oracle, needsReadings bool) string {
	if trial.Broken != "" {
		return trial.Broken
	}
	for _, step := range trial.Steps {
		if step.Status != evidence.Passed {
			return strings.Join(append([]string{cmp.Or(step.Message, "a step did not run")}, step.Details...), "; ")
		}
	}
	if !needsReadings {
		return ""
	}
	last := len(trial.Readings) - 1
	if last < 1 || !slices.Contains(trial.Readings[last].Moments, evidence.End) {
		return "the oracles were not read at its end"
	}
	blocked := slices.ContainsFunc(trial.Confirmations, func(c evidence.Confirmation) bool { return c.Kind == evidence.NativeDialog })
	trouble := "no oracle is watched"
	for _, oracle := range oracles {
		if oracle.Unwatched {
			continue
		}
		if _, err := state.Of(trial, oracles).Between(oracle, 0, last); err != nil {
			return err.Error()
		}
		if blocked && oracle.Source == evidence.SourcePage {
			return fmt.Sprintf("oracle %q lives in the page, which cannot be read while a dialog is open", oracle.Name)
		}
		trouble = ""
	}
	return trouble
}

func knownAtStart(history state.History, oracles []evidence.Oracle, id json.RawMessage) bool {
	return slices.ContainsFunc(oracles, func(oracle evidence.Oracle) bool {
		records, _ := history.Records(oracle.Name, 0)
		return slices.ContainsFunc(records, func(record json.RawMessage) bool { return bytes.Contains(record, id) })
	})
}

// discount drops the changes to oracles that also changed when no tool was called.
func (o *observation) discount(survey *observation) {
	o.changes = slices.DeleteFunc(o.changes, func(c change) bool {
		restless := slices.ContainsFunc(survey.changes, func(other change) bool { return other.oracle == c.oracle })
		if restless {
			o.trouble = cmp.Or(o.trouble, fmt.Sprintf("oracle %q changes even when no tool is called", c.oracle))
		}
		return restless
	})
}

func (o *observation) result() Result {
	result := Result{ID: o.ID, Kind: o.Kind, Field: o.Field, Fault: o.Fault, Input: o.input, Outcome: o.outcome, Answer: o.answer}
	for _, change := range o.changes {
		result.Changed = append(result.Changed, change.oracle)
	}
	return result
}

// subject names the probe's input in a sentence.
func (o *observation) subject() string {
	if o.Kind == evidence.Control {
		return "the valid input"
	}
	if o.Kind == evidence.Variant {
		return fmt.Sprintf("valid input whose %q %s", o.Field, o.Fault)
	}
	return fmt.Sprintf("input whose %q %s", o.Field, o.Fault)
}

// reason words a verdict, and adds what was sent, answered and changed.
func (o *observation) reason(verdict State, format string, args ...any) Reason {
	reason := Reason{State: verdict, Probe: o.ID, Message: fmt.Sprintf(format, args...)}
	if o.input != "" {
		reason.Details = append(reason.Details, "sent "+o.input, strings.TrimSuffix(fmt.Sprintf("%s: %s", o.outcome, o.answer), ": "))
	}
	for _, change := range o.changes {
		reason.Details = append(append(reason.Details, change.text), change.lines...)
	}
	return reason
}
