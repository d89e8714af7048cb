// Package method is the readiness methodology as data: criteria, weights,
// lifetimes and thresholds, with the arithmetic that turns states into a score.
package method

import (
	"slices"
	"strings"
	"time"
)

// Version is that of SentientWeb's Readiness Scores, whose criteria and weights these are.
const Version = "2026-09-05.draft-1"

// RulesVersion covers our own choices where the methodology leaves them to the evaluator.
const RulesVersion = "journeyproof-1"

// State is a criterion's result.
type State string

// The states.
const (
	Pass          State = "pass"
	Partial       State = "partial"
	Fail          State = "fail"
	Unknown       State = "unknown"
	NotApplicable State = "not_applicable"
)

// Kind says what evidence decides a criterion.
type Kind string

// The kinds of criterion.
const (
	Deterministic Kind = "deterministic"
	Semantic      Kind = "semantic"
	Journey       Kind = "journey"
)

// PageValidity is how long gathered pages and reviews last. Journeys last evidence.Validity.
const PageValidity = 30 * 24 * time.Hour

// Criterion is one weighted check.
type Criterion struct {
	ID, Title string
	Weight    int
	Kind      Kind
	Critical  bool
	// Pass and Partial anchor a grader's judgment of a semantic criterion.
	Pass, Partial string
}

// Score returns the name of the score that the criterion belongs to.
func (c Criterion) Score() string {
	name, _, _ := strings.Cut(c.ID, ".")
	return name
}

// Scores are the four scores, which are never averaged.
var Scores = []string{"agent", "seo", "geo", "aeo"}

// Criteria are in the methodology's order. Each score's weights add up to 100.
var Criteria = []Criterion{
	{"agent.understanding", "Business and capability understanding", 20, Semantic, false,
		"An agent can read what is offered, on what terms and what each action does, and these agree.", "The business is clear, but limits that matter to a task are missing."},
	{"agent.discovery", "Action discovery and input quality", 20, Deterministic, false, "", ""},
	{"agent.completion", "Verified task completion", 35, Journey, true, "", ""},
	{"agent.permissions", "Permissions and reliable recovery", 15, Journey, true, "", ""},
	{"agent.interoperability", "Interoperability and human fallback", 10, Journey, false, "", ""},

	{"seo.indexability", "Crawl access and indexability signals", 25, Deterministic, false, "", ""},
	{"seo.structure", "Site structure and navigation", 20, Deterministic, false, "", ""},
	{"seo.content", "Page meaning and content quality", 25, Semantic, false,
		"Each page has useful content of its own, which its title and headings name accurately.", "Some pages are useful, but are hard to understand or to tell apart."},
	{"seo.delivery", "Mobile delivery and performance", 20, Deterministic, false, "", ""},
	{"seo.structured_data", "Applicable structured data", 10, Deterministic, false, "", ""},

	{"geo.identity", "Clear business identity", 20, Semantic, false,
		"It is clear who the business is, what it does, where if that matters, and how to reach it.", "The business can be recognised, but details that matter are ambiguous."},
	{"geo.consistency", "Consistency of important facts", 20, Semantic, false,
		"Prices, eligibility, policies and identity are the same on every sampled page.", "Some facts are unclear, though none materially contradicts another."},
	{"geo.evidence", "Original facts and useful evidence", 25, Semantic, false,
		"Explanations are concrete, and original facts and important claims are backed up.", "Some useful claims are backed up and others are not."},
	{"geo.traceability", "Source traceability and maintenance", 20, Semantic, false,
		"Claims that matter can be traced to a source and an owner, and say when they were updated.", "Some sources or dates are missing."},
	{"geo.accessibility", "Accessible extractable information", 15, Deterministic, false, "", ""},

	{"aeo.coverage", "Relevant buyer question coverage", 30, Semantic, false,
		"The pages answer every recorded question, whether or not they call it an FAQ.", "Some of the questions have no answer."},
	{"aeo.clarity", "Directness and clarity", 25, Semantic, false,
		"The answers are easy to find and to understand.", "Some answers are roundabout or can be read in two ways."},
	{"aeo.accuracy", "Accuracy support and completeness", 25, Semantic, false,
		"The answers state the conditions that matter, and match the business's supported facts.", "Some answers leave out a condition or their support."},
	{"aeo.structure", "Structure and next-step usefulness", 20, Semantic, false,
		"The answers are organised, give context, and link to a next step that works.", "Some answers lack context, order or a next step."},
}

// IDs returns the criteria's ids.
func IDs() []string {
	ids := make([]string, len(Criteria))
	for i, criterion := range Criteria {
		ids[i] = criterion.ID
	}
	return ids
}

// Find returns the criterion with an id, or the zero Criterion.
func Find(id string) Criterion {
	if i := slices.Index(IDs(), id); i >= 0 {
		return Criteria[i]
	}
	return Criterion{}
}

// Questions are the six that an agent asks, in order.
var Questions = []string{
	"What can this system do?",
	"Which inputs are required?",
	"Is the current state verifiable?",
	"What state is guaranteed after the action?",
	"Do attributes match across sources?",
	"Is the action safely repeatable?",
}

// Integrations are the ids of the integration cards.
var Integrations = []string{"webmcp", "mcp", "ucp", "google_channel", "a2a", "openapi", "llms_txt", "feed", "schema_org"}

// Threshold bounds one lab metric: up to Good it passes, and past Poor it is poor.
type Threshold struct {
	Metric, Unit string
	Good, Poor   float64
}

// The pinned lab thresholds.
var (
	FCP = Threshold{"FCP", " ms", 1800, 3000}
	LCP = Threshold{"LCP", " ms", 2500, 4000}
	TBT = Threshold{"TBT", " ms", 200, 600}
	CLS = Threshold{"CLS", "", 0.1, 0.25}
)

// ScoreName returns a score's name as people write it.
func ScoreName(id string) string {
	if id == "agent" {
		return "Agent"
	}
	return strings.ToUpper(id)
}
