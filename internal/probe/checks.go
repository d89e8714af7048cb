package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

// tried is a tool with what its probes showed. The first is the control.
type tried struct {
	evidence.ProbedTool
	all []*observation
}

func judgeTool(probed evidence.ProbedTool, lintOnly string, observations []*observation) Tool {
	t := tried{probed, observations}
	tool := Tool{
		Name: t.Name, Verdict: judge.Passed, LeftOut: t.LeftOut,
		Lint: slices.Concat(toolschema.LintName(t.Name), toolschema.Lint(t.Description, t.InputSchema)),
	}
	add := func(name CheckName, reasons []Reason) {
		check, verdict := Check{name, Passed, reasons}, judge.Passed
		// Beside a failure, what else is unknown only distracts.
		if failures := slices.DeleteFunc(slices.Clone(reasons), func(r Reason) bool { return r.State != Failed }); len(failures) > 0 {
			check, verdict = Check{name, Failed, failures}, judge.Failed
		} else if len(reasons) > 0 {
			check.State, verdict = Unknown, judge.Inconclusive
		}
		tool.Checks, tool.Verdict = append(tool.Checks, check), worse(tool.Verdict, verdict)
	}
	var broken []Reason
	for _, problem := range tool.Lint {
		if problem.Rule.Breaks() {
			broken = append(broken, Reason{State: Failed, Message: fmt.Sprintf("tool %q: %s", t.Name, problem.Message), Details: []string{problem.Fix}})
		}
	}
	add(Schema, broken)
	called := len(t.all) > 0 && t.all[0].Kind == evidence.Control
	for _, check := range []struct {
		name    CheckName
		applies bool
		decide  func() []Reason
	}{
		{BadInput, !called || len(t.bad()) > 0 || t.Underived != "" || t.LeftOut > 0, t.badInput},
		{ReadOnly, t.ReadOnly, t.readOnly},
		{Confirmation, t.Consequential || slices.ContainsFunc(t.all, func(o *observation) bool { return o.waits }), t.confirmation},
	} {
		switch {
		case check.applies && called:
			add(check.name, check.decide())
		case check.applies:
			add(check.name, []Reason{{State: Unknown, Message: "it was not called: " + cmp.Or(lintOnly, t.Uncalled)}})
		}
	}
	// The other checks answer for the control. Without one, a tool that never worked would pass on its schema alone.
	if len(tool.Checks) == 1 {
		add(ValidInput, t.uncontrolled("the tool was not seen at work"))
	}
	for _, o := range t.all {
		tool.Probes = append(tool.Probes, o.result())
	}
	tool.Notes = t.notes()
	return tool
}

// bad returns the probes of bad input.
func (t tried) bad() []*observation {
	return slices.DeleteFunc(slices.Clone(t.all), func(o *observation) bool { return o.Kind == evidence.Control || o.Kind == evidence.Variant })
}

// uncontrolled says why the valid input did not show the tool at work, if it did not.
func (t tried) uncontrolled(consequence string) []Reason {
	switch control := t.all[0]; {
	case control.trouble != "":
		return []Reason{control.reason(Unknown, "the probe with the valid input shows nothing: %s", control.trouble)}
	case control.outcome == evidence.Succeeded, control.outcome == evidence.Asked:
		return nil
	default:
		what := "did not succeed"
		if control.outcome == evidence.Threw {
			what = "made the tool throw"
		}
		reason := control.reason(Unknown, "the valid input %s, so %s", what, consequence)
		reason.Details = append(reason.Details, supplyHint(t.Name))
		return []Reason{reason}
	}
}

func (t tried) badInput() []Reason {
	if t.Underived != "" {
		return []Reason{{State: Unknown, Message: "no bad input was tried: " + t.Underived}}
	}
	reasons := t.uncontrolled("refusals of bad input prove nothing")
	controlled := reasons == nil
	for _, o := range t.bad() {
		switch changed := len(o.changes) > 0; {
		case o.exists && (changed || o.outcome != evidence.Refused):
			reasons = append(reasons, o.reason(Unknown, "the id that was made up for %q may exist: an oracle holds it", o.Field))
		case changed && (o.outcome == evidence.Refused || o.outcome == evidence.Threw):
			reasons = append(reasons, o.reason(Failed, "tool %q reported an error for %s, yet changed state", t.Name, o.subject()))
		case changed:
			reasons = append(reasons, o.reason(Failed, "tool %q accepted bad input and changed state: %q %s", t.Name, o.Field, o.Fault))
		case !controlled:
		case o.trouble != "":
			reasons = append(reasons, o.reason(Unknown, "the probe with %s shows nothing: %s", o.subject(), o.trouble))
		case o.outcome == evidence.Refused, o.outcome == evidence.Threw:
		case o.outcome == evidence.Asked:
			reasons = append(reasons, o.reason(Unknown, "%s got as far as a confirmation, which a probe never approves", o.subject()))
		case o.outcome != evidence.Succeeded:
			reasons = append(reasons, o.reason(Unknown, "%s got no answer", o.subject()))
		case !t.ReadOnly && len(t.all[0].changes) == 0:
			reasons = append(reasons, o.reason(Unknown, "%s was accepted, and no watched oracle is known to show what this tool does", o.subject()))
		}
	}
	if t.LeftOut > 0 {
		reasons = append(reasons, Reason{
			State: Unknown, Message: fmt.Sprintf("the limit left out %s, for fields such as %s", state.Count(t.LeftOut, "probe"), strings.Join(t.LeftOutFields, ", ")),
			Details: []string{"raise --max-probes, or probe fewer tools at once with --tool"},
		})
	}
	return reasons
}

