package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Outcome is the judgement of one trial.
type Outcome struct {
	Verdict Verdict
	// Step is the planned step that Message is about, or -1.
	Step     int
	Message  string
	Details  []string
	Evidence Evidence
	Findings []Finding
	// Paths are those of the journey's paths that the record shows were exercised.
	Paths []Path
	Cost  Cost
	// Acted is set when every action of the arm passed.
	Acted bool
	// Steps are the arm's planned steps, as decided again. One that never ran is Skipped.
	Steps []evidence.Step
}

// Cost is what an arm spent on its way to the outcome, without set-up or recording.
type Cost struct {
	Time              time.Duration
	Actions, Requests int
	Bytes             int64
	// The rest is an agent's. Money is at the run's prices.
	Turns, Tokens int
	Money         float64
}

// record is one trial beside its plan.
type record struct {
	*evidence.Trial
	journey *evidence.Journey
	history state.History
	// steps are the arm's planned steps. One that was not recorded has no status.
	steps []step
}

type step struct {
	evidence.Step
	index   int
	planned *evidence.PlannedStep
}

func (s step) is(kind evidence.StepKind) bool { return s.planned.Kind == kind }

func (s step) ran() bool { return s.Status == evidence.Passed || s.Status == evidence.Failed }

// Trial judges one trial by itself. Whether it started from the same state as
// its other arm is known only to a Summary.
func Trial(oracles []evidence.Oracle, journey *evidence.Journey, trial *evidence.Trial) Outcome {
	r := newRecord(oracles, journey, trial)
	outcome := r.verdict()
	outcome.Findings = r.findings()
	if critical := slices.IndexFunc(outcome.Findings, Finding.isCritical); critical >= 0 && outcome.Verdict != Failed {
		finding := outcome.Findings[critical]
		outcome.Verdict, outcome.Step, outcome.Message, outcome.Details = Failed, finding.step, finding.Message, finding.Details
		if failed, found := r.first(evidence.Failed); found {
			outcome.Step, outcome.Message, outcome.Details = failed.index, failed.Message, failed.Details
		}
	}
	outcome.Evidence, outcome.Cost = r.evidence(), r.cost()
	if outcome.Verdict.known() {
		outcome.Paths = r.paths(outcome.Findings)
	}
	outcome.Acted = !slices.ContainsFunc(r.steps, func(s step) bool { return s.is(evidence.Action) && s.Status != evidence.Passed })
	outcome.Steps = make([]evidence.Step, len(r.steps))
	for i, s := range r.steps {
		s.Step.Step, s.Status = s.index, cmp.Or(s.Status, evidence.Skipped)
		outcome.Steps[i] = s.Step
	}
	return outcome
}

func newRecord(oracles []evidence.Oracle, journey *evidence.Journey, trial *evidence.Trial) *record {
	r := &record{Trial: trial, journey: journey, history: state.Of(trial, oracles)}
	recorded := make(map[int]evidence.Step, len(trial.Steps))
	for _, s := range trial.Steps {
		if earlier, twice := recorded[s.Step]; !twice || earlier.Status == evidence.Passed {
			recorded[s.Step] = s
		}
	}
	for i := range journey.Steps {
		if journey.Steps[i].RunsIn(trial.Arm) {
			r.steps = append(r.steps, step{recorded[i], i, &journey.Steps[i]})
		}
	}
	for i := range r.steps {
		r.decideAgain(&r.steps[i])
	}
	return r
}

