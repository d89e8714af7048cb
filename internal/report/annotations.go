package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// Annotations writes the workflow commands that make GitHub Actions mark each
// problem on its line of the feature file.
func (r Run) Annotations(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	annotate := func(level string, journey *judge.Journey, line int, scope string, lines ...string) {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", level, property.Replace(diag.Printable(journey.File)), line,
			property.Replace(diag.Printable(journey.Name+" ("+scope+")")), data.Replace(diag.Printable(strings.TrimSpace(strings.Join(lines, "\n")))))
	}
	for i := range r.Summary.Journeys {
		journey := &r.Summary.Journeys[i]
		for _, problem := range problemsOf(journey) {
			level := "warning"
			if problem.Allowed {
				level = "notice"
			} else if problem.Verdict == judge.Failed {
				level = "error"
			}
			annotate(level, journey, problem.Line, problem.Scope, append([]string{problem.Step}, problem.Lines...)...)
		}
		if missing := neverRan(journey); missing != "" {
			annotate("warning", journey, journey.Line, journey.Client, missing)
		}
	}
	closing := append([]string{Tally(r.Summary), "the evidence expires " + judge.Moment(r.Summary.ExpiresAt)}, r.shortfalls()...)
	fmt.Fprintf(&out, "::notice title=journeyproof %s::%s\n", r.Summary.Verdict, data.Replace(diag.Printable(strings.Join(closing, "; "))))
	_, err := io.WriteString(w, out.String())
	return err
}
