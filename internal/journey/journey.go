// Package journey reads Gherkin and refuses whatever would not run as its
// author meant, above all what would pass without testing anything.
package journey

import (
	"slices"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/steps"
)

// maxQuoted is how many characters of a user's line a message repeats.
const maxQuoted = 120

// Journey is a scenario, or one Examples row of an outline, with its Background.
type Journey struct {
	Name, Feature string
	// Pos is the scenario's heading, or the row.
	Pos diag.Pos
	// Scenario is the name before any <placeholder> is replaced. It and
	// ScenarioLine are shared by an outline's rows.
	Scenario     string
	ScenarioLine int
	// Example is the row's values, or nil for a plain scenario.
	Example []string
	Tags    []string
	Steps   []Step
	// Fixtures are those that the steps name.
	Fixtures map[string]*config.Fixture

	tagLines []int
	lines    []int // those by which PATH:LINE selects it
}

// Step is a line of a journey, matched to the step table.
type Step struct {
	evidence.PlannedStep
	Pos diag.Pos
	Def *steps.Step
	// Args are as written; Expand replaces each ${…}.
	Args pattern.Args
	// Uses lists the ${…} in Args.
	Uses []config.Use

	hasDocString bool
}

// Names returns the step's arguments of one type, such as the oracles that it names.
func (s *Step) Names(kind pattern.Type) []string {
	var names []string
	for _, value := range s.Args.Values {
		if value.Type == kind && value.Given {
			names = append(names, value.Text)
		}
	}
	return names
}

// Goal returns what the journey says it is for, or "".
func (j *Journey) Goal() string {
	for i := range j.Steps {
		if j.Steps[i].Def.Has(steps.StatesGoal) {
			return j.Steps[i].Args.Values[0].Text
		}
	}
	return ""
}

// Agent reports whether an agent drives either arm.
func (j *Journey) Agent() bool {
	return slices.ContainsFunc(j.Steps, func(s Step) bool { return s.Def.Has(steps.DrivesAgent) })
}

// Paired reports whether the journey itself asks for both arms.
func (j *Journey) Paired() bool { return j.prefixed() || j.Agent() }

func (j *Journey) prefixed() bool {
	return slices.ContainsFunc(j.Steps, func(s Step) bool { return s.Arm != "" })
}

// UsesTools reports whether the arm has a step that needs WebMCP.
func (j *Journey) UsesTools(arm evidence.Arm) bool {
	return !j.excused(arm) && slices.ContainsFunc(j.Steps, func(s Step) bool { return s.Tool && s.RunsIn(arm) })
}

// excused reports whether only the other arm calls tools, so that assertions
// about tools and calls do not apply in this one.
func (j *Journey) excused(arm evidence.Arm) bool {
	calls := func(arm evidence.Arm) bool {
		return slices.ContainsFunc(j.Steps, func(s Step) bool { return s.Tool && s.Kind == evidence.Action && s.RunsIn(arm) })
	}
	return !calls(arm) && calls(other(arm))
}
