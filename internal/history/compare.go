package history

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Comparison is what changed from one run to another.
type Comparison struct {
	Journeys []JourneyChange `json:"journeys"`
	Tools    []ToolChange    `json:"tools"`
	// Notes are differences between the runs that bear on every journey.
	Notes []string `json:"notes,omitempty"`
}

// Change is how a journey or a tool differs.
type Change string

// The changes. No trend is drawn for a journey that is NotComparable.
const (
	Same          Change = "same"
	Fixed         Change = "fixed"
	Regressed     Change = "regressed"
	Unknown       Change = "unknown" // inconclusive in either run
	NotComparable Change = "not comparable"
	Added         Change = "added"
	Removed       Change = "removed"
	Changed       Change = "changed"
)

// JourneyChange compares one journey in one client.
type JourneyChange struct {
	ID     evidence.JourneyID `json:"id"`
	Name   string             `json:"name"`
	Client string             `json:"client"`
	Change Change             `json:"change"`
	Reason string             `json:"reason,omitempty"`
	Old    judge.Verdict      `json:"old,omitempty"`
	New    judge.Verdict      `json:"new,omitempty"`
	Times  []Timing           `json:"times,omitempty"`
}

// Timing is one arm's median time in both runs. The runs are not paired, so it is no test.
type Timing struct {
	Arm   evidence.Arm `json:"arm"`
	OldMS float64      `json:"old_ms"`
	NewMS float64      `json:"new_ms"`
}

// ToolChange is a tool that came, went, or was defined differently.
type ToolChange struct {
	Name   string   `json:"name"`
	Change Change   `json:"change"`
	Diff   []string `json:"diff,omitempty"`
}

// Compare lists what changed between two verified runs.
func Compare(older, newer *judge.Sealed) Comparison {
	type key struct {
		journey evidence.JourneyID
		client  string
	}
	unmatched := map[key]*judge.Journey{}
	for i, journey := range older.Summary.Journeys {
		unmatched[key{journey.ID, journey.Client}] = &older.Summary.Journeys[i]
	}
	comparison := Comparison{Journeys: []JourneyChange{}, Tools: compareTools(older.Summary.Tools, newer.Summary.Tools), Notes: notes(older, newer)}
	oldScripts, newScripts := scripts(older), scripts(newer)
	for _, journey := range newer.Summary.Journeys {
		change := JourneyChange{ID: journey.ID, Name: journey.Name, Client: journey.Client, Change: Added, New: journey.Verdict}
		if old := unmatched[key{journey.ID, journey.Client}]; old != nil {
			delete(unmatched, key{journey.ID, journey.Client})
			change.Old, change.Change = old.Verdict, NotComparable
			if change.Reason = incomparable(older, newer, old, &journey); change.Reason == "" {
				change.Change = trend(old.Verdict, journey.Verdict)
				change.addTimes(old, &journey, oldScripts[journey.ID], newScripts[journey.ID])
			}
		}
		comparison.Journeys = append(comparison.Journeys, change)
	}
	for _, old := range older.Summary.Journeys {
		if unmatched[key{old.ID, old.Client}] != nil {
			comparison.Journeys = append(comparison.Journeys, JourneyChange{ID: old.ID, Name: old.Name, Client: old.Client, Change: Removed, Old: old.Verdict})
		}
	}
	return comparison
}

func trend(older, newer judge.Verdict) Change {
	switch {
	case older == judge.Inconclusive || newer == judge.Inconclusive:
		return Unknown
	case older == newer:
		return Same
	case newer == judge.Passed:
		return Fixed
	default:
		return Regressed
	}
}

func incomparable(older, newer *judge.Sealed, old, current *judge.Journey) string {
	oldClient, newClient := settingsOf(clientOf(older, old.Client)), settingsOf(clientOf(newer, current.Client))
	switch {
	case old.Contract != current.Contract:
		return "its contract changed: goal, setup, fixtures, events, assertions or oracles"
	case old.Agent != current.Agent || len(old.Arms) != len(current.Arms) || old.BeforeMayFail != current.BeforeMayFail:
		return "its method changed: the driver, or which arms count"
	case current.Agent && !older.Run.Agent.Like(newer.Run.Agent):
		return "its method changed: the agent, its prompt or its budget"
	case oldClient != newClient:
		return fmt.Sprintf("its method changed: the client was %s, and is %s", oldClient, newClient)
	case !slices.Equal(injected(older), injected(newer)):
		return "its method changed: other scripts were injected"
	}
	return ""
}

