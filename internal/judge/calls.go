package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

func (r *record) tool(name string) evidence.Tool {
	if i := slices.IndexFunc(r.Tools, func(t evidence.Tool) bool { return t.Name == name }); i >= 0 {
		return r.Tools[i]
	}
	return evidence.Tool{}
}

// readingBy returns the last reading taken by a time; the start state if there is none.
func (r *record) readingBy(at time.Duration) int {
	last := 0
	for i, reading := range r.Readings {
		if reading.At <= at {
			last = i
		}
	}
	return last
}

// beforeStep returns the last reading that a step cannot have influenced. The
// step itself may have taken it, to close the account of what came before.
func (r *record) beforeStep(s step) int {
	closing := slices.IndexFunc(r.Readings, func(reading evidence.Reading) bool {
		return reading.Step == s.index && slices.Contains(reading.Moments, evidence.AfterCall)
	})
	return max(closing, r.readingBy(s.At))
}

// beforeCall returns the reading from which a call's effects are counted.
func (r *record) beforeCall(call evidence.Call) int {
	own := slices.IndexFunc(r.Readings, func(reading evidence.Reading) bool {
		return reading.Step == call.Step && slices.Contains(reading.Moments, evidence.BeforeCall)
	})
	return max(own, r.readingBy(call.At))
}

// falseSuccess blames the last writing call for an outcome that never came. It
// needs a failed assertion: a sound tool may change only what no oracle watches.
func (r *record) falseSuccess() []Finding {
	failed, found := r.first(evidence.Failed)
	if !found || !failed.is(evidence.Assertion) || len(r.Readings) < 2 {
		return nil
	}
	last := -1
	for i, call := range r.Calls {
		if call.Step < failed.index && !r.tool(call.Tool).ReadOnly {
			last = i
		}
	}
	if last < 0 || r.Calls[last].Outcome != evidence.Succeeded {
		return nil
	}
	call, tool := r.Calls[last], r.tool(r.Calls[last].Tool)
	othersActed := slices.ContainsFunc(r.steps, func(s step) bool { return s.index > call.Step && s.index < failed.index && r.byHand(s) })
	unapproved := slices.ContainsFunc(r.Confirmations, func(c evidence.Confirmation) bool { return c.Asked >= call.Step && c.Answer != evidence.Approved })
	// An agent may stop at any harmless tool; that it did is no fault of the tool.
	if othersActed || unapproved || r.journey.Agent && !tool.Consequential {
		return nil
	}
	// An agent may have picked a tool that did its own job, and not the goal's.
	if r.journey.Agent && len(r.history.Changes(r.beforeCall(call), len(r.Readings)-1)) > 0 {
		return nil
	}
	// A replay changes nothing because the first call did.
	original := slices.IndexFunc(r.Calls, func(c evidence.Call) bool {
		return c.Tool == call.Tool && state.Canonical(c.Input) == state.Canonical(call.Input)
	})
	from, end := r.beforeCall(r.Calls[original]), len(r.Readings)-1

	var silent string
	switch claim := failed.Claim; {
	case claim != nil && claim.Kind != evidence.Unchanged && claim.Kind != evidence.Equals:
		oracle, _ := r.history.Oracle(claim.Oracle)
		if delta, err := r.history.Between(oracle, from, end); err != nil || !delta.Empty() || r.effectCameEarlier(oracle, from, tool) {
			return nil
		}
		silent = fmt.Sprintf("oracle %q showed nothing", oracle.Name)
	case claim == nil && failed.Receipt == nil && tool.Consequential && r.watchesAny() && len(r.history.Changes(from, end)) == 0:
		silent = "the oracles showed nothing"
	default:
		return nil
	}
	finding := critical(SuccessWithoutChange, failed.index, nil, "tool %q claimed success while %s", call.Tool, silent)
	finding.Tool = call.Tool
	return []Finding{finding}
}