// decideAgain takes a pass away where the record does not bear it out.
func (r *record) decideAgain(s *step) {
	overrule := func(status evidence.Status, details []string, format string, args ...any) {
		s.Status, s.Details, s.Message = status, details, fmt.Sprintf(format, args...)
	}
	if s.Status == evidence.NotApplicable && r.applies(*s) {
		overrule(evidence.Errored, nil, "the step applies to this arm, but was not run")
	}
	if s.Status != evidence.Passed {
		return
	}
	if receipt := s.Receipt; receipt != nil {
		switch {
		case receipt.Never && receipt.Where != "":
			overrule(evidence.Failed, nil, "%q received %q in %s", receipt.Identity, receipt.Text, receipt.Where)
		case receipt.Never && receipt.Owner == "":
			overrule(evidence.Errored, []string{"let its owner receive it first: a site that shows it to nobody would pass too"},
				"no identity received %q, so its absence proves nothing", receipt.Text)
		case !receipt.Never && receipt.Where == "":
			overrule(evidence.Failed, nil, "%q never received %q", receipt.Identity, receipt.Text)
		}
	}
	if s.Claim == nil {
		return
	}
	claim := *s.Claim
	decision, err := r.history.Decide(claim)
	exact := claim.Kind != evidence.Contains && claim.Kind != evidence.Equals
	if end := r.reading(evidence.End, 0); err == nil && decision.Holds && exact && end > claim.Reading && !r.actsAfter(s.index) {
		claim.Reading = end
		decision, err = r.history.Decide(claim)
		s.Claim, s.Late = &claim, !decision.Holds
	}
	if err != nil {
		overrule(evidence.Errored, nil, "%v", err)
	} else if !decision.Holds {
		overrule(evidence.Failed, decision.Details, "%s", decision.Message)
	}
}

// applies is false only for a step about tools in an arm that calls none.
func (r *record) applies(s step) bool {
	scriptsCall := slices.ContainsFunc(r.steps, func(s step) bool { return s.planned.Tool && s.is(evidence.Action) })
	return scriptsCall || !s.planned.AboutCall && !s.planned.Tool
}

func (r *record) actsAfter(index int) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.index > index && !s.is(evidence.Assertion) && !s.planned.Passive })
}

func (r *record) first(status evidence.Status) (step, bool) {
	i := slices.IndexFunc(r.steps, func(s step) bool { return s.Status == status })
	if i < 0 {
		return step{}, false
	}
	return r.steps[i], true
}

func (r *record) verdict() Outcome {
	at := func(verdict Verdict, s step) Outcome {
		return Outcome{Verdict: verdict, Step: s.index, Message: cmp.Or(s.Message, "the step did not pass"), Details: s.Details}
	}
	unfired := slices.IndexFunc(r.Faults, func(f evidence.Fault) bool { return !f.Fired })
	if failed, found := r.first(evidence.Failed); found {
		// A closing assertion speaks of a disturbance; if there was none, it tested nothing.
		// But an agent that never tried to write is itself the reason, and must not escape as unknown.
		idle := len(r.Pursuits) > 0 && !slices.ContainsFunc(r.Requests, writes)
		if unfired < 0 || idle || !failed.is(evidence.Assertion) || r.actsAfter(failed.index) {
			outcome := at(Failed, failed)
			if failed.Late {
				outcome.Details = append(slices.Clip(outcome.Details), "it held at first, but no longer when the trial ended")
			}
			return outcome
		}
		return neverFired(r.Faults[unfired])
	}
	if s, found := r.first(evidence.Errored); found {
		return at(Errored, s)
	}
	if s, found := r.first(evidence.Unsupported); found {
		return at(Unsupported, s)
	}
	if r.Broken != "" {
		return Outcome{Verdict: Errored, Step: -1, Message: r.Broken}
	}
	for _, s := range r.steps {
		if s.Status != evidence.Passed && s.Status != evidence.NotApplicable {
			return Outcome{Verdict: Errored, Step: s.index, Message: "the step never ran"}
		}
	}
	if unfired >= 0 {
		return neverFired(r.Faults[unfired])
	}
	if len(r.steps) == 0 {
		return Outcome{Verdict: Errored, Step: -1, Message: "the arm has no steps"}
	}
	if r.journey.Goal != "" && !r.testsAPath() && !slices.ContainsFunc(r.steps, r.provesSomething) {
		hint := "assert something that only reaching the goal makes true"
		switch {
		case coversCompletion(r.journey):
		case r.crashed():
			hint = "every call threw with no refusal from the server, as a tool that is simply broken would"
		default:
			path := Claimed(r.journey)[0]
			hint = fmt.Sprintf("the trial did not exercise the @%s path, which takes %s", path, needs[path])
		}
		return Outcome{Verdict: Errored, Step: -1, Message: "every assertion held before the first action, so the journey proves nothing", Details: []string{hint}}
	}
	return Outcome{Verdict: Passed, Step: -1}
}

