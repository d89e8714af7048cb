package report

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
)

// What the terminal shows of the fixes; the HTML and JSON reports hold them all.
const (
	shownFixes   = 8
	shownDetails = 3
)

// AssessmentText returns an assessment for a terminal. Its bundle is in dir.
func AssessmentText(a *score.Assessment, dir string) string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(Line(format, args...)) }
	details := func(all []string) {
		for _, detail := range all[:min(len(all), shownDetails)] {
			line("      %s", detail)
		}
		if len(all) > shownDetails {
			line("      and more in the report")
		}
	}
	statements := func(subject string) {
		for _, s := range a.About(subject) {
			line("      owner's %s (%s, %s): %s", s.Kind, s.By, s.Date, s.Text)
		}
	}
	line("%s: %s on %s, methodology %s", a.URL, state.Count(len(a.Sample.Pages), "page"), a.GatheredAt.Format("2006-01-02"), a.Methodology.Readiness)
	for _, failure := range a.Critical {
		line("CRITICAL  %s", failure)
	}
	for _, s := range scoresOf(a) {
		line("")
		line("%s readiness: %s", s.Name, s.Summary)
		for _, c := range s.Criteria {
			basis := ""
			if c.Basis != "" && c.Kind != method.Deterministic {
				basis = " [" + c.Basis + "]"
			}
			line("  %-14s  %-22s  %2d  %s%s", words(c.State), c.ID, c.Weight, c.Reason, basis)
			statements(c.ID)
		}
	}
	line("")
	line("Checklist: %s", checklistSummary(a))
	statements("checklist")
	line("")
	line("Six questions: %s", a.Decision)
	for _, q := range a.Decision.Questions {
		advice := ""
		if q.Advice {
			advice = " (advice)"
		}
		line("  %-7s  %d. %s%s %s", q.State, q.Number, q.Question, advice, sentence(q.Reason))
		if q.State != method.Pass {
			details(q.Details)
		}
		statements(fmt.Sprint("question.", q.Number))
	}
	line("")
	line("Integrations")
	for _, card := range a.Integrations {
		line("  %-14s  %s: %s", words(card.State), card.Name, card.Scope)
		statements(card.ID)
	}
	if len(a.Fixes) > 0 {
		line("")
		line("Fix first (%d of %d)", min(len(a.Fixes), shownFixes), len(a.Fixes))
	}
	for i, fix := range a.Fixes[:min(len(a.Fixes), shownFixes)] {
		about := fix.About
		if len(fix.Also) > 0 {
			about += fmt.Sprintf(" and %d more", len(fix.Also))
		}
		line("  %d. %s (%s; %s)", i+1, fix.Fix, fix.Worth, about)
		if !strings.HasPrefix(fix.About, "question.") {
			details(fix.Details)
		}
	}
	line("")
	for _, limitation := range a.Limitations[:min(len(a.Limitations), shownFixes)] {
		line("note: %s", limitation)
	}
	line("report: %s", filepath.Join(dir, bundle.ReportFile))
	line("worksheet: %s", filepath.Join(dir, score.WorksheetFile))
	return text.String()
}

// AssessmentHTML writes an assessment as one page that needs nothing else.
func AssessmentHTML(w io.Writer, a *score.Assessment) error {
	return writePage(w, "assessment.html", "Assessment of "+a.URL, struct {
		*score.Assessment
		Ordered          []scoreView
		ChecklistSummary string
	}{a, scoresOf(a), checklistSummary(a)})
}

// scoreView is a score with its criteria in the methodology's order.
type scoreView struct {
	method.Interval
	ID, Name, Summary string
	Criteria          []criterionView
}

type criterionView struct {
	ID string
	score.Criterion
}

func scoresOf(a *score.Assessment) []scoreView {
	var views []scoreView
	for _, id := range method.Scores {
		s := a.Scores[id]
		view := scoreView{Interval: s.Interval, ID: id, Name: method.ScoreName(id), Summary: ScoreSummary(s.Interval)}
		for _, criterion := range method.Criteria {
			if criterion.Score() == id {
				view.Criteria = append(view.Criteria, criterionView{criterion.ID, s.Criteria[criterion.ID]})
			}
		}
		views = append(views, view)
	}
	return views
}

// ScoreSummary words a score with its coverage.
func ScoreSummary(interval method.Interval) string {
	if interval.Label == method.NotAssessed {
		return interval.Label
	}
	return fmt.Sprintf("%s of 100, with %g%% coverage", interval.Label, math.Round(100*interval.Coverage))
}

func checklistSummary(a *score.Assessment) string {
	summary := fmt.Sprintf("%g of 100 points, %s", a.Checklist.Points, state.Count(len(a.Checklist.Fixes()), "failed item"))
	if a.Checklist.High > a.Checklist.Points {
		summary += fmt.Sprintf("; up to %g if all that is undecided passed", a.Checklist.High)
	}
	return summary
}

func sentence(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}
