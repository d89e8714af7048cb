package journey

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/steps"
)

var kinds = []steps.Kind{steps.Setup, steps.Action, steps.Event, steps.Assertion}

// Usage is a step as the reference shows it.
type Usage struct {
	Kind     steps.Kind `json:"kind"`
	Sentence string     `json:"sentence"`
	Pattern  string     `json:"pattern"`
	Doc      string     `json:"doc,omitempty"`
	Example  string     `json:"example,omitempty"`
}

// Reference lists, by kind, the steps that mention all the words.
func (v *Vocabulary) Reference(words ...string) []Usage {
	var found []Usage
	for _, kind := range kinds {
		for _, entry := range v.entries {
			usage := Usage{entry.def.Kind, entry.pattern.String(), entry.def.Pattern, entry.def.Doc, entry.def.Example}
			text := strings.ToLower(strings.Join([]string{string(kind), usage.Sentence, usage.Doc}, " "))
			lacks := func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) }
			if usage.Kind == kind && !slices.ContainsFunc(words, lacks) {
				found = append(found, usage)
			}
		}
	}
	return found
}

// KindHeading titles one kind's part of the reference.
func KindHeading(kind steps.Kind) string {
	return map[steps.Kind]string{
		steps.Setup:     "Setup",
		steps.Action:    "Actions (may start with before: or after:)",
		steps.Event:     "Events",
		steps.Assertion: "Assertions",
	}[kind]
}