func clientOf(b *judge.Sealed, name string) evidence.Client {
	if i := slices.IndexFunc(b.Run.Clients, func(c evidence.Client) bool { return c.Name == name }); i >= 0 {
		return b.Run.Clients[i]
	}
	return evidence.Client{}
}

func injected(b *judge.Sealed) (digests []string) {
	for _, deployment := range b.Run.Environment.Deployments {
		for _, script := range deployment.Injected {
			digests = append(digests, string(deployment.Arm)+" "+string(script.Digest))
		}
	}
	return digests
}

func scripts(b *judge.Sealed) map[evidence.JourneyID][]evidence.PlannedStep {
	steps := map[evidence.JourneyID][]evidence.PlannedStep{}
	for _, journey := range b.Run.Plan.Journeys {
		steps[journey.ID] = journey.Steps
	}
	return steps
}

// addTimes leaves out an arm whose own steps were rewritten: it times another path.
func (c *JourneyChange) addTimes(old, current *judge.Journey, oldSteps, newSteps []evidence.PlannedStep) {
	for _, arm := range []evidence.Arm{evidence.Before, evidence.After} {
		own := func(steps []evidence.PlannedStep) (script []evidence.PlannedStep) {
			for _, step := range steps {
				if step.RunsIn(arm) && step.Kind == evidence.Action {
					step.Line, step.Keyword = 0, ""
					script = append(script, step)
				}
			}
			return script
		}
		switch {
		case !reflect.DeepEqual(own(oldSteps), own(newSteps)):
			c.Reason = "times are compared only for an arm whose actions are the same"
		case old.MedianMS[arm] > 0 && current.MedianMS[arm] > 0:
			c.Times = append(c.Times, Timing{arm, old.MedianMS[arm], current.MedianMS[arm]})
		}
	}
}

func compareTools(older, newer []judge.ToolUse) []ToolChange {
	definition := func(tool evidence.Tool) json.RawMessage {
		tool.Page = ""
		encoded, _ := json.Marshal(tool) // it was read from JSON
		return encoded
	}
	unmatched := map[string]json.RawMessage{}
	for _, use := range older {
		unmatched[use.Name] = definition(use.Tool)
	}
	changes := []ToolChange{}
	for _, use := range newer {
		if old, current := unmatched[use.Name], definition(use.Tool); old == nil {
			changes = append(changes, ToolChange{Name: use.Name, Change: Added})
		} else if state.Canonical(old) != state.Canonical(current) {
			changes = append(changes, ToolChange{use.Name, Changed, state.Diff(old, current)})
		}
		delete(unmatched, use.Name)
	}
	for _, use := range older {
		if unmatched[use.Name] != nil {
			changes = append(changes, ToolChange{Name: use.Name, Change: Removed})
		}
	}
	return changes
}

func notes(older, newer *judge.Sealed) (notes []string) {
	differs := func(what, old, current string) {
		if old != current {
			notes = append(notes, fmt.Sprintf("%s: %s, then %s", what, old, current))
		}
	}
	differs("environment", older.Summary.Environment, newer.Summary.Environment)
	differs("build", older.Summary.Build, newer.Summary.Build)
	differs("journeyproof", older.Run.Version, newer.Run.Version)
	differs("trials for each arm", strconv.Itoa(older.Run.Plan.Trials), strconv.Itoa(newer.Run.Plan.Trials))
	differs("workers, which affect times", strconv.Itoa(older.Run.Workers), strconv.Itoa(newer.Run.Workers))
	for _, client := range newer.Run.Clients {
		if old := clientOf(older, client.Name); old.Name != "" {
			differs("browser of "+client.Name, old.Product, client.Product)
		}
	}
	for _, b := range []*judge.Sealed{older, newer} {
		if len(b.Summary.Partial) > 0 {
			notes = append(notes, b.Dir+" is a partial run: journeys and tools that it lacks may still exist")
		}
	}
	if newer.Summary.ObservedFrom.Before(older.Summary.ObservedFrom) {
		notes = append(notes, newer.Dir+" is the earlier run")
	}
	return notes
}
