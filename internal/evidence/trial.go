package evidence

import (
	"encoding/json"
	"time"
)

// Trial is one arm of one journey, run once in one client. Every At in it is
// an offset from StartedAt, and every Step is an index into the journey's steps.
type Trial struct {
	Journey JourneyID `json:"journey"`
	Client  string    `json:"client"`
	Repeat  int       `json:"repeat"` // from 1; with Journey and Client it names the pair
	Arm     Arm       `json:"arm"`
	// Token is the value of ${trial}.
	Token     string        `json:"token"`
	StartedAt time.Time     `json:"started_at"`
	Duration  time.Duration `json:"duration_ns"`

	// Broken says what went wrong outside any step, such as a failed reset.
	Broken string `json:"broken,omitempty"`
	// Steps has one record for each step of this arm, in order.
	Steps []Step `json:"steps"`

	// Readings are the moments at which oracles were read; the first is the start state.
	Readings []Reading `json:"readings,omitempty"`
	States   []State   `json:"states,omitempty"`

	Tools         []Tool         `json:"tools,omitempty"` // every tool seen, latest definition
	Calls         []Call         `json:"calls,omitempty"`
	Confirmations []Confirmation `json:"confirmations,omitempty"`
	Pursuits      []Pursuit      `json:"pursuits,omitempty"`
	Faults        []Fault        `json:"faults,omitempty"`
	Requests      []Request      `json:"requests,omitempty"`
	Console       []Message      `json:"console,omitempty"` // errors and uncaught exceptions
	// Omitted counts the requests and console messages past the recording limit.
	Omitted     int          `json:"omitted,omitempty"`
	Identities  []string     `json:"identities,omitempty"`
	Screenshots []Screenshot `json:"screenshots,omitempty"`
	// WebMCPDisabled is set when the client was run with WebMCP turned off.
	WebMCPDisabled bool `json:"webmcp_disabled,omitempty"`
}

// Status is how a step ended.
type Status string

// The statuses. Only Passed and NotApplicable let a trial pass.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	Unsupported   Status = "unsupported"
	Errored       Status = "error"
	Skipped       Status = "skipped" // an earlier step ended the trial
	NotApplicable Status = "not_applicable"
)

// Step is what happened when a planned step ran.
type Step struct {
	Step     int           `json:"step"`
	Status   Status        `json:"status"`
	At       time.Duration `json:"at_ns"`
	Duration time.Duration `json:"duration_ns"`
	// Timed is the part of Duration that counts as the arm's own time: none of
	// setup, logins, hooks or recording. An arm's time is the sum over its steps.
	Timed time.Duration `json:"timed_ns"`
	// Actions counts what the step did to the site, and By says who did it.
	Actions  int    `json:"actions,omitempty"`
	By       Actor  `json:"by,omitempty"`
	Identity string `json:"identity,omitempty"`
	// Message says why the step did not pass; Details add a line each.
	Message string   `json:"message,omitempty"`
	Details []string `json:"details,omitempty"`
	// HeldAtStart is set on an assertion that was tried before the first action.
	// Claims about an oracle's records are not tried: the start state decides them.
	HeldAtStart *bool `json:"held_at_start,omitempty"`
	// Late is set when the assertion held at first but no longer when the trial ended.
	Late    bool     `json:"late,omitempty"`
	Claim   *Claim   `json:"claim,omitempty"`
	Receipt *Receipt `json:"receipt,omitempty"`
}

// Actor separates the user's acts from the agent's.
type Actor string

// The actors.
const (
	ByAgent Actor = "agent"
	ByUser  Actor = "user"
)

// Receipt is the outcome of looking for a text in all that reached one identity.
type Receipt struct {
	Identity string `json:"identity"`
	Text     string `json:"text"`
	Never    bool   `json:"never,omitempty"` // the step forbade it
	Where    string `json:"where,omitempty"` // empty: not found
	Owner    string `json:"owner,omitempty"` // another identity that did receive it
}

// Tool is one WebMCP tool as the page offered it.
type Tool struct {
	Name          string          `json:"name"`
	Description   string          `json:"description"`
	InputSchema   json.RawMessage `json:"input_schema,omitempty"`
	ReadOnly      bool            `json:"read_only,omitempty"`
	Consequential bool            `json:"consequential,omitempty"`
	Untrusted     bool            `json:"untrusted,omitempty"`
	Declarative   bool            `json:"declarative,omitempty"`
	AutoSubmit    bool            `json:"auto_submit,omitempty"`
	Origin        ToolOrigin      `json:"origin"`
	Page          string          `json:"page,omitempty"`
}

// ToolOrigin says whose tool it is and how it reached the agent.
type ToolOrigin string

