package index

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sort"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Status is the audit's answer.
type Status string

// The statuses.
const (
	AuditedComplete Status = "audited complete"
	AuditedPartial  Status = "audited partial"
	AuditFailed     Status = "audit failed"
)

// Manifest is audit.json. It changes how rows are read, never the rows.
type Manifest struct {
	Format int    `json:"format"`
	Status Status `json:"status"`
	// Scan is nil when the folder has no scan.json, so that nothing shows the log to be whole.
	Scan          *Scan           `json:"scan,omitempty"`
	RowsDigest    evidence.Digest `json:"rows_digest"`
	RescansDigest evidence.Digest `json:"rescans_digest"`
	// Scheduled is Valid + Quarantined + Missing. Rescanned counts those of Valid that a rescan settled.
	Scheduled   int           `json:"scheduled"`
	Valid       int           `json:"valid"`
	Quarantined int           `json:"quarantined"`
	Missing     int           `json:"missing"`
	Rescanned   int           `json:"rescanned"`
	States      map[State]int `json:"states"`
	Windows     []Window      `json:"windows"` // in rank order
	Problems    []string      `json:"problems,omitempty"`
}

// Window is a range of ranks whose failures say more about the scanner than about the sites.
type Window struct {
	First int `json:"first"`
	Last  int `json:"last"`
	// Failures counts the rows that match, and Rescanned those of them that have been settled since.
	Failures  int       `json:"failures"`
	Rescanned int       `json:"rescanned"`
	Match     []Outcome `json:"match"`
}

// Outcome is a row's state and error code.
type Outcome struct {
	State State  `json:"state"`
	Code  string `json:"code"`
}

// Quarantines reports whether the manifest remaps a row: a failure inside a
// window's exact range, with a state and code that the window lists.
func (m *Manifest) Quarantines(row *Row) bool {
	i := sort.Search(len(m.Windows), func(i int) bool { return m.Windows[i].Last >= row.Rank })
	return row.Failed() && i < len(m.Windows) && m.Windows[i].First <= row.Rank && slices.Contains(m.Windows[i].Match, Outcome{row.State, row.Code})
}

// Write saves the manifest beside the logs.
func (m *Manifest) Write(dir string) error { return writeJSON(dir, AuditFile, m) }

// ReadManifest audits a folder, and takes the windows from its saved manifest if it has
// one, so that a reviewed manifest decides what is remapped. That must be of these very logs.
func ReadManifest(dir string) (*Manifest, error) {
	current, err := Audit(dir)
	if err != nil {
		return nil, err
	}
	var saved Manifest
	if err := readJSON(dir, AuditFile, &saved); errors.Is(err, fs.ErrNotExist) {
		return current, nil
	} else if err != nil {
		return nil, err
	}
	if saved.RowsDigest != current.RowsDigest || saved.RescansDigest != current.RescansDigest {
		return nil, diag.At(diag.Pos{File: filepath.Join(dir, AuditFile)}, "the logs have changed since they were audited").WithHint("run `journeyproof index audit %s`", dir)
	}
	current.Windows = slices.SortedFunc(slices.Values(saved.Windows), func(a, b Window) int { return a.First - b.First })
	return current, nil
}

// Resolve calls visit with each rank's standing row, in the order of the log: a
// failure gives way to its rescan, or else is quarantined if the manifest says so.
func (m *Manifest) Resolve(dir string, visit func(row *Row, rescanned bool)) error {
	rescans := map[int]*Row{}
	if _, err := ReadRows(dir, RescansFile, func(_ diag.Pos, row *Row) { rescans[row.Rank] = row }); err != nil {
		return err
	}
	_, err := ReadRows(dir, RowsFile, func(_ diag.Pos, row *Row) {
		if rescan := rescans[row.Rank]; rescan != nil && row.Failed() {
			visit(rescan, true)
			return
		}
		if m.Quarantines(row) {
			row.State = Quarantined
		}
		visit(row, false)
	})
	return err
}
