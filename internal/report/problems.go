package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// problem is a failure in the words that every format uses.
type problem struct {
	judge.Failure
	Journey *judge.Journey
	// Scope names the arm, the client and how many trials ended so.
	Scope string
	Lines []string
	// Allowed is set for a before arm whose failure is data.
	Allowed bool
}

// problemsOf words a journey's failures, with each arm's findings in its first.
func problemsOf(journey *judge.Journey) (problems []problem) {
	told := map[evidence.Arm]bool{}
	for _, failure := range journey.Failures {
		p := problem{Failure: failure, Journey: journey, Lines: append([]string{failure.Message}, failure.Details...)}
		scope := []string{string(failure.Arm), journey.Client}
		if total := journey.Arms[failure.Arm].Total(); total > 1 {
			scope = append(scope, fmt.Sprintf("%d of %d trials", failure.Trials, total))
		}
		if failure.Verdict != judge.Failed {
			scope = append(scope, string(failure.Verdict))
		} else if p.Allowed = failure.Arm == evidence.Before && journey.BeforeMayFail; p.Allowed {
			scope = append(scope, "allowed to fail")
		}
		if failure.Verdict == judge.Failed && !told[failure.Arm] {
			told[failure.Arm], p.Lines = true, withFindings(p.Lines, journey, failure.Arm)
		}
		p.Scope = strings.Join(scope, ", ")
		problems = append(problems, p)
	}
	return problems
}

func withFindings(lines []string, journey *judge.Journey, arm evidence.Arm) []string {
	for _, finding := range journey.Findings {
		if finding.Arm != arm {
			continue
		}
		labelled := "finding: " + finding.Message
		if finding.Critical {
			labelled = "critical " + labelled
		}
		if lines[0] == finding.Message {
			lines[0] = labelled
			continue
		}
		lines = append(lines, labelled)
		for _, detail := range finding.Details {
			if !slices.Contains(lines, detail) {
				lines = append(lines, detail)
			}
		}
	}
	return lines
}

func (p problem) text() string {
	text := Line("%s:%d  %s (%s)", p.Journey.File, p.Line, p.Journey.Name, p.Scope)
	if p.Step != "" {
		text += Line("  %s", p.Step)
	}
	for _, line := range p.Lines {
		text += Line("  %s", line)
	}
	return text
}

// neverRan counts a journey's missing trials in words, if it has any.
func neverRan(journey *judge.Journey) string {
	if missing := journey.Arms[evidence.Before].Missing + journey.Arms[evidence.After].Missing; missing > 0 {
		return state.Count(missing, "planned trial") + " never ran"
	}
	return ""
}

// reason is the one line that best explains a journey that did not pass.
func reason(journey *judge.Journey) string {
	for _, p := range problemsOf(journey) {
		if !p.Allowed && (p.Verdict == judge.Failed) == (journey.Verdict == judge.Failed) {
			return p.Message
		}
	}
	return neverRan(journey)
}
