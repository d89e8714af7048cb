package state

import (
	"encoding/json"
	"fmt"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Decision says whether a claim holds and, if not, why.
type Decision struct {
	Holds   bool
	Message string
	Details []string
}

var holds = Decision{Holds: true}

func refuted(details []string, format string, args ...any) Decision {
	return Decision{Message: fmt.Sprintf(format, args...), Details: details}
}

// Decide judges a claim on the reading that it names. An error means that it
// cannot be decided, which is neither a pass nor a failure.
func (h History) Decide(claim evidence.Claim) (Decision, error) {
	oracle, known := h.Oracle(claim.Oracle)
	if !known {
		return Decision{}, fmt.Errorf("the environment has no oracle %q", claim.Oracle)
	}
	records, err := h.Records(oracle.Name, claim.Reading)
	if err != nil {
		return Decision{}, err
	}
	expected, err := tableOf(claim.Table)
	if err != nil {
		return Decision{}, err
	}
	switch claim.Kind {
	case evidence.Unchanged, evidence.Gained, evidence.Lost, evidence.Changed:
		if claim.Kind == evidence.Changed && len(oracle.Key) == 0 {
			return Decision{}, fmt.Errorf("oracle %q needs a key to tell a changed record from a new one", oracle.Name)
		}
		delta, err := h.Between(oracle, 0, claim.Reading)
		if err != nil {
			return Decision{}, err
		}
		return decideDelta(claim, delta, expected), nil
	case evidence.Matches:
		return expected.exactly(records, len(expected.rows)), nil
	case evidence.Has:
		return expected.exactly(records, claim.Count), nil
	case evidence.Contains:
		return expected.within(records, "record"), nil
	case evidence.Equals:
		return decideEquals(claim, records)
	default:
		return Decision{}, fmt.Errorf("unknown kind of claim %q", claim.Kind)
	}
}

// HeldAtStart reports whether the start state already satisfied a claim.
func (h History) HeldAtStart(claim evidence.Claim) bool {
	claim.Reading = 0
	decision, err := h.Decide(claim)
	return err == nil && decision.Holds
}

func decideDelta(claim evidence.Claim, delta Delta, expected table) Decision {
	var subject []json.RawMessage
	noun, rest := "", delta
	switch claim.Kind {
	case evidence.Gained:
		noun, subject, rest.Gained = "new record", rawsOf(delta.Gained), nil
	case evidence.Lost:
		noun, subject, rest.Lost = "removed record", rawsOf(delta.Lost), nil
	case evidence.Changed:
		noun, rest.Changed = "changed record", nil
		for _, change := range delta.Changed {
			subject = append(subject, change.To.JSON)
		}
	default:
		if delta.Empty() {
			return holds
		}
		return refuted(delta.Lines(), "expected no change, but oracle %q %s", delta.Oracle, delta)
	}
	switch {
	case len(subject) != claim.Count:
		return refuted(delta.Lines(), "expected %s, found %d", Count(claim.Count, noun), len(subject))
	case !rest.Empty():
		return refuted(rest.Lines(), "expected %s and nothing else, but oracle %q also %s", Count(claim.Count, noun), delta.Oracle, rest)
	default:
		return expected.describes(subject, noun)
	}
}

func rawsOf(records []Record) []json.RawMessage {
	raws := make([]json.RawMessage, len(records))
	for i, record := range records {
		raws[i] = record.JSON
	}
	return raws
}

func decideEquals(claim evidence.Claim, records []json.RawMessage) (Decision, error) {
	query, err := parsePath(claim.Path)
	if err != nil {
		return Decision{}, err
	}
	list := []byte{'['}
	for i, record := range records {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, record...)
	}
	list = append(list, ']')
	document, err := decode(list)
	if err != nil {
		return Decision{}, fmt.Errorf("oracle %q: %w", claim.Oracle, err)
	}
	actual, found := selectText(document, query)
	switch {
	case !found:
		return refuted([]string{"$ is the list of records: " + Brief(string(list))},
			"%s selects nothing in oracle %q", claim.Path, claim.Oracle), nil
	case !Equal(claim.Value, actual):
		return refuted(nil, "the journey read %q, but oracle %q has %q at %s", Brief(claim.Value), claim.Oracle, Brief(actual), claim.Path), nil
	default:
		return holds, nil
	}
}
