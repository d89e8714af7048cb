package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/steps"
)

// stepTable returns the built-in steps and the program's own.
func (a *App) stepTable() ([]steps.Step, error) {
	var problems diag.List
	for _, step := range a.Steps {
		if step.Run == nil {
			problems = append(problems, diag.New("step %q has no Run function", step.Pattern).WithHint("a step that does nothing would always pass"))
		}
	}
	return slices.Concat(steps.Table(), a.Steps), problems.Err()
}

func (a *App) stepsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "steps [WORD…]",
		Short:   "List the steps that journeys can use",
		Example: "  journeyproof steps\n  journeyproof steps oracle",
		RunE: func(_ *cobra.Command, words []string) error {
			table, err := a.stepTable()
			if err != nil {
				return err
			}
			vocabulary, err := journey.NewVocabulary(table)
			if err != nil {
				return err
			}
			found := vocabulary.Reference(words...)
			if len(found) == 0 {
				return diag.New("no step mentions %q", strings.Join(words, " ")).WithHint("`journeyproof steps` lists them all")
			}
			if a.json {
				return a.printJSON(struct {
					Steps []journey.Usage `json:"steps"`
				}{found})
			}
			a.printSteps(found)
			return nil
		},
	}
}

func (a *App) printSteps(found []journey.Usage) {
	for i, step := range found {
		if i == 0 || step.Kind != found[i-1].Kind {
			a.printf("%s\n\n", journey.KindHeading(step.Kind))
		}
		a.printf("  %s\n", step.Sentence)
		if step.Doc != "" {
			a.printf("      %s\n", step.Doc)
		}
		if step.Example != "" && step.Example != step.Sentence {
			a.printf("      e.g. %s\n", strings.ReplaceAll(step.Example, "\n", "\n           "))
		}
		a.printf("\n")
	}
	a.printf("%s\n", `In place of ROLE "NAME", write text "…" or css "…"; in place of "LABEL", any of the three.`+"\n"+
		`Each may end in: within ROLE "NAME". A doc string may stand in for {JSON}.`)
}