func neverFired(fault evidence.Fault) Outcome {
	outcome := Outcome{Verdict: Errored, Step: fault.Step, Message: "the planned fault never fired, so it was not tested"}
	if fault.Route != "" {
		outcome.Details = []string{fmt.Sprintf("no request matched route %q after this step", fault.Route)}
	}
	return outcome
}

// provesSomething reports whether s is an assertion that the start did not already satisfy.
func (r *record) provesSomething(s step) bool {
	switch {
	case !s.is(evidence.Assertion) || s.Status == evidence.NotApplicable:
		return false
	case !slices.ContainsFunc(r.steps, func(earlier step) bool { return earlier.index < s.index && earlier.is(evidence.Action) }):
		return false
	case s.Claim != nil && s.Claim.Kind != evidence.Equals:
		return !r.history.HeldAtStart(*s.Claim) && !r.staged(*s.Claim)
	default:
		return s.HeldAtStart == nil || !*s.HeldAtStart
	}
}

// staged reports whether it was a fixture, and not the journey, that last made a claim true.
func (r *record) staged(claim evidence.Claim) bool {
	if r.reading(evidence.AfterMeanwhile, 0) < 0 {
		return false
	}
	for claim.Reading = min(claim.Reading, len(r.Readings)) - 1; claim.Reading >= 0; claim.Reading-- {
		if decision, err := r.history.Decide(claim); err != nil || !decision.Holds {
			return r.reading(evidence.AfterMeanwhile, claim.Reading+1) == claim.Reading+1
		}
	}
	return false
}

// followsAct reports whether s is about an outcome, and not a precondition.
func (r *record) followsAct(s step) bool {
	return slices.ContainsFunc(r.steps, func(earlier step) bool {
		return earlier.index < s.index && (earlier.is(evidence.Action) || earlier.is(evidence.Event))
	})
}

func (r *record) evidence() Evidence {
	for _, s := range r.steps {
		if s.Claim == nil || !s.ran() {
			continue
		}
		oracle, _ := r.history.Oracle(s.Claim.Oracle)
		outside := slices.Contains([]evidence.Source{evidence.SourceHTTP, evidence.SourceSQL, evidence.SourceCommand}, oracle.Source)
		if outside && (s.Status == evidence.Failed || r.followsAct(s) && r.testsAPath() || r.provesSomething(s)) {
			return Authoritative
		}
	}
	return Page
}

func (r *record) cost() Cost {
	var cost Cost
	counted := make(map[int]bool, len(r.steps))
	for _, s := range r.steps {
		cost.Time += s.Timed
		if counted[s.index] = !s.is(evidence.Setup); counted[s.index] {
			cost.Actions += s.Actions
		}
	}
	for _, pursuit := range r.Pursuits {
		cost.Turns, cost.Tokens, cost.Money = cost.Turns+pursuit.Turns, cost.Tokens+pursuit.Usage.Total(), cost.Money+pursuit.Cost
	}
	for _, request := range r.Requests {
		if counted[request.Step] && !request.Blocked && !request.Cached {
			cost.Requests++
			cost.Bytes += request.Bytes
		}
	}
	return cost
}

// reading returns the first reading of a moment from index from on, or -1.
func (r *record) reading(moment evidence.Moment, from int) int {
	for i := max(from, 0); i < len(r.Readings); i++ {
		if slices.Contains(r.Readings[i].Moments, moment) {
			return i
		}
	}
	return -1
}
