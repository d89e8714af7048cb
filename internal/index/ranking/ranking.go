// Package ranking turns audited scans into one table, and writes it as CSV.
package ranking

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/score/opportunity"
)

// Audited is a scan's folder with the manifest to read it by.
type Audited struct {
	Dir      string
	Manifest *index.Manifest
}

// Table is every rank of one or more shards.
type Table struct {
	Status index.Status `json:"status"`
	Method string       `json:"method"`
	List   index.Source `json:"list"`
	// Scheduled counts the ranks of every shard, including the Absent ranks of shards that were not supplied.
	Scheduled   int                      `json:"scheduled"`
	Valid       int                      `json:"valid"`
	Quarantined int                      `json:"quarantined"`
	Absent      int                      `json:"absent"`
	Scored      int                      `json:"scored"`
	WithLift    int                      `json:"with_lift"`
	Bands       map[opportunity.Band]int `json:"bands"`
	From        time.Time                `json:"observed_from"`
	To          time.Time                `json:"observed_to"`
	Windows     []index.Window           `json:"windows"`
	Limits      []string                 `json:"limits"`

	lines  []line // best score first, then by popularity
	scores opportunity.Distribution
	lifts  map[string]lift // by host
}

type line struct {
	*index.Row
	rescanned bool
}

// Build joins the shards of one scan. Hosts that have been excluded since lose their results.
func Build(scans []Audited, excluded index.Exclusions) (*Table, error) {
	t := &Table{Status: index.AuditedComplete, Method: "unknown", Bands: map[opportunity.Band]int{}, Windows: []index.Window{}, Limits: limits}
	for i, scan := range scans {
		if err := fits(scan, scans[:i]); err != nil {
			return nil, err
		}
		if described := scan.Manifest.Scan; described != nil {
			t.Method, t.List, t.Scheduled = described.Method, described.List, described.Population
		} else {
			t.Status, t.List.ID, t.Scheduled = index.AuditedPartial, "unknown", scan.Manifest.Scheduled
		}
		t.Windows = append(t.Windows, scan.Manifest.Windows...)
		if err := scan.Manifest.Resolve(scan.Dir, func(row *index.Row, rescanned bool) {
			if host, ok := index.NormalHost(row.URL); excluded.Covers(row.Host) || ok && excluded.Covers(host) {
				row = &index.Row{Rank: row.Rank, Host: row.Host, State: index.Excluded, At: row.At}
			}
			t.add(line{row, rescanned})
		}); err != nil {
			return nil, err
		}
	}
	t.Valid, t.Absent = len(t.lines)-t.Quarantined, t.Scheduled-len(t.lines)
	if t.Quarantined > 0 || t.Absent > 0 {
		t.Status = index.AuditedPartial
	}
	slices.SortFunc(t.Windows, func(a, b index.Window) int { return a.First - b.First })
	slices.SortFunc(t.lines, func(a, b line) int { return cmp.Or(b.score()-a.score(), a.Rank-b.Rank) })
	return t, nil
}

func fits(scan Audited, earlier []Audited) error {
	for _, other := range earlier {
		a, b := scan.Manifest.Scan, other.Manifest.Scan
		if a == nil || b == nil || !a.SameStudy(*b) {
			return diag.At(diag.Pos{File: scan.Dir}, "this is not a shard of the same scan as %s", other.Dir).WithHint("shards share a list, a method, --top and a shard count")
		}
		if a.Shard == b.Shard {
			return diag.At(diag.Pos{File: scan.Dir}, "shard %d/%d is also in %s", a.Shard.Index, a.Shard.Count, other.Dir)
		}
	}
	return nil
}

func (t *Table) add(l line) {
	t.lines = append(t.lines, l)
	if t.From.IsZero() || l.At.Before(t.From) {
		t.From = l.At
	}
	if l.At.After(t.To) {
		t.To = l.At
	}
	if l.State == index.Quarantined {
		t.Quarantined++
	}
	if l.Score != nil {
		t.Scored++
		t.scores[l.Score.Opportunity]++
		t.Bands[l.Score.Band]++
	}
}

// score puts unscored rows below a score of zero.
func (l line) score() int {
	if l.Score == nil {
		return -1
	}
	return l.Score.Opportunity
}

// Headline says how much of the list the table speaks for.
func (t *Table) Headline() string {
	text := fmt.Sprintf("%s: %d scheduled, %d valid, %d quarantined, %d scored", t.Status, t.Scheduled, t.Valid, t.Quarantined, t.Scored)
	if t.Absent > 0 {
		text += fmt.Sprintf("; %d ranks are in shards that were not supplied", t.Absent)
	}
	return text
}

var limits = []string{
	"Scores are uncalibrated: they were never compared with independent ratings. They say where a paired study may be worthwhile, and nothing about a business, its security or its accessibility.",
	"The formula is wri-v1's, but its inputs are journeyproof's own definitions, so scores are not comparable with the published WebMCP Readiness Index.",
	"Popularity is the list's rank, not traffic. It plays no part in the score, and equal scores share a score rank.",
	"One homepage's source was read, with no scripts, cookies or login. Actions that are rendered by script, regional, or behind a login or consent are missed.",
	"Many controls can fill the workflow signal even when no action is named. Action words are recognised in only some languages.",
	"Checks that do not apply, or that the source cannot decide, are left out of actionability, so a nearly empty page is judged on few checks.",
	"A page with no static hint counts as a full implementation gap, although it may register tools at run time. A hint does not show that a tool works.",
	"A partial row was scored on the first 640 KB. Several domains may redirect to one homepage. Results change with sites, networks and the list.",
	"A robots denial or failure does not show that the owner meant to exclude this scan.",
	"Lift is unknown unless a verified, fresh, paired bundle for the site was supplied. It is never estimated from the score.",
}
