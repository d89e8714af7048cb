package evidence

import "encoding/json"

// Probing is what `probe` found on a page and set out to try. It is recorded
// before the first call, so that a probe which never ran is missed.
type Probing struct {
	URL      string   `json:"url"`
	Identity string   `json:"identity,omitempty"`
	Fixtures []string `json:"fixtures,omitempty"`
	// LintOnly says why no tool was called.
	LintOnly string `json:"lint_only,omitempty"`
	// Obstacles are what may have kept a page with no tools from registering any.
	Obstacles []string     `json:"obstacles,omitempty"`
	Tools     []ProbedTool `json:"tools"`
	// Skipped names the tools that the user did not select.
	Skipped []string `json:"skipped,omitempty"`
}

// Survey names the trial that lists the page's tools and calls none.
const Survey = JourneyID("survey")

// ProbedTool is a tool and the calls planned for it.
type ProbedTool struct {
	Tool
	// Uncalled says why it has no probes.
	Uncalled string `json:"uncalled,omitempty"`
	// Underived says why it has no probes of bad input, though it takes input.
	Underived string `json:"underived,omitempty"`
	// Probes start with the control.
	Probes []Probe `json:"probes,omitempty"`
	// LeftOut counts the probes past the limit, and LeftOutFields names the first of their fields.
	LeftOut       int      `json:"left_out,omitempty"`
	LeftOutFields []string `json:"left_out_fields,omitempty"`
	// MoreVariants is set when it takes more valid inputs than were planned.
	MoreVariants bool `json:"more_variants,omitempty"`
}

// Probe is one call: of the tool's valid input, or of that input with one thing changed.
type Probe struct {
	// ID is its trial's journey.
	ID   JourneyID `json:"id"`
	Kind ProbeKind `json:"kind"`
	// Field is the input concerned, such as "address.zip" or "items[]", and Fault what is wrong with it.
	Field string `json:"field,omitempty"`
	Fault string `json:"fault,omitempty"`
	// Value replaces what the valid input has at Path. Without one, that is removed.
	Path  []string        `json:"path,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

// ProbeKind is the way in which a probe's input is wrong.
type ProbeKind string

// The kinds of probe.
const (
	Control      ProbeKind = "control" // nothing is wrong
	Variant      ProbeKind = "variant" // nor here: it is another valid input
	MissingField ProbeKind = "missing"
	WrongType    ProbeKind = "wrong_type"
	OutsideEnum  ProbeKind = "outside_enum"
	OutsideRange ProbeKind = "outside_range" // of a number, or of a length
	OffPattern   ProbeKind = "off_pattern"
	OffStep      ProbeKind = "off_step" // of multipleOf
	OffFormat    ProbeKind = "off_format"
	Duplicate    ProbeKind = "duplicate" // in a list with uniqueItems
	UnknownID    ProbeKind = "unknown_id"
)
