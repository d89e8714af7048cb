package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/fetch"
)

// OutageRun is how many consecutive ranks must fail, with no answer among them, to
// suggest an outage. Were half of all sites dead, chance would give such a run once in 10¹⁵ ranks.
const OutageRun = 50

const maxRanks = 20_000_000

// mark is the little that an audit keeps for a rank.
type mark struct {
	outcome          uint16 // index into auditor.outcomes, plus 1; 0 is no row
	rescan           uint16 // the same
	failed, answered bool
}

type auditor struct {
	Manifest
	first    int
	marks    []mark
	outcomes []Outcome
	problems int
}

// Audit checks a folder's logs and finds their failure windows. It writes nothing.
func Audit(dir string) (_ *Manifest, err error) {
	a := &auditor{Manifest: Manifest{Format: Format, States: map[State]int{}, Windows: []Window{}}, first: 1}
	if _, err := os.Stat(filepath.Join(dir, RowsFile)); err != nil {
		return nil, diag.At(diag.Pos{File: dir}, "no %s is there", RowsFile).WithHint("name a folder that `journeyproof index scan` wrote")
	}
	if err := readJSON(dir, ScanFile, &a.Scan); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if a.Scan != nil {
		if a.Scan.Format != Format || a.Scan.Ranks < 0 || a.Scan.Ranks > maxRanks {
			return nil, diag.At(diag.Pos{File: filepath.Join(dir, ScanFile)}, "this is not a scan of format %d", Format)
		}
		a.first, a.marks = a.Scan.FirstRank, make([]mark, a.Scan.Ranks)
	}
	if a.RowsDigest, err = ReadRows(dir, RowsFile, a.addRow); err != nil {
		return nil, err
	}
	if a.RescansDigest, err = ReadRows(dir, RescansFile, a.addRescan); err != nil {
		return nil, err
	}
	a.findGaps()
	a.findWindows()
	a.count()
	return &a.Manifest, nil
}

func (a *auditor) problem(format string, args ...any) {
	const listed = 20
	if a.problems++; a.problems <= listed {
		a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
	} else {
		a.Problems = append(a.Problems[:listed], fmt.Sprintf("and %d more", a.problems-listed))
	}
}

// admit checks a row by itself, and returns its rank's mark and its outcome's number.
func (a *auditor) admit(pos diag.Pos, row *Row) (*mark, uint16) {
	const maxOutcomes = 2000 // every state with every status, and more
	i := row.Rank - a.first
	if a.Scan == nil && i >= len(a.marks) && i < maxRanks {
		a.marks = append(a.marks, make([]mark, i+1-len(a.marks))...)
	}
	outcome := slices.Index(a.outcomes, Outcome{row.State, row.Code})
	switch hasScore := row.State == Scored || row.State == Partial; {
	case i < 0 || i >= len(a.marks):
		a.problem("%s: rank %d was not scheduled", pos, row.Rank)
	case outcome < 0 && (row.State == Quarantined || !slices.Contains(States(), row.State) || len(a.outcomes) == maxOutcomes):
		a.problem("%s: no scan logs the state %q with the code %q", pos, diag.Clip(string(row.State), 40), diag.Clip(row.Code, 40))
	case hasScore != (row.Score != nil) || hasScore && !followsFormula(row):
		a.problem("%s: the score does not follow from the row's state and signals", pos)
	default:
		if outcome < 0 {
			outcome, a.outcomes = len(a.outcomes), append(a.outcomes, Outcome{row.State, row.Code})
		}
		return &a.marks[i], uint16(outcome + 1)
	}
	return nil, 0
}

func followsFormula(row *Row) bool {
	s, score := row.Signals, row.Score
	return s != nil && s.Score() == *score && min(s.ActionCandidates, s.Forms, s.Controls, s.Actionability, score.Workflow, score.Friction) >= 0
}

func (a *auditor) addRow(pos diag.Pos, row *Row) {
	if m, outcome := a.admit(pos, row); m != nil && m.outcome != 0 {
		a.problem("%s: rank %d has a row already", pos, row.Rank)
	} else if m != nil {
		*m = mark{outcome: outcome, failed: row.Failed(), answered: row.Answered()}
	}
}

// addRescan ignores the rescan of a rank that did not fail: its first row stands.
func (a *auditor) addRescan(pos diag.Pos, row *Row) {
	if m, outcome := a.admit(pos, row); m != nil && m.failed {
		m.rescan = outcome
	}
}

func (a *auditor) findGaps() {
	for i := 0; i < len(a.marks); i++ {
		start := i
		for i < len(a.marks) && a.marks[i].outcome == 0 {
			i++
		}
		if i == start+1 {
			a.problem("rank %d has no row", a.first+start)
		} else if i > start {
			a.problem("ranks %d–%d have no rows", a.first+start, a.first+i-1)
		}
		a.Missing += i - start
	}
}

// findWindows goes by rank, which is the order in which visits start. Of a run too
// short to be an outage, it takes only the rows in which the scanner blamed itself.
func (a *auditor) findWindows() {
	var run []int
	endRun := func() {
		if len(run) >= OutageRun {
			a.addWindow(run)
		} else {
			for _, i := range run {
				if a.outcomes[a.marks[i].outcome-1].Code == string(fetch.CodeLocalResources) {
					a.addWindow([]int{i})
				}
			}
		}
		run = run[:0]
	}
	for i, m := range a.marks {
		if m.failed {
			run = append(run, i)
		} else if m.answered {
			endRun()
		}
	}
	endRun()
}

func (a *auditor) addWindow(run []int) {
	window := Window{First: a.first + run[0], Last: a.first + run[len(run)-1], Failures: len(run)}
	for _, i := range run {
		m := a.marks[i]
		outcome := a.outcomes[m.outcome-1]
		if !slices.Contains(window.Match, outcome) {
			window.Match = append(window.Match, outcome)
		}
		if m.rescan != 0 {
			window.Rescanned++
		} else {
			a.States[outcome.State]--
			a.Quarantined++
		}
	}
	a.Windows = append(a.Windows, window)
}

func (a *auditor) count() {
	for _, m := range a.marks {
		if m.rescan != 0 {
			m.outcome = m.rescan
			a.Rescanned++
		}
		if m.outcome != 0 {
			a.States[a.outcomes[m.outcome-1].State]++
		}
	}
	a.States[Quarantined] = a.Quarantined
	for state, count := range a.States {
		if count == 0 {
			delete(a.States, state)
		}
	}
	a.Scheduled = len(a.marks)
	a.Valid = a.Scheduled - a.Quarantined - a.Missing
	switch {
	case a.problems > 0:
		a.Status = AuditFailed
	case a.Quarantined > 0 || a.Scan == nil:
		a.Status = AuditedPartial
	default:
		a.Status = AuditedComplete
	}
}
