// Package steps holds the vocabulary of journeys: the one table behind running,
// lint, hints and the reference. Programs add their own steps to it through
// journeyproof.Main or journeyproof.Test.
package steps

import (
	"context"
	"regexp"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
)

// Kind is a step's part in a journey.
type Kind string

// The kinds of step. Only an Action may carry an arm prefix.
const (
	Setup     = Kind(evidence.Setup)
	Action    = Kind(evidence.Action)
	Event     = Kind(evidence.Event)
	Assertion = Kind(evidence.Assertion)
)

// Step is one sentence that journeys can use.
type Step struct {
	Kind Kind
	// Pattern is the sentence, with a placeholder such as {string} or {int} for
	// each argument and [square brackets] around what may be left out.
	Pattern string
	// Doc says what the step does, and Example shows it in use.
	Doc, Example string
	// Traits tell lint and the runner what the step needs.
	Traits Trait
	// Run performs the step. An error fails it, unless it comes from Inconclusive.
	// An assertion's Run is called again until it returns nil or time is up, so
	// it must change nothing.
	Run func(ctx context.Context, trial *Trial, args Args) error
}

// Trait is a set of facts about a step.
type Trait uint

// The traits.
const (
	TakesTable       Trait = 1 << iota // a table must follow; where the pattern ends in [words:], only if they are written
	TakesDocString                     // a doc string may follow; where the pattern has {json}, it stands in for that
	StatesGoal                         // its first argument is the journey's goal
	CallsTool                          // it starts a tool call
	NeedsWebMCP                        // it looks at tools without calling one
	AboutCall                          // it concerns an earlier call
	Answers                            // the user answers a confirmation
	ReadsReceived                      // it needs everything that reached a browser
	DrivesAgent                        // an agent chooses the actions
	Exact                              // it is checked again when the trial ends
	NeedsKey                           // its oracle must have a key
	SeeksText                          // it looks for a text inside another, so an empty one is a mistake
	SeesConfirmation                   // it expects a confirmation to be pending
	ReadsDownloads                     // it needs downloads to be saved
	Passive                            // an action that cannot change the site, so exact assertions before it are still checked at the end
)

// Has reports whether the step has any of the traits.
func (s *Step) Has(traits Trait) bool { return s.Traits&traits != 0 }

// Regexp compiles an anchored expression for the step's sentences, with a group
// for each placeholder. It fails if the pattern is malformed.
func (s *Step) Regexp() (*regexp.Regexp, error) {
	parsed, err := pattern.Parse(s.Pattern)
	if err != nil {
		return nil, err
	}
	return parsed.Regexp(), nil
}
