package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/score/review"
)

// fewGrades is a rule of thumb: below it, one changed grade moves kappa a long way.
const fewGrades = 30

func (a *App) calibrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "calibrate REVIEW REVIEW…",
		Short: "Measure how far two graders' reviews agree",
		Long: "Compare two reviews of one site, and report weighted kappa over the criteria that both graded.\n" +
			"Further pairs, of other sites and with the graders in the same order, are pooled.",
		Example: "  journeyproof calibrate reports/shop/review.yaml ours.yaml",
		RunE:    func(_ *cobra.Command, files []string) error { return a.calibrate(files) },
	}
}

func (a *App) calibrate(files []string) error {
	if len(files) == 0 || len(files)%2 == 1 {
		return diag.New("calibrate takes review files in pairs, and was given %d", len(files)).WithHint("name each grader's review of the same site")
	}
	var pairs [][2]*review.Review
	for names := range slices.Chunk(files, 2) {
		var pair [2]*review.Review
		for i, name := range names {
			var err error
			if pair[i], err = review.Read(config.Disk, name); err != nil {
				return err
			}
		}
		pairs = append(pairs, pair)
	}
	agreement := review.Agree(pairs)
	if !a.json {
		a.printAgreement(agreement, pairs, files)
	} else if err := a.printJSON(agreement); err != nil {
		return err
	}
	if agreement.Linear == nil {
		return exit(ExitInconclusive)
	}
	return nil
}

func (a *App) printAgreement(agreement review.Agreement, pairs [][2]*review.Review, files []string) {
	for i, file := range files {
		if r := pairs[i/2][i%2]; r.Grader != "" {
			a.linef("%s: %s, %s-labelled by %s", []string{"first", "second"}[i%2], file, r.Labelled, r.Grader)
		}
	}
	a.linef("agreed on %d of %d grades; %d left out as unknown or not applicable", agreement.Agreed, agreement.Compared, agreement.LeftOut)
	switch {
	case agreement.Compared == 0:
		a.linef("weighted kappa is unknown: no criterion is graded in both")
	case agreement.Linear == nil:
		a.linef("weighted kappa is unknown: every grade is the same, which chance would give too")
	default:
		a.linef("weighted kappa: %.2f (linear), %.2f (quadratic); 0 is chance and 1 is full agreement", *agreement.Linear, *agreement.Quadratic)
		if agreement.Compared < fewGrades {
			a.linef("so few grades give only a rough figure; add pairs of reviews of other sites")
		}
	}
	for _, d := range agreement.Disagreements {
		a.linef("  %s %s: %s, against %s", files[2*d.Pair-2], d.ID, d.First, d.Second)
	}
}
