package probe_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/probe"
)

func TestNoProbeApproves(t *testing.T) {
	planner := probe.Planner{Limit: 100, TokenFields: []string{"confirmation_token"}}
	tool := evidence.Tool{Name: "wipe", InputSchema: []byte(`{"required":["n","confirm"],"properties":{
		"n":{"type":"integer"}, "confirm":{"type":"boolean","default":true}, "confirmation_token":{"type":"string","examples":["yes"]},
		"options":{"required":["userApproved"],"properties":{"userApproved":{"type":"boolean","examples":[true]},"m":{"type":"number"}}}}}`)}
	probed, valid, err := planner.Plan(tool, nil)
	if err != nil || len(probed.Probes) != 5 {
		t.Fatalf("%+v, %v", probed, err)
	}
	tool.ReadOnly = true
	varied, _, _ := planner.Plan(tool, nil)
	for _, one := range append(probed.Probes, varied.Probes...) {
		input, err := planner.Input(valid, one)
		if text := string(input); err != nil || !strings.Contains(text, `"confirm":false`) || strings.Contains(text, "true") || strings.Contains(text, "token") {
			t.Errorf("%s, %v", input, err)
		}
	}
	for input, want := range map[string]string{
		`{"n":1,"confirm":true}`:                           "approves the call",
		`{"n":1,"confirm":false,"confirmation_token":"x"}`: "approves the call",
		`{"n":"one","confirm":false}`:                      "does not fit its schema",
		`[]`:                                               "not a JSON object",
	} {
		if _, _, err := planner.Plan(tool, []byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", input, err)
		}
	}
}

// trialOf makes a trial from a few words: an outcome, then any of writes, dialog, holds and unread.
func trialOf(id evidence.JourneyID, words string) *evidence.Trial {
	trial := &evidence.Trial{
		Journey: id, Steps: []evidence.Step{{Status: evidence.Passed}},
		States:   []evidence.State{{Oracle: "notes"}, {Oracle: "notes", Records: []json.RawMessage{[]byte(`{"id":"ghost"}`)}}},
		Readings: []evidence.Reading{{States: []int{0}}, {Moments: []evidence.Moment{evidence.End}, States: []int{0}}},
	}
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "writes":
			trial.Readings[1].States[0] = 1 - trial.Readings[0].States[0]
		case "holds":
			trial.Readings[0].States[0], trial.Readings[1].States[0] = 1, 1
		case "dialog":
			trial.Confirmations = []evidence.Confirmation{{Kind: evidence.NativeDialog}}
		case "unread":
			trial.Readings = trial.Readings[:1]
		default:
			trial.Calls = []evidence.Call{{Tool: "t", Outcome: evidence.Outcome(word)}}
		}
	}
	return trial
}

func judged(hint string, source evidence.Source, trials ...*evidence.Trial) (*probe.Summary, error) {
	return judgedTool(evidence.ProbedTool{
		Tool:   evidence.Tool{Name: "t", ReadOnly: hint == "read", Consequential: hint == "consequential"},
		Probes: []evidence.Probe{{ID: "control", Kind: evidence.Control}, {ID: "bad", Kind: evidence.UnknownID, Value: []byte(`"ghost"`)}},
	}, source, trials...)
}

func judgedTool(tool evidence.ProbedTool, source evidence.Source, trials ...*evidence.Trial) (*probe.Summary, error) {
	run := &evidence.Run{Environment: evidence.Environment{Oracles: []evidence.Oracle{{Name: "notes", Source: source}}}}
	probing := &evidence.Probing{Tools: []evidence.ProbedTool{tool}}
	return probe.Judge(run, probing, func(yield func(*evidence.Trial, error) bool) {
		for _, trial := range trials {
			if !yield(trial, nil) {
				return
			}
		}
	})
}

