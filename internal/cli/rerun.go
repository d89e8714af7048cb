package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/state"
)

// planRerun plans the journeys that did not pass in an earlier run. What the
// flags leave open is as it was then: a rare failure needs its trials, and its client.
func (a *App) planRerun(flags runFlags) (*plan.Plan, error) {
	options := flags.plan
	if _, err := os.Stat(flags.failed); err != nil && flags.failed == bundle.ReportsDir {
		return nil, diag.New("--failed found no earlier run in %s/", flags.failed).WithHint("run without it first, or write --failed=BUNDLE")
	}
	dir, err := latestRun(flags.failed, func(run *evidence.Run) bool { return run.Environment.Name == options.Environment.Name })
	if err != nil {
		return nil, err
	}
	earlier, err := openBundle(dir)
	if err == nil {
		defer earlier.Source.Close()
		earlier.Summary, err = judge.Bundle(earlier.Source)
	}
	if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
		return nil, a.refuse(dir+" does not verify", damaged.Problems)
	} else if err != nil {
		return nil, err
	}
	failed := slices.DeleteFunc(earlier.Summary.Journeys, func(j judge.Journey) bool { return j.Verdict == judge.Passed })
	if len(failed) == 0 {
		return nil, diag.New("nothing is selected: every journey of %s passed", dir).WithHint("run without --failed")
	}
	if !flags.given("trials") {
		options.Trials = earlier.Source.Run.Plan.Trials
	}
	if !flags.given("seed") {
		options.Seed = earlier.Source.Run.Plan.Seed
	}
	whole, err := plan.Build(options)
	if err != nil {
		return nil, err
	}
	var clients []string
	otherClient := false
	for _, journey := range failed {
		at := slices.IndexFunc(whole.Journeys, func(j evidence.Journey) bool { return j.ID == journey.ID })
		if at < 0 {
			a.progressf("note: %q did not pass, but is no longer among the journeys selected\n", journey.Name)
			continue
		}
		options.Only, clients = append(options.Only, journey.ID), append(clients, journey.Client)
		otherClient = otherClient || !slices.ContainsFunc(whole.Journeys[at].Cells, func(c evidence.Cell) bool { return c.Client == journey.Client })
	}
	if options.Only = slices.Compact(options.Only); len(options.Only) == 0 {
		return nil, diag.New("nothing is selected: no journey that did not pass in %s is left", dir).WithHint("name the same paths as then, or run without --failed")
	}
	if otherClient && len(options.Clients) == 0 {
		options.Clients = slices.Compact(slices.Sorted(slices.Values(clients)))
	}
	a.progressf("Rerunning %s that did not pass in %s\n", state.Count(len(options.Only), "journey"), dir)
	return plan.Build(options)
}
