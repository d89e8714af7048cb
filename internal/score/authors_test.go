package score

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

// acted assesses one trial, written as steps of a few words each: what acts, then what came of it.
// Oracles are read where a trial reads them: around each call, and for the closing assertion.
func acted(t *testing.T, script string) *Assessment {
	t.Helper()
	journey := evidence.Journey{ID: "buy", Name: "Buy", Goal: "Buy a mug", Cells: []evidence.Cell{{Client: "chromium", Arms: []evidence.Arm{evidence.After}}}}
	trial := &evidence.Trial{Journey: "buy", Client: "chromium", Repeat: 1, Arm: evidence.After, StartedAt: today}
	trial.Tools = []evidence.Tool{buyTool, {Name: "look", Description: "Tells the stock", ReadOnly: true, Origin: evidence.Native}}
	records := map[string][]json.RawMessage{"orders": nil, "cart": {[]byte(`{"id":7}`)}}
	var now time.Duration
	tick := func() time.Duration { now += time.Second; return now }
	read := func(moment evidence.Moment) {
		n := len(trial.States)
		trial.States = append(trial.States, evidence.State{Oracle: "orders", Records: records["orders"]}, evidence.State{Oracle: "cart", Records: records["cart"]})
		trial.Readings = append(trial.Readings, evidence.Reading{Step: len(trial.Steps), At: tick(), Moments: []evidence.Moment{moment}, States: []int{n, n + 1}})
	}
	read(evidence.Start)
	claim := evidence.Claim{Kind: evidence.Gained, Oracle: "orders", Count: 1}
	for line := range strings.SplitSeq(script, "; ") {
		words := strings.Fields(line)
		step := evidence.Step{Step: len(trial.Steps), Status: evidence.Passed, At: tick(), Actions: 1}
		planned := evidence.PlannedStep{Kind: evidence.Action, Text: "I " + words[0] + ` "it"`}
		var made *evidence.Call
		switch words[0] {
		case "buy", "look":
			read(evidence.BeforeCall)
			planned.Tool = true
			made = &evidence.Call{Step: step.Step, Tool: words[0], Origin: evidence.Native, Input: []byte("{}"), Output: []byte(`{"order":"A-1"}`), Outcome: evidence.Succeeded, At: tick()}
		case "agent":
			journey.Agent, trial.Pursuits = true, []evidence.Pursuit{{Step: step.Step}}
		case "approve":
			read(evidence.BeforeAnswer)
			planned.Kind = evidence.Event
			trial.Confirmations = []evidence.Confirmation{{Asked: step.Step - 1, Answered: step.Step, Answer: evidence.Approved, By: evidence.ByUser}}
		case "read":
			step.Actions, claim = 0, evidence.Claim{Kind: evidence.Equals, Oracle: "cart", Path: "$[0].id", Value: "7"}
		case "custom":
			step.Actions = 0
		}
		for _, word := range words[1:] {
			switch word {
			case "posts", "queues":
				status := map[string]int{"posts": 200, "queues": 202}[word]
				trial.Requests = append(trial.Requests, evidence.Request{Step: step.Step, Method: "POST", URL: origin + "/api", Status: status, At: tick()})
			case "orders", "cart":
				records[word] = append(records[word], []byte(`{"id":1}`))
			case "answers":
				made.Output = []byte(`{"items":[{"id":7}]}`)
			default:
				made.Outcome = evidence.Outcome(word)
			}
		}
		step.Duration = tick() - step.At
		journey.Steps, trial.Steps = append(journey.Steps, planned), append(trial.Steps, step)
		if made != nil {
			made.Duration = now - made.At
			trial.Calls = append(trial.Calls, *made)
			read(evidence.AfterCall)
		}
	}
	read(evidence.End)
	claim.Reading = len(trial.Readings) - 1
	journey.Steps = append(journey.Steps, evidence.PlannedStep{Kind: evidence.Assertion, Text: fmt.Sprintf("oracle %q", claim.Oracle)})
	trial.Steps = append(trial.Steps, evidence.Step{Step: len(trial.Steps), Status: evidence.Passed, At: tick(), Claim: &claim})

	run := evidence.Run{Kind: evidence.KindRun, StartedAt: today, Plan: evidence.Plan{Trials: 1, Shard: evidence.Shard{Index: 1, Count: 1}, Journeys: []evidence.Journey{journey}}}
	run.Environment = evidence.Environment{BaseURL: origin, Oracles: []evidence.Oracle{{Name: "orders", Source: evidence.SourceHTTP}, {Name: "cart", Source: evidence.SourceHTTP}}}
	out, err := bundle.Create(t.TempDir(), run, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(out.Add(trial), out.Seal(nil)); err != nil {
		t.Fatal(err)
	}
	return Assess(offered(t, out.Dir), today)
}

func TestOnlyTheToolsWorkEarnsCompletion(t *testing.T) {
	// A script that earns nothing has the reason beside it.
	for script, doubt := range map[string]string{
		"buy posts orders":                        "",
		"open; buy orders":                        "",
		"buy posts orders; click":                 "",
		"click posts cart; buy posts orders":      "",
		"buy asked; approve posts orders":         "",
		"fill; buy asked; approve posts orders":   "",
		"buy queues; look orders":                 "",
		"open; agent posts orders":                "",
		"buy interrupted posts orders; buy posts": "",
		"look answers; read":                      "",

		"buy threw; click posts orders":      "no call of a tool succeeded",
		"buy refused; click posts orders":    "no call of a tool succeeded",
		"buy threw; approve posts orders":    "no call of a tool succeeded",
		"buy; click posts orders":            "`I click \"it\"` may be what changed",
		"click posts orders; buy":            "I click",
		"click; buy orders":                  "I click",
		"click queues; buy posts orders":     "I click",
		"buy posts cart; click posts orders": "I click",
		"buy posts cart; open orders":        "I open",
		"buy; custom orders":                 "I custom",
		"agent; click posts orders":          "I click",
		"look; click posts orders":           "I click",
		"look; read":                         "may be what found the answer",
	} {
		t.Run(script, func(t *testing.T) {
			a := acted(t, script)
			if doubt == "" {
				expect(t, a, "agent.completion", method.Pass, "")
				return
			}
			expect(t, a, "agent.completion", method.Unknown, doubt)
			if got := fmt.Sprint(findingOf(a, "agent.interoperability"), findingOf(a, "q4")); strings.Contains(got, "tools worked") || !strings.Contains(got, "no verified journey completed it") {
				t.Error(got)
			}
		})
	}
}

func TestAFalseReadOnlyHintIsNamedAndNotBelieved(t *testing.T) {
	const named = `tool "look" changed state, so its readOnlyHint is false`
	for _, script := range []string{"look posts orders", "look orders", "open; look posts orders", "buy posts orders; look posts cart"} {
		a := acted(t, script)
		expect(t, a, "agent.completion", method.Pass, named)
		expect(t, a, "q6", method.Unknown, named)
		expect(t, a, "q6", method.Unknown, "WebMCP tool look may write")
		if got := fmt.Sprint(findingOf(a, "q4")); !strings.Contains(got, named) {
			t.Errorf("%s: %s", script, got)
		}
	}
	for _, script := range []string{"buy queues; look posts orders", "look posts; buy posts orders", "look posts; click posts orders"} {
		if got := fmt.Sprint(findingOf(acted(t, script), "q6")); strings.Contains(got, "look") {
			t.Errorf("%s: %s", script, got)
		}
	}
}