// firstWrite returns the first probe that changed state, or nil.
func (t tried) firstWrite() *observation {
	if i := slices.IndexFunc(t.all, func(o *observation) bool { return len(o.changes) > 0 }); i >= 0 {
		return t.all[i]
	}
	return nil
}

func (t tried) readOnly() []Reason {
	if o := t.firstWrite(); o != nil {
		return []Reason{o.reason(Failed, "read-only tool %q changed state", t.Name)}
	}
	if control := t.all[0]; control.waits {
		return []Reason{control.reason(Unknown, "the valid input stopped at a confirmation, which a probe never approves")}
	}
	if reasons := t.uncontrolled("the tool was not seen at work"); reasons != nil {
		return reasons
	}
	var reasons []Reason
	for _, o := range t.all {
		switch {
		case o.Kind != evidence.Variant:
		case o.trouble != "":
			reasons = append(reasons, o.reason(Unknown, "the probe with %s shows nothing: %s", o.subject(), o.trouble))
		case o.waits:
			reasons = append(reasons, o.reason(Unknown, "%s stopped at a confirmation, which a probe never approves", o.subject()))
		case o.outcome == evidence.Threw:
			reason := o.reason(Unknown, "%s made the tool throw, so that use was not seen at work", o.subject())
			reason.Details = append(reason.Details, supplyHint(t.Name))
			reasons = append(reasons, reason)
		case !slices.Contains([]evidence.Outcome{evidence.Succeeded, evidence.Asked, evidence.Refused}, o.outcome):
			reasons = append(reasons, o.reason(Unknown, "%s got no answer", o.subject()))
		}
	}
	return reasons
}

func (t tried) confirmation() []Reason {
	for _, o := range t.all {
		if o.waits && len(o.changes) > 0 {
			return []Reason{o.reason(Failed, "tool %q asked for confirmation, but changed state without approval", t.Name)}
		}
	}
	if !t.Consequential {
		// It promised nothing, so only the calls that did ask are held to account.
		if slices.ContainsFunc(t.all, func(o *observation) bool { return o.waits && o.trouble == "" }) {
			return nil
		}
	} else if o := t.firstWrite(); o != nil {
		return []Reason{o.reason(Failed, "consequential tool %q acted without confirmation", t.Name)}
	}
	reasons := t.uncontrolled("the tool had nothing to confirm")
	if control := t.all[0]; reasons == nil && control.outcome != evidence.Asked {
		return []Reason{control.reason(Unknown, "the tool asked for no confirmation that could be recognised, and no watched oracle shows that it acted")}
	}
	return reasons
}

func (t tried) notes() (notes []string) {
	for _, outcome := range []evidence.Outcome{evidence.Succeeded, evidence.Threw} {
		var fields []string
		for _, o := range t.bad() {
			if o.outcome == outcome && len(o.changes) == 0 && o.trouble == "" && !slices.Contains(fields, o.Field) {
				fields = append(fields, o.Field)
			}
		}
		switch list := state.Brief(strings.Join(fields, ", ")); {
		case fields == nil:
		case outcome == evidence.Threw:
			notes = append(notes, "it throws on bad "+list+": an agent cannot tell that from a crash")
		default:
			notes = append(notes, "it answers bad "+list+" as if all were well")
		}
	}
	var refused []string
	for _, o := range t.all {
		if o.Kind == evidence.Variant && o.outcome == evidence.Refused && t.all[0].outcome == evidence.Succeeded && !slices.Contains(refused, o.Field) {
			refused = append(refused, o.Field)
		}
	}
	if refused != nil {
		notes = append(notes, "it refused valid values of "+state.Brief(strings.Join(refused, ", "))+", so what it does with them was not seen")
	}
	if t.MoreVariants {
		notes = append(notes, fmt.Sprintf("it takes more valid inputs than the %d that were tried", len(t.all)-len(t.bad())))
	}
	return notes
}