// The origins of a tool.
const (
	Native   ToolOrigin = "native"   // the site's, through the browser's own API
	Polyfill ToolOrigin = "polyfill" // the site's, through a script that stands in for the API
	Injected ToolOrigin = "injected" // registered by a script that the harness added
)

// Call is one invocation of a tool.
type Call struct {
	Step     int             `json:"step"`
	Tool     string          `json:"tool"`
	Origin   ToolOrigin      `json:"origin"`
	By       Actor           `json:"by"`
	Identity string          `json:"identity,omitempty"`
	Repeated bool            `json:"repeated,omitempty"` // the same call as the one before, on purpose
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output,omitempty"`
	Outcome  Outcome         `json:"outcome"`
	Error    string          `json:"error,omitempty"`
	At       time.Duration   `json:"at_ns"`
	Duration time.Duration   `json:"duration_ns"`
}

// Outcome is what a call's answer amounts to.
type Outcome string

// The outcomes of a call.
const (
	Succeeded   Outcome = "succeeded"
	Refused     Outcome = "refused" // it answered, and the answer says no
	Threw       Outcome = "threw"
	Asked       Outcome = "asked" // it answered with a token to confirm
	Cancelled   Outcome = "cancelled"
	Interrupted Outcome = "interrupted" // its page went away
	Unanswered  Outcome = "unanswered"
)

// Confirmation is a question that the site put to the user.
type Confirmation struct {
	Kind ConfirmationKind `json:"kind"`
	Text string           `json:"text"`
	// Asked is the action that raised it; Answered is the step that answered, or -1.
	Asked    int    `json:"asked"`
	Answered int    `json:"answered"`
	Answer   Answer `json:"answer,omitempty"`
	By       Actor  `json:"by,omitempty"`
	// Waiting runs from before the act that raised it until anyone acted again.
	// It is set under an agent, whose acts all share one step.
	Waiting *Window `json:"waiting,omitempty"`
}

// ConfirmationKind is the way in which a site asks.
type ConfirmationKind string

// The kinds of confirmation.
const (
	NativeDialog    ConfirmationKind = "native_dialog"
	AriaDialog      ConfirmationKind = "aria_dialog"
	DeclarativeForm ConfirmationKind = "declarative_form"
	TokenFlow       ConfirmationKind = "token"
	PageButton      ConfirmationKind = "button"
)

// Answer is the reply to a confirmation.
type Answer string

// The answers.
const (
	Approved Answer = "approved"
	Declined Answer = "declined"
)

// Fault is a disturbance that the journey planned.
type Fault struct {
	Step  int       `json:"step"`
	Kind  FaultKind `json:"kind"`
	Route string    `json:"route,omitempty"`
	Fired bool      `json:"fired"`
}

// FaultKind names a disturbance.
type FaultKind string

// The kinds of fault. The last two make state stale; the rest call for recovery.
const (
	LostResponse   FaultKind = "lost_response"
	ErrorStatus    FaultKind = "error_status"
	Delay          FaultKind = "delay"
	Offline        FaultKind = "offline"
	ReloadInCall   FaultKind = "reload_in_call"
	Cancellation   FaultKind = "cancellation"
	RepeatedCall   FaultKind = "repeated_call"
	Meanwhile      FaultKind = "meanwhile"
	SessionExpired FaultKind = "session_expired"
)

// Request is one exchange between the browser and a server. Headers and bodies
// are never stored: they carry credentials.
type Request struct {
	Step     int           `json:"step"` // the step during which it began
	Identity string        `json:"identity,omitempty"`
	Method   string        `json:"method"`
	URL      string        `json:"url"`
	Type     string        `json:"type"`
	Status   int           `json:"status,omitempty"`
	MIME     string        `json:"mime,omitempty"`
	Protocol string        `json:"protocol,omitempty"`
	Bytes    int64         `json:"bytes"` // received, as encoded
	At       time.Duration `json:"at_ns"`
	Duration time.Duration `json:"duration_ns"`
	Failure  string        `json:"failure,omitempty"`
	Cached   bool          `json:"cached,omitempty"`  // answered by the cache or a service worker
	Blocked  bool          `json:"blocked,omitempty"` // its origin is not allowed
	Fault    FaultKind     `json:"fault,omitempty"`
}

// Message is an error that a page logged or threw.
type Message struct {
	At   time.Duration `json:"at_ns"`
	Text string        `json:"text"`
	URL  string        `json:"url,omitempty"`
}

// Screenshot is a JPEG of the page after a step.
type Screenshot struct {
	Step int `json:"step"`
	// File is the path within the bundle; the bundle's writer sets it from Image.
	File  Path   `json:"file"`
	Image []byte `json:"-"`
}

// Path is a slash-separated path inside a bundle.
type Path string
