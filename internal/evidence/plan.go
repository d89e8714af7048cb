package evidence

// Arm is one side of a pair.
type Arm string

// The arms. A journey that is not paired has only After.
const (
	Before Arm = "before"
	After  Arm = "after"
)

// Plan is everything that a run set out to do. It is recorded first, so that a
// trial which never ran is missed.
type Plan struct {
	// Digest covers the journeys, their cells, the trial count and the seed, but not the shard.
	Digest Digest `json:"digest"`
	Seed   int64  `json:"seed,string"`
	Trials int    `json:"trials"` // per arm
	Shard  Shard  `json:"shard"`
	// Filters say how the selection was narrowed; a filtered run is partial.
	Filters  []string  `json:"filters,omitempty"`
	Journeys []Journey `json:"journeys"`
}

// Shard is part Index (from 1) of Count. A whole run is 1 of 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Journey is one scenario, or one Examples row of an outline.
type Journey struct {
	// ID is a slug, unique in the plan, that is safe in URLs and file names.
	ID JourneyID `json:"id"`
	// Task is shared by the rows of one outline: they are one unit in statistics.
	Task    JourneyID `json:"task"`
	Name    string    `json:"name"`
	Feature string    `json:"feature"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Tags    []string  `json:"tags,omitempty"` // with their @
	Goal    string    `json:"goal,omitempty"`
	// Agent is set when an agent drives the arms.
	Agent bool `json:"agent,omitempty"`
	// Contract digests what both arms share: goal, setup, fixtures, events, assertions and oracles.
	Contract Digest `json:"contract"`
	// Unshared lists literals that one arm is handed and that appear nowhere in
	// the other arm, the shared steps or the fixtures.
	Unshared []Literal     `json:"unshared,omitempty"`
	Steps    []PlannedStep `json:"steps"`
	Cells    []Cell        `json:"cells"`
}

// JourneyID names a journey within a plan.
type JourneyID string

// Literal is a value written in one arm's steps.
type Literal struct {
	Arm   Arm    `json:"arm"`
	Value string `json:"value"`
	Line  int    `json:"line"`
}

// Cell is a journey's arms in one client.
type Cell struct {
	Client string `json:"client"`
	Arms   []Arm  `json:"arms"`
}

// StepKind is a step's part in a journey.
type StepKind string

// The kinds of step.
const (
	Setup     StepKind = "setup"
	Action    StepKind = "action"
	Event     StepKind = "event"
	Assertion StepKind = "assertion"
)

// PlannedStep is a step as written, before any ${…} is replaced.
type PlannedStep struct {
	Keyword   string     `json:"keyword"`
	Text      string     `json:"text"` // without its arm prefix
	Line      int        `json:"line"`
	Kind      StepKind   `json:"kind"`
	Arm       Arm        `json:"arm,omitempty"`        // empty: every arm
	Tool      bool       `json:"tool,omitempty"`       // it needs WebMCP
	AboutCall bool       `json:"about_call,omitempty"` // not applicable in an arm with no tool step
	Passive   bool       `json:"passive,omitempty"`    // an action that cannot change the site
	Table     [][]string `json:"table,omitempty"`
	DocString string     `json:"doc_string,omitempty"`
}

// RunsIn reports whether a trial of arm includes the step.
func (s PlannedStep) RunsIn(arm Arm) bool { return s.Arm == "" || s.Arm == arm }
