// Package report renders a judged bundle, or the index's table, for people and for other programs.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Terminal returns a run's result as text: a line for each journey, the lift,
// the detail of whatever did not pass, and the verdict last.
func Terminal(summary *judge.Summary, source *bundle.Reader) string {
	t := &terminal{summary: summary, dir: source.Dir, hasReport: source.Has(bundle.ReportFile)}
	t.journeys()
	t.notes()
	for i := range summary.Journeys {
		t.problems(&summary.Journeys[i])
	}
	t.verdict()
	return t.String()
}

type terminal struct {
	strings.Builder
	summary   *judge.Summary
	dir       string
	hasReport bool
}

func (t *terminal) line(format string, args ...any) { t.WriteString(Line(format, args...)) }

// Line formats one line for a terminal. What follows a newline is indented, so
// that text from a site or a bundle cannot pose as a line of ours.
func Line(format string, args ...any) string {
	return diag.Printable(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n    ")) + "\n"
}

func (t *terminal) journeys() {
	manyClients := slices.ContainsFunc(t.summary.Journeys, func(j judge.Journey) bool { return j.Client != t.summary.Journeys[0].Client })
	for _, journey := range t.summary.Journeys {
		var facts []string
		if manyClients {
			facts = append(facts, journey.Client)
		}
		facts = append(facts, armFacts(&journey)...)
		t.line("%-12s  %s (%s)", journey.Verdict, journey.Name, strings.Join(facts, ", "))
	}
}

// armFacts says how each arm did: "after 3/3 in 120 ms".
func armFacts(journey *judge.Journey) (facts []string) {
	for _, arm := range arms(journey) {
		counts := journey.Arms[arm]
		fact := fmt.Sprintf("%s %d/%d", arm, counts.Passed, counts.Total())
		if ms, timed := journey.MedianMS[arm]; timed {
			fact += " in " + Duration(ms)
		}
		facts = append(facts, fact)
	}
	if journey.Verified() {
		facts = append(facts, "verified")
	} else if journey.Verdict == judge.Passed {
		facts = append(facts, "page evidence, not verified")
	}
	return facts
}

func arms(journey *judge.Journey) []evidence.Arm {
	return slices.DeleteFunc([]evidence.Arm{evidence.Before, evidence.After}, func(arm evidence.Arm) bool { return journey.Arms[arm].Total() == 0 })
}

// Duration writes milliseconds to the precision that a reader needs.
func Duration(ms float64) string {
	if ms >= 1000 {
		return fmt.Sprintf("%.1f s", ms/1000)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

func (t *terminal) notes() {
	for _, lift := range t.summary.Lift {
		t.line("")
		t.line("lift: %s", lift.Sentence)
		// That the run is partial is said once, below.
		caveats := slices.DeleteFunc(slices.Clone(lift.Caveats), func(c string) bool { return strings.HasPrefix(c, "partial run") })
		const most = 8
		for _, caveat := range caveats[:min(len(caveats), most)] {
			t.line("  %s", caveat)
		}
		if len(caveats) > most {
			t.line("  … and %d more in %s", len(caveats)-most, bundle.SummaryFile)
		}
	}
	notes := unexercised(t.summary)
	if t.summary.Agent != nil {
		notes = append(notes, "agent: "+agentText(t.summary.Agent))
	}
	if len(t.summary.NeverCalled) > 0 && len(t.summary.Partial) == 0 {
		notes = append(notes, "tools never called: "+diag.Clip(strings.Join(t.summary.NeverCalled, ", "), 400))
	}
	if len(t.summary.Blocked) > 0 {
		notes = append(notes, "origins blocked: "+diag.Clip(strings.Join(t.summary.Blocked, ", "), 400))
	}
	if len(t.summary.Partial) > 0 {
		notes = append(notes, "partial run: "+strings.Join(t.summary.Partial, "; "))
	}
	if len(notes) > 0 {
		t.line("")
	}
	for _, note := range notes {
		t.line("%s", note)
	}
}

// unexercised names the tags of passing journeys that no client's record bears out.
func unexercised(summary *judge.Summary) []string {
	type tag struct {
		journey evidence.JourneyID
		path    judge.Path
	}
	settled := map[tag]bool{}
	for _, journey := range summary.Journeys {
		for _, path := range journey.Paths {
			settled[tag{journey.ID, path}] = true
		}
	}
	var notes []string
	for _, journey := range summary.Journeys {
		for _, path := range journey.Unexercised {
			if journey.Verdict == judge.Passed && !settled[tag{journey.ID, path}] {
				settled[tag{journey.ID, path}] = true
				notes = append(notes, fmt.Sprintf("%s:%d  @%s does not count: no trial exercised that path", journey.File, journey.Line, path))
			}
		}
	}
	return notes
}

func (t *terminal) problems(journey *judge.Journey) {
	for _, problem := range problemsOf(journey) {
		if t.summary.BuildChange != nil && problem.Message == t.summary.BuildDoubt() {
			continue // the verdict says it once
		}
		t.line("")
		t.WriteString(problem.text())
		t.line("  evidence: %s", t.link(journey, problem.Failure))
	}
}

func (t *terminal) link(journey *judge.Journey, failure judge.Failure) string {
	if t.hasReport {
		return filepath.Join(t.dir, bundle.ReportFile) + "#" + string(journey.ID)
	}
	return filepath.Join(t.dir, cmp.Or(string(failure.Screenshot), bundle.TrialsFile))
}

func (t *terminal) verdict() {
	t.line("")
	t.line("%s: %s", t.summary.Verdict, Tally(t.summary))
	t.line("evidence: %s (expires %s)", t.dir, judge.Moment(t.summary.ExpiresAt))
	if t.hasReport {
		t.line("report: %s", filepath.Join(t.dir, bundle.ReportFile))
	}
}

// Tally counts a run's journeys and trials in words.
func Tally(summary *judge.Summary) string {
	journeys := map[judge.Verdict]int{}
	for _, journey := range summary.Journeys {
		journeys[journey.Verdict]++
	}
	trials := summary.Trials
	nonZero := func(n int, what string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(", %d %s", n, what)
	}
	tally := fmt.Sprintf("%d of %s passed%s%s; %d of %s passed%s%s%s%s",
		journeys[judge.Passed], state.Count(len(summary.Journeys), "journey"),
		nonZero(journeys[judge.Failed], "failed"), nonZero(journeys[judge.Inconclusive], "inconclusive"),
		trials.Passed, state.Count(trials.Total(), "trial"), nonZero(trials.Failed, "failed"), nonZero(trials.Unsupported, "unsupported"),
		nonZero(trials.Error-trials.Missing, "in error"), nonZero(trials.Missing, "never ran"))
	if doubt := summary.BuildDoubt(); doubt != "" {
		tally += "; " + doubt
	}
	return tally
}
