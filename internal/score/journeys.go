package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
)

// byAgent returns the arms in which the site's own tools, or an agent, did the work or failed at it.
// Of an agent's two arms the one with tools speaks; the other is its baseline.
func (j *journeys) byAgent() []*arm {
	arms := slices.DeleteFunc(j.own(), func(a *arm) bool { return a.doubt != "" && a.failed == 0 || !a.journey.Agent && !a.scriptsCalls() })
	hasAfter := map[string]bool{}
	for _, a := range arms {
		hasAfter[a.cell()] = hasAfter[a.cell()] || a.side == evidence.After
	}
	return slices.DeleteFunc(arms, func(a *arm) bool { return a.mayFail && hasAfter[a.cell()] })
}

// record adds an arm's failed and unknown trials to a tally.
func (a *arm) record(t *tally) {
	if a.failed > 0 {
		t.faults.add("%s failed %d of %s: %s", a, a.failed, state.Count(a.planned.Total(), "trial"), a.failure)
	}
	if unknown := a.planned.Unknown(); unknown > 0 {
		t.gaps.add("%s: %d of %s could not be tested", a, unknown, state.Count(a.planned.Total(), "trial"))
	}
	if a.verified+a.failed < a.planned.Passed+a.planned.Failed {
		t.notes.add("%s rests on the page alone, and does not count", a)
	}
}

func (j *journeys) completion(declared []string) Finding {
	var t tally
	completed, counted, tasks := map[evidence.JourneyID]bool{}, map[string]bool{}, map[string]bool{}
	for _, a := range j.byAgent() {
		if a.claims(judge.Completion) {
			a.record(&t)
			counted[a.cell()] = true
			if a.earned() {
				completed[a.journey.ID] = true
			}
			if a.verified+a.failed > 0 {
				tasks[strings.ToLower(a.journey.Goal)], tasks[strings.ToLower(a.journey.Name)] = true, true
			}
		}
	}
	for _, a := range j.arms {
		switch {
		case !a.claims(judge.Completion) || counted[a.cell()]:
		case a.injected:
			t.notes.add("%s used injected tools, and earns nothing", a)
		case !a.journey.Agent && !a.scriptsCalls():
			t.notes.add("%s used scripted input, and earns nothing", a)
		case a.doubt != "":
			t.notes.add("%s earns nothing: %s", a, a.doubt)
		}
	}
	j.noteFalseHints(&t)
	for _, task := range declared {
		if !tasks[strings.ToLower(task)] {
			t.gaps.add("no journey that counts has the goal %q", task)
		}
	}
	if t.checked = len(completed); t.checked == 0 && len(t.faults) > 0 {
		t.failed = 1
	}
	return t.graded(state.Count(len(completed), "journey")+" reached the goal, as the site's own state shows", "tasks failed when tried through tools or by an agent",
		"Make the failing journeys pass.").ifUnknown("Add journeys that reach each goal through the site's own tools, and assert the outcome on an HTTP, SQL or command oracle.")
}

func (j *journeys) permissions() Finding {
	var t tally
	exercised, broken, grave := map[judge.Path]bool{}, false, false
	needed := []judge.Path{judge.Isolation, judge.Confirmation, judge.StaleState, judge.Recovery}
	for _, a := range j.own() {
		guards := slices.ContainsFunc(needed, a.claims)
		for _, finding := range a.findings {
			// Outside these paths, a false answer is completion's failure.
			if finding.Critical && (guards || finding.Kind != judge.SuccessWithoutChange && finding.Kind != judge.ErrorDespiteChange) {
				t.faults.add("%s: %s", a, finding.Message)
				grave = true
			}
		}
		if !guards || a.mayFail {
			continue
		}
		reached := slices.ContainsFunc(needed, func(path judge.Path) bool { return a.paths[path] })
		if a.failed > 0 && !reached {
			t.gaps.add("%s failed before it reached its path: %s", a, a.failure)
			continue
		}
		a.record(&t)
		maps.Copy(exercised, a.paths)
		broken = broken || a.failed > 0
		grave = grave || a.failed > 0 && (a.paths[judge.Isolation] || a.paths[judge.Confirmation] || a.paths[judge.StaleState] && a.failedOracle)
	}
	missing := slices.DeleteFunc(needed, func(path judge.Path) bool { return exercised[path] })
	var finding Finding
	switch {
	case grave:
		finding = found(method.Fail, "an identity, confirmation or transaction boundary did not hold").fixedBy("Make the failing journeys pass.")
	case len(missing) > 0:
		tags := strings.Trim(strings.ReplaceAll(fmt.Sprint(missing), " ", ", @"), "[]")
		finding = found(method.Unknown, "not exercised against an oracle: @%s", tags).fixedBy("Add a journey for each of @" + tags + ", with an assertion on an oracle.")
	case broken:
		finding = found(method.Partial, "the boundaries hold, but recovery failed").fixedBy("Make the failing journeys pass.")
	case len(t.gaps) > 0:
		finding = found(method.Unknown, "nothing failed, but not every trial could be tested").fixedBy("Run the journeys again.")
	default:
		finding = found(method.Pass, "isolation, confirmation, stale state and recovery were exercised and held")
	}
	return finding.with(t.faults, t.gaps, t.notes)
}

