package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/agent"
	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/run"
)

// maxWorkers is far above what one browser can serve well.
const maxWorkers = 128

const browserUsage = "the browser's `PATH` (default: $" + browser.BinaryVariable + ", else the one installed)"

// runFlags are the flags that run and demo share.
type runFlags struct {
	plan        plan.Options
	run         run.Options
	environment string
	shard, sign string
	// given reports whether the user set a flag.
	given func(name string) bool

	// Only run has these.
	failed    string
	watch     bool
	alsoWatch []string
}

func (f *runFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	f.given = flags.Changed
	flags.IntVar(&f.plan.Trials, "trials", 1, "run each arm `N` times")
	flags.IntVar(&f.run.Workers, "workers", 0, "run `N` pairs at once, where isolation is per-trial (default: two for each core)")
	flags.StringVar(&f.plan.Tags, "tags", "", "run only the journeys that match a tag `EXPR`, such as \"@smoke and not @slow\"")
	flags.StringSliceVar(&f.plan.Clients, "client", nil, "run in the client with this `NAME` (repeatable; default: the environment's)")
	flags.Int64Var(&f.plan.Seed, "seed", plan.DefaultSeed, "the number `N` that decides which arm of a pair runs first")
	flags.DurationVar(&f.run.Timeout, "timeout", 0, "how long each step may wait (default: the environment's, else 5s)")
	flags.StringVar(&f.shard, "shard", "", "run part `I/N` of the plan")
	flags.StringVar(&f.sign, "sign", "", signUsage)
	flags.StringVar(&f.run.Out, "out", "", "write the bundle to this new `DIR` (default: a folder under reports/)")
	flags.StringVar((*string)(&f.run.Screenshots), "screenshots", string(run.SampleAtEnd),
		"`WHEN` to take them: none, failures, sample (also where each scenario's first pair ends), steps (that pair's every action), all")
	flags.BoolVar(&f.run.Headed, "headed", false, "show the browser, and at a terminal pause it on each failure")
	flags.StringVar(&f.run.Browser, "browser", "", browserUsage)
}

func screenshotChoices() []run.Screenshots {
	return []run.Screenshots{run.NoScreenshots, run.FailuresOnly, run.SampleAtEnd, run.SampleEachStep, run.AllEachStep}
}

func (f *runFlags) check() error {
	choices := screenshotChoices()
	if err := checkPace(f.run.Workers, f.run.Timeout); err != nil {
		return err
	}
	switch {
	case !slices.Contains(choices, f.run.Screenshots):
		return diag.New("--screenshots %q is not one of %v", f.run.Screenshots, choices)
	case f.shard == "":
		return nil
	}
	var err error
	f.plan.Shard, err = parseShard(f.shard)
	return err
}

func parseShard(text string) (shard evidence.Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	shard.Index, _ = strconv.Atoi(index)
	if shard.Count, _ = strconv.Atoi(count); shard.Index < 1 || shard.Index > shard.Count {
		return shard, diag.New("--shard %q is not I/N", text).WithHint("write --shard 1/4 for the first of four")
	}
	return shard, nil
}

func checkPace(workers int, timeout time.Duration) error {
	switch {
	case workers < 0 || workers > maxWorkers:
		return diag.New("--workers must be from 1 to %d", maxWorkers)
	case timeout < 0:
		return diag.New("--timeout must be more than zero")
	}
	return nil
}

func (a *App) runCommand() *cobra.Command {
	flags := runFlags{plan: plan.Options{Project: config.Project{FS: config.Disk}}}
	command := &cobra.Command{
		Use:     "run [PATH[:LINE]…]",
		Short:   "Run journeys and write their evidence",
		Example: "  journeyproof run\n  journeyproof run features/checkout.feature:12 --env staging --trials 20\n  journeyproof run --failed --headed",
		RunE: func(command *cobra.Command, paths []string) error {
			if flags.plan.Paths = paths; flags.watch || flags.alsoWatch != nil {
				return a.watchJourneys(command.Context(), flags)
			}
			return a.runJourneys(command.Context(), flags)
		},
	}
	command.Flags().StringVar(&flags.environment, "env", "", "the environment: a `NAME` in environments/, or a file (default: the only one, else local)")
	command.Flags().StringVar(&flags.failed, "failed", "", "run only what did not pass in the environment's latest run, or with --failed=`BUNDLE` in that one")
	command.Flags().Lookup("failed").NoOptDefVal = bundle.ReportsDir
	command.Flags().BoolVar(&flags.watch, "watch", false, "run again whenever a feature, fixture or environment changes")
	command.Flags().StringArrayVar(&flags.alsoWatch, "also-watch", nil, "watch every file below this `DIR` as well, such as the site's source (repeatable)")
	flags.addTo(command)
	return command
}

func (a *App) runJourneys(ctx context.Context, flags runFlags) error {
	if err := flags.check(); err != nil {
		return err
	}
	key, err := signingKey(flags.sign)
	if err != nil {
		return err
	}
	if err := bundle.CheckFree(flags.run.Out); err != nil {
		return err
	}
	if flags.plan.Steps, err = a.stepTable(); err != nil {
		return err
	}
	if flags.plan.Environment, err = flags.plan.Project.Environment(flags.environment); err != nil {
		return err
	}
	options := flags.run
	options.Environment = flags.plan.Environment
	if flags.failed != "" {
		options.Plan, err = a.planRerun(flags)
	} else {
		options.Plan, err = plan.Build(flags.plan)
	}
	if err != nil {
		return err
	}
	if driver, err := agent.Attach(&options); err != nil {
		return err
	} else if driver != nil {
		a.progressf("note: %s\n", driver.Estimate())
	}
	if warning := judge.TooFewTasks(&options.Plan.Plan); warning != "" {
		a.progressf("note: %s\n", warning)
	}
	if options.Workers > 1 && options.Environment.Isolation != evidence.IsolationPerTrial {
		a.progressf("note: trials share one backend, so they run one at a time; see isolation: per-trial\n")
	}
	if options.Headed && isTerminal(a.Stdin) {
		options.OnFailure = a.pauseOnFailure()
	}
	progress := &runProgress{app: a, noBar: options.OnFailure != nil}
	options.Started, options.Finished = progress.start, progress.count
	out, err := run.Run(ctx, options)
	progress.stop()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		a.progressf("Interrupted. %s holds the trials that finished.\n", out.Dir)
	}
	return a.finishRun(out, key)
}
