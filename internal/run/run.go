// Package run schedules a plan's trials and records them in a bundle.
package run

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/trial"
)

// Screenshots says which trials are pictured, besides those that do not pass.
type Screenshots string

// The choices. A sample is a scenario's first pair in each client.
const (
	NoScreenshots  Screenshots = "none"
	FailuresOnly   Screenshots = "failures"
	SampleAtEnd    Screenshots = "sample"
	SampleEachStep Screenshots = "steps"
	AllEachStep    Screenshots = "all"
)

// Options say what to run, and where its evidence goes.
type Options struct {
	Setting
	Plan *plan.Plan
	// Workers is the most pairs that run at once; 0 chooses.
	Workers     int
	Screenshots Screenshots
	// Out is the bundle's folder; empty chooses one under reports/.
	Out string
	// Prepare may add to the stage before anything is recorded.
	Prepare func(*Stage) error
	// Started is told of the run before its first trial, and Finished of each trial, from any goroutine.
	Started  func(*evidence.Run)
	Finished func(*evidence.Journey, *evidence.Trial)
	// OnFailure runs while a failed trial's browser is still open.
	OnFailure func(context.Context, evidence.Step)
}

// Run performs the plan, and returns its bundle unsealed. When ctx ends it
// stops early, and the bundle holds the trials so far.
func Run(ctx context.Context, options Options) (*bundle.Writer, error) {
	stage, err := Open(ctx, options.Setting, options.Plan.Clients, options.Plan.Uses)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	stage.Shared.Logins, stage.Shared.OnFailure = Logins(options.Plan.Logins), options.OnFailure
	if options.Prepare != nil {
		if err := options.Prepare(stage); err != nil {
			return nil, err
		}
	}
	record := stage.Record
	record.Kind, record.Plan, record.Workers = evidence.KindRun, options.Plan.Plan, options.workers()
	out, err := bundle.Create(options.Out, record, stage.Shared.Vault)
	if err != nil {
		return nil, err
	}
	options.Started(&record)

	group, running := errgroup.WithContext(ctx)
	group.SetLimit(record.Workers)
	for pair := range options.Plan.Pairs() {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return options.runPair(running, stage, pair, out) })
	}
	if err = group.Wait(); err == nil {
		if change := stage.buildChange(ctx); change != nil {
			err = out.RecordBuildChange(*change)
		}
	}
	if err != nil {
		_ = out.Close()
		return nil, fmt.Errorf("the run stopped because its evidence could not be written; %s holds the trials so far: %w", out.Dir, err)
	}
	return out, nil
}

func (o *Options) workers() int {
	switch {
	case o.Environment.Isolation != evidence.IsolationPerTrial:
		return 1 // each reset would undo another trial's work
	case o.Workers > 0:
		return o.Workers
	case o.Headed:
		return 1
	}
	// A trial spends about half of its time waiting on another process.
	return min(2*runtime.GOMAXPROCS(0), 16)
}

// runPair runs the arms one straight after the other, so that they meet the same load.
func (o *Options) runPair(ctx context.Context, stage *Stage, pair evidence.Pair, out *bundle.Writer) error {
	script := o.Plan.Script(pair.Journey.ID)
	for _, arm := range o.Plan.Order(pair) {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // an interruption loses no evidence: what is missing is unknown
		}
		scenario := scenarioOf(script.Steps, arm)
		t := stage.Begin(ctx, pair.Client, trial.Spec{
			Journey: pair.Journey, Arm: arm, Repeat: pair.Repeat, Steps: scenario.steps, Fixtures: script.Fixtures, Pictures: o.pictures(pair),
		})
		scenario.run(ctx, t)
		record := t.End(ctx)
		if err := out.Add(record); err != nil {
			return err
		}
		o.Finished(pair.Journey, record)
	}
	return nil
}

func (o *Options) pictures(pair evidence.Pair) trial.Pictures {
	sample := false
	for i := range o.Plan.Journeys {
		if first := &o.Plan.Journeys[i]; first.Task == pair.Journey.Task {
			sample = first == pair.Journey && pair.Repeat == 1
			break
		}
	}
	switch {
	case o.Screenshots == NoScreenshots:
		return trial.Never
	case o.Screenshots == AllEachStep, o.Screenshots == SampleEachStep && sample:
		return trial.EachStep
	case o.Screenshots == SampleAtEnd && sample:
		return trial.AtEnd
	}
	return trial.OnFailure
}
