package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Run is a judged bundle of journeys. Each format is one of its methods.
type Run struct {
	Source  *bundle.Reader
	Summary *judge.Summary
	// Signer is the id of the key that signs the bundle, if one does.
	Signer string
	// Unsealed is set for a bundle with no manifest, which can never verify.
	Unsealed bool
	// Whole lifts the HTML report's limits on trials and screenshots.
	Whole bool
	// Now decides whether the badge says that the evidence has expired.
	Now time.Time
}

// Format is one way to render a run.
type Format struct {
	Name, Extension, Use string
	Write                func(Run, io.Writer) error
}

// Formats lists every format.
func Formats() []Format {
	return []Format{
		{"text", ".txt", "what run prints", Run.Text},
		{"html", ".html", "one offline page", Run.HTML},
		{"json", ".json", "the summary", Run.JSON},
		{"junit", ".xml", "JUnit XML, a case for each journey and client", Run.JUnit},
		{"messages", ".ndjson", "Cucumber Messages, a case for each trial", Run.Messages},
		{"markdown", ".md", "for a pull request or job summary", Run.Markdown},
		{"github", "", "GitHub Actions annotations", Run.Annotations},
		{"har", ".har", "HAR 1.2, a page for each trial", Run.HAR},
		{"csv", ".csv", "a row for each planned trial", Run.CSV},
		{"feature", ".feature", "an agent's passing transcripts as scripted journeys", Run.Feature},
		{"badge", ".svg", "an SVG badge with the expiry date", Run.Badge},
	}
}

// Text writes what a run prints.
func (r Run) Text(w io.Writer) error {
	_, err := io.WriteString(w, Terminal(r.Summary, r.Source))
	return err
}

// JSON writes the summary.
func (r Run) JSON(w io.Writer) error { return JSON(w, r.Summary) }

// JSON writes a result for other programs. JSON leaves some control characters raw; here they are spelt out.
func JSON(w io.Writer, result any) error {
	return buffered(w, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	})
}

// shortfalls say in which ways the run is less than whole.
func (r Run) shortfalls() []string {
	if r.Unsealed {
		return append(slices.Clip(r.Summary.Partial), "the bundle is not sealed, so it cannot be verified")
	}
	return r.Summary.Partial
}

// trialName tells a trial from every other of its journey.
func trialName(journey *evidence.Journey, arm evidence.Arm, client string, repeat int) string {
	return fmt.Sprintf("%s (%s, %s, trial %d)", journey.Name, arm, client, repeat)
}

func milliseconds(d time.Duration) float64 { return float64(max(d, 0).Microseconds()) / 1000 }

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

// sighting is a critical finding with its journey.
type sighting struct {
	judge.Sighting
	Journey *judge.Journey
}

func (r Run) critical() (all []sighting) {
	for i := range r.Summary.Journeys {
		for _, finding := range r.Summary.Journeys[i].Critical() {
			all = append(all, sighting{finding, &r.Summary.Journeys[i]})
		}
	}
	return all
}

// verified counts the journeys that passed on the application's own state.
func (r Run) verified() (n int) {
	for i := range r.Summary.Journeys {
		if r.Summary.Journeys[i].Verified() {
			n++
		}
	}
	return n
}
