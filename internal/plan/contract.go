package plan

import (
	"slices"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/pattern"
)

// term is a shared step and the definitions of what it names. It is built from
// what the step means, so spelling, layout and comments leave no trace.
type term struct {
	Pattern  string            `json:"pattern"`
	Args     pattern.Args      `json:"args"`
	Fixtures []evidence.Digest `json:"fixtures,omitempty"`
	Oracles  []*config.Oracle  `json:"oracles,omitempty"`
	Routes   []string          `json:"routes,omitempty"`
}

// contract digests the task, but not the way in which an arm goes about it.
func contract(j *journey.Journey, environment *config.Environment) evidence.Digest {
	// Where no step has a prefix, every action is the arm's own.
	sharesActions := slices.ContainsFunc(j.Steps, func(s journey.Step) bool { return s.Arm != "" })
	var terms []term
	for _, step := range j.Steps {
		if step.Arm != "" || step.Kind == evidence.Action && !sharesActions {
			continue
		}
		t := term{Pattern: step.Def.Pattern, Args: step.Args}
		for _, name := range step.Names(pattern.Fixture) {
			t.Fixtures = append(t.Fixtures, j.Fixtures[name].Digest)
		}
		for _, name := range step.Names(pattern.Oracle) {
			for _, arm := range bothArms() {
				t.Oracles = append(t.Oracles, environment.Deployment(arm).Oracles[name])
			}
		}
		for _, name := range step.Names(pattern.Route) {
			t.Routes = append(t.Routes, environment.Routes[name].Pattern)
		}
		terms = append(terms, t)
	}
	return config.JSONDigest(struct {
		Agent bool   `json:"agent"`
		Terms []term `json:"terms"`
	}{j.Agent(), terms})
}
