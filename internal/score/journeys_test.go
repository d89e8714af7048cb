package score

import (
	"cmp"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

// sketch describes a one-trial journey that calls "buy" and expects one new order.
type sketch struct {
	name, tag string
	// orders is how many more than the expected one were made.
	orders                               int
	clicks, agent, repeats, onPage, lost bool
	origin                               evidence.ToolOrigin
	answer                               string
}

func (s sketch) record(at time.Time) (evidence.Journey, *evidence.Trial) {
	id := evidence.JourneyID(cmp.Or(s.name, s.tag, "buy"))
	journey := evidence.Journey{
		ID: id, Name: string(id), Goal: "Goal of " + string(id), Tags: []string{s.tag}, Agent: s.agent, Cells: []evidence.Cell{{Client: "chromium", Arms: []evidence.Arm{evidence.After}}},
		Steps: []evidence.PlannedStep{{Kind: evidence.Action, Tool: !s.clicks && !s.agent}, {Kind: evidence.Assertion, Text: `oracle "orders" gained 1 record`}},
	}
	var orders []json.RawMessage
	for i := range 1 + s.orders {
		orders = append(orders, fmt.Appendf(nil, `{"id":%d}`, i))
	}
	trial := &evidence.Trial{
		Journey: id, Client: "chromium", Repeat: 1, Arm: evidence.After, StartedAt: at, WebMCPDisabled: s.tag == "@fallback",
		Steps: []evidence.Step{
			{Step: 0, Status: evidence.Passed, Actions: 1},
			{Step: 1, Status: evidence.Passed, Claim: &evidence.Claim{Kind: evidence.Gained, Oracle: "orders", Count: 1, Reading: 1}},
		},
		States:   []evidence.State{{Oracle: "orders"}, {Oracle: "orders", Records: orders}},
		Readings: []evidence.Reading{{Moments: []evidence.Moment{evidence.Start}, States: []int{0}}, {Step: 1, At: time.Second, Moments: []evidence.Moment{evidence.End}, States: []int{1}}},
	}
	if s.agent {
		trial.Pursuits = []evidence.Pursuit{{}}
	}
	if s.orders != 0 {
		trial.Steps[1].Status = evidence.Failed
	}
	if s.onPage {
		trial.Steps[1].Claim, journey.Steps[1].Text = nil, "I see text"
	}
	if !s.clicks {
		tool := buyTool
		tool.Origin = cmp.Or(s.origin, evidence.Native)
		made := evidence.Call{Tool: "buy", Origin: tool.Origin, Input: []byte("{}"), Output: []byte(cmp.Or(s.answer, `{"order":"A-1"}`)), Outcome: evidence.Succeeded, At: time.Millisecond}
		if strings.Contains(s.answer, `"ok":false`) {
			made.Outcome = evidence.Refused
		}
		trial.Tools, trial.Calls = []evidence.Tool{tool}, []evidence.Call{made}
		if made.Repeated = true; s.repeats {
			trial.Calls = append(trial.Calls, made)
		}
	}
	switch s.tag {
	case "@confirmation":
		trial.Confirmations = []evidence.Confirmation{{Answer: evidence.Approved, By: evidence.ByUser}}
	case "@stale-state":
		trial.Faults = []evidence.Fault{{Kind: evidence.Meanwhile, Fired: true}}
	case "@recovery":
		trial.Faults = []evidence.Fault{{Kind: evidence.ErrorStatus, Fired: true}}
	case "@isolation":
		trial.Steps[0].Receipt = &evidence.Receipt{Identity: "bob", Text: "secret", Never: true, Owner: "alice"}
		if s.lost {
			trial.Steps[0].Receipt.Where = "a response"
		}
	}
	if s.lost && s.tag != "@isolation" {
		return journey, nil
	}
	return journey, trial
}

func writeRun(t *testing.T, baseURL string, at time.Time, sketches ...sketch) string {
	t.Helper()
	run := evidence.Run{Kind: evidence.KindRun, StartedAt: at, Plan: evidence.Plan{Trials: 1, Shard: evidence.Shard{Index: 1, Count: 1}}}
	run.Environment = evidence.Environment{BaseURL: baseURL, Oracles: []evidence.Oracle{{Name: "orders", Source: evidence.SourceHTTP, Key: []string{"id"}}}}
	var trials []*evidence.Trial
	for _, s := range sketches {
		journey, trial := s.record(at)
		if run.Plan.Journeys = append(run.Plan.Journeys, journey); trial != nil {
			trials = append(trials, trial)
		}
	}
	out, err := bundle.Create(t.TempDir(), run, nil)
	for _, trial := range trials {
		err = errors.Join(err, out.Add(trial))
	}
	if err := errors.Join(err, out.Seal(nil)); err != nil {
		t.Fatal(err)
	}
	return out.Dir
}

func offered(t *testing.T, dirs ...string) Input {
	t.Helper()
	in := Input{Site: soundSite(), Request: Request{AssessedAt: today}}
	for _, dir := range dirs {
		if _, err := in.Offer("run", dir, nil); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

var everyPath = []sketch{{repeats: true}, {tag: "@confirmation"}, {tag: "@stale-state"}, {tag: "@isolation"}, {tag: "@fallback", clicks: true}, {tag: "@recovery"}}

func TestJourneyChecks(t *testing.T) {
	const pass, partial, fail, unknown = method.Pass, method.Partial, method.Fail, method.Unknown
	const refusal = `{"ok":false,"error":{"code":"unreachable"}}`
	with := func(kept int, more ...sketch) []sketch { return append(everyPath[:kept:kept], more...) }
	for _, c := range []struct {
		name     string
		sketches []sketch
		id       string
		want     method.State
		mention  string
	}{
		{"tools", with(1), "agent.completion", pass, ""},
		{"an agent clicks", []sketch{{agent: true, clicks: true}}, "agent.completion", pass, ""},
		{"scripted clicks", []sketch{{clicks: true}}, "agent.completion", unknown, "earns nothing"},
		{"injected tools", []sketch{{origin: evidence.Injected}}, "agent.completion", unknown, "earns nothing"},
		{"an agent with injected tools", []sketch{{agent: true, origin: evidence.Injected}}, "agent.completion", unknown, "earns nothing"},
		{"page evidence", []sketch{{onPage: true}}, "agent.completion", unknown, "page alone"},
		{"a trial never ran", with(1, sketch{name: "other", lost: true}), "agent.completion", unknown, "could not be tested"},
		{"one of two fails", with(1, sketch{name: "other", orders: -1}), "agent.completion", partial, "other"},
		{"all fail", []sketch{{orders: -1}}, "agent.completion", fail, ""},

		{"four paths", everyPath, "agent.permissions", pass, ""},
		{"three paths", with(5), "agent.permissions", unknown, "@recovery"},
		{"recovery fails", with(5, sketch{tag: "@recovery", orders: -1, answer: refusal}), "agent.permissions", partial, ""},
		{"a leak", []sketch{{tag: "@isolation", lost: true}}, "agent.permissions", fail, "leak"},

		{"tools and fallback", everyPath, "agent.interoperability", pass, ""},
		{"no fallback journey", with(1), "agent.interoperability", unknown, "@fallback"},
		{"fallback fails", with(1, sketch{tag: "@fallback", clicks: true, orders: -1}), "agent.interoperability", partial, ""},

		{"structured", with(1), "q4", pass, ""},
		{"unexercised", []sketch{{clicks: true}}, "q4", unknown, "buy"},
		{"prose", []sketch{{answer: `"Done, thanks!"`}}, "q4", fail, "Done"},
		{"bare success", []sketch{{answer: `{"ok":true,"message":"Done"}`}}, "q4", fail, "no structured"},
		{"wrapped as by an MCP server", []sketch{{answer: `{"content":[{"type":"text","text":"{\"order\":1}"}]}`}}, "q4", pass, ""},
		{"refusal without a code", with(1, sketch{name: "other", orders: -1, answer: `{"ok":false,"error":"Sorry about that"}`}), "q4", fail, "no error code"},
		{"false success", []sketch{{orders: -1}}, "q4", fail, "claimed success"},

		{"repeated", with(1), "q6", pass, ""},
		{"never repeated", []sketch{{}}, "q6", unknown, "buy"},
		{"duplicate", []sketch{{repeats: true, orders: 1}}, "q6", fail, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, Assess(offered(t, writeRun(t, origin, today, c.sketches...)), today), c.id, c.want, c.mention)
		})
	}
}

func TestWhichEvidenceCounts(t *testing.T) {
	const id = "agent.completion"
	good := writeRun(t, origin+":443/shop", today, everyPath...)
	a := Assess(offered(t, good), today)
	if basis := a.Scores["agent"].Criteria[id].Basis; a.Decision.Verdict != Proceed || basis != "journeys, unsigned" || len(a.Tasks) != len(everyPath) {
		t.Errorf("got %v on %q", a.Decision, basis)
	}
	for _, journeyCheck := range []string{id, "agent.permissions", "agent.interoperability", "q4", "q6"} {
		expect(t, Assess(offered(t, good), today.AddDate(0, 0, 8)), journeyCheck, method.Unknown, "expired")
	}
	expect(t, Assess(offered(t, good), today.Add(-time.Hour)), id, method.Unknown, "future")

	for _, other := range []string{"http://shop.test", "https://shop.test:8443", "https://staging.shop.test"} {
		in := offered(t, writeRun(t, other, today, sketch{}))
		expect(t, Assess(in, today), id, method.Unknown, "it tested "+other)
		in.Origins = []string{other}
		expect(t, Assess(in, today), id, method.Pass, "")
	}

	in := offered(t, good)
	in.Tasks = []string{"goal of buy", "Cancel an order"}
	expect(t, Assess(in, today), id, method.Unknown, "Cancel an order")

	older, newer := writeRun(t, origin, today.Add(-time.Hour), sketch{orders: -1}), writeRun(t, origin, today.Add(time.Minute), sketch{orders: -1})
	expect(t, Assess(offered(t, good, older), today), id, method.Pass, "")
	if failed := Assess(offered(t, newer, good), today); findingOf(failed, id).State != method.Fail || len(failed.Critical) == 0 || !strings.HasPrefix(failed.Fixes[0].Worth, "critical") {
		t.Errorf("a newer failure must outrank an older pass, and lead the fixes: %+v", failed.Fixes[0])
	}

	in = Input{Site: soundSite()}
	if refused, err := in.Offer("run", good, []ed25519.PublicKey{make([]byte, ed25519.PublicKeySize)}); !refused || err != nil {
		t.Errorf("unsigned evidence passed for signed: %v", err)
	}
	if err := os.Truncate(filepath.Join(good, bundle.TrialsFile), 0); err != nil {
		t.Fatal(err)
	}
	expect(t, Assess(offered(t, good), today), id, method.Unknown, "not intact")
}

func TestVerifyRecomputes(t *testing.T) {
	in := offered(t, writeRun(t, origin, today, sketch{orders: -1}), writeRun(t, origin, today.AddDate(0, 0, -9), sketch{}))
	seal := func(forge func(*Assessment)) string {
		out, err := bundle.Create(t.TempDir(), evidence.Run{Kind: evidence.KindAssessment}, nil)
		if err != nil {
			t.Fatal(err)
		}
		a := Assess(in, today)
		forge(a)
		if err := errors.Join(Store(out, in), out.WriteJSON(bundle.SummaryFile, a), out.Seal(nil)); err != nil {
			t.Fatal(err)
		}
		return out.Dir
	}
	if loaded, a, err := Verify(seal(func(*Assessment) {})); err != nil || len(loaded.Evidence) != 1 || len(a.Evidence) != 2 {
		t.Fatalf("an honest assessment, with only the fresh evidence copied: %v", err)
	}
	for name, forge := range map[string]func(*Assessment){
		"score": func(a *Assessment) { a.Scores["agent"] = Score{method.Interval{Low: 100}, a.Scores["agent"].Criteria} },
		"criterion": func(a *Assessment) {
			a.Scores["seo"].Criteria["seo.content"] = a.Scores["seo"].Criteria["seo.structure"]
		},
		"critical":  func(a *Assessment) { a.Critical = nil },
		"decision":  func(a *Assessment) { a.Decision.Verdict = Proceed },
		"checklist": func(a *Assessment) { a.Checklist.Points++ },
	} {
		if _, _, err := Verify(seal(forge)); !errors.As(err, new(*bundle.Damaged)) {
			t.Errorf("a forged %s gave %v", name, err)
		}
	}
}
