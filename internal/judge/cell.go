package judge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/stats"
)

type cellKey struct {
	journey evidence.JourneyID
	client  string
}

// cell gathers the trials of one journey in one client.
type cell struct {
	journey *evidence.Journey
	arms    []evidence.Arm
	pairs   map[int]*pair // by repeat
	result  Journey
	// offered are the origins of the tools that the after arm called or, failing that, saw.
	offered, called map[evidence.ToolOrigin]bool
	passedOnPage    bool
	// spent is what an agent used in each arm.
	spent map[evidence.Arm]Spending
}

// pair is the little that is kept of one repeat.
type pair struct {
	before, after attempt
	// waiting is the first arm to finish, held until its start can be compared.
	waiting        *judged
	differentStart *mismatch
}

// mismatch is the oracles on whose start state a pair's arms disagree, and how the first differs.
type mismatch struct{ oracles, details []string }

func compareStarts(before, after *judged) *mismatch {
	if before.arm == evidence.After {
		before, after = after, before
	}
	var found *mismatch
	for _, oracle := range slices.Sorted(maps.Keys(after.start)) {
		if other, read := before.start[oracle]; read && other.Digest != after.start[oracle].Digest {
			if found == nil {
				found = &mismatch{details: other.Diff(after.start[oracle])}
			}
			found.oracles = append(found.oracles, oracle)
		}
	}
	return found
}

type attempt struct {
	verdict   Verdict // empty until it is counted
	acted     bool
	cost      Cost
	startedAt time.Time
	duration  time.Duration
}

func (p *pair) arm(arm evidence.Arm) *attempt {
	if arm == evidence.Before {
		return &p.before
	}
	return &p.after
}

// judged is an outcome with what else a summary needs of its trial.
type judged struct {
	Outcome
	arm        evidence.Arm
	repeat     int
	startedAt  time.Time
	duration   time.Duration
	start      map[string]state.Start
	context    []string
	screenshot evidence.Path
}

func planCells(plan *evidence.Plan) map[cellKey]*cell {
	cells := map[cellKey]*cell{}
	for planned := range plan.Pairs() {
		journey := planned.Journey
		key := cellKey{journey.ID, planned.Client}
		if cells[key] == nil {
			cells[key] = &cell{
				journey: journey, arms: planned.Arms, pairs: map[int]*pair{},
				offered: map[evidence.ToolOrigin]bool{}, called: map[evidence.ToolOrigin]bool{},
				result: Journey{
					ID: journey.ID, Task: cmp.Or(journey.Task, journey.ID), Name: journey.Name, File: journey.File, Line: journey.Line,
					Client: planned.Client, Contract: journey.Contract, Agent: journey.Agent,
					BeforeMayFail: len(planned.Arms) == 2 && (journey.Agent || slices.Contains(journey.Tags, "@before-may-fail")),
					Evidence:      Page, Arms: map[evidence.Arm]Counts{}, MedianMS: map[evidence.Arm]float64{},
				},
			}
		}
		cells[key].pairs[planned.Repeat] = &pair{}
	}
	return cells
}

func (c *cell) add(oracles []evidence.Oracle, trial *evidence.Trial) error {
	if c == nil || c.pairs[trial.Repeat] == nil || !slices.Contains(c.arms, trial.Arm) {
		return errors.New("is not in the plan")
	}
	p := c.pairs[trial.Repeat]
	if p.arm(trial.Arm).verdict != "" || p.waiting != nil && p.waiting.arm == trial.Arm {
		return errors.New("is recorded twice")
	}
	c.noteTools(trial)
	c.noteSpending(trial)
	this := &judged{Outcome: Trial(oracles, c.journey, trial), arm: trial.Arm, repeat: trial.Repeat, startedAt: trial.StartedAt, duration: trial.Duration}
	if this.Verdict == Failed {
		this.context = explain(trial, this.Outcome)
	}
	if len(trial.Screenshots) > 0 {
		this.screenshot = trial.Screenshots[len(trial.Screenshots)-1].File
	}
	if len(c.arms) == 1 {
		c.count(p, this)
		return nil
	}
	this.start = state.Of(trial, oracles).Starts()
	if p.waiting == nil {
		p.waiting = this
		return nil
	}
	p.differentStart = compareStarts(p.waiting, this)
	c.count(p, p.waiting)
	c.count(p, this)
	p.waiting = nil
	return nil
}

func (c *cell) noteTools(trial *evidence.Trial) {
	for _, call := range trial.Calls {
		c.result.Tools = insert(c.result.Tools, call.Tool)
	}
	if trial.Arm != evidence.After {
		return
	}
	for _, tool := range trial.Tools {
		c.offered[tool.Origin] = true
	}
	for _, call := range trial.Calls {
		c.called[call.Origin] = true
	}
}

// insert keeps a sorted set.
func insert[T cmp.Ordered](set []T, value T) []T {
	if i, present := slices.BinarySearch(set, value); !present {
		return slices.Insert(set, i, value)
	}
	return set
}

