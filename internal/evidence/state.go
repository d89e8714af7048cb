package evidence

import (
	"encoding/json"
	"time"
)

// State is the records that one oracle returned, as JSON with numbers exact.
type State struct {
	Oracle  string            `json:"oracle"`
	Records []json.RawMessage `json:"records"`
}

// Reading is one look at every oracle that the trial uses.
type Reading struct {
	Step int           `json:"step"`
	At   time.Duration `json:"at_ns"`
	// Moments say why it was taken; one reading can serve several purposes.
	Moments []Moment `json:"moments"`
	// States index the trial's states, one for each oracle. A state that did
	// not change between readings is stored once.
	States []int `json:"states"`
}

// Moment is a point in a trial at which state matters.
type Moment string

// The moments. What changes from BeforeMeanwhile to the AfterMeanwhile that
// follows it is not the journey's doing.
const (
	Start            Moment = "start"
	BeforeCall       Moment = "before_call"
	AfterCall        Moment = "after_call"        // once it has answered, before the next act
	BeforeConfirming Moment = "before_confirming" // before the action that raises a confirmation
	WhileAsking      Moment = "while_asking"      // a confirmation waits, and an agent is about to go on
	BeforeAnswer     Moment = "before_answer"     // before the user approves or declines
	AfterDecline     Moment = "after_decline"     // settled, before the next action or at the end
	BeforeMeanwhile  Moment = "before_meanwhile"
	AfterMeanwhile   Moment = "after_meanwhile"
	Checked          Moment = "checked" // an assertion was decided on it
	End              Moment = "end"
)

// Claim is an assertion about an oracle, in a form that can be decided again
// from the trial's readings.
type Claim struct {
	Kind   ClaimKind `json:"kind"`
	Oracle string    `json:"oracle"`
	Count  int       `json:"count,omitempty"`
	// Table has field paths in its first row, then a row for each expected record.
	Table [][]string `json:"table,omitempty"`
	// Path and Value are for Equals: a JSONPath into the list of records, and
	// the value that the journey read elsewhere.
	Path  string `json:"path,omitempty"`
	Value string `json:"value,omitempty"`
	// Reading is the one on which the claim was last decided.
	Reading int `json:"reading"`
}

// ClaimKind is what a claim says of an oracle.
type ClaimKind string

// Unchanged, Gained, Lost and Changed speak of the journey's whole effect since
// the start, and are exact. The others speak of the records as they stand.
const (
	Unchanged ClaimKind = "unchanged"
	Gained    ClaimKind = "gained"
	Lost      ClaimKind = "lost"
	Changed   ClaimKind = "changed"
	Matches   ClaimKind = "matches"  // these records and no others
	Contains  ClaimKind = "contains" // at least these records
	Has       ClaimKind = "has"      // exactly Count records
	Equals    ClaimKind = "equals"
)
