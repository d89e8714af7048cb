package judge

import (
	"encoding/json"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// recording writes a journey and its trial together. Every step is recorded as
// passed, so each failure in these tests is the judge's own.
type recording struct {
	oracle  evidence.Oracle
	journey evidence.Journey
	trial   evidence.Trial
	now     time.Duration
}

func start(tags ...string) *recording {
	r := &recording{
		oracle:  evidence.Oracle{Name: "orders", Source: evidence.SourceHTTP, Key: []string{"id"}},
		journey: evidence.Journey{Goal: "goal", Tags: tags},
		trial:   evidence.Trial{Arm: evidence.After, Tools: []evidence.Tool{{Name: "buy", Consequential: true}, {Name: "search", ReadOnly: true}, {Name: "filter"}}},
	}
	return r.orders().read(evidence.Start)
}

func (r *recording) tick() time.Duration { r.now += time.Second; return r.now }

func (r *recording) next() int { return len(r.journey.Steps) }

func (r *recording) with(edit func(*recording)) *recording { edit(r); return r }

// orders sets what the oracle holds from now on.
func (r *recording) orders(records ...string) *recording {
	state := evidence.State{Oracle: "orders"}
	for _, record := range records {
		state.Records = append(state.Records, json.RawMessage(record))
	}
	r.trial.States = append(r.trial.States, state)
	return r
}

func (r *recording) read(moments ...evidence.Moment) *recording {
	r.trial.Readings = append(r.trial.Readings, evidence.Reading{Step: r.next(), At: r.tick(), Moments: moments, States: []int{len(r.trial.States) - 1}})
	return r
}

func (r *recording) step(planned evidence.PlannedStep, record evidence.Step) *recording {
	record.Step, record.At = r.next(), r.tick()
	if record.Status == "" {
		record.Status = evidence.Passed
	}
	r.journey.Steps, r.trial.Steps = append(r.journey.Steps, planned), append(r.trial.Steps, record)
	return r
}

func (r *recording) click() *recording {
	return r.step(evidence.PlannedStep{Kind: evidence.Action}, evidence.Step{Actions: 1})
}

func (r *recording) open() *recording {
	return r.step(evidence.PlannedStep{Kind: evidence.Action, Text: `I open "/orders"`}, evidence.Step{Actions: 1})
}

func (r *recording) readResult() *recording {
	return r.step(evidence.PlannedStep{Kind: evidence.Action, Passive: true}, evidence.Step{})
}

func (r *recording) answered(status int) *recording {
	r.trial.Requests = append(r.trial.Requests, evidence.Request{Step: r.next() - 1, Method: "POST", Status: status, At: r.now})
	return r
}

func (r *recording) call(tool string, outcome evidence.Outcome, moments ...evidence.Moment) *recording {
	r.read(append(moments, evidence.BeforeCall)...).step(evidence.PlannedStep{Kind: evidence.Action, Tool: true}, evidence.Step{Actions: 1})
	r.trial.Calls = append(r.trial.Calls, evidence.Call{Step: r.next() - 1, Tool: tool, Outcome: outcome, At: r.now, Duration: time.Millisecond})
	return r
}

func (r *recording) repeat(outcome evidence.Outcome) *recording {
	r.call(r.trial.Calls[len(r.trial.Calls)-1].Tool, outcome)
	r.trial.Calls[len(r.trial.Calls)-1].Repeated = true
	return r
}

func (r *recording) ask() *recording {
	r.trial.Confirmations = append(r.trial.Confirmations, evidence.Confirmation{Asked: r.next(), Answered: -1})
	return r.call("buy", evidence.Asked, evidence.BeforeConfirming)
}

func (r *recording) answer(answer evidence.Answer, by evidence.Actor) *recording {
	confirmation := &r.trial.Confirmations[len(r.trial.Confirmations)-1]
	confirmation.Answered, confirmation.Answer, confirmation.By = r.next(), answer, by
	return r.read(evidence.BeforeAnswer).step(evidence.PlannedStep{Kind: evidence.Event}, evidence.Step{Actions: 1})
}

func (r *recording) fault(kind evidence.FaultKind, fired bool) *recording {
	r.trial.Faults = append(r.trial.Faults, evidence.Fault{Step: r.next(), Kind: kind, Fired: fired})
	return r.step(evidence.PlannedStep{Kind: evidence.Event}, evidence.Step{})
}

func (r *recording) meanwhile(records ...string) *recording {
	return r.read(evidence.BeforeMeanwhile).orders(records...).read(evidence.AfterMeanwhile).fault(evidence.Meanwhile, true)
}

func (r *recording) assert(record evidence.Step) *recording {
	return r.step(evidence.PlannedStep{Kind: evidence.Assertion}, record)
}

func (r *recording) see() *recording { return r.assert(evidence.Step{HeldAtStart: new(false)}) }

func (r *recording) claim(kind evidence.ClaimKind, count int) *recording {
	r.read(evidence.Checked)
	return r.assert(evidence.Step{Claim: &evidence.Claim{Kind: kind, Oracle: "orders", Count: count, Reading: len(r.trial.Readings) - 1}})
}

func (r *recording) judge() Outcome {
	r.read(evidence.AfterDecline, evidence.End)
	return Trial([]evidence.Oracle{r.oracle}, &r.journey, &r.trial)
}