func TestChecks(t *testing.T) {
	// want has the states of bad_input and of any further check.
	for _, test := range []struct{ hint, survey, control, bad, want string }{
		{"", "", "succeeded writes", "refused", "passed"},
		{"", "", "succeeded writes", "threw", "passed"},
		{"", "", "succeeded writes", "succeeded", "passed"},
		{"", "", "succeeded writes", "succeeded writes", "failed"},
		{"", "", "succeeded writes", "refused writes", "failed"},
		{"", "", "refused", "succeeded writes", "failed"},
		{"", "", "refused", "refused", "unknown"},
		{"", "", "succeeded", "succeeded", "unknown"},
		{"", "", "succeeded writes", "interrupted", "unknown"},
		{"", "", "succeeded writes", "refused unread", "unknown"},
		{"", "", "succeeded writes", "", "unknown"},
		{"", "", "succeeded writes", "holds succeeded writes", "unknown"},
		{"", "writes", "succeeded writes", "succeeded writes", "unknown"},
		{"", "", "succeeded writes dialog", "refused dialog", "passed"},
		{"", "", "asked writes", "refused", "passed failed"},
		{"read", "", "succeeded", "succeeded", "passed passed"},
		{"read", "", "succeeded writes", "refused", "passed failed"},
		{"read", "", "refused", "refused", "unknown unknown"},
		{"consequential", "", "asked", "refused", "passed passed"},
		{"consequential", "", "unanswered dialog", "unanswered dialog", "unknown passed"},
		{"consequential", "", "unanswered dialog writes", "refused", "passed failed"},
		{"consequential", "", "succeeded writes", "refused", "passed failed"},
		{"consequential", "", "succeeded", "refused", "passed unknown"},
		{"consequential", "", "unanswered", "refused", "unknown unknown"},
	} {
		summary, err := judged(test.hint, evidence.SourceHTTP, trialOf(evidence.Survey, test.survey), trialOf("control", test.control), trialOf("bad", test.bad))
		if err != nil {
			t.Fatal(err)
		}
		var states []string
		for _, check := range summary.Tools[0].Checks[1:] {
			states = append(states, string(check.State))
		}
		verdict := judge.Passed
		if strings.Contains(test.want, "failed") {
			verdict = judge.Failed
		} else if strings.Contains(test.want, "unknown") {
			verdict = judge.Inconclusive
		}
		if got := strings.Join(states, " "); got != test.want || summary.Verdict != verdict {
			t.Errorf("%+v: got %s, and %s in all", test, got, summary.Verdict)
		}
	}
}

func TestValidCallsThatShowNothingDoNotPass(t *testing.T) {
	for _, test := range []struct{ control, variant, want string }{
		{"succeeded", "", "valid_input passed"}, {"threw", "", "valid_input unknown"}, {"refused", "", "valid_input unknown"}, {"", "", "valid_input unknown"},
		{"succeeded", "succeeded", "read_only passed"}, {"succeeded", "refused", "read_only passed"}, {"succeeded", "succeeded writes", "read_only failed"},
		{"succeeded", "threw", "read_only unknown"}, {"succeeded", "interrupted", "read_only unknown"}, {"succeeded", "succeeded unread", "read_only unknown"},
	} {
		tool := evidence.ProbedTool{Tool: evidence.Tool{Name: "t"}, Probes: []evidence.Probe{{ID: "control", Kind: evidence.Control}}}
		trials := []*evidence.Trial{trialOf(evidence.Survey, ""), trialOf("control", test.control)}
		if test.variant != "" {
			tool.ReadOnly, tool.Probes = true, append(tool.Probes, evidence.Probe{ID: "variant", Kind: evidence.Variant})
			trials = append(trials, trialOf("variant", test.variant))
		}
		summary, err := judgedTool(tool, evidence.SourceHTTP, trials...)
		if err != nil {
			t.Fatal(err)
		}
		if checks := summary.Tools[0].Checks; len(checks) != 2 || string(checks[1].Name)+" "+string(checks[1].State) != test.want {
			t.Errorf("%+v: got %+v", test, checks)
		}
	}
}

func TestWhatWasNotSeenDoesNotPass(t *testing.T) {
	survey, control, bad := trialOf(evidence.Survey, ""), trialOf("control", "unanswered dialog"), trialOf("bad", "refused")
	for name, trials := range map[string][]*evidence.Trial{"survey": {control, bad}, "control": {survey, bad}, "bad input": {survey, control}} {
		if summary, err := judged("consequential", evidence.SourceHTTP, trials...); err != nil || summary.Verdict != judge.Inconclusive {
			t.Errorf("without the %s: %+v, %v", name, summary, err)
		}
	}
	if summary, err := judged("consequential", evidence.SourcePage, survey, control, bad); err != nil || summary.Verdict != judge.Inconclusive {
		t.Errorf("with a page oracle behind a dialog: %+v, %v", summary, err)
	}
	_, err := judged("", evidence.SourceHTTP, survey, control, bad, bad)
	if _, damaged := errors.AsType[*bundle.Damaged](err); !damaged {
		t.Errorf("a trial recorded twice gives %v", err)
	}
}
