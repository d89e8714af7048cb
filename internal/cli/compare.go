package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/history"
	"github.com/journeyproof/journeyproof/internal/report"
)

func (a *App) compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show how verdicts, times and tools changed between two bundles",
		Long: "Show how verdicts, times and tools changed between two bundles. No trend is drawn for a\n" +
			"journey whose contract or method changed; if that leaves none, the exit code is 3.",
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, dirs []string) error {
			runs, err := a.verifiedRuns(dirs)
			if err != nil {
				return err
			}
			return a.printComparison(history.Compare(runs[0], runs[1]))
		},
	}
}

func (a *App) printComparison(comparison history.Comparison) (result error) {
	if !slices.ContainsFunc(comparison.Journeys, func(j history.JourneyChange) bool {
		return j.Old != "" && j.New != "" && j.Change != history.NotComparable
	}) {
		result = exit(ExitInconclusive)
	}
	if a.json {
		return errors.Join(result, a.printJSON(comparison))
	}
	for _, journey := range comparison.Journeys {
		verdicts := journey.Old + " → " + journey.New
		if journey.Old == "" || journey.New == "" {
			verdicts = journey.Old + journey.New
		} else if journey.Change == history.NotComparable {
			verdicts = "now " + journey.New
		}
		a.linef("%-14s  %s (%s): %s", journey.Change, journey.Name, journey.Client, verdicts)
		for _, time := range journey.Times {
			a.linef("%16s%s: median %s → %s (%+.0f%%)", "", time.Arm, report.Duration(time.OldMS), report.Duration(time.NewMS), 100*(time.NewMS/time.OldMS-1))
		}
		if journey.Reason != "" {
			a.linef("%16s%s", "", journey.Reason)
		}
	}
	for _, tool := range comparison.Tools {
		a.linef("%-14s  tool %q", tool.Change, tool.Name)
		for _, line := range tool.Diff {
			a.linef("%16s%s", "", line)
		}
	}
	for _, note := range comparison.Notes {
		a.linef("note: %s", note)
	}
	if result != nil {
		a.linef("no trend: the runs have no journey with the same contract and method")
	}
	return result
}
