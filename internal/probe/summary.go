package probe

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

// Method is the version of the rules by which probes are judged.
const Method = 1

// Summary is what a probe bundle's records show.
type Summary struct {
	Format      int           `json:"format"`
	Kind        evidence.Kind `json:"kind"`
	Method      int           `json:"method"`
	Verdict     judge.Verdict `json:"verdict"`
	URL         string        `json:"url"`
	Environment string        `json:"environment,omitempty"`
	Build       string        `json:"build,omitempty"`
	Identity    string        `json:"identity,omitempty"`
	Fixtures    []string      `json:"fixtures,omitempty"`
	StartedAt   time.Time     `json:"started_at"`
	// Calls counts the calls that were made, and LintOnly says why none was planned.
	Calls    int    `json:"calls"`
	LintOnly string `json:"lint_only,omitempty"`
	// Problems kept the page from being probed in full.
	Problems []string `json:"problems,omitempty"`
	Tools    []Tool   `json:"tools"`
	Skipped  []string `json:"skipped,omitempty"`
}

// Tool is the result for one tool. It has only the checks that apply to it.
type Tool struct {
	Name    string               `json:"name"`
	Verdict judge.Verdict        `json:"verdict"`
	Checks  []Check              `json:"checks"`
	Lint    []toolschema.Problem `json:"lint,omitempty"`
	// Notes are about answers that did no harm but would mislead an agent.
	Notes   []string `json:"notes,omitempty"`
	Probes  []Result `json:"probes,omitempty"`
	LeftOut int      `json:"left_out,omitempty"`
}

// Check is one question about a tool, and its answer.
type Check struct {
	Name  CheckName `json:"name"`
	State State     `json:"state"`
	// Reasons say why it failed or is unknown.
	Reasons []Reason `json:"reasons,omitempty"`
}

// CheckName names a check.
type CheckName string

// The checks.
const (
	Schema       CheckName = "schema"
	ValidInput   CheckName = "valid_input"
	BadInput     CheckName = "bad_input"
	ReadOnly     CheckName = "read_only"
	Confirmation CheckName = "confirmation"
)

// State is a check's answer.
type State string

// The states of a check.
const (
	Passed  State = "passed"
	Failed  State = "failed"
	Unknown State = "unknown"
)

// Reason is one thing that kept a check from passing.
type Reason struct {
	State   State              `json:"state"`
	Probe   evidence.JourneyID `json:"probe,omitempty"`
	Message string             `json:"message"`
	Details []string           `json:"details,omitempty"`
}

// Result is what came of one probe. A probe whose call was never made has no outcome.
type Result struct {
	ID      evidence.JourneyID `json:"id"`
	Kind    evidence.ProbeKind `json:"kind"`
	Field   string             `json:"field,omitempty"`
	Fault   string             `json:"fault,omitempty"`
	Input   string             `json:"input,omitempty"` // shortened, as is Answer
	Outcome evidence.Outcome   `json:"outcome,omitempty"`
	Answer  string             `json:"answer,omitempty"`
	// Changed names the watched oracles that changed.
	Changed []string `json:"changed,omitempty"`
}

// Tally counts the checks by their state.
func (s *Summary) Tally() string {
	counts := map[State]int{}
	for _, tool := range s.Tools {
		for _, check := range tool.Checks {
			counts[check.State]++
		}
	}
	return fmt.Sprintf("%s, %s; %s passed, %d failed, %d unknown", state.Count(len(s.Tools), "tool"), state.Count(s.Calls, "call"),
		state.Count(counts[Passed], "check"), counts[Failed], counts[Unknown])
}

// claims is the summary without its wording, which releases may improve.
func (s Summary) claims() ([]byte, error) {
	tools := make([]Tool, len(s.Tools))
	for i, tool := range s.Tools {
		tools[i] = Tool{Name: tool.Name, Verdict: tool.Verdict, Probes: tool.Probes, LeftOut: tool.LeftOut}
		for _, check := range tool.Checks {
			tools[i].Checks = append(tools[i].Checks, Check{Name: check.Name, State: check.State})
		}
	}
	s.Tools, s.Problems = tools, make([]string, len(s.Problems))
	return json.Marshal(s)
}