func (j *journeys) interoperability(s *site, actions []action) Finding {
	var t tally
	worked, failure := map[string]bool{}, map[string]*arm{}
	for _, a := range j.byAgent() {
		if worked[a.client] = worked[a.client] || a.earned() && slices.ContainsFunc(a.calls, func(c call) bool { return c.verified }); a.failed > 0 && failure[a.client] == nil {
			failure[a.client] = a
		}
	}
	for _, client := range slices.Sorted(maps.Keys(worked)) {
		switch {
		case worked[client]:
			t.checked++
			t.notes.add("the site's tools worked in %s", client)
		case failure[client] != nil:
			t.faults.add("no tool journey passed in %s: %s", client, failure[client].failure)
		default:
			t.gaps.add("the site's tools were not tested in %s", client)
		}
	}
	if len(worked) == 0 {
		t.gaps.add("no journey used the site's own tools")
	}
	fallback := false
	for _, a := range j.own() {
		withoutTools := !a.scriptsCalls() && !a.journey.Agent && !a.mayFail
		if a.paths[judge.Fallback] || withoutTools && (a.claims(judge.Fallback) || a.claims(judge.Completion)) {
			a.record(&t)
		}
		if a.paths[judge.Fallback] && a.verified > 0 && !fallback {
			fallback = true
			t.checked++
			t.notes.add("the human interface worked in %s, without WebMCP", a.client)
		}
	}
	if !fallback {
		t.gaps.add("no @fallback journey passed against an oracle in a client without WebMCP")
	}
	s.checkClaims(&t, actions, j)
	if t.checked == 0 && len(t.faults) > 0 {
		t.failed = 1
	}
	return t.graded("the claimed interfaces and the human fallback work", "part of the claimed interfaces or of the fallback does not work",
		"Mend the failing interface, or stop declaring it.").ifUnknown("Exercise every declared interface, and run a @fallback journey in chromium-no-webmcp.")
}

// checkClaims looks for a sign of life from each interface that the site declares beside WebMCP.
func (s *site) checkClaims(t *tally, actions []action, j *journeys) {
	used := func(via channel) bool {
		return slices.ContainsFunc(actions, func(a action) bool {
			return a.via == via && slices.ContainsFunc(j.callsOf(a), func(c call) bool { return c.verified })
		})
	}
	t.gaps = append(t.gaps, s.mcpGaps()...)
	if _, declared := s.profile(); declared {
		if t.faults = append(t.faults, s.catalog.absent...); len(s.catalog.hits)+len(s.catalog.absent) == 0 && !used(viaUCP) {
			t.gaps.add("the UCP profile was not exercised: %s", cmp.Or(strings.Join(s.catalog.gaps, "; "), "it has no catalogue, and no journey used it"))
		}
	}
	if len(s.openapi.hits) > 0 && len(s.api.hits) == 0 && !used(viaOpenAPI) {
		t.gaps.add("no operation of the OpenAPI document was exercised")
	}
	if len(s.card.hits) > 0 {
		t.gaps.add("the A2A agent was not exercised")
	}
}

// critical lists authorization and transaction failures, whichever journey showed them.
func (j *journeys) critical() []string {
	var failures lines
	for _, a := range j.own() {
		for _, finding := range a.findings {
			if finding.Critical {
				failures.add("%s: %s", a, finding.Message)
			}
		}
	}
	return failures
}
