package ranking

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// WriteCSV writes a line for every rank. Where there is no score, its cells are empty.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{
		"host", "popularity_rank", "state", "code",
		"score_rank", "opportunity", "band", "workflow", "friction", "gap", "action_candidates", "forms", "controls", "static_hint",
		"lift", "url", "observed_at", "rescanned", "method",
	})
	number := strconv.Itoa
	for _, l := range t.lines {
		scored := make([]string, 10)
		if s, n := l.Score, l.Signals; s != nil {
			scored = []string{
				number(t.scores.DenseRank(s.Opportunity)), number(s.Opportunity), string(s.Band), number(s.Workflow), number(s.Friction), number(s.Gap),
				number(n.ActionCandidates), number(n.Forms), number(n.Controls), strconv.FormatBool(n.StaticHint),
			}
		}
		cells := append([]string{l.Host, number(l.Rank), string(l.State), l.Code}, scored...)
		cells = append(cells, t.liftOf(l), l.URL, l.At.Format(time.RFC3339), strconv.FormatBool(l.rescanned), t.Method+" (uncalibrated)")
		for i, cell := range cells {
			cells[i] = diag.Cell(cell)
		}
		_ = out.Write(cells) // Error reports it
	}
	out.Flush()
	return out.Error()
}
