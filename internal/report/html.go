package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// What one page holds, so that neither it nor its writer grows with the run.
const (
	shownTrials   = 1000
	shownPictures = 200
	shownCritical = 5
	openJourneys  = 5
)

// runPage is what web/run.html shows.
type runPage struct {
	Run
	Record   *evidence.Run
	Tally    string
	Verified int
	// Critical holds the first few findings of Criticals.
	Critical    []sighting
	Criticals   int
	Shortfalls  []string
	Unexercised []string
	Clients     []string
	Journeys    []*journeyView
	Plots       []plot
	Tools       []toolView
}

// journeyView is one row of the matrix. Cells has an entry for each client, nil where it was not planned.
type journeyView struct {
	*evidence.Journey
	Verdict judge.Verdict
	Open    bool
	Cells   []*cellView
}

type cellView struct {
	*judge.Journey
	Facts    []string
	Reason   string
	NeverRan string
	Problems []problem
	Costs    []costRow
	Pairs    []*pairView
	// Unshown counts the pairs past the page's limit.
	Unshown int
}

type toolView struct {
	judge.ToolUse
	Traits       []string
	Uses, Schema string
}

// HTML writes the page that is sealed with every run. It depends on the bundle alone.
func (r Run) HTML(w io.Writer) error {
	critical := r.critical()
	page := runPage{
		Run: r, Record: &r.Source.Run, Tally: Tally(r.Summary), Verified: r.verified(), Shortfalls: r.shortfalls(), Unexercised: unexercised(r.Summary),
		Critical: critical[:min(len(critical), shownCritical)], Criticals: len(critical), Plots: r.plots(), Tools: toolViews(r.Summary),
	}
	if err := r.addPairs(page.addJourneys()); err != nil {
		return err
	}
	return writePage(w, "run.html", fmt.Sprintf("%s: %s · journeyproof", r.Summary.Verdict, r.Summary.Environment), page)
}

// addJourneys fills the matrix, worst verdict first, and returns its cells.
func (p *runPage) addJourneys() (cells []*cellView) {
	for _, journey := range p.Summary.Journeys {
		if !slices.Contains(p.Clients, journey.Client) {
			p.Clients = append(p.Clients, journey.Client)
		}
	}
	rank := map[judge.Verdict]int{judge.Failed: 0, judge.Inconclusive: 1, judge.Passed: 2}
	var row *journeyView
	for i := range p.Summary.Journeys {
		journey := &p.Summary.Journeys[i]
		if row == nil || row.ID != journey.ID {
			row = &journeyView{Journey: p.Summary.Planned(journey.ID, journey.Client), Verdict: judge.Passed, Cells: make([]*cellView, len(p.Clients))}
			p.Journeys = append(p.Journeys, row)
		}
		if rank[journey.Verdict] < rank[row.Verdict] {
			row.Verdict = journey.Verdict
		}
		cell := &cellView{
			Journey: journey, Facts: armFacts(journey), Reason: reason(journey), NeverRan: neverRan(journey), Problems: problemsOf(journey), Costs: costRows(journey.Lift),
		}
		row.Cells[slices.Index(p.Clients, journey.Client)], cells = cell, append(cells, cell)
	}
	slices.SortStableFunc(p.Journeys, func(a, b *journeyView) int { return cmp.Compare(rank[a.Verdict], rank[b.Verdict]) })
	for _, row := range p.Journeys[:min(len(p.Journeys), openJourneys)] {
		row.Open = row.Verdict != judge.Passed || len(p.Journeys) == 1
	}
	return cells
}

// Badge is the word for a cell: only authoritative evidence earns "verified".
func (c *cellView) Badge() string {
	if c.Verified() {
		return "verified"
	}
	return string(c.Verdict)
}

// Search is the text that the filter looks in.
func (j *journeyView) Search() string {
	terms := append([]string{j.Name, j.Feature, j.File, j.Goal}, j.Tags...)
	for _, cell := range j.Cells {
		if cell != nil {
			terms = append(terms, cell.Tools...)
		}
	}
	return strings.ToLower(strings.Join(terms, " "))
}

// pairKey names a pair within a run.
type pairKey struct {
	journey evidence.JourneyID
	client  string
	repeat  int
}