// given makes an outcome unknown if its pair's arms started from different
// states. A critical finding is a failure from any start.
func (o Outcome) given(differentStart *mismatch) Outcome {
	if differentStart == nil || !o.Verdict.known() || slices.ContainsFunc(o.Findings, Finding.isCritical) {
		return o
	}
	details := append(slices.Clip(differentStart.details), "make the reset restore it, or list the fields that differ by nature under the oracle's ignore")
	if o.Verdict == Failed {
		details = append(details, "from that start the trial did not pass: "+o.Message)
	}
	o.Verdict, o.Step, o.Paths, o.Details = Errored, -1, nil, details
	o.Message = fmt.Sprintf(`the arms started from different states of oracle "%s"`, strings.Join(differentStart.oracles, `", "`))
	return o
}

func (c *cell) count(p *pair, trial *judged) {
	outcome, result := trial.given(p.differentStart), &c.result
	*p.arm(trial.arm) = attempt{outcome.Verdict, outcome.Acted, outcome.Cost, trial.startedAt, trial.duration}
	result.Arms[trial.arm] = result.Arms[trial.arm].Plus(countOf(outcome.Verdict))
	// What only the before arm exercised says nothing about the tools.
	if trial.arm == evidence.After || len(c.arms) == 1 {
		for _, path := range outcome.Paths {
			result.Paths = insert(result.Paths, path)
		}
	}
	c.passedOnPage = c.passedOnPage || outcome.Verdict == Passed && outcome.Evidence == Page
	if outcome.Verdict.known() && outcome.Evidence == Authoritative {
		result.Evidence = Authoritative
	}
	for _, finding := range outcome.Findings {
		sighting := Sighting{finding, c.where(trial, finding.step)}
		i := slices.IndexFunc(result.Findings, func(s Sighting) bool { return s.Kind == finding.Kind && s.sameStep(sighting.Where) })
		if i < 0 {
			result.Findings = append(result.Findings, sighting)
		} else if result.Findings[i].absorb(&sighting.Where) {
			result.Findings[i] = sighting
		}
	}
	if outcome.Verdict == Passed {
		return
	}
	failure := Failure{c.where(trial, outcome.Step), outcome.Verdict, outcome.Message, outcome.Details, trial.screenshot}
	if outcome.Verdict == Failed {
		failure.Details = slices.Concat(failure.Details, trial.context)
	}
	i := slices.IndexFunc(result.Failures, func(f Failure) bool { return f.Verdict == failure.Verdict && f.sameStep(failure.Where) })
	if i < 0 {
		result.Failures = append(result.Failures, failure)
	} else if result.Failures[i].absorb(&failure.Where) {
		result.Failures[i] = failure
	}
}

func (c *cell) where(trial *judged, index int) Where {
	where := Where{Arm: trial.arm, Line: c.journey.Line, Trials: 1, Repeat: trial.repeat}
	if index >= 0 && index < len(c.journey.Steps) {
		planned := c.journey.Steps[index]
		where.Line, where.Step = planned.Line, strings.TrimSpace(planned.Keyword)+" "+planned.Text
	}
	return where
}

func (w *Where) sameStep(other Where) bool {
	return w.Arm == other.Arm && w.Line == other.Line && w.Step == other.Step
}

// absorb counts a further trial, and reports whether that one should speak for
// all: the summary must not depend on the order in which trials finished.
func (w *Where) absorb(other *Where) bool {
	w.Trials++
	other.Trials = w.Trials
	return other.Repeat < w.Repeat
}

func (w *Where) compare(other Where) int {
	return cmp.Or(cmp.Compare(other.Arm, w.Arm), cmp.Compare(w.Line, other.Line), cmp.Compare(w.Repeat, other.Repeat))
}

func (c *cell) conclude() {
	result := &c.result
	for _, p := range c.pairs {
		if p.waiting != nil {
			c.count(p, p.waiting)
			p.waiting = nil
		}
	}
	failed, unknown := false, false
	for _, arm := range c.arms {
		missing := len(c.pairs) - result.Arms[arm].Total()
		counts := result.Arms[arm].Plus(Counts{Error: missing, Missing: missing})
		result.Arms[arm] = counts
		failed = failed || counts.Failed > 0 && (arm == evidence.After || !result.BeforeMayFail)
		unknown = unknown || counts.Unknown() > 0
		var times []float64
		for _, p := range c.pairs {
			if a := p.arm(arm); a.verdict == Passed {
				times = append(times, milliseconds(a.cost))
			}
		}
		if times != nil {
			result.MedianMS[arm] = round(stats.Median(times))
		}
	}
	result.Verdict = overall(failed, unknown)
	if c.passedOnPage {
		result.Evidence = Page
	}
	result.Unexercised = slices.DeleteFunc(Claimed(c.journey), func(p Path) bool { return p == Completion || slices.Contains(result.Paths, p) })
	slices.SortFunc(result.Failures, func(a, b Failure) int { return a.compare(b.Where) })
	slices.SortFunc(result.Findings, func(a, b Sighting) int { return cmp.Or(a.compare(b.Where), cmp.Compare(a.Kind, b.Kind)) })
	if len(c.arms) == 2 {
		result.Lift = c.lift()
	}
}
