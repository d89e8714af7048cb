package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/trial"
	"github.com/journeyproof/journeyproof/internal/vars"
	"github.com/journeyproof/journeyproof/steps"
)

// ProbeOptions say which page's tools to probe, and how.
type ProbeOptions struct {
	// Without an Environment, tools are only linted.
	Setting
	// URL may be relative to the environment's base_url.
	URL string
	// Identity and Fixtures replace those of the environment's probe section, and Inputs add to its own.
	Identity string
	Fixtures []string
	Inputs   map[string]string
	probe.Selection
	Client string
	// MaxProbes is the most probes of bad input that a tool gets.
	MaxProbes int
	Workers   int
	Out       string
	// Steps are those that a login may use.
	Steps []steps.Step
	// Started is told how many probes there are before the first, and Finished of each, from any goroutine.
	Started  func(probes int)
	Finished func()
}

// prober holds what the trials of one probe run share.
type prober struct {
	ProbeOptions
	stage   *Stage
	page    string // as a trial opens it
	record  evidence.Probing
	planner probe.Planner
	// inputs are templates; valid holds each tool's input as the survey had it.
	inputs   map[string]string
	valid    map[string]json.RawMessage
	fixtures map[string]*config.Fixture
	logins   map[string][]journey.Step
	uses     []config.Use
}

// Probe lists a page's tools and calls each with good and bad input, every call
// in a trial of its own. It returns the bundle unsealed.
func Probe(ctx context.Context, options ProbeOptions) (*bundle.Writer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &prober{ProbeOptions: options, valid: map[string]json.RawMessage{}}
	if err := p.open(ctx); err != nil {
		return nil, err
	}
	defer p.stage.Close()
	survey, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	record := p.stage.Record
	record.Kind, record.Workers = evidence.KindProbe, (&Options{Setting: p.Setting, Workers: p.Workers}).workers()
	record.Plan = evidence.Plan{Trials: 1, Shard: evidence.Shard{Index: 1, Count: 1}, Journeys: []evidence.Journey{}}
	out, err := bundle.Create(p.Out, record, p.stage.Shared.Vault)
	if err != nil {
		return nil, err
	}
	redacted := p.record
	if err = cmp.Or(out.Record(probe.File, &redacted), out.Add(survey)); err == nil {
		err = p.callAll(ctx, record.Workers, out)
	}
	if err != nil {
		_ = out.Close()
		return nil, fmt.Errorf("probing stopped because its evidence could not be written to %s: %w", out.Dir, err)
	}
	return out, nil
}

// survey lists the tools and plans their probes. Since it calls none, it also
// shows whether an oracle changes of its own accord.
func (p *prober) survey(ctx context.Context) (*evidence.Trial, error) {
	var offer trial.Offer
	var scope *vars.Scope
	kind := evidence.Action
	if p.record.LintOnly != "" {
		kind = evidence.Setup // before which no oracle is read
	}
	survey := p.perform(ctx, evidence.Survey, newStep(kind, func(ctx context.Context, t *trial.Trial) (err error) {
		offer, err = t.Survey(ctx)
		scope = t.Scope()
		return err
	}))
	p.record.Obstacles, p.record.Tools = offer.Obstacles, []evidence.ProbedTool{}
	tools := slices.Concat(offer.Own, offer.Foreign)
	if len(tools) == 0 {
		return survey, nil
	}
	slices.SortFunc(tools, func(a, b evidence.Tool) int { return strings.Compare(a.Name, b.Name) })
	var names []string
	for _, tool := range tools {
		if names = append(names, tool.Name); !p.Has(tool.Name) {
			p.record.Skipped = append(p.record.Skipped, tool.Name)
		}
	}
	err := cmp.Or(p.Check(names), probe.Selection{Only: slices.Sorted(maps.Keys(p.Inputs))}.Check(names))
	if err == nil {
		p.planner.Limit = min(p.MaxProbes, probe.MaxTotal/(len(names)-len(p.record.Skipped)))
	}
	for _, tool := range tools {
		if err == nil && p.Has(tool.Name) {
			err = p.plan(tool, slices.ContainsFunc(offer.Foreign, func(other evidence.Tool) bool { return other.Name == tool.Name }), scope)
		}
	}
	for _, problem := range diag.All(err) {
		problem.Message, problem.Hint = p.stage.Shared.Vault.Redact(problem.Message), p.stage.Shared.Vault.Redact(problem.Hint)
	}
	return survey, err
}

