package judge

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/stats"
)

// qualify adds what a sceptic would ask about, and words the claim.
func (l *Lift) qualify(run *evidence.Run, s *Summary, cells []*cell) {
	if l.Unknown != "" {
		l.Sentence = fmt.Sprintf("Lift for %s tasks in %s is unknown: %s.", l.Driver, l.Client, l.Unknown)
		return
	}
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return c.result.Lift.Unknown != "" })
	origins := map[evidence.ToolOrigin]bool{}
	for _, c := range cells {
		maps.Copy(origins, c.called)
	}
	l.Origins = slices.Sorted(maps.Keys(origins))
	l.Differences = differences(run.Environment, cells)
	l.Confounded = len(l.Differences) > 1

	// Each label goes into the sentence, so that a quotation carries it.
	var labels []string
	caveat := func(applies bool, label, format string, args ...any) {
		if !applies {
			return
		}
		l.Caveats = append(l.Caveats, fmt.Sprintf(format, args...))
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	caveat(l.Confounded, "confounded", "confounded: the arms differ in %s", strings.Join(l.Differences, "; "))
	caveat(len(s.Partial) > 0, "partial run", "partial run: %s", strings.Join(s.Partial, "; "))
	left := state.Count(l.Pairs.Unknown+l.Pairs.BrokenBaseline, "pair") + " left out"
	caveat(l.Pairs.Unknown > 0, left, "%s left out as unknown", state.Count(l.Pairs.Unknown, "pair"))
	caveat(l.Pairs.BrokenBaseline > 0, left, "%s left out: the before script never reached its assertions", state.Count(l.Pairs.BrokenBaseline, "pair"))
	caveat(!run.Environment.HasReset && run.Environment.Isolation != evidence.IsolationPerTrial, "no reset", "the environment has no reset, so an arm may inherit what no oracle shows")
	lead := float64(2*l.Pairs.BeforeFirst - l.Pairs.Matched)
	caveat(math.Abs(lead) > max(float64(len(cells)), float64(l.Pairs.Matched)/2), "unbalanced order", "the before arm ran first in %d of %d pairs", l.Pairs.BeforeFirst, l.Pairs.Matched)
	onPage := 0
	for _, c := range cells {
		if c.passedOnPage {
			onPage++
		}
		for _, literal := range c.journey.Unshared {
			caveat(literal.Arm == evidence.After, "the after arm was handed values", "%s:%d: only the after arm is handed %q", c.journey.File, literal.Line, state.Brief(literal.Value))
		}
	}
	caveat(onPage > 0, "page evidence", "%s passed on page evidence, with no oracle behind the outcome", state.Count(onPage, "journey"))
	caveat(l.Tasks < stats.FewestUnits, "", "%s", tooFew(l.Tasks))
	if l.Driver == AgentDriven && run.Agent != nil {
		caveat(slices.ContainsFunc(cells, (*cell).hasScriptedArm), "an arm was scripted", "in some journeys a script, not the agent, drove one arm")
		caveat(l.Tokens != nil && run.Agent.Driver == evidence.CommandDriver, "tokens as the agent reported them", "the external agent counted its own tokens")
		caveat(l.Tokens != nil && slices.ContainsFunc(cells, (*cell).hasEstimates), "estimated tokens", "the provider did not count every reply's tokens, so some are estimated from the text's length")
	}
	l.Sentence = l.sentence(run, s, labels)
}

func differences(environment evidence.Environment, cells []*cell) []string {
	var list []string
	if slices.ContainsFunc(cells, func(c *cell) bool {
		return c.journey.Agent || slices.ContainsFunc(c.journey.Steps, func(s evidence.PlannedStep) bool { return s.Arm != "" })
	}) {
		list = append(list, "interface")
	}
	before, after := deploymentOf(environment, evidence.Before), deploymentOf(environment, evidence.After)
	// A second build needs a second address, so the two are one difference.
	switch {
	case before.Build != after.Build:
		list = append(list, fmt.Sprintf("build (%s at %s, then %s at %s)", cmp.Or(before.Build, "unnamed"), before.BaseURL, cmp.Or(after.Build, "unnamed"), after.BaseURL))
	case before.BaseURL != after.BaseURL:
		list = append(list, fmt.Sprintf("deployment (%s, then %s)", before.BaseURL, after.BaseURL))
	}
	if headers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Headers, after.Headers)))); len(headers) > 0 {
		list = append(list, "headers ("+strings.Join(headers, ", ")+")")
	}
	var scripts []string
	for _, script := range slices.Concat(before.Injected, after.Injected) {
		if !slices.Contains(before.Injected, script) || !slices.Contains(after.Injected, script) {
			scripts = append(scripts, script.File)
		}
	}
	if scripts != nil {
		list = append(list, "injected scripts ("+strings.Join(scripts, ", ")+")")
	}
	return list
}

