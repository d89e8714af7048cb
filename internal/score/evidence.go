package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// Source is one bundle of journey evidence that was offered.
type Source struct {
	Name   string          `json:"name"`
	Digest evidence.Digest `json:"digest,omitempty"`
	// Signature is "unsigned", or names the key and says whether it was trusted.
	Signature   string    `json:"signature,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Build       string    `json:"build,omitempty"`
	Partial     []string  `json:"partial,omitempty"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	// Unused says why it does not count; it is empty if it does.
	Unused string `json:"unused,omitempty"`
}

const unsigned = "unsigned"

// Evidence is what an assessment needs of one intact bundle.
type Evidence struct {
	dir     string
	seal    bundle.Seal
	trusted bool
	source  Source
	run     evidence.Run
	summary *judge.Summary
	arms    []*arm
}

// arm is all the trials of one arm of one journey in one client.
type arm struct {
	journey      *evidence.Journey
	client       string
	side         evidence.Arm
	origin       string
	mayFail      bool
	from         *Evidence
	planned      judge.Counts
	paths        map[judge.Path]bool
	tools        map[string]evidence.Tool
	calls        []call
	findings     []judge.Finding
	failure      string
	failedOracle bool
	// verified and failed count the trials whose outcome rests on an oracle.
	verified, failed int
	// injected is set if the harness supplied its tools.
	injected bool
	// doubt says why a trial that passed may not be the work of the tools or the agent.
	doubt string
}

func (a *arm) String() string { return fmt.Sprintf("%q (%s, %s)", a.journey.Name, a.side, a.client) }

func (a *arm) claims(path judge.Path) bool { return slices.Contains(judge.Claimed(a.journey), path) }

func (e *Evidence) setAside(reason string) Source {
	source := e.source
	source.Unused = reason
	return source
}

// openEvidence judges a sealed bundle afresh; its own summary is not believed.
func openEvidence(name, dir string, trusts func(bundle.Seal) bool) (*Evidence, error) {
	r, seal, err := bundle.OpenSealed(dir)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	summary, err := judge.Bundle(r)
	if err != nil {
		return nil, err
	}
	e := &Evidence{dir: dir, seal: seal, trusted: trusts(seal), run: r.Run, summary: summary, source: Source{
		Name: name, Digest: seal.Digest, Signature: unsigned, Environment: summary.Environment, Build: summary.Build,
		Partial: summary.Partial, ExpiresAt: summary.ExpiresAt,
	}}
	if seal.Signer != nil {
		e.source.Signature = "signed by " + bundle.KeyID(seal.Signer)
		if !e.trusted {
			e.source.Signature += " (key not checked)"
		}
	}
	arms := e.planArms()
	for trial, err := range r.Trials() {
		if err != nil {
			return nil, err
		}
		if a := arms[fmt.Sprint(trial.Journey, " ", trial.Client, " ", trial.Arm)]; a != nil {
			a.add(trial, summary.Outcome(trial))
		}
	}
	return e, nil
}

func (e *Evidence) planArms() map[string]*arm {
	journeys := map[evidence.JourneyID]*evidence.Journey{}
	for i := range e.run.Plan.Journeys {
		journeys[e.run.Plan.Journeys[i].ID] = &e.run.Plan.Journeys[i]
	}
	arms := map[string]*arm{}
	for _, judged := range e.summary.Journeys {
		for _, side := range slices.Sorted(maps.Keys(judged.Arms)) {
			a := &arm{
				journey: journeys[judged.ID], client: judged.Client, side: side, from: e, planned: judged.Arms[side],
				origin: webpage.Origin(e.run.Environment.BaseURL), mayFail: judged.BeforeMayFail && side == evidence.Before,
				paths: map[judge.Path]bool{}, tools: map[string]evidence.Tool{},
			}
			for _, deployment := range e.run.Environment.Deployments {
				if deployment.Arm == side {
					a.origin = cmp.Or(webpage.Origin(deployment.BaseURL), a.origin)
				}
			}
			arms[fmt.Sprint(judged.ID, " ", judged.Client, " ", side)], e.arms = a, append(e.arms, a)
		}
	}
	return arms
}

func (a *arm) add(trial *evidence.Trial, outcome judge.Outcome) {
	for _, tool := range trial.Tools {
		if tool.Origin != evidence.Injected {
			a.tools[tool.Name] = tool
		}
	}
	if outcome.Verdict != judge.Passed && outcome.Verdict != judge.Failed {
		return
	}
	a.injected = a.injected || slices.ContainsFunc(trial.Calls, func(c evidence.Call) bool { return c.Origin == evidence.Injected }) ||
		len(trial.Calls) == 0 && a.scriptsCalls() && a.from.injects(a.side)
	for _, finding := range outcome.Findings {
		if !slices.ContainsFunc(a.findings, func(f judge.Finding) bool { return f.Kind == finding.Kind && f.Tool == finding.Tool }) {
			a.findings = append(a.findings, finding)
		}
	}
	onOracle, authors := outcome.Evidence == judge.Authoritative, readAuthors(trial, a.journey, a.from.run.Environment.Oracles)
	credited := false
	if outcome.Verdict == judge.Failed {
		a.failedOracle = a.failedOracle || failedOnOracle(trial)
		a.failure = cmp.Or(a.failure, outcome.Message)
		// A trial that fails early never reaches the oracle that it was going to ask.
		if onOracle = onOracle || a.asksOracle(); onOracle {
			a.failed++
		}
	} else if onOracle {
		a.verified++
		doubt := authors.doubt()
		a.doubt, credited = cmp.Or(a.doubt, doubt), doubt == ""
	}
	if onOracle {
		for _, path := range outcome.Paths {
			a.paths[path] = true
		}
	}
	for _, made := range a.readCalls(authors, outcome, credited) {
		if !slices.ContainsFunc(a.calls, made.same) {
			a.calls = append(a.calls, made)
		}
	}
}

