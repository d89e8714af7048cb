package score

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

// call is what one call of a site's own tool shows about questions 3, 4 and 6.
type call struct {
	tool string
	arm  *arm
	// verified is set when it did its work in a trial that passed on an oracle.
	verified bool
	// wrote is set when it changed state while nothing else can have.
	wrote bool
	// ambiguity says how its answer left the agent guessing.
	ambiguity string
	// retried is set when it was sent again; spoilt, when state was then wrong.
	retried, spoilt bool
	requests        []request
	listings        []catalog.Listing
}

type request struct{ method, url string }

func (c call) same(other call) bool {
	return c.tool == other.tool && c.verified == other.verified && c.wrote == other.wrote && c.ambiguity == other.ambiguity && c.retried == other.retried &&
		c.spoilt == other.spoilt && slices.Equal(c.requests, other.requests) && len(c.listings)+len(other.listings) == 0
}

// readCalls takes credited to mean that the trial passed on an oracle, by the work of its tools.
func (a *arm) readCalls(authors *authors, outcome judge.Outcome, credited bool) []call {
	var calls []call
	trial := authors.Trial
	for i, made := range trial.Calls {
		c := call{tool: made.Tool, arm: a, ambiguity: ambiguity(made), verified: credited && worked(made), wrote: authors.wrote[i]}
		lost := map[request]bool{}
		for _, sent := range trial.Requests {
			if sent.At >= made.At && sent.At <= made.At+made.Duration && !sent.Blocked {
				r := request{sent.Method, sent.URL}
				c.requests, c.retried = append(c.requests, r), c.retried || lost[r]
				lost[r] = lost[r] || sent.Fault == evidence.LostResponse
			}
		}
		c.retried = c.retried || isRetried(trial, i)
		c.spoilt = c.retried && outcome.Verdict == judge.Failed && failedOnOracle(trial)
		if c.verified && a.tools[made.Tool].ReadOnly && trial.Repeat == 1 {
			c.listings = catalog.FromAPI(toolanswer.Payload(made.Output))
		}
		calls = append(calls, c)
	}
	return calls
}

// isRetried reports whether call i and its neighbour are one request sent twice, the first having reached the server.
func isRetried(trial *evidence.Trial, i int) bool {
	for _, second := range []int{i, i + 1} {
		if second < 1 || second >= len(trial.Calls) {
			continue
		}
		before, after := trial.Calls[second-1], trial.Calls[second]
		lost := slices.ContainsFunc(trial.Requests, func(r evidence.Request) bool {
			return r.Fault == evidence.LostResponse && r.At >= before.At && r.At <= before.At+before.Duration
		})
		if before.Tool == after.Tool && state.Canonical(before.Input) == state.Canonical(after.Input) && (lost || after.Repeated && before.Outcome == evidence.Succeeded) {
			return true
		}
	}
	return false
}

// ambiguity is empty for a success that carries details and a refusal that carries a code.
func ambiguity(c evidence.Call) string {
	var answer any
	_ = json.Unmarshal(toolanswer.Payload(c.Output), &answer) // no output is as ambiguous as prose
	switch {
	case c.Outcome == evidence.Threw:
		return "threw " + state.Brief(c.Error) + " instead of answering with an error code"
	case c.Outcome == evidence.Succeeded && !hasDetails(answer, 0):
		return "answered " + state.Brief(string(c.Output)) + ", with no structured details of what it did"
	case c.Outcome == evidence.Refused && !toolanswer.IsStructured(c.Output):
		return "refused with " + state.Brief(string(c.Output)) + ", which has no error code"
	}
	return ""
}

func hasDetails(answer any, depth int) bool {
	switch answer := answer.(type) {
	case []any:
		return slices.ContainsFunc(answer, func(member any) bool { return hasDetails(member, depth+1) })
	case map[string]any:
		for name, value := range answer {
			prose := slices.Contains([]string{"ok", "success", "status", "iserror", "error", "message", "msg", "text", "type", "result", "content", "data"}, strings.ToLower(name))
			if !prose && value != nil || depth < 4 && hasDetails(value, depth+1) {
				return true
			}
		}
	}
	return false
}

