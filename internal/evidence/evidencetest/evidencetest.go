// Package evidencetest makes up runs for the tests of code that reads bundles.
package evidencetest

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// Start is when made-up runs begin.
var Start = time.Date(2027, 1, 1, 10, 0, 0, 0, time.UTC)

// Run is a plan of paired journeys, each of which places one order.
type Run struct {
	evidence.Run
	// Edit changes a trial that would otherwise pass. Returning false drops it.
	Edit func(*evidence.Trial) bool
}

// New plans journeys task-1 to task-N, in build b1 of environment staging.
func New(tasks, trials int) *Run {
	run := evidence.Run{
		Format: evidence.Format, Kind: evidence.KindRun, Version: "test", StartedAt: Start, Workers: 1,
		Environment: evidence.Environment{
			Name: "staging", BaseURL: "https://shop.example", Build: "b1", Isolation: evidence.IsolationPerTrial, HasReset: true,
			Authorization: evidence.Authorization{By: "qa@example.com"},
			Oracles:       []evidence.Oracle{{Name: "orders", Source: evidence.SourceHTTP, Key: []string{"id"}}},
			Deployments:   []evidence.Deployment{{Arm: evidence.Before, BaseURL: "https://shop.example"}, {Arm: evidence.After, BaseURL: "https://shop.example"}},
		},
		Clients: []evidence.Client{{Name: "chromium", Product: "Chrome/156", WebMCP: "native", Viewport: "1280x720"}},
		Plan:    evidence.Plan{Digest: "sha256:plan", Seed: 1, Trials: trials, Shard: evidence.Shard{Index: 1, Count: 1}},
	}
	for n := 1; n <= tasks; n++ {
		id := evidence.JourneyID(fmt.Sprintf("task-%d", n))
		run.Plan.Journeys = append(run.Plan.Journeys, evidence.Journey{
			ID: id, Task: id, Name: fmt.Sprintf("Task %d", n), File: "features/shop.feature", Line: 10 * n, Goal: "Buy a kettle", Contract: "sha256:contract",
			Cells: []evidence.Cell{{Client: "chromium", Arms: []evidence.Arm{evidence.Before, evidence.After}}},
			Steps: []evidence.PlannedStep{
				{Keyword: "When", Text: `I click button "Buy"`, Line: 10*n + 1, Kind: evidence.Action, Arm: evidence.Before},
				{Keyword: "And", Text: `I call tool "buy"`, Line: 10*n + 2, Kind: evidence.Action, Arm: evidence.After, Tool: true},
				{Keyword: "Then", Text: `oracle "orders" gained 1 record`, Line: 10*n + 3, Kind: evidence.Assertion},
			},
		})
	}
	return &Run{Run: run}
}

// Trials yields the planned trials, a millisecond apart. The before arm takes
// 400 ms and 3 actions, and the after arm 100 ms and 1.
func (r *Run) Trials() iter.Seq2[*evidence.Trial, error] {
	return func(yield func(*evidence.Trial, error) bool) {
		position := 0
		for pair := range r.Plan.Pairs() {
			position++
			for i, arm := range pair.Arms {
				trial := passing(pair, arm)
				trial.StartedAt = r.StartedAt.Add(time.Duration(2*position+(i+position)%2) * time.Millisecond)
				if (r.Edit == nil || r.Edit(trial)) && !yield(trial, nil) {
					return
				}
			}
		}
	}
}

func passing(pair evidence.Pair, arm evidence.Arm) *evidence.Trial {
	const ms = time.Millisecond
	action := evidence.Step{Step: 0, Status: evidence.Passed, At: 10 * ms, Timed: 400 * ms, Actions: 3}
	trial := &evidence.Trial{
		Journey: pair.Journey.ID, Client: pair.Client, Repeat: pair.Repeat, Arm: arm, Token: "token", Duration: time.Second,
		States: []evidence.State{{Oracle: "orders"}, {Oracle: "orders", Records: []json.RawMessage{[]byte(`{"id":1,"total":40}`)}}},
		Readings: []evidence.Reading{
			{Moments: []evidence.Moment{evidence.Start}, States: []int{0}},
			{Step: 2, At: 500 * ms, Moments: []evidence.Moment{evidence.Checked, evidence.End}, States: []int{1}},
		},
		Tools: []evidence.Tool{
			{Name: "buy", Description: "Buy a product", InputSchema: []byte(`{"type":"object"}`), Origin: evidence.Native},
			{Name: "search", ReadOnly: true, Origin: evidence.Native},
		},
	}
	if arm == evidence.After {
		action.Step, action.Timed, action.Actions = 1, 100*ms, 1
		trial.Calls = []evidence.Call{{
			Step: 1, Tool: "buy", Origin: evidence.Native, By: evidence.ByAgent, Input: []byte(`{}`), Output: []byte(`{"ok":true}`),
			Outcome: evidence.Succeeded, At: 10 * ms, Duration: 100 * ms,
		}}
	}
	for range action.Actions {
		trial.Requests = append(trial.Requests, evidence.Request{
			Step: action.Step, Method: "POST", URL: "https://shop.example/api/orders", Type: "Fetch", Status: 201, Bytes: 1000, At: 20 * ms,
		})
	}
	claim := &evidence.Claim{Kind: evidence.Gained, Oracle: "orders", Count: 1, Reading: 1}
	trial.Steps = []evidence.Step{action, {Step: 2, Status: evidence.Passed, At: 500 * ms, Claim: claim}}
	return trial
}

// Lie makes a trial's order vanish while its steps, and its tool, still say all went well.
func Lie(trial *evidence.Trial) {
	trial.Readings[1].States = []int{0}
	trial.Requests[0].Status = 500
}

// Fail makes a trial place no order, and claim none.
func Fail(trial *evidence.Trial) {
	Lie(trial)
	for i := range trial.Calls {
		trial.Calls[i].Outcome, trial.Calls[i].Output = evidence.Refused, []byte(`{"ok":false}`)
	}
}

// Judge judges the run in memory.
func (r *Run) Judge(t testing.TB) *judge.Summary {
	t.Helper()
	summary, err := judge.Run(&r.Run, r.Trials())
	must(t, err)
	return summary
}

// Write seals the run in dir, signed if there is a key, and returns dir.
func (r *Run) Write(t testing.TB, dir string, key ed25519.PrivateKey) string {
	t.Helper()
	out, err := bundle.Create(dir, r.Run, nil)
	must(t, err)
	for trial := range r.Trials() {
		must(t, out.Add(trial))
	}
	source, err := bundle.Open(dir)
	must(t, err)
	defer source.Close()
	summary, err := judge.Bundle(source)
	must(t, err)
	must(t, out.WriteJSON(bundle.SummaryFile, summary))
	must(t, out.Seal(key))
	return dir
}

// Sealed writes the run to a temporary folder and verifies it.
func (r *Run) Sealed(t testing.TB, key ed25519.PrivateKey) *judge.Sealed {
	t.Helper()
	sealed, err := judge.Verify(r.Write(t, t.TempDir(), key))
	must(t, err)
	return sealed
}

// Key returns the same signing key for the same number.
func Key(n byte) (ed25519.PrivateKey, ed25519.PublicKey) {
	key := ed25519.NewKeyFromSeed(append(make([]byte, ed25519.SeedSize-1), n))
	return key, key.Public().(ed25519.PublicKey)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
