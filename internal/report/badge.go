package report

import (
	"fmt"
	"io"

	"github.com/journeyproof/journeyproof/internal/judge"
)

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="journeyproof: %[2]s">
<title>journeyproof: %[2]s</title>
<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0h81v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="6" y="14" textLength="72">journeyproof</text><text x="90" y="14" textLength="%[4]d">%[2]s</text>
</g>
</svg>
`

// Badge writes an SVG image. An image cannot tell the time, so it states its expiry date.
func (r Run) Badge(w io.Writer) error {
	s := r.Summary
	date := s.ExpiresAt.Format("2006-01-02")
	text, colour := fmt.Sprintf("%s, expires %s", s.Verdict, date), "#8a5a00"
	switch {
	case !s.FreshAt(r.Now):
		text, colour = "expired "+date, "#666"
	case s.Verdict == judge.Failed:
		colour = "#b3261e"
	case s.Verdict == judge.Inconclusive:
	case len(r.shortfalls()) > 0:
		text = "passed in part, expires " + date
	case r.verified() < len(s.Journeys):
		colour = "#1552b8"
	default:
		text, colour = "verified until "+date, "#146c3a"
	}
	width := len(text) * 61 / 10
	_, err := fmt.Fprintf(w, badgeSVG, 96+width, text, colour, width)
	return err
}
