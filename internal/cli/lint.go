package cli

import (
	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/state"
)

func (a *App) lintCommand() *cobra.Command {
	options := plan.LintOptions{Project: config.Project{FS: config.Disk}}
	command := &cobra.Command{
		Use:     "lint [PATH…]",
		Short:   "Check features, fixtures and environments without a browser",
		Example: "  journeyproof lint\n  journeyproof lint features/checkout.feature --env staging",
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			options.Paths = paths
			if options.Steps, err = a.stepTable(); err != nil {
				return err
			}
			checked, err := plan.Lint(options)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(struct {
					Verdict string `json:"verdict"`
					plan.Checked
				}{"passed", checked})
			}
			a.printf("No mistakes in %s (%s), %s and %s.\n", state.Count(checked.Journeys, "journey"), state.Count(checked.Features, "file"),
				state.Count(checked.Fixtures, "fixture"), state.Count(checked.Environments, "environment"))
			switch {
			case checked.Journeys > 0 && checked.Against == "":
				a.printf("With no environment, the names of oracles, identities, routes and variables were not checked.\n")
			case checked.Journeys > 0 && checked.Environments > 1:
				a.printf("Names were looked up in %s; --env chooses another.\n", checked.Against)
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.Environment, "env", "", "the environment to look names up in: a `NAME` in environments/, or a file")
	command.Flags().StringVar(&options.Tags, "tags", "", "check only the journeys that match a tag `EXPR`, such as \"not @wip\"")
	return command
}
