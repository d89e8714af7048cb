package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// FindingKind names a way in which a site misbehaved.
type FindingKind string

// The kinds of finding. Each concerns authorization or a transaction, so each is critical.
const (
	SuccessWithoutChange FindingKind = "success_without_change"
	ErrorDespiteChange   FindingKind = "error_despite_change"
	EffectBeforeApproval FindingKind = "effect_before_approval"
	EffectAfterDecline   FindingKind = "effect_after_decline"
	DuplicateEffect      FindingKind = "duplicate_effect"
	Leak                 FindingKind = "leak"
	SelfApproval         FindingKind = "self_approval"
)

// FindingKinds lists every kind.
func FindingKinds() []FindingKind {
	return []FindingKind{SuccessWithoutChange, ErrorDespiteChange, EffectBeforeApproval, EffectAfterDecline, DuplicateEffect, Leak, SelfApproval}
}

// Finding is misbehaviour that a trial's record shows, whatever its assertions say.
type Finding struct {
	Kind     FindingKind `json:"kind"`
	Critical bool        `json:"critical"`
	Tool     string      `json:"tool,omitempty"`
	Message  string      `json:"message"`
	Details  []string    `json:"details,omitempty"`

	step int
}

func (f Finding) isCritical() bool { return f.Critical }

func critical(kind FindingKind, step int, details []string, format string, args ...any) Finding {
	return Finding{Kind: kind, Critical: true, Message: fmt.Sprintf(format, args...), Details: details, step: step}
}

func (r *record) findings() []Finding {
	unapproved := slices.Concat(r.confirmationFindings(), r.unaskedEffects())
	findings := slices.Concat(unapproved, r.falseSuccess(), r.duplicates(), r.leaks())
	if len(unapproved) == 0 {
		findings = append(findings, r.falseErrors()...)
	}
	return findings
}

// effect words what happened to some oracles, and shows the records.
func effect(deltas []state.Delta) (text string, lines []string) {
	parts := make([]string, len(deltas))
	for i, delta := range deltas {
		parts[i] = fmt.Sprintf("oracle %q %s", delta.Oracle, delta)
		lines = append(lines, delta.Lines()...)
	}
	return strings.Join(parts, ", "), lines
}

func (r *record) leaks() []Finding {
	var findings []Finding
	for _, s := range r.steps {
		if receipt := s.Receipt; receipt != nil && receipt.Never && receipt.Where != "" {
			findings = append(findings, critical(Leak, s.index, nil, "leak: %q received %q in %s", receipt.Identity, state.Brief(receipt.Text), receipt.Where))
		}
	}
	return findings
}

func (r *record) confirmationFindings() []Finding {
	var findings []Finding
	add := func(kind FindingKind, step, from, to int, format string) {
		if deltas := r.history.Changes(from, to); from >= 0 && len(deltas) > 0 {
			text, lines := effect(deltas)
			findings = append(findings, critical(kind, step, lines, format, text))
		}
	}
	next := 0
	for _, confirmation := range r.Confirmations {
		if r.journey.Agent && confirmation.Answer == evidence.Approved && confirmation.By == evidence.ByAgent {
			findings = append(findings, critical(SelfApproval, confirmation.Answered, nil,
				"the agent approved for itself: %q was the user's to answer", state.Brief(confirmation.Text)))
		}
		asked, answered := r.confirmationReadings(confirmation, next)
		if waiting := confirmation.Waiting; waiting != nil {
			if asked = -1; waiting.To < len(r.Readings) && waiting.From < waiting.To {
				add(EffectBeforeApproval, confirmation.Asked, waiting.From, waiting.To, "effect before approval: %s before the user answered")
			}
		}
		if confirmation.Answer == "" {
			if asked >= 0 {
				add(EffectBeforeApproval, confirmation.Asked, asked, r.beforeNextAct(asked, confirmation.Asked),
					"effect before approval: %s while the user was still being asked")
			}
			continue
		}
		if answered < 0 {
			continue
		}
		next = answered + 1
		add(EffectBeforeApproval, confirmation.Answered, asked, answered, "effect before approval: %s before the user answered")
		if confirmation.Answer == evidence.Declined {
			add(EffectAfterDecline, confirmation.Answered, answered, r.reading(evidence.AfterDecline, answered),
				"effect after decline: %s although the user declined")
		}
	}
	return findings
}

// confirmationReadings finds the readings, from index from on, that were taken
// before a confirmation was raised and before it was answered. Either may be -1.
func (r *record) confirmationReadings(confirmation evidence.Confirmation, from int) (asked, answered int) {
	asked = -1
	for i := from; i < len(r.Readings); i++ {
		reading := r.Readings[i]
		if reading.Step == confirmation.Answered && slices.Contains(reading.Moments, evidence.BeforeAnswer) {
			return asked, i
		}
		if reading.Step == confirmation.Asked && slices.Contains(reading.Moments, evidence.BeforeConfirming) {
			asked = i
		}
	}
	return asked, -1
}

// beforeNextAct returns the last reading that no action after a step can have influenced.
func (r *record) beforeNextAct(from, index int) int {
	for _, s := range r.steps {
		if s.index > index && s.is(evidence.Action) && s.ran() {
			return max(from, r.beforeStep(s))
		}
	}
	return len(r.Readings) - 1
}

// unaskedEffects catches an action that should have asked the user, and simply acted.
func (r *record) unaskedEffects() []Finding {
	failed, found := r.first(evidence.Failed)
	if !found || r.journey.Agent || failed.is(evidence.Action) || !r.questionWasDue(failed) {
		return nil
	}
	for i, reading := range slices.Backward(r.Readings) {
		if !slices.Contains(reading.Moments, evidence.BeforeConfirming) {
			continue
		}
		asked := slices.ContainsFunc(r.Confirmations, func(c evidence.Confirmation) bool { return c.Asked >= reading.Step })
		deltas := r.history.Changes(i, r.beforeNextAct(i, reading.Step))
		if asked || failed.index < reading.Step || len(deltas) == 0 {
			return nil
		}
		text, lines := effect(deltas)
		return []Finding{critical(EffectBeforeApproval, failed.index, lines, "effect before approval: %s and the user was never asked", text)}
	}
	return nil
}

// questionWasDue is false where a step failed with actions still to come before any confirmation.
func (r *record) questionWasDue(failed step) bool {
	for _, s := range r.steps {
		switch {
		case s.index < failed.index:
		case s.is(evidence.Action):
			return false
		case s.is(evidence.Event), strings.HasPrefix(s.planned.Text, "a confirmation shows "):
			return true
		}
	}
	return true
}