func (l *Lift) sentence(run *evidence.Run, s *Summary, labels []string) string {
	client := l.Client
	if i := slices.IndexFunc(run.Clients, func(c evidence.Client) bool { return c.Name == l.Client }); i >= 0 && run.Clients[i].Product != "" {
		client += " (" + run.Clients[i].Product + ")"
	}
	tools := "with no tool called"
	if len(l.Origins) > 0 {
		names := make([]string, len(l.Origins))
		for i, origin := range l.Origins {
			names[i] = string(origin)
		}
		tools = "with " + strings.Join(names, " and ") + " tools"
	}
	if l.Driver == AgentDriven && run.Agent != nil {
		tools += ", driven by " + run.Agent.String()
	}
	parts := []string{fmt.Sprintf("Over %s (%s) in %s %s, %s",
		state.Count(l.Tasks, string(l.Driver)+" task"), state.Count(2*l.Pairs.Matched, "trial"), client, tools, l.completionText())}
	if l.Time != nil && l.Actions != nil {
		parts = append(parts, fmt.Sprintf("in the %s that both arms completed, the after arm took %s× the time (%s) and %s (%s)",
			state.Count(l.Time.N, "task"), ratio(l.Time.Estimate), intervalText(l.Time.Interval, ratio), actionsText(l.Actions.Estimate), intervalText(l.Actions.Interval, signed)))
	}
	parts = append(parts, l.agentText()...)
	if l.Driver == Scripted {
		parts = append(parts, "this is the cost of a scripted path, not an agent's success")
	}
	if labels != nil {
		parts = append(parts, "caveats: "+strings.Join(labels, ", "))
	}
	return strings.Join(parts, "; ") + "; the evidence expires " + Moment(s.ExpiresAt) + "."
}

func (l *Lift) completionText() string {
	c := l.Completion
	finding := "no significant change"
	if c.Significant {
		finding = map[bool]string{true: "a significant rise", false: "a significant fall"}[c.Difference > 0]
	}
	detail := fmt.Sprintf("%s points, %s, %s p = %.2g: %s", points(c.Difference), intervalText(&c.Interval, points), c.Test, max(c.P, 1e-6), finding)
	if l.Driver == Scripted {
		return fmt.Sprintf("%d of %s fixed, %d regressed (%s)", c.Fixed, state.Count(l.Tasks, "task"), c.Regressed, detail)
	}
	return fmt.Sprintf("completion went from %.0f%% to %.0f%% (%s)", 100*c.Before, 100*c.After, detail)
}

func actionsText(difference float64) string {
	noun := "actions"
	if math.Abs(difference) == 1 {
		noun = "action"
	}
	switch {
	case difference < 0:
		return fmt.Sprintf("%g fewer %s", -difference, noun)
	case difference > 0:
		return fmt.Sprintf("%g more %s", difference, noun)
	default:
		return "as many actions"
	}
}

func intervalText(interval *stats.Interval, write func(float64) string) string {
	if interval == nil {
		return "too few tasks for an interval"
	}
	return fmt.Sprintf("%.0f%% interval %s to %s", math.Floor(100*interval.Level+1e-6), write(interval.Low), write(interval.High))
}

func signed(x float64) string {
	if x == 0 {
		return "0"
	}
	return fmt.Sprintf("%+g", x)
}

func points(share float64) string { return signed(math.Round(100 * share)) }

// ratio keeps two digits of a ratio that would otherwise round to nothing.
func ratio(x float64) string {
	if x < 0.1 {
		return fmt.Sprintf("%.2g", x)
	}
	return fmt.Sprintf("%.2f", x)
}
