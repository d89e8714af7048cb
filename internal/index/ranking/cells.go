package ranking

import (
	"encoding/json"
	"iter"
)

// Cells yields each line as a JSON array: host, score rank, score, band, workflow,
// friction, gap, popularity rank, state in full, lift, where the visit ended, and bare state.
func (t *Table) Cells() iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		for _, l := range t.lines {
			encoded, _ := json.Marshal(t.cells(l)) // strings and integers always encode
			if !yield(encoded) {
				return
			}
		}
	}
}

func (t *Table) cells(l line) []any {
	detail, elsewhere := string(l.State), ""
	if l.Code != "" {
		detail += ", " + l.Code
	}
	if l.rescanned {
		detail += ", rescanned"
	}
	if l.URL != "https://"+l.Host+"/" {
		elsewhere = l.URL
	}
	cells := []any{l.Host, nil, nil, nil, nil, nil, nil, l.Rank, detail, t.liftOf(l), elsewhere, l.State}
	if s := l.Score; s != nil {
		copy(cells[1:], []any{t.scores.DenseRank(s.Opportunity), s.Opportunity, s.Band, s.Workflow, s.Friction, s.Gap})
	}
	return cells
}