func (p *prober) plan(tool evidence.Tool, foreign bool, scope *vars.Scope) error {
	probed := evidence.ProbedTool{Tool: tool}
	switch {
	case p.record.LintOnly != "":
	case foreign:
		probed.Uncalled = "it belongs to " + tool.Page + ", which the environment's authorization and reset do not cover"
	default:
		supplied, err := p.supplied(tool.Name, scope)
		if err != nil {
			return diag.New("the input given for tool %q: %v", tool.Name, err)
		}
		if probed, p.valid[tool.Name], err = p.planner.Plan(tool, supplied); err != nil {
			return err
		}
	}
	p.record.Tools = append(p.record.Tools, probed)
	return nil
}

// supplied returns the user's input for a tool, with one trial's values in it, or nil.
func (p *prober) supplied(tool string, scope *vars.Scope) (json.RawMessage, error) {
	if template, given := p.inputs[tool]; given {
		return scope.JSON(template)
	}
	return nil, nil
}

func (p *prober) callAll(ctx context.Context, workers int, out *bundle.Writer) error {
	total := 0
	for _, tool := range p.record.Tools {
		total += len(tool.Probes)
	}
	p.Started(total)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, tool := range p.record.Tools {
		for _, one := range tool.Probes {
			group.Go(func() error {
				if ctx.Err() != nil {
					return nil //nolint:nilerr // a probe with no record is judged unknown
				}
				defer p.Finished()
				return out.Add(p.call(ctx, tool.Name, one))
			})
		}
	}
	return group.Wait()
}

func (p *prober) call(ctx context.Context, tool string, one evidence.Probe) *evidence.Trial {
	call := newStep(evidence.Action, func(ctx context.Context, t *trial.Trial) error {
		input, err := p.supplied(tool, t.Scope())
		if err != nil {
			return err
		}
		if input == nil {
			input = p.valid[tool]
		}
		if input, err = p.planner.Input(input, one); err != nil {
			return err
		}
		return t.Call(ctx, trial.Invocation{Tool: tool, Input: input})
	})
	watch := newStep(evidence.Event, func(ctx context.Context, t *trial.Trial) error { return t.NoteQuestion(ctx) })
	watch.Confirms = true
	return p.perform(ctx, one.ID, call, watch)
}

// perform runs one trial: the set-up that all share, then its own steps.
func (p *prober) perform(ctx context.Context, id evidence.JourneyID, own ...trial.Step) *evidence.Trial {
	all := append([]trial.Step{newStep(evidence.Setup, p.setUp)}, own...)
	for i := range all {
		all[i].Index = i
	}
	t := p.stage.Begin(ctx, p.Client, trial.Spec{Journey: &evidence.Journey{ID: id}, Arm: evidence.After, Repeat: 1, Steps: all, Fixtures: p.fixtures})
	for i := range all {
		t.Do(ctx, i)
	}
	record := t.End(ctx)
	record.Tools = nil // probe.json has them once
	return record
}

func (p *prober) setUp(ctx context.Context, t *trial.Trial) error {
	for _, name := range p.record.Fixtures {
		if err := t.LoadFixture(ctx, name); err != nil {
			return err
		}
	}
	if p.record.Identity != "" {
		if err := t.Become(ctx, p.record.Identity); err != nil {
			return err
		}
	}
	return t.GoTo(ctx, p.page)
}

func newStep(kind evidence.StepKind, run func(context.Context, *trial.Trial) error) trial.Step {
	return trial.Step{PlannedStep: evidence.PlannedStep{Kind: kind}, Run: run}
}
