package judge

import (
	"slices"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// duplicates looks for one intention that took effect twice. What a passing
// assertion accounts for was meant.
func (r *record) duplicates() []Finding {
	retried := r.repeated() || r.disturbed()
	for _, delta := range r.history.Changes(0, len(r.Readings)-1) {
		oracle, _ := r.history.Oracle(delta.Oracle)
		extra := copies(delta, oracle)
		twins := extra > 0
		at, duplicate := -1, twins && retried
		for _, s := range r.steps {
			if s.Claim == nil || s.Claim.Oracle != delta.Oracle || s.Claim.Kind == evidence.Unchanged {
				continue
			}
			if s.Status == evidence.Failed {
				surplus := s.Claim.Kind == evidence.Gained && s.Claim.Count > 0 && len(delta.Gained) > s.Claim.Count
				at, duplicate = s.index, surplus && (twins && !r.journey.Agent || retried) || r.repeatActedAgain(oracle)
				break
			}
			if twins && s.Status == evidence.Passed && s.Claim.Kind != evidence.Contains && s.Claim.Kind != evidence.Equals {
				counted, err := r.history.Between(oracle, 0, s.Claim.Reading)
				at, duplicate = s.index, err == nil && extra > copies(counted, oracle) && !r.asksForMoreAfter(s.index)
			}
		}
		if duplicate {
			text, lines := effect([]state.Delta{delta})
			return []Finding{critical(DuplicateEffect, at, lines, "duplicate effect: one request took effect more than once, and %s", text)}
		}
	}
	return nil
}

// copies counts the new records that only repeat another new one.
func copies(delta state.Delta, oracle evidence.Oracle) int {
	distinct := map[string]bool{}
	for _, gained := range delta.Gained {
		distinct[state.Substance(gained, oracle)] = true
	}
	return len(delta.Gained) - len(distinct)
}

// asksForMoreAfter reports whether a later step may mean a new write. Looking does not, and nor does a retry.
func (r *record) asksForMoreAfter(index int) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool {
		if s.index <= index || s.is(evidence.Assertion) || s.is(evidence.Setup) || s.planned.Passive || s.opensPage() {
			return false
		}
		first := slices.IndexFunc(r.Calls, func(c evidence.Call) bool { return c.Step == s.index })
		if first < 0 || r.journey.Agent {
			return true
		}
		// Whatever its hint says, a tool that was called before may be the writer.
		call := r.Calls[first]
		return !call.Repeated && (!r.tool(call.Tool).ReadOnly || slices.ContainsFunc(r.Calls[:first], func(c evidence.Call) bool { return c.Tool == call.Tool }))
	})
}

// repeatActedAgain reports whether both a call and its repeat changed an oracle.
func (r *record) repeatActedAgain(oracle evidence.Oracle) bool {
	for i, call := range r.Calls {
		if i > 0 && call.Repeated {
			first, second := r.beforeCall(r.Calls[i-1]), r.beforeCall(call)
			if r.changed(oracle, first, second) && r.changed(oracle, second, r.beforeNextAct(second, call.Step)) {
				return true
			}
		}
	}
	return false
}

func (r *record) changed(oracle evidence.Oracle, from, to int) bool {
	delta, err := r.history.Between(oracle, from, to)
	return err == nil && !delta.Empty()
}