func failedOnOracle(trial *evidence.Trial) bool {
	return slices.ContainsFunc(trial.Steps, func(s evidence.Step) bool { return s.Claim != nil && s.Status == evidence.Failed })
}

func (a *arm) scriptsCalls() bool {
	return slices.ContainsFunc(a.journey.Steps, func(s evidence.PlannedStep) bool { return s.RunsIn(a.side) && s.Tool && s.Kind == evidence.Action })
}

func (a *arm) asksOracle() bool {
	return slices.ContainsFunc(a.from.run.Environment.Oracles, func(oracle evidence.Oracle) bool {
		return oracle.Source != evidence.SourcePage && slices.ContainsFunc(a.journey.Steps, func(s evidence.PlannedStep) bool {
			return s.Kind == evidence.Assertion && strings.Contains(s.Text, fmt.Sprintf("oracle %q", oracle.Name))
		})
	})
}

// earned reports whether the tools or the agent reached the outcome, whenever it was reached.
func (a *arm) earned() bool { return a.verified > 0 && a.doubt == "" }

func (e *Evidence) injects(side evidence.Arm) bool {
	return slices.ContainsFunc(e.run.Environment.Deployments, func(d evidence.Deployment) bool {
		return d.Arm == side && slices.ContainsFunc(d.Injected, func(s evidence.Script) bool { return !s.Polyfill })
	})
}

// journeys is the evidence that counts.
type journeys struct {
	sources []Source
	arms    []*arm
	// basis labels its signatures, and expires is when the first of it lapses.
	basis   string
	expires time.Time
}

func selectJourneys(offered []*Evidence, origins []string, now time.Time) *journeys {
	j := &journeys{}
	newest := map[string]*Evidence{}
	var candidates []*arm
	for _, e := range offered {
		own := slices.DeleteFunc(slices.Clone(e.arms), func(a *arm) bool { return !slices.Contains(origins, a.origin) })
		source := e.source
		switch {
		case len(own) == 0:
			source.Unused = fmt.Sprintf("it tested %s, not %s", webpage.Origin(e.run.Environment.BaseURL), strings.Join(origins, " or "))
		case e.summary.FromTheFuture(now):
			source.Unused = "it is dated in the future"
		case !e.summary.FreshAt(now):
			source.Unused = "it expired on " + e.summary.ExpiresAt.Format(time.DateOnly)
		default:
			for _, a := range own {
				if latest := newest[a.cell()]; latest == nil || e.summary.ObservedFrom.After(latest.summary.ObservedFrom) {
					newest[a.cell()] = e
				}
			}
			candidates = append(candidates, own...)
		}
		j.sources = append(j.sources, source)
	}
	used := map[*Evidence]bool{}
	for _, a := range candidates {
		if latest := newest[a.cell()]; a.from == latest || a.from.isOtherShardOf(latest) {
			j.arms, used[a.from] = append(j.arms, a), true
		}
	}
	var signatures []string
	for i, e := range offered {
		if used[e] {
			if signatures = append(signatures, e.source.Signature); j.expires.IsZero() || e.summary.ExpiresAt.Before(j.expires) {
				j.expires = e.summary.ExpiresAt
			}
		} else {
			j.sources[i].Unused = cmp.Or(j.sources[i].Unused, "newer evidence covers its journeys")
		}
	}
	if len(signatures) > 0 {
		j.basis = "journeys, " + strings.Join(distinct(signatures), " and ")
	}
	return j
}

// cell names a journey in a client, across bundles.
func (a *arm) cell() string { return fmt.Sprint(a.journey.File, " ", a.journey.ID, " ", a.client) }

func (e *Evidence) isOtherShardOf(other *Evidence) bool {
	return e.run.Plan.Digest == other.run.Plan.Digest && e.run.Plan.Shard != other.run.Plan.Shard
}

// own returns the arms that tested the site as it is, without tools of the harness's making.
func (j *journeys) own() []*arm {
	return slices.DeleteFunc(slices.Clone(j.arms), func(a *arm) bool { return a.injected })
}

func (j *journeys) tools() []evidence.Tool {
	var tools []evidence.Tool
	for _, a := range j.arms {
		for _, name := range slices.Sorted(maps.Keys(a.tools)) {
			tools = append(tools, a.tools[name])
		}
	}
	return tools
}

// falseHints names the tools that have readOnlyHint and were seen to write.
func (j *journeys) falseHints() (names []string) {
	for _, a := range j.own() {
		for _, c := range a.calls {
			if c.wrote && a.tools[c.tool].ReadOnly {
				names = append(names, c.tool)
			}
		}
	}
	return distinct(names)
}

func (j *journeys) noteFalseHints(t *tally) {
	for _, name := range j.falseHints() {
		t.notes.add("tool %q changed state, so its readOnlyHint is false; it counts as a writing tool", name)
	}
}

func (j *journeys) goals() []string {
	var goals []string
	for _, a := range j.arms {
		if a.journey.Goal != "" {
			goals = append(goals, a.journey.Goal)
		}
	}
	return distinct(goals)
}

// none words the lack of evidence.
func (j *journeys) none() Finding {
	var unused lines
	for _, source := range j.sources {
		unused.add("%s: %s", source.Name, source.Unused)
	}
	return found(method.Unknown, "there is no fresh journey evidence for this site").with(unused).fixedBy("Run journeys against the site and pass their bundle with --evidence.")
}
