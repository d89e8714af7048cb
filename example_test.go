package journeyproof_test

import (
	"context"
	"fmt"

	"github.com/journeyproof/journeyproof"
	"github.com/journeyproof/journeyproof/steps"
)

// A main package like this is the whole journeyproof command, with two more steps.
func ExampleMain() {
	journeyproof.Main(writeNote, titleIs)
}

var writeNote = steps.Step{
	Kind:    steps.Action,
	Pattern: "I write the note {string}",
	Doc:     "Fills in the note form and sends it.",
	Run: func(ctx context.Context, trial *steps.Trial, args steps.Args) error {
		if err := trial.Fill(ctx, steps.Locator{Label: "Note"}, args.String(0)); err != nil {
			return err
		}
		return trial.Click(ctx, steps.Locator{Role: "button", Name: "Save"})
	},
}

var titleIs = steps.Step{
	Kind:    steps.Assertion,
	Pattern: "the title is {string}",
	Doc:     "The tab has this title.",
	Run: func(ctx context.Context, trial *steps.Trial, args steps.Args) error {
		title, err := trial.Evaluate(ctx, "document.title")
		if err == nil && string(title) != fmt.Sprintf("%q", args.String(0)) {
			return fmt.Errorf("the title is %s", title)
		}
		return err
	},
}
