package judge

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Path is what a journey covers. All but Completion are named by a tag.
type Path string

// The paths.
const (
	Completion   Path = "completion"
	Confirmation Path = "confirmation"
	StaleState   Path = "stale-state"
	Recovery     Path = "recovery"
	Isolation    Path = "isolation"
	Fallback     Path = "fallback"
	Refusal      Path = "refusal"
)

// AllPaths lists the paths, Completion first.
func AllPaths() []Path {
	return []Path{Completion, Confirmation, StaleState, Recovery, Isolation, Fallback, Refusal}
}

// needs says what a record must show for a tag to count.
var needs = map[Path]string{
	Confirmation: "a confirmation that the user answers",
	StaleState:   "an action after meanwhile or an expired session",
	Recovery:     "a fault, a cancellation or a repeated call",
	Isolation:    `"never received", or a refused call with a second identity`,
	Fallback:     "actions in a client without WebMCP",
	Refusal:      "a refused call, or a write answered with 4xx",
}

// Claimed returns the paths that a journey says it covers.
func Claimed(journey *evidence.Journey) []Path {
	paths := slices.DeleteFunc(AllPaths()[1:], func(p Path) bool { return !slices.Contains(journey.Tags, "@"+string(p)) })
	if len(paths) == 0 {
		return []Path{Completion}
	}
	return paths
}

func coversCompletion(journey *evidence.Journey) bool { return Claimed(journey)[0] == Completion }

func (r *record) paths(findings []Finding) []Path {
	return slices.DeleteFunc(Claimed(r.journey), func(p Path) bool { return !r.exercised(p, findings) })
}

// testsAPath reports whether "nothing changed" can be this trial's outcome. The
// before arm may be kept from ever reaching the path.
func (r *record) testsAPath() bool {
	if coversCompletion(r.journey) {
		return false
	}
	return r.Arm == evidence.Before || slices.ContainsFunc(AllPaths()[1:], func(p Path) bool { return r.exercised(p, nil) }) ||
		slices.Contains(Claimed(r.journey), Refusal) && r.refusedInWords()
}

// refusedInWords allows for a site that says no only on its page or in an answer
// of its own form, and for an agent that reads as much and stops.
func (r *record) refusedInWords() bool {
	if r.journey.Agent {
		return slices.ContainsFunc(r.Pursuits, func(p evidence.Pursuit) bool { return p.Turns > 0 })
	}
	return !slices.ContainsFunc(r.Calls, func(c evidence.Call) bool { return c.Outcome == evidence.Threw }) &&
		slices.ContainsFunc(r.steps, func(s step) bool { return r.provesSomething(s) && s.planned.Text != "the call succeeded" })
}

// idleAgent reports whether an agent left the site alone.
func (r *record) idleAgent() bool {
	return r.journey.Agent && len(r.Calls) == 0 && !slices.ContainsFunc(r.steps, func(s step) bool { return s.is(evidence.Action) && s.Actions > 0 })
}

// crashed reports whether a trial passed only because its tools threw, with nothing to show that they had cause.
func (r *record) crashed() bool {
	_, failed := r.first(evidence.Failed)
	if failed || len(r.Calls) == 0 || slices.ContainsFunc(r.Calls, func(c evidence.Call) bool { return c.Outcome != evidence.Threw }) {
		return false
	}
	return len(r.history.Changes(0, len(r.Readings)-1)) == 0 && !slices.ContainsFunc(r.Requests, func(q evidence.Request) bool {
		return q.Step >= r.Calls[0].Step && (q.Status/100 == 4 || q.Fault != "" || q.Failure != "" && !q.Blocked)
	})
}

func (r *record) exercised(path Path, findings []Finding) bool {
	refused := slices.ContainsFunc(r.Calls, func(c evidence.Call) bool { return c.Outcome == evidence.Refused })
	acted := slices.ContainsFunc(r.steps, func(s step) bool { return s.is(evidence.Action) && s.ran() })
	switch path {
	case Confirmation:
		return slices.ContainsFunc(r.Confirmations, func(c evidence.Confirmation) bool { return c.Answer != "" && c.By == evidence.ByUser }) ||
			slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == EffectBeforeApproval })
	case StaleState:
		return (r.fired(evidence.Meanwhile, evidence.SessionExpired) || r.toolAfterInterfaceChanged()) && !r.crashed() && !r.idleAgent()
	case Recovery:
		return (r.disturbed() || r.repeated()) && !r.crashed()
	case Isolation:
		return len(r.Identities) > 1 && refused || slices.ContainsFunc(r.steps, func(s step) bool {
			return s.Receipt != nil && s.Receipt.Never && (s.Receipt.Owner != "" || s.Receipt.Where != "")
		})
	case Fallback:
		return r.WebMCPDisabled && acted && len(r.Calls) == 0
	case Refusal:
		return refused || slices.ContainsFunc(r.Requests, func(q evidence.Request) bool { return writes(q) && q.Status/100 == 4 && q.Fault == "" })
	default:
		return acted
	}
}

func (r *record) fired(kinds ...evidence.FaultKind) bool {
	return slices.ContainsFunc(r.Faults, func(f evidence.Fault) bool { return f.Fired && slices.Contains(kinds, f.Kind) })
}

// disturbed reports whether the harness interfered with a request or a call.
func (r *record) disturbed() bool {
	return r.fired(evidence.LostResponse, evidence.ErrorStatus, evidence.Delay, evidence.Offline, evidence.ReloadInCall, evidence.Cancellation)
}

func (r *record) repeated() bool {
	return r.fired(evidence.RepeatedCall) || slices.ContainsFunc(r.Calls, func(c evidence.Call) bool { return c.Repeated })
}

// toolAfterInterfaceChanged is the stale state that needs no fault: a tool is
// used, or looked for, after the page was worked by hand. Merely opening the
// page that a call needs does not count.
func (r *record) toolAfterInterfaceChanged() bool {
	moved, worked := false, false
	for _, s := range r.steps {
		if s.ran() && s.planned.Tool && (worked || moved && s.is(evidence.Assertion)) {
			return true
		}
		if r.byHand(s) {
			moved, worked = true, worked || !s.opensPage()
		}
	}
	return false
}

func (s step) opensPage() bool { return strings.HasPrefix(s.planned.Text, "I open ") }

// byHand reports whether a step acted on the site through its human interface.
func (r *record) byHand(s step) bool {
	return s.is(evidence.Action) && s.Actions > 0 && !s.planned.Tool && !s.planned.AboutCall &&
		!slices.ContainsFunc(r.Calls, func(c evidence.Call) bool { return c.Step == s.index })
}

func writes(request evidence.Request) bool {
	return !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, request.Method) && !request.Blocked
}