// addPairs chooses the pairs to show, and reads only those.
func (r Run) addPairs(cells []*cellView) error {
	var candidates []*pairView
	for _, cell := range cells {
		for position, pair := range r.Summary.Pairs(cell.Journey) {
			cell.Unshown++
			if view := newPairView(cell, pair, position); view != nil {
				candidates = append(candidates, view)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *pairView) int {
		return cmp.Or(cmp.Compare(a.interest, b.interest), cmp.Compare(a.Repeat, b.Repeat))
	})
	trials, pictures := shownTrials, shownPictures
	if r.Whole {
		trials, pictures = math.MaxInt, math.MaxInt
	}
	chosen := map[pairKey]*pairView{}
	for _, pair := range candidates {
		if trials -= len(pair.Trials); trials < 0 {
			break
		}
		cell := pair.cell
		pair.Open, cell.Unshown = len(cell.Pairs) == 0, cell.Unshown-1
		chosen[pairKey{cell.ID, cell.Client, pair.Repeat}], cell.Pairs = pair, append(cell.Pairs, pair)
	}
	for trial, err := range r.Source.TrialsOf(func(id evidence.JourneyID, client string, repeat int) bool {
		return chosen[pairKey{id, client, repeat}] != nil
	}) {
		if err != nil {
			return err
		}
		if pair := chosen[pairKey{trial.Journey, trial.Client, trial.Repeat}]; pair != nil {
			pair.add(r, trial)
		}
	}
	for _, pair := range candidates[:len(chosen)] {
		pictures = pair.embedPictures(r.Source, pictures)
	}
	return nil
}

// costRow is one line of a journey's comparison of its arms.
type costRow struct{ Name, Before, After, Change, Interval string }

func costRows(lift *judge.JourneyLift) (rows []costRow) {
	if lift == nil || lift.Completion == nil {
		return nil
	}
	c := lift.Completion
	points := func(x float64) string { return fmt.Sprintf("%+.0f", 100*x) }
	rows = append(rows, costRow{
		"Passed", fmt.Sprintf("%d of %d", c.Before.Passed, c.Before.Of), fmt.Sprintf("%d of %d", c.After.Passed, c.After.Of),
		points(c.Difference) + " points", intervalText(&c.Interval, points),
	})
	plain := func(x float64) string { return fmt.Sprintf("%g", x) }
	signed := func(x float64) string { return fmt.Sprintf("%+g", x) }
	for _, kind := range []struct {
		name          string
		measure       *judge.Measure
		value, change func(float64) string
	}{
		{"Time", lift.Time, Duration, ratioText},
		{"Actions", lift.Actions, plain, signed},
		{"Tokens", lift.Tokens, plain, ratioText},
		{"Cost", lift.Money, plain, ratioText},
		{"Requests", lift.Requests, plain, signed},
		{"Received", lift.Bytes, size, func(x float64) string { return map[bool]string{true: "-", false: "+"}[x < 0] + size(math.Abs(x)) }},
	} {
		if m := kind.measure; m != nil {
			rows = append(rows, costRow{kind.name, kind.value(m.Before), kind.value(m.After), kind.change(m.Estimate), intervalText(m.Interval, kind.change)})
		}
	}
	return rows
}

func size(bytes float64) string {
	switch {
	case bytes >= 1e6:
		return fmt.Sprintf("%.1f MB", bytes/1e6)
	case bytes >= 1e3:
		return fmt.Sprintf("%.1f kB", bytes/1e3)
	}
	return fmt.Sprintf("%.0f B", bytes)
}

// toolViews lists the inventory with the tools that nothing called first.
func toolViews(summary *judge.Summary) (views []toolView) {
	for _, tool := range summary.Tools {
		view := toolView{ToolUse: tool, Traits: []string{string(tool.Origin)}, Schema: shownJSON(tool.InputSchema)}
		for i, has := range []bool{tool.ReadOnly, tool.Consequential, tool.Untrusted, tool.Declarative, tool.AutoSubmit} {
			if has {
				view.Traits = append(view.Traits, []string{"read-only", "consequential", "untrusted content", "a form", "submits itself"}[i])
			}
		}
		var uses []string
		total := 0
		for _, outcome := range slices.Sorted(maps.Keys(tool.Calls)) {
			total, uses = total+tool.Calls[outcome], append(uses, fmt.Sprintf("%d %s", tool.Calls[outcome], outcome))
		}
		if total > 0 {
			view.Uses = state.Count(total, "call") + ": " + strings.Join(uses, ", ")
		}
		views = append(views, view)
	}
	slices.SortStableFunc(views, func(a, b toolView) int { return cmp.Compare(min(len(a.Calls), 1), min(len(b.Calls), 1)) })
	return views
}
