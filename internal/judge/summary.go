// Package judge turns a bundle's records into verdicts, findings and lift. It
// reads nothing else, so anyone who has the bundle reaches the same result.
package judge

import (
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Method numbers the rules of judging and of lift. It rises when the same
// records would give another result; results of different methods form no trend.
const Method = 1

// Verdict is a result. A trial is Passed, Failed, Unsupported or Errored; a
// journey or a run is Passed, Failed or Inconclusive.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Unsupported  Verdict = "unsupported"
	Errored      Verdict = "error"
	Inconclusive Verdict = "inconclusive"
)

func (v Verdict) known() bool { return v == Passed || v == Failed }

// Evidence is what an outcome rests on.
type Evidence string

// Only Authoritative evidence earns "verified".
const (
	Authoritative Evidence = "authoritative"
	Page          Evidence = "page"
)

// Summary is the judgement of a run: summary.json.
type Summary struct {
	Format  int     `json:"format"`
	Method  int     `json:"method"`
	Verdict Verdict `json:"verdict"`
	// ObservedFrom is the oldest observation, from which expiry runs.
	ObservedFrom time.Time `json:"observed_from"`
	ObservedTo   time.Time `json:"observed_to"`
	ExpiresAt    time.Time `json:"expires_at"`
	Environment  string    `json:"environment"`
	Build        string    `json:"build,omitempty"`
	// BuildChange, if set, makes every trial that would have passed an error.
	BuildChange *evidence.BuildChange `json:"build_change,omitempty"`
	// Partial says in which ways the run covers less than its features.
	Partial  []string  `json:"partial,omitempty"`
	Trials   Counts    `json:"trials"`
	Journeys []Journey `json:"journeys"`
	Tools    []ToolUse `json:"tools,omitempty"`
	// NeverCalled names the tools that were offered and that no trial called.
	NeverCalled []string `json:"never_called,omitempty"`
	// Blocked lists the origins that pages tried to reach and were not allowed to.
	Blocked []string `json:"blocked_origins,omitempty"`
	// Lift has one entry for each client and driver that ran pairs.
	Lift []Lift `json:"lift,omitempty"`
	// Agent is set where one drove any journey.
	Agent *AgentUse `json:"agent,omitempty"`

	oracles []evidence.Oracle
	cells   map[cellKey]*cell
}

// Counts are trials by verdict.
type Counts struct {
	Passed      int `json:"passed"`
	Failed      int `json:"failed"`
	Unsupported int `json:"unsupported"`
	Error       int `json:"error"`
	// Missing counts those of Error that were planned and never recorded.
	Missing int `json:"missing,omitempty"`
}

// Total is the number of planned trials.
func (c Counts) Total() int { return c.Passed + c.Failed + c.Unknown() }

// Unknown counts the trials that are neither a pass nor a failure.
func (c Counts) Unknown() int { return c.Unsupported + c.Error }

// Plus returns the sum of two counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Passed + other.Passed, c.Failed + other.Failed, c.Unsupported + other.Unsupported, c.Error + other.Error, c.Missing + other.Missing}
}

func countOf(verdict Verdict) Counts {
	switch verdict {
	case Passed:
		return Counts{Passed: 1}
	case Failed:
		return Counts{Failed: 1}
	case Unsupported:
		return Counts{Unsupported: 1}
	default:
		return Counts{Error: 1}
	}
}

// Journey is the judgement of one journey in one client.
type Journey struct {
	ID       evidence.JourneyID `json:"id"`
	Task     evidence.JourneyID `json:"task"`
	Name     string             `json:"name"`
	File     string             `json:"file"`
	Line     int                `json:"line"`
	Client   string             `json:"client"`
	Contract evidence.Digest    `json:"contract"`
	Agent    bool               `json:"agent,omitempty"`
	// BeforeMayFail is set when a failing before arm is data, not a failure.
	BeforeMayFail bool                    `json:"before_may_fail,omitempty"`
	Verdict       Verdict                 `json:"verdict"`
	Evidence      Evidence                `json:"evidence"`
	Arms          map[evidence.Arm]Counts `json:"arms"`
	// MedianMS is each arm's median time over its passed trials.
	MedianMS map[evidence.Arm]float64 `json:"median_ms,omitempty"`
	// Paths were exercised; Unexercised are tagged, but no record shows them.
	Paths       []Path `json:"paths,omitempty"`
	Unexercised []Path `json:"unexercised,omitempty"`
	// Tools are those that its trials called.
	Tools    []string     `json:"tools,omitempty"`
	Failures []Failure    `json:"failures,omitempty"`
	Findings []Sighting   `json:"findings,omitempty"`
	Lift     *JourneyLift `json:"lift,omitempty"`
}

// Verified reports whether the journey passed on the application's own state.
func (j *Journey) Verified() bool { return j.Verdict == Passed && j.Evidence == Authoritative }

// Critical returns the journey's critical findings.
func (j *Journey) Critical() []Sighting {
	return slices.DeleteFunc(slices.Clone(j.Findings), func(s Sighting) bool { return !s.Critical })
}

// Where places a failure or finding, and counts the trials that showed it.
type Where struct {
	Arm    evidence.Arm `json:"arm"`
	Line   int          `json:"line"`
	Step   string       `json:"step,omitempty"`
	Trials int          `json:"trials"`
	// Repeat is the earliest of those trials; the words are taken from it.
	Repeat int `json:"repeat"`
}

// Failure is the trials of one arm that ended alike at one step, without passing.
type Failure struct {
	Where
	Verdict    Verdict       `json:"verdict"`
	Message    string        `json:"message"`
	Details    []string      `json:"details,omitempty"`
	Screenshot evidence.Path `json:"screenshot,omitempty"`
}

// Sighting is a finding, in the trials of one arm that raised it at one step.
type Sighting struct {
	Finding
	Where
}

// ToolUse is an offered tool, in its last definition, with its calls by outcome.
type ToolUse struct {
	evidence.Tool
	Calls map[evidence.Outcome]int `json:"calls,omitempty"`
}

// Outcome judges one of the summarized trials as it was counted, for reports that show each.
func (s *Summary) Outcome(trial *evidence.Trial) Outcome {
	c := s.cells[cellKey{trial.Journey, trial.Client}]
	outcome := Trial(s.oracles, c.journey, s.ofKnownBuild(c, trial))
	return outcome.given(c.pairs[trial.Repeat].differentStart)
}