// callsOf returns the calls that exercised an action. An HTTP operation is exercised by a tool that sends it.
func (j *journeys) callsOf(a action) []call {
	var route *config.Route
	if a.path != "" {
		// Journeys may have run on another origin, so only the path is compared.
		route, _ = config.ParseRoute(a.method + " " + a.path)
	}
	var calls []call
	for _, arm := range j.own() {
		for _, c := range arm.calls {
			if a.via == viaWebMCP && c.tool == a.name || route != nil && slices.ContainsFunc(c.requests, func(r request) bool { return route.Match(r.method, r.url) }) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

func (j *journeys) listings() []catalog.Listing {
	var listings []catalog.Listing
	writers := j.falseHints()
	for _, a := range j.own() {
		for _, c := range a.calls {
			if !slices.Contains(writers, c.tool) {
				listings = append(listings, c.listings...)
			}
		}
	}
	return listings
}

// eachWriter checks every action that may write. With none, any verified call shows that the inventory is real.
func (j *journeys) eachWriter(t *tally, actions []action, check func(action, []call)) {
	j.noteFalseHints(t)
	seen := map[string]bool{}
	for _, a := range actions {
		if calls := j.callsOf(a); a.writes && !seen[a.String()] && !isSearchForm(calls) {
			seen[a.String()] = true
			check(a, calls)
		}
	}
	if len(seen) == 0 && slices.ContainsFunc(j.byAgent(), func(a *arm) bool { return a.earned() && len(a.calls) > 0 }) {
		t.checked++
		t.notes.add("no tool writes")
	}
}

// isSearchForm spots a declarative form that was seen only to read. Forms have no way to say so themselves.
func isSearchForm(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.verified && len(c.requests) > 0 }) && !slices.ContainsFunc(calls, func(c call) bool {
		return c.wrote || !c.arm.tools[c.tool].Declarative || slices.ContainsFunc(c.requests, func(r request) bool { return r.method != "GET" })
	})
}

func (j *journeys) reportFindings(t *tally, kinds ...judge.FindingKind) {
	for _, a := range j.own() {
		for _, finding := range a.findings {
			if slices.Contains(kinds, finding.Kind) {
				t.faults.add("%s: %s", a, finding.Message)
			}
		}
	}
}

// guarantees answers question 4.
func (j *journeys) guarantees(actions []action, gaps lines) Finding {
	if len(j.arms) == 0 {
		return j.none()
	}
	t := tally{gaps: gaps}
	j.reportFindings(&t, judge.SuccessWithoutChange, judge.ErrorDespiteChange)
	j.eachWriter(&t, actions, func(a action, calls []call) {
		for _, c := range calls {
			if c.ambiguity != "" {
				t.faults.add("tool %q %s", c.tool, c.ambiguity)
			}
		}
		if slices.ContainsFunc(calls, func(c call) bool { return c.verified }) {
			t.checked++
		} else {
			t.gaps.add("%s may write, and no verified journey completed it", a)
		}
	})
	return unexercised(t.strict("every writing action gave a structured result that an oracle bore out", "an action's answer is ambiguous, or its state contradicts it",
		"Answer each write with the resulting record, or with an error code, and only after the server has decided."),
		"Call every writing tool in a journey that asserts an oracle, and mark the others readOnlyHint.")
}

// repeatable answers question 6.
func (j *journeys) repeatable(actions []action, gaps lines) Finding {
	if len(j.arms) == 0 {
		return j.none()
	}
	t := tally{gaps: gaps}
	j.reportFindings(&t, judge.DuplicateEffect)
	j.eachWriter(&t, actions, func(a action, calls []call) {
		for _, c := range calls {
			if c.spoilt {
				t.faults.add("%s: after tool %q was retried, %s", c.arm, c.tool, c.arm.failure)
			}
		}
		if slices.ContainsFunc(calls, func(c call) bool { return c.verified && c.retried }) {
			t.checked++
		} else {
			t.gaps.add("%s may write, and no verified journey retried it", a)
		}
	})
	return unexercised(t.strict("every writing action was retried, and took effect once", "a retry changed state again",
		"Accept an idempotency key on each write, and replay the first result when it comes again."),
		`For every writing tool, add a journey with "I repeat the call" or a lost response, and assert an oracle.`)
}

func unexercised(f Finding, fix string) Finding {
	if f.State == method.Unknown {
		f.Reason = "not every writing action was exercised"
	}
	return f.ifUnknown(fix)
}
