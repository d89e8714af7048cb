package report

import (
	"io"

	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/ranking"
)

// IndexHTML writes the opportunity index as one offline page. The rows are data
// that a script shows a page at a time, because a browser cannot lay out 100,000.
func IndexHTML(w io.Writer, table *ranking.Table) error {
	return writePage(w, "index.html", "Opportunity index: "+table.List.ID, struct {
		*ranking.Table
		States []index.State
	}{table, index.States()})
}
