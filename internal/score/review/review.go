// Package review holds the judgments that no program can make: grades for the
// semantic criteria, anchored by quotations that are checked against the pages.
package review

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

// Review is a review file.
type Review struct {
	Pos diag.Pos `yaml:"-" json:"-"`
	// Grader names the person or model, and Labelled says which of the two it is.
	Grader   string   `yaml:"grader" json:"grader,omitempty"`
	Labelled Labelled `yaml:"labelled" json:"labelled,omitempty"`
	Date     Date     `yaml:"date" json:"date,omitzero"`
	// Questions are the buyer questions against which the AEO criteria were graded.
	Questions []Question `yaml:"questions" json:"questions,omitempty"`
	// Criteria are grades by criterion id.
	Criteria map[string]Grade `yaml:"criteria" json:"criteria,omitempty"`
	// Integrations can only be graded not_applicable.
	Integrations map[string]Grade `yaml:"integrations" json:"integrations,omitempty"`
	// Declarations and Appeals are the owner's. They are shown and change nothing.
	Declarations []Statement `yaml:"declarations" json:"declarations,omitempty"`
	Appeals      []Statement `yaml:"appeals" json:"appeals,omitempty"`
}

// Labelled says what kind of grader made the grades.
type Labelled string

// The kinds of grader.
const (
	ByModel Labelled = "model"
	ByHuman Labelled = "human"
)

// Grade is one judgment. One with no state has not been made.
type Grade struct {
	Pos    diag.Pos     `yaml:"-" json:"-"`
	State  method.State `yaml:"state" json:"state,omitempty"`
	Reason string       `yaml:"reason" json:"reason,omitempty"`
	Quotes []Quote      `yaml:"quotes" json:"quotes,omitempty"`
}

// Quote is text on a sampled page. Page is its address or its path.
type Quote struct {
	Page string `yaml:"page" json:"page"`
	Text string `yaml:"text" json:"text"`
}

// Question is something that a buyer would ask, with the site's answer if it has one.
type Question struct {
	Question string `yaml:"question" json:"question"`
	Answer   Quote  `yaml:"answer" json:"answer,omitzero"`
}

// Statement is what the site's owner says about a criterion, question or integration.
type Statement struct {
	Pos   diag.Pos `yaml:"-" json:"-"`
	About string   `yaml:"about" json:"about" config:"required"`
	By    string   `yaml:"by" json:"by" config:"required"`
	Date  Date     `yaml:"date" json:"date" config:"required"`
	Text  string   `yaml:"text" json:"text" config:"required"`
}

// Date is a day, written 2027-01-31. It is empty in a worksheet.
type Date string

// Time returns the start of the day in UTC, and whether it is a date.
func (d Date) Time() (time.Time, bool) {
	// Day-first and month-first numbers cannot be told apart, so neither is read.
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006/01/02", "2 January 2006", "2 Jan 2006", "January 2, 2006", "Jan 2, 2006"} {
		if day, err := time.Parse(layout, string(d)); err == nil {
			return day.UTC().Truncate(24 * time.Hour), true
		}
	}
	return time.Time{}, false
}

// Read decodes a review file and reports every mistake in it as a diag.List.
func Read(fsys fs.FS, name string) (*Review, error) {
	review := new(Review)
	if err := config.ReadYAML(fsys, name, review); err != nil {
		return nil, err
	}
	if review.Criteria == nil && len(review.Integrations)+len(review.Declarations)+len(review.Appeals) == 0 {
		return nil, diag.At(diag.Pos{File: name}, "the review has no criteria or statements").WithHint("start from the worksheet.yaml that assess writes")
	}
	review.tidy()
	return review, review.Validate()
}

// tidy drops a worksheet's unfilled blanks, and forgives letter case.
func (r *Review) tidy() {
	r.Labelled = Labelled(strings.ToLower(string(r.Labelled)))
	r.Questions = slices.DeleteFunc(r.Questions, func(q Question) bool { return q == Question{} })
	for _, grades := range []map[string]Grade{r.Criteria, r.Integrations} {
		for id, grade := range grades {
			grade.State = method.State(strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(string(grade.State))))
			grade.Quotes = slices.DeleteFunc(grade.Quotes, func(q Quote) bool { return q == Quote{} })
			grades[id] = grade
		}
	}
}

// Validate checks the review's form. Whether its quotations are true is for Pages.Find.
func (r *Review) Validate() error {
	var problems diag.List
	fail := func(problem *diag.Error) { problems = append(problems, problem) }
	graded := false
	check := func(grades map[string]Grade, known []string, states func(id string) []string) {
		for _, id := range slices.Sorted(maps.Keys(grades)) {
			grade := grades[id]
			switch {
			case !slices.Contains(known, id):
				fail(diag.At(grade.Pos, "unknown id %q", id).WithHint("%s", diag.Suggest(id, known)))
			case grade.State == "" || grade.State == method.Unknown:
			case !slices.Contains(states(id), string(grade.State)):
				fail(diag.At(grade.Pos, "a review cannot grade %s as %q", id, grade.State).WithHint("%s", diag.Suggest(string(grade.State), states(id))))
			case strings.TrimSpace(grade.Reason) == "" || len(grade.Quotes) == 0:
				fail(diag.At(grade.Pos, "%s is graded, so it needs a reason and at least one quotation", id))
			default:
				graded = true
			}
		}
	}
	check(r.Criteria, method.IDs(), func(id string) []string {
		if method.Find(id).Kind == method.Semantic {
			return []string{"pass", "partial", "fail", "not_applicable"}
		}
		return []string{"not_applicable"}
	})
	check(r.Integrations, method.Integrations, func(string) []string { return []string{"not_applicable"} })
	if graded && strings.TrimSpace(r.Grader) == "" {
		fail(diag.At(r.Pos, "grades need a grader").WithHint("write grader: NAME"))
	}
	if graded && r.Labelled != ByModel && r.Labelled != ByHuman {
		fail(diag.At(r.Pos, "labelled is %q, and must say what the grader is", r.Labelled).WithHint("write labelled: human, or labelled: model"))
	}
	if _, dated := r.Date.Time(); graded && !dated {
		fail(diag.At(r.Pos, "the review's date is %q, not a date such as 2027-01-31", r.Date))
	}
	for _, question := range r.Questions {
		if strings.TrimSpace(question.Question) == "" {
			fail(diag.At(r.Pos, "the answer %q has no question", diag.Clip(question.Answer.Text, 40)))
		}
	}
	subjects := slices.Concat(method.IDs(), method.Integrations, []string{"checklist"})
	for number := range method.Questions {
		subjects = append(subjects, fmt.Sprint("question.", number+1))
	}
	for _, statement := range slices.Concat(r.Declarations, r.Appeals) {
		if !slices.Contains(subjects, statement.About) {
			fail(diag.At(statement.Pos, "%q is not a criterion, question or integration", statement.About).WithHint("%s", diag.Suggest(statement.About, subjects)))
		}
		if _, dated := statement.Date.Time(); !dated {
			fail(diag.At(statement.Pos, "%q is not a date such as 2027-01-31", statement.Date))
		}
	}
	return problems.Err()
}
