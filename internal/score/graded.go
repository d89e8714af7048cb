package score

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/score/review"
)

// Local time is up to 14 hours ahead of UTC, so a review may be dated tomorrow.
const zoneAllowance = 14 * time.Hour

const regrade = "Grade it in the worksheet and pass that with --review."

// grading applies a review to the gathered pages.
type grading struct {
	*review.Review
	pages     *review.Pages
	now       time.Time
	questions []Answered
}

func newGrading(s *site, r *review.Review, now time.Time) *grading {
	if r == nil {
		return &grading{Review: &review.Review{}}
	}
	g := &grading{Review: r, pages: review.NewPages(s.Site), now: now}
	for _, question := range r.Questions {
		g.questions = append(g.questions, Answered{question, g.pages.Find(question.Answer) == nil})
	}
	return g
}

// accept returns a grade as a criterion: unknown unless it is fresh and every quotation is found.
func (g *grading) accept(grade review.Grade) Criterion {
	if grade.State == "" || grade.State == method.Unknown {
		return Criterion{Finding: found(method.Unknown, "%s", strings.TrimSuffix("not graded: "+grade.Reason, ": ")).fixedBy(regrade)}
	}
	day, _ := g.Date.Time()
	c := Criterion{Basis: fmt.Sprintf("%s-labelled by %s on %s", g.Labelled, g.Grader, g.Date), ExpiresAt: day.Add(method.PageValidity)}
	if g.Labelled == review.ByModel {
		c.Basis += ", uncalibrated"
	}
	var missing lines
	for _, quote := range grade.Quotes {
		if err := g.pages.Find(quote); err != nil {
			missing.add("%v", err)
		}
	}
	switch {
	case day.After(g.now.Add(zoneAllowance)):
		c.Finding = found(method.Unknown, "the review is dated in the future").fixedBy(regrade)
	case !g.now.Before(c.ExpiresAt):
		c.Finding = found(method.Unknown, "the review is more than 30 days old").fixedBy(regrade)
	case len(missing) > 0 || len(grade.Quotes) == 0:
		c.Finding = found(method.Unknown, "graded %s, but its quotations are not all on the sampled pages", grade.State).with(missing).fixedBy(regrade)
	default:
		c.Finding, c.Quotes = found(grade.State, "%s", grade.Reason), grade.Quotes
	}
	return c
}

func (g *grading) semantic(criterion method.Criterion) Criterion {
	c := g.accept(g.Criteria[criterion.ID])
	if c.State == method.Partial || c.State == method.Fail {
		c.Fix = strings.TrimSuffix(c.Reason, ".") + ". To pass: " + criterion.Pass
	}
	if criterion.Score() != "aeo" || c.State == method.Unknown || c.State == method.NotApplicable {
		return c
	}
	var unanswered lines
	for _, question := range g.questions {
		if !question.Found {
			unanswered.add("no quoted answer was found for %q", question.Question.Question)
		}
	}
	const record = "Record the buyer questions in the review, each with the site's answer where it has one."
	switch {
	case len(g.questions) == 0:
		c.Finding = found(method.Unknown, "graded %s, but the review records no buyer questions", c.State).fixedBy(record)
	case c.State == method.Pass && criterion.ID == "aeo.coverage" && len(unanswered) > 0,
		c.State != method.Fail && !slices.ContainsFunc(g.questions, func(q Answered) bool { return q.Found }):
		c.Finding = found(method.Unknown, "graded %s, which the recorded answers do not bear out", c.State).with(unanswered).fixedBy(record)
	case criterion.ID == "aeo.coverage":
		c.Finding = c.with(unanswered)
	}
	return c
}

// exclude lets a review set aside a measured criterion, if nothing measured shows that it applies.
func (g *grading) exclude(id string, measured Criterion, mayNotApply bool) Criterion {
	grade := g.Criteria[id]
	if grade.State != method.NotApplicable {
		return measured
	}
	excluded := g.accept(grade)
	switch {
	case !mayNotApply:
		measured.Finding = measured.with(lines{"the review says this does not apply, but what was gathered shows that it does"})
	case excluded.State != method.NotApplicable:
		measured.Finding = measured.with(lines{"the review's exclusion does not count: " + excluded.Reason}, excluded.Details)
	default:
		return excluded
	}
	return measured
}

func (g *grading) statements() []Owner {
	var statements []Owner
	for _, statement := range g.Declarations {
		statements = append(statements, Owner{"declaration", statement})
	}
	for _, statement := range g.Appeals {
		statements = append(statements, Owner{"appeal", statement})
	}
	return statements
}
