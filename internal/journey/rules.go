package journey

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/steps"
)

// FallbackTag marks journeys that also run in clients without WebMCP.
const FallbackTag = "@fallback"

// reservedTags change how a journey is run or counted, so a typo in one is not harmless.
var reservedTags = []string{"@confirmation", "@stale-state", "@recovery", "@isolation", FallbackTag, "@refusal", "@before-may-fail"}

func (j *Journey) checkTags() diag.List {
	var problems diag.List
	for i, tag := range j.Tags {
		for _, reserved := range reservedTags {
			// The first letter must agree, or @callback would be a typo.
			if tag != reserved && isTypo(tag, reserved, 2) && strings.EqualFold(tag[:2], reserved[:2]) {
				problems = append(problems, diag.At(diag.Pos{File: j.Pos.File, Line: j.tagLines[i]}, "tag %s has no effect, unlike %s", tag, reserved).
					WithHint("did you mean %q? If not, choose a name less like it", reserved))
			}
		}
	}
	return problems
}

// arms are those that the journey runs in whatever the environment.
func (j *Journey) arms() []evidence.Arm {
	if j.Paired() {
		return []evidence.Arm{evidence.Before, evidence.After}
	}
	return []evidence.Arm{evidence.After}
}

// checkShape applies the rules about a whole journey, whose steps have all matched.
func (j *Journey) checkShape() diag.List {
	var problems diag.List
	pos := diag.Pos{File: j.Pos.File, Line: j.ScenarioLine}
	has := func(test func(Step) bool) bool { return slices.ContainsFunc(j.Steps, test) }
	if len(j.Steps) == 0 {
		problems = append(problems, diag.At(pos, "this scenario has no steps").WithHint("add steps, or remove it"))
		return problems
	}
	if j.Paired() && !has(func(s Step) bool { return s.Def.Has(steps.StatesGoal) }) {
		problems = append(problems, diag.At(pos, "a paired journey needs a goal").WithHint(`add: Given the goal is "…"`))
	}
	for _, arm := range j.arms() {
		acts := func(s Step) bool { return s.Arm == arm || s.Arm == "" && s.Def.Has(steps.DrivesAgent) }
		if j.prefixed() && !has(acts) {
			problems = append(problems, diag.At(pos, "the %s arm has no action of its own", arm).
				WithHint(`start an action with "%s:", or add "%[1]s: I do nothing"; without any prefix, this is a single journey`, arm))
		}
		problems = append(problems, checkCalls(j.Steps, arm, j.excused(arm))...)
	}
	switch {
	case !has(func(s Step) bool { return s.Kind == evidence.Assertion }):
		problems = append(problems, diag.At(pos, "this journey has no assertion, so it could not fail").WithHint(`end it with a step such as: Then oracle "orders" gained 1 record`))
	case slices.ContainsFunc(j.arms(), j.excused) &&
		!has(func(s Step) bool { return s.Kind == evidence.Assertion && !s.AboutCall && !s.Tool }):
		problems = append(problems, diag.At(pos, "no assertion applies to both arms: only one of them calls a tool").WithHint("add an assertion about an oracle or the page"))
	}
	return append(problems, j.checkGoals()...)
}

func other(arm evidence.Arm) evidence.Arm {
	if arm == evidence.Before {
		return evidence.After
	}
	return evidence.Before
}

func (j *Journey) checkGoals() diag.List {
	var problems diag.List
	first := 0
	for _, step := range j.Steps {
		switch {
		case !step.Def.Has(steps.StatesGoal):
			continue
		case first != 0:
			problems = append(problems, diag.At(step.Pos, "the journey already has a goal, on line %d", first).WithHint("keep one, or split the scenario"))
			continue
		case strings.TrimSpace(step.Args.Values[0].Text) == "":
			problems = append(problems, diag.At(step.Pos, "the goal is empty").WithHint("say what the user wants done"))
		}
		first = step.Line
	}
	return problems
}

// checkCalls finds steps about a call that the arm has not made by then.
func checkCalls(all []Step, arm evidence.Arm, excused bool) diag.List {
	for _, step := range all {
		switch {
		case !step.RunsIn(arm):
		case step.AboutCall && excused && step.Kind == evidence.Assertion:
		case step.AboutCall && excused:
			return diag.List{diag.At(step.Pos, "this step is about a tool call, and the %s arm makes none", arm).WithHint(`start it with "%s:"`, other(arm))}
		case step.AboutCall:
			return diag.List{diag.At(step.Pos, "this step is about a tool call, and none comes before it in the %s arm", arm).
				WithHint(`put it after: I call tool "…"`)}
		case step.Def.Has(steps.CallsTool):
			return nil
		}
	}
	return nil
}
