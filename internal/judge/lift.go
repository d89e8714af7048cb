package judge

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/stats"
)

// Pairing accounts for every planned pair.
type Pairing struct {
	// Matched pairs have a known verdict in both arms; only they are lift.
	Matched int `json:"matched"`
	// BeforeFirst counts the matched pairs whose before arm ran first.
	BeforeFirst int `json:"before_first"`
	Unknown     int `json:"unknown"`
	// BrokenBaseline counts pairs whose before script never reached its assertions.
	BrokenBaseline int `json:"broken_baseline"`
}

// Costs compare the arms over the pairs in which both passed.
type Costs struct {
	// Time is a ratio, after to before. The others are after minus before, since they can be zero.
	Time     *Measure `json:"time_ms,omitempty"`
	Actions  *Measure `json:"actions,omitempty"`
	Requests *Measure `json:"requests,omitempty"`
	Bytes    *Measure `json:"bytes,omitempty"`
	// Tokens and Money are ratios too, where an agent's were counted in both arms.
	Tokens *Measure `json:"tokens,omitempty"`
	Money  *Measure `json:"money,omitempty"`
}

// Measure is the arms' medians and a Hodges–Lehmann estimate of their difference or ratio.
type Measure struct {
	// N counts the units: pairs within a journey, tasks overall.
	N        int     `json:"n"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
	Estimate float64 `json:"estimate"`
	// Interval is absent below six units, where none exists.
	Interval *stats.Interval `json:"interval,omitempty"`
}

// Rate is how often one arm passed.
type Rate struct {
	Passed   int            `json:"passed"`
	Of       int            `json:"of"`
	Interval stats.Interval `json:"interval"`
}

// JourneyLift describes one journey's pairs. It claims nothing about other tasks.
type JourneyLift struct {
	// Unknown says why there is no lift to state.
	Unknown    string             `json:"unknown,omitempty"`
	Pairs      Pairing            `json:"pairs"`
	Completion *JourneyCompletion `json:"completion,omitempty"`
	Costs
	// Unshared are values that only one arm was handed.
	Unshared []evidence.Literal `json:"unshared,omitempty"`
}

// JourneyCompletion is the arms' pass rates over one journey's matched pairs.
type JourneyCompletion struct {
	Before     Rate           `json:"before"`
	After      Rate           `json:"after"`
	Difference float64        `json:"difference"`
	Interval   stats.Interval `json:"interval"`
}

// Lift compares the arms across tasks, for one client and driver.
type Lift struct {
	Client string `json:"client"`
	Driver Driver `json:"driver"`
	// Unknown says why there is no lift to state.
	Unknown    string          `json:"unknown,omitempty"`
	Sentence   string          `json:"sentence"`
	Tasks      int             `json:"tasks"`
	Pairs      Pairing         `json:"pairs"`
	Completion *TaskCompletion `json:"completion,omitempty"`
	Costs
	// Origins say how the after arm's tools reached the agent.
	Origins []evidence.ToolOrigin `json:"tool_origins,omitempty"`
	// Differences lists all that differs between the arms; more than one confounds.
	Differences []string `json:"differences,omitempty"`
	Confounded  bool     `json:"confounded"`
	Caveats     []string `json:"caveats,omitempty"`
}

// Driver is what chose an arm's actions.
type Driver string

// The drivers.
const (
	Scripted    Driver = "scripted"
	AgentDriven Driver = "agent-driven"
)

// TaskCompletion compares completion with the task as the unit.
type TaskCompletion struct {
	Test string `json:"test"`
	// Before and After are the share of tasks completed, or under an agent the mean rate.
	Before      float64        `json:"before"`
	After       float64        `json:"after"`
	Fixed       int            `json:"fixed"`
	Regressed   int            `json:"regressed"`
	Difference  float64        `json:"difference"`
	Interval    stats.Interval `json:"interval"`
	P           float64        `json:"p"`
	Significant bool           `json:"significant"`
	// PassK is, for k from 1, the chance that an agent passes k trials in a row.
	PassK map[evidence.Arm][]float64 `json:"pass_k,omitempty"`
}

// matched returns the pairs that count, in order, and accounts for all.
func (c *cell) matched() (pairs []*pair, pairing Pairing) {
	for _, repeat := range slices.Sorted(maps.Keys(c.pairs)) {
		switch p := c.pairs[repeat]; {
		case !p.before.verdict.known() || !p.after.verdict.known() || p.differentStart != nil:
			pairing.Unknown++
		case !c.journey.Agent && !p.before.acted:
			pairing.BrokenBaseline++
		default:
			pairs = append(pairs, p)
			pairing.Matched++
			if p.before.startedAt.Before(p.after.startedAt) {
				pairing.BeforeFirst++
			}
		}
	}
	return pairs, pairing
}

func (c *cell) lift() *JourneyLift {
	pairs, pairing := c.matched()
	lift := &JourneyLift{Pairs: pairing, Unshared: c.journey.Unshared}
	switch {
	case len(c.offered) == 0:
		lift.Unknown = "no tool inventory was observed in the after arm"
	case len(pairs) == 0 && pairing.BrokenBaseline > 0:
		lift.Unknown = "the before script never reached its assertions"
	case len(pairs) == 0:
		lift.Unknown = "no pair has a known verdict in both arms from the same start"
	default:
		before, after := tallies(pairs)
		var up, down float64
		for _, p := range pairs {
			if p.before.verdict == Failed && p.after.verdict == Passed {
				up++
			} else if p.before.verdict != p.after.verdict {
				down++
			}
		}
		lift.Completion = &JourneyCompletion{rateOf(before), rateOf(after), round((up - down) / float64(len(pairs))), rounded(stats.Tango(up, down, len(pairs)))}
		units := make([][]*pair, len(pairs))
		for i := range pairs {
			units[i] = pairs[i : i+1]
		}
		lift.Costs = costsOf(units)
	}
	return lift
}

func tallies(pairs []*pair) (before, after stats.Tally) {
	before.N, after.N = len(pairs), len(pairs)
	for _, p := range pairs {
		before.Successes += countOf(p.before.verdict).Passed
		after.Successes += countOf(p.after.verdict).Passed
	}
	return before, after
}

func rateOf(tally stats.Tally) Rate {
	return Rate{tally.Successes, tally.N, rounded(stats.Wilson(tally.Successes, tally.N))}
}

func milliseconds(cost Cost) float64 { return float64(cost.Time) / float64(time.Millisecond) }

func costsOf(units [][]*pair) Costs {
	return Costs{
		Time:     measure(units, milliseconds, true),
		Actions:  measure(units, func(c Cost) float64 { return float64(c.Actions) }, false),
		Requests: measure(units, func(c Cost) float64 { return float64(c.Requests) }, false),
		Bytes:    measure(units, func(c Cost) float64 { return float64(c.Bytes) }, false),
		Tokens:   measure(units, func(c Cost) float64 { return float64(c.Tokens) }, true),
		Money:    measure(units, func(c Cost) float64 { return c.Money }, true),
	}
}

// measure reduces each unit to one summary first, so that repeats add precision but no weight.
func measure(units [][]*pair, of func(Cost) float64, ratio bool) *Measure {
	var befores, afters, differences []float64
	for _, unit := range units {
		var before, after, difference []float64
		for _, p := range unit {
			b, a := of(p.before.cost), of(p.after.cost)
			if p.before.verdict != Passed || p.after.verdict != Passed || ratio && (b <= 0 || a <= 0) {
				continue
			}
			before, after = append(before, b), append(after, a)
			if ratio {
				a, b = math.Log(a), math.Log(b)
			}
			difference = append(difference, a-b)
		}
		if difference != nil {
			summary, _ := stats.HodgesLehmann(difference)
			befores, afters, differences = append(befores, stats.Median(before)), append(afters, stats.Median(after)), append(differences, summary)
		}
	}
	if differences == nil {
		return nil
	}
	estimate, interval := stats.HodgesLehmann(differences)
	if ratio {
		estimate = math.Exp(estimate)
	}
	if interval != nil {
		if ratio {
			interval.Low, interval.High = math.Exp(interval.Low), math.Exp(interval.High)
		}
		*interval = rounded(*interval)
	}
	return &Measure{len(differences), round(stats.Median(befores)), round(stats.Median(afters)), round(estimate), interval}
}

// lifts groups the paired cells by client and driver.
func (s *Summary) lifts(run *evidence.Run, cells []*cell) []Lift {
	var lifts []Lift
	var groups [][]*cell
	for _, c := range cells {
		if c.result.Lift == nil {
			continue
		}
		driver := Scripted
		if c.journey.Agent {
			driver = AgentDriven
		}
		i := slices.IndexFunc(lifts, func(l Lift) bool { return l.Client == c.result.Client && l.Driver == driver })
		if i < 0 {
			i, lifts, groups = len(lifts), append(lifts, Lift{Client: c.result.Client, Driver: driver}), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	for i := range lifts {
		lifts[i].estimate(groups[i])
		lifts[i].qualify(run, s, groups[i])
	}
	return lifts
}

// estimate pools each task's repeats and outline rows into one unit.
func (l *Lift) estimate(cells []*cell) {
	byTask := map[evidence.JourneyID][]*pair{}
	for _, c := range cells {
		pairs, pairing := c.matched()
		if c.result.Lift.Unknown != "" {
			l.Unknown = c.result.Lift.Unknown
			pairing = Pairing{Unknown: pairing.Unknown + pairing.Matched, BrokenBaseline: pairing.BrokenBaseline}
		} else {
			byTask[c.result.Task] = append(byTask[c.result.Task], pairs...)
		}
		l.Pairs = Pairing{l.Pairs.Matched + pairing.Matched, l.Pairs.BeforeFirst + pairing.BeforeFirst, l.Pairs.Unknown + pairing.Unknown, l.Pairs.BrokenBaseline + pairing.BrokenBaseline}
	}
	if len(byTask) == 0 {
		return
	}
	var tasks [][]*pair
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		tasks = append(tasks, byTask[task])
	}
	l.Unknown, l.Tasks, l.Completion, l.Costs = "", len(tasks), completionOf(tasks, l.Driver), costsOf(tasks)
}

func completionOf(tasks [][]*pair, driver Driver) *TaskCompletion {
	// A script completes a task only if it does so every time.
	score := func(tally stats.Tally) float64 {
		if driver == Scripted && tally.Successes < tally.N {
			return 0
		}
		return float64(tally.Successes) / float64(tally.N)
	}
	c, n := &TaskCompletion{}, float64(len(tasks))
	var befores, afters []stats.Tally
	var differences []float64
	fewest := math.MaxInt
	for _, task := range tasks {
		before, after := tallies(task)
		befores, afters, fewest = append(befores, before), append(afters, after), min(fewest, len(task))
		c.Before, c.After = c.Before+score(before)/n, c.After+score(after)/n
		difference := score(after) - score(before)
		differences = append(differences, difference)
		if difference > 0 {
			c.Fixed++
		} else if difference < 0 {
			c.Regressed++
		}
	}
	if driver == Scripted || !slices.ContainsFunc(tasks, func(task []*pair) bool { return len(task) > 1 }) {
		c.Test, c.P, c.Interval = "exact McNemar", stats.McNemar(c.Fixed, c.Regressed), stats.Tango(float64(c.Fixed), float64(c.Regressed), len(tasks))
	} else {
		test := stats.SignFlip(differences)
		c.Test, c.P, c.Interval = "sign-flip", test.P, test.Interval
	}
	if driver == AgentDriven {
		c.PassK = map[evidence.Arm][]float64{}
		for k := 1; k <= min(fewest, 10); k++ {
			c.PassK[evidence.Before] = append(c.PassK[evidence.Before], round(stats.PassK(befores, k)))
			c.PassK[evidence.After] = append(c.PassK[evidence.After], round(stats.PassK(afters, k)))
		}
	}
	c.Significant = c.P < stats.Alpha
	c.Difference, c.Before, c.After, c.P, c.Interval = round(c.After-c.Before), round(c.Before), round(c.After), round(c.P), rounded(c.Interval)
	return c
}

// round keeps six decimals: the last bits of a float differ between processors.
func round(x float64) float64 {
	if x = math.Round(x*1e6) / 1e6; x != 0 {
		return x
	}
	return 0 // never -0
}

func rounded(i stats.Interval) stats.Interval {
	return stats.Interval{Low: round(i.Low), High: round(i.High), Level: round(i.Level)}
}

// TooFewTasks says, before a run, that its paired tasks cannot show a change in
// completion. It is empty if they can, or if the run is no measurement: one
// trial of arms that should both pass.
func TooFewTasks(plan *evidence.Plan) string {
	tasks, expectsFailures := map[evidence.JourneyID]bool{}, false
	for _, c := range planCells(&evidence.Plan{Journeys: plan.Journeys, Trials: 1, Shard: evidence.Shard{Index: 1, Count: 1}}) {
		if len(c.arms) == 2 {
			tasks[c.result.Task], expectsFailures = true, expectsFailures || c.result.BeforeMayFail
		}
	}
	if len(tasks) == 0 || len(tasks) >= stats.FewestUnits || !expectsFailures && plan.Trials == 1 {
		return ""
	}
	return tooFew(len(tasks))
}

func tooFew(tasks int) string {
	return fmt.Sprintf("lift across tasks needs at least %d paired tasks to be significant, and this run has %d; more trials cannot make up for that", stats.FewestUnits, tasks)
}
