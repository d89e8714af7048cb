package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/gather"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/shop"
)

func (a *App) listDefects() error {
	if a.json {
		return a.printJSON(shop.Defects())
	}
	for _, defect := range shop.Defects() {
		a.printf("%-19s %-7s %s\n", defect.Name, defect.Command, defect.Does)
	}
	return nil
}

// showDefects runs only the command and the journeys that catch the named defects.
func (a *App) showDefects(ctx context.Context, names []string, address string, flags runFlags) error {
	var first shop.Defect
	var tools []string
	for i, name := range names {
		defect, err := shop.Find(name)
		if err != nil {
			return err
		}
		if i == 0 {
			first = defect
		}
		if defect.Command != first.Command {
			return diag.New("%s is caught by %s, and %s by %s", first.Name, first.Command, defect.Name, defect.Command).
				WithHint("show them one at a time, or name the journeys to run: journeyproof demo features --defect …")
		}
		flags.plan.Only = append(flags.plan.Only, defect.Journeys...)
		tools = append(tools, defect.Tool)
		a.progressf("Defect %s: %s\n", defect.Name, defect.Does)
	}
	if first.Command == shop.Probe {
		options := run.ProbeOptions{
			Setting: flags.run.Setting, URL: address, Selection: probe.Selection{Only: tools},
			MaxProbes: probe.DefaultPerTool, Workers: flags.run.Workers, Out: flags.run.Out,
		}
		return a.probe(ctx, probeFlags{ProbeOptions: options, project: flags.plan.Project, environment: flags.environment, sign: flags.sign})
	}
	if first.Command == shop.Assess {
		return a.assessDemo(ctx, address, flags)
	}
	return a.runJourneys(ctx, flags)
}

// assessDemo assesses the shop, after running the journeys whose evidence that needs.
func (a *App) assessDemo(ctx context.Context, address string, flags runFlags) error {
	if err := bundle.CheckFree(flags.run.Out); err != nil {
		return err
	}
	assess := assessFlags{gather: gather.Options{Pages: 2}, out: flags.run.Out, sign: flags.sign, path: flags.run.Browser}
	if len(flags.plan.Only) > 0 {
		folder := flags.run.Out
		if folder == "" {
			folder = filepath.Join(bundle.ReportsDir, a.Now().UTC().Format("2006-01-02T15-04-05")+"-demo")
		}
		flags.run.Out, assess.out = filepath.Join(folder, "journeys"), filepath.Join(folder, "assessment")
		assess.evidence = []string{flags.run.Out}
		quiet := *a
		quiet.Stdout = io.Discard
		if err := quiet.runJourneys(ctx, flags); err != nil && !errors.Is(err, exit(ExitFailed)) {
			return err
		}
	}
	return a.assess(ctx, []string{address, "/products/blue-kettle"}, assess)
}
