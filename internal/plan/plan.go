// Package plan decides what a run will do: which journeys, in which arms and
// clients, how often and in what order.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/steps"
)

// DefaultSeed is a constant so that shards agree on a plan without being told one.
const DefaultSeed = 1

// Limits on a run.
const (
	MaxTrials      = 100_000 // per arm
	MaxTotalTrials = 1_000_000
)

// Options say what to plan.
type Options struct {
	// Project is the working directory, or what stands in for it. The default is the disk.
	Project config.Project
	// Paths are folders, files and FILE:LINE. The default is features/.
	Paths       []string
	Environment *config.Environment
	// Tags is a Cucumber tag expression.
	Tags string
	// Clients were named by the user. The default is the environment's.
	Clients []string
	// Only, if not empty, keeps just these journeys.
	Only []evidence.JourneyID
	// Trials is per arm, and at least 1.
	Trials int
	Seed   int64
	// Shard's zero value is the whole run.
	Shard evidence.Shard
	Steps []steps.Step
}

// Plan is the record of what a run sets out to do, and all that running it takes.
type Plan struct {
	evidence.Plan
	// Clients names those in which something runs.
	Clients []string
	// Logins are the login steps of each identity that has some.
	Logins map[string][]journey.Step
	// Uses lists the ${…} in the steps and fixtures, for Environment.Resolve.
	Uses []config.Use

	scripts map[evidence.JourneyID]*Script
}

// Script is a journey, ready to run.
type Script struct {
	// Steps have the same indexes as those of the evidence.Journey.
	Steps    []journey.Step
	Fixtures map[string]*config.Fixture
}

// Script returns the steps and fixtures of one of the plan's journeys.
func (p *Plan) Script(id evidence.JourneyID) *Script { return p.scripts[id] }

// Build reads, selects and checks journeys, and plans them. Its errors are all
// about the user's input.
func Build(options Options) (*Plan, error) {
	if options.Project.FS == nil {
		options.Project.FS = config.Disk
	}
	options.Shard = cmp.Or(options.Shard, evidence.Shard{Index: 1, Count: 1})
	if err := checkCounts(options); err != nil {
		return nil, err
	}
	clients, err := chooseClients(options.Environment, options.Clients)
	if err != nil {
		return nil, err
	}
	vocabulary, err := journey.NewVocabulary(options.Steps)
	if err != nil {
		return nil, err
	}
	chosen := choose(options, vocabulary)
	checker, problems := journey.NewChecker(vocabulary, options.Project, options.Environment)
	problems = append(problems, chosen.problems...)
	for i, written := range chosen.journeys {
		checked, mistakes := checker.Check(written.Journey)
		chosen.journeys[i].Journey, problems = checked, append(problems, mistakes...)
	}
	if len(problems) > 0 {
		return nil, journey.Sorted(problems)
	}
	p := &Plan{
		Plan:   evidence.Plan{Seed: options.Seed, Trials: options.Trials, Shard: options.Shard, Filters: slices.Concat(chosen.filters, clients.filters())},
		Logins: checker.Logins, scripts: map[evidence.JourneyID]*Script{},
	}
	p.add(chosen.journeys, clients, options.Environment)
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	whole := p.Plan
	whole.Shard = evidence.Shard{}
	p.Digest = config.JSONDigest(whole)
	return p, nil
}

func checkCounts(options Options) error {
	shard := options.Shard
	switch {
	case options.Trials < 1 || options.Trials > MaxTrials:
		return diag.New("cannot run %d trials of each arm", options.Trials).WithHint("give --trials from 1 to %d", MaxTrials)
	case shard.Index < 1 || shard.Index > shard.Count:
		return diag.New("there is no shard %d/%d", shard.Index, shard.Count).WithHint("write --shard I/N, with I from 1 to N")
	case shard.Count > 1 && sharesBackend(options.Environment):
		return diag.At(diag.Pos{File: options.Environment.File}, "shards would share one backend, and reset it under each other").
			WithHint("keep trials apart by ${trial} and set isolation: per-trial, or let each shard start its own with serve")
	}
	return nil
}

func sharesBackend(environment *config.Environment) bool {
	return environment.Isolation != evidence.IsolationPerTrial && slices.ContainsFunc(bothArms(), func(arm evidence.Arm) bool {
		serve := environment.Deployment(arm).Serve
		return serve == nil || serve.Reuse
	})
}

func (p *Plan) add(journeys []named, clients clientSet, environment *config.Environment) {
	armsDiffer, literals := environment.ArmsDiffer(), newLiteralFinder()
	fixtures := map[*config.Fixture]bool{}
	for _, j := range journeys {
		planned := evidence.Journey{
			ID: j.id, Task: j.task, Name: j.title, Feature: j.Feature, File: j.Pos.File, Line: j.Pos.Line,
			Goal: j.Goal(), Agent: j.Agent(), Cells: clients.cells(j.Journey, armsDiffer),
			Contract: contract(j.Journey, environment), Unshared: literals.unshared(j.Journey),
		}
		if len(planned.Cells) == 0 {
			continue
		}
		for _, tag := range j.Tags {
			if !slices.Contains(planned.Tags, tag) {
				planned.Tags = append(planned.Tags, tag)
			}
		}
		for _, step := range j.Steps {
			planned.Steps = append(planned.Steps, step.PlannedStep)
			p.Uses = append(p.Uses, step.Uses...)
		}
		for _, name := range slices.Sorted(maps.Keys(j.Fixtures)) {
			if fixture := j.Fixtures[name]; !fixtures[fixture] {
				fixtures[fixture], p.Uses = true, append(p.Uses, fixture.Uses...)
			}
		}
		p.Journeys = append(p.Journeys, planned)
		p.scripts[j.id] = &Script{j.Steps, j.Fixtures}
	}
	if left := len(journeys) - len(p.Journeys); left > 0 {
		p.Filters = append(p.Filters, fmt.Sprintf("no client with WebMCP, for %d of %d journeys", left, len(journeys)))
	}
	for _, client := range clients.chosen {
		runs := func(j evidence.Journey) bool {
			return slices.ContainsFunc(j.Cells, func(cell evidence.Cell) bool { return cell.Client == client.Name })
		}
		if slices.ContainsFunc(p.Journeys, runs) {
			p.Clients = append(p.Clients, client.Name)
		}
	}
}

func (p *Plan) checkSize() error {
	pairs, trials := 0, 0
	for _, j := range p.Journeys {
		for _, cell := range j.Cells {
			pairs, trials = pairs+p.Trials, trials+p.Trials*len(cell.Arms)
		}
	}
	switch {
	case pairs == 0:
		return diag.New("nothing is selected: a client without WebMCP runs only %s journeys, and only their arms without tool steps", journey.FallbackTag).
			WithHint("add a client with WebMCP, or name this one with --client")
	case trials > MaxTotalTrials:
		return diag.New("the plan has %d trials, and the limit is %d", trials, MaxTotalTrials).WithHint("lower --trials, or select fewer journeys")
	case p.Shard.Count > pairs:
		return diag.New("nothing would be selected for some of the %d shards, as a journey's arms stay together", p.Shard.Count).
			WithHint("use at most %d, or raise --trials", pairs)
	}
	return nil
}
