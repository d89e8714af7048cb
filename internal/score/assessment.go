// Package score turns a gathered site, journey evidence and a review into an
// assessment. It uses no network, and the time is passed in.
package score

import (
	"fmt"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/checklist"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/score/review"
)

// Assessment is the result, as assess --json prints it and summary.json holds it.
type Assessment struct {
	Format      int           `json:"format"`
	Kind        evidence.Kind `json:"kind"`
	URL         string        `json:"url"`
	GatheredAt  time.Time     `json:"gathered_at"`
	AssessedAt  time.Time     `json:"assessed_at"`
	Methodology Methodology   `json:"methodology"`

	// Critical failures stand apart from every number.
	Critical     []string         `json:"critical_failures"`
	Scores       map[string]Score `json:"scores"`
	Decision     Decision         `json:"decision"`
	Checklist    checklist.Result `json:"checklist"`
	Integrations []Integration    `json:"integrations"`
	Fixes        []Fix            `json:"fixes"`

	Tasks       []string   `json:"tasks"`
	Sample      Sample     `json:"sample"`
	Evidence    []Source   `json:"evidence"`
	Questions   []Answered `json:"buyer_questions,omitempty"`
	Statements  []Owner    `json:"owner_statements,omitempty"`
	Limitations []string   `json:"limitations"`
}

// Methodology names the versions under which an assessment was made.
type Methodology struct {
	Readiness string `json:"readiness"`
	Rules     string `json:"rules"`
}

// Score is one of the four.
type Score struct {
	method.Interval
	Criteria map[string]Criterion `json:"criteria"`
}

// Finding is a state and its grounds.
type Finding struct {
	State   method.State `json:"state"`
	Reason  string       `json:"reason"`
	Details []string     `json:"details,omitempty"`
	// Fix says how to pass or, for an unknown, how to find out.
	Fix string `json:"fix,omitempty"`
}

// Criterion is the finding for one weighted check.
type Criterion struct {
	Finding
	Title    string      `json:"title"`
	Weight   int         `json:"weight"`
	Kind     method.Kind `json:"kind"`
	Critical bool        `json:"critical,omitempty"`
	// Basis labels the evidence: measured, model-labelled, unsigned and so on.
	Basis     string         `json:"basis,omitempty"`
	Quotes    []review.Quote `json:"quotes,omitempty"`
	ExpiresAt time.Time      `json:"expires_at,omitzero"`
}

// Decision is the walk through the six questions.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// StoppedAt is the first question that failed or, with none, the first that is unknown.
	StoppedAt *int       `json:"stopped_at"`
	Questions []Question `json:"questions"`
	// Differences are the values on which question 5's sources disagree.
	Differences []Difference `json:"differences,omitempty"`
}

func (d Decision) String() string {
	if d.StoppedAt == nil {
		return string(d.Verdict)
	}
	return fmt.Sprintf("%s at question %d", d.Verdict, *d.StoppedAt)
}

// Verdict is what an agent would do.
type Verdict string

// The verdicts.
const (
	Proceed   Verdict = "proceed"
	Excluded  Verdict = "excluded"
	Undecided Verdict = "unknown"
)

// Question is the answer to one of the six.
type Question struct {
	Number   int    `json:"number"`
	Question string `json:"question"`
	Finding
	// Advice is set past the question at which the tree stopped.
	Advice bool `json:"advice,omitempty"`
}

// Sample is the pages that were read.
type Sample struct {
	Declared bool          `json:"declared"`
	Browser  string        `json:"browser,omitempty"`
	Pages    []SampledPage `json:"pages"`
}

// SampledPage is one of them.
type SampledPage struct {
	URL      string        `json:"url"`
	Via      evidence.Via  `json:"via"`
	Status   int           `json:"status"`
	Rendered bool          `json:"rendered"`
	Lab      *evidence.Lab `json:"lab,omitempty"`
}

// Answered is a buyer question, and whether its quoted answer is on the page.
type Answered struct {
	review.Question
	Found bool `json:"found"`
}

// Owner is a declaration or an appeal.
type Owner struct {
	Kind string `json:"kind"`
	review.Statement
}

// About returns the owner's statements about a criterion, question or integration.
func (a *Assessment) About(subject string) []Owner {
	var statements []Owner
	for _, statement := range a.Statements {
		if statement.About == subject {
			statements = append(statements, statement)
		}
	}
	return statements
}
