package judge

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Bundle judges the run that a bundle holds.
func Bundle(r *bundle.Reader) (*Summary, error) {
	if r.Run.Kind != evidence.KindRun {
		return nil, diag.At(diag.Pos{File: r.Dir}, "this bundle holds no journeys: its kind is %q", r.Run.Kind)
	}
	return Run(&r.Run, r.Trials())
}

// Run judges trials against their plan. It keeps a few numbers for each.
func Run(run *evidence.Run, trials iter.Seq2[*evidence.Trial, error]) (*Summary, error) {
	s := &Summary{
		Format: evidence.Format, Method: Method, Environment: run.Environment.Name, Build: buildOf(run.Environment), BuildChange: run.BuildChange,
		ObservedFrom: run.StartedAt.UTC(), ObservedTo: run.StartedAt.UTC(), Journeys: []Journey{},
		oracles: run.Environment.Oracles, cells: planCells(&run.Plan),
	}
	seen := inventory{tools: map[string]*ToolUse{}, seenAt: map[string]time.Time{}, blocked: map[string]bool{}}
	for trial, err := range trials {
		if err != nil {
			return nil, err
		}
		c := s.cells[cellKey{trial.Journey, trial.Client}]
		if err := c.add(s.oracles, s.ofKnownBuild(c, trial)); err != nil {
			return nil, &bundle.Damaged{Problems: []string{fmt.Sprintf("%s: trial %d of %q (%s, %s) %v",
				bundle.TrialsFile, trial.Repeat, trial.Journey, trial.Arm, trial.Client, err)}}
		}
		if trial.StartedAt.Before(s.ObservedFrom) {
			s.ObservedFrom = trial.StartedAt.UTC()
		}
		if ended := trial.StartedAt.Add(max(0, trial.Duration)); ended.After(s.ObservedTo) {
			s.ObservedTo = ended.UTC()
		}
		seen.add(trial)
	}
	s.ExpiresAt = s.ObservedFrom.Add(evidence.Validity).Truncate(time.Second)
	s.conclude(run)
	seen.listIn(s)
	return s, nil
}

// buildOf is the build that the after arm ran against: the one to be deployed.
func buildOf(environment evidence.Environment) string {
	return cmp.Or(deploymentOf(environment, evidence.After).Build, environment.Build)
}

func deploymentOf(environment evidence.Environment, arm evidence.Arm) evidence.Deployment {
	if i := slices.IndexFunc(environment.Deployments, func(d evidence.Deployment) bool { return d.Arm == arm }); i >= 0 {
		return environment.Deployments[i]
	}
	return evidence.Deployment{}
}

func (s *Summary) conclude(run *evidence.Run) {
	var cells []*cell
	for _, journey := range run.Plan.Journeys {
		for _, planned := range journey.Cells {
			if c := s.cells[cellKey{journey.ID, planned.Client}]; c != nil {
				c.conclude()
				cells, s.Journeys = append(cells, c), append(s.Journeys, c.result)
				for _, counts := range c.result.Arms {
					s.Trials = s.Trials.Plus(counts)
				}
			}
		}
	}
	has := func(verdict Verdict) bool {
		return slices.ContainsFunc(s.Journeys, func(j Journey) bool { return j.Verdict == verdict })
	}
	s.Verdict = overall(has(Failed), has(Inconclusive) || !has(Passed))

	for _, filter := range run.Plan.Filters {
		s.Partial = append(s.Partial, "filtered by "+filter)
	}
	if shard := run.Plan.Shard; shard.Count > 1 {
		s.Partial = append(s.Partial, fmt.Sprintf("shard %d of %d", shard.Index, shard.Count))
	}
	if s.Trials.Missing > 0 {
		s.Partial = append(s.Partial, state.Count(s.Trials.Missing, "planned trial")+" never ran")
	}
	s.Lift, s.Agent = s.lifts(run, cells), agentUse(run.Agent, cells)
}

func overall(anyFailed, anyUnknown bool) Verdict {
	switch {
	case anyFailed:
		return Failed
	case anyUnknown:
		return Inconclusive
	default:
		return Passed
	}
}

// inventory gathers what the trials saw of the site.
type inventory struct {
	tools   map[string]*ToolUse
	seenAt  map[string]time.Time
	blocked map[string]bool
}

// maxListed bounds lists that a site could grow with every trial.
const maxListed = 5000

func (v inventory) add(trial *evidence.Trial) {
	for _, tool := range trial.Tools {
		if v.tools[tool.Name] == nil && len(v.tools) < maxListed {
			v.tools[tool.Name] = &ToolUse{Calls: map[evidence.Outcome]int{}}
		}
		if use := v.tools[tool.Name]; use != nil && !trial.StartedAt.Before(v.seenAt[tool.Name]) {
			use.Tool, v.seenAt[tool.Name] = tool, trial.StartedAt
		}
	}
	for _, call := range trial.Calls {
		if use := v.tools[call.Tool]; use != nil {
			use.Calls[call.Outcome]++
		}
	}
	for _, request := range trial.Requests {
		if !request.Blocked || len(v.blocked) >= maxListed {
			continue
		}
		if target, err := url.Parse(request.URL); err == nil {
			v.blocked[target.Scheme+"://"+target.Host] = true
		}
	}
}

func (v inventory) listIn(s *Summary) {
	for _, name := range slices.Sorted(maps.Keys(v.tools)) {
		s.Tools = append(s.Tools, *v.tools[name])
		if len(v.tools[name].Calls) == 0 {
			s.NeverCalled = append(s.NeverCalled, name)
		}
	}
	s.Blocked = slices.Sorted(maps.Keys(v.blocked))
}