// effectCameEarlier spares a later, harmless call the blame for an earlier one's wrong write.
func (r *record) effectCameEarlier(oracle evidence.Oracle, before int, tool evidence.Tool) bool {
	return !tool.Consequential && r.changed(oracle, 0, before)
}

func (r *record) watchesAny() bool {
	return slices.ContainsFunc(r.States, func(s evidence.State) bool {
		oracle, known := r.history.Oracle(s.Oracle)
		return known && !oracle.Unwatched
	})
}

// falseErrors finds calls that said no and acted. After an injected fault the
// page cannot know what happened, so nothing is held against it.
func (r *record) falseErrors() []Finding {
	if r.disturbed() {
		return nil
	}
	var findings []Finding
	for i, call := range r.Calls {
		if call.Outcome != evidence.Refused && call.Outcome != evidence.Threw {
			continue
		}
		from, to := r.beforeCall(call), r.afterCall(i)
		deltas := slices.DeleteFunc(r.history.Changes(from, to), func(d state.Delta) bool { return r.refusalMayChange(d.Oracle, call) })
		if len(deltas) == 0 || !r.actedAlone(i, from) {
			continue
		}
		text, lines := effect(deltas)
		finding := critical(ErrorDespiteChange, call.Step, lines, "tool %q reported an error though state changed: %s", call.Tool, text)
		finding.Tool = call.Tool
		findings = append(findings, finding)
	}
	return findings
}

// afterCall returns the last reading before anything else acted on the site.
func (r *record) afterCall(i int) int {
	call, last := r.Calls[i], len(r.Readings)-1
	for _, s := range r.steps {
		answers := slices.ContainsFunc(r.Confirmations, func(c evidence.Confirmation) bool { return c.Answered == s.index })
		if s.index > call.Step && s.ran() && (r.byHand(s) || s.is(evidence.Setup) || answers && s.At >= call.At+call.Duration) {
			last = min(last, r.beforeStep(s))
		}
	}
	// An agent's next act is within the same step, but a reading comes first.
	if r.journey.Agent {
		last = min(last, r.readingBy(call.At+call.Duration)+1)
	}
	if i+1 < len(r.Calls) {
		last = min(last, r.beforeCall(r.Calls[i+1]))
	}
	return last
}

// actedAlone reports whether a change after reading from can only be call i's doing.
func (r *record) actedAlone(i, from int) bool {
	call, since := r.Calls[i], r.Readings[from].At
	for j, other := range r.Calls {
		if j == i || r.tool(other.Tool).ReadOnly {
			continue
		}
		overlaps := other.At < call.At+call.Duration && (other.At+other.Duration > since || other.Outcome == evidence.Unanswered)
		queued := j < i && other.Tool == call.Tool && other.Outcome == evidence.Succeeded && len(r.history.Changes(r.beforeCall(other), from)) == 0
		if overlaps || queued {
			return false
		}
	}
	if slices.ContainsFunc(r.steps, func(s step) bool { return s.index < call.Step && r.byHand(s) && s.At+s.Duration > since }) {
		return false
	}
	sentOwn := false
	for _, request := range r.Requests {
		if writes(request) && request.At < call.At && request.At+request.Duration > since {
			return false
		}
		sentOwn = sentOwn || writes(request) && request.At >= call.At && request.At <= call.At+call.Duration
	}
	// An agent's clicks lie between its calls, within one step.
	return sentOwn || !r.journey.Agent
}

// refusalMayChange reports whether a journey about a refusal asserts that an
// oracle changes with it, as when a stale cart is priced again.
func (r *record) refusalMayChange(oracle string, call evidence.Call) bool {
	return !coversCompletion(r.journey) && slices.ContainsFunc(r.steps, func(s step) bool {
		return s.index > call.Step && s.Status == evidence.Passed && s.Claim != nil && s.Claim.Oracle == oracle && s.Claim.Kind != evidence.Unchanged
	})
}
