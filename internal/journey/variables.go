package journey

import (
	"maps"
	"slices"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// checkVariables follows each arm, and finds names that are used before they have a value.
func (c *Checker) checkVariables(journey *Journey) diag.List {
	var problems diag.List
	for _, arm := range journey.arms() {
		w := &variableWalk{checker: c, journey: journey, defined: map[string]bool{}}
		w.define(c.environment.Deployment(arm).Captures())
		for i := range journey.Steps {
			if step := &journey.Steps[i]; step.RunsIn(arm) {
				w.step(step)
			} else {
				w.otherArm = append(w.otherArm, step.Names(pattern.NewVar)...)
			}
		}
		problems = append(problems, w.problems...)
	}
	return problems
}

type variableWalk struct {
	checker  *Checker
	journey  *Journey
	defined  map[string]bool
	otherArm []string
	problems diag.List
}

func (w *variableWalk) define(names []string) {
	for _, name := range names {
		w.defined[name] = true
	}
}

func (w *variableWalk) step(step *Step) {
	w.needUses(step.Uses)
	for _, name := range step.Names(pattern.Var) {
		w.need(name, step.Pos)
	}
	for _, name := range step.Names(pattern.Fixture) {
		w.define(w.journey.Fixtures[name].Defines())
		w.needUses(w.journey.Fixtures[name].Uses)
	}
	for _, name := range step.Names(pattern.Identity) {
		identity := w.checker.environment.Identities[name]
		for _, text := range slices.Concat(slices.Collect(maps.Values(identity.Cookies)), slices.Collect(maps.Values(identity.Headers))) {
			refs, _ := vars.References(text) // checked with the environment
			for _, ref := range refs {
				w.needUses([]config.Use{{Ref: ref, Pos: step.Pos}})
			}
		}
		for i := range w.checker.Logins[name] {
			w.step(&w.checker.Logins[name][i])
		}
	}
	w.define(step.Names(pattern.NewVar))
}

func (w *variableWalk) needUses(uses []config.Use) {
	for _, use := range uses {
		if use.Kind == vars.Named {
			w.need(use.Name, use.Pos)
		}
	}
}

func (w *variableWalk) need(name string, pos diag.Pos) {
	if w.defined[name] {
		return
	}
	problem := diag.At(pos, "variable %q has no value here", diag.Clip(name, maxQuoted))
	if pos.File != w.journey.Pos.File {
		problem.Message += ", in the journey at " + w.journey.Pos.String()
	}
	refs, _ := vars.References(name) // only for the hint
	if len(refs) == 1 && w.defined[refs[0].Name] {
		problem = problem.WithHint("name it without ${…}: %q", refs[0].Name)
	} else if slices.Contains(w.otherArm, name) {
		problem = problem.WithHint("only the other arm reads it; read it in both")
	} else if meant, ok := diag.Closest(name, append(slices.Collect(maps.Keys(w.defined)), "trial")); ok && meant != name {
		problem = problem.WithHint("did you mean %q?", meant)
	} else {
		problem = problem.WithHint(`first load a fixture that has it, or read it with: I read … as %q; for an environment variable, write ${env:NAME} or ${secret:NAME}`, name)
	}
	w.problems = append(w.problems, problem)
}
