package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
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
