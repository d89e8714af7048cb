package steps

import (
	"context"
	"slices"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/trial"
)

// Table returns the built-in steps.
func Table() []Step {
	return slices.Concat(setupSteps(), actionSteps(), eventSteps(), assertionSteps())
}

type runFunc = func(context.Context, *Trial, Args) error

func builtIn(run func(context.Context, *trial.Trial, Args) error) runFunc {
	return func(ctx context.Context, t *Trial, a Args) error { return blame(run(ctx, t.inner(), a)) }
}

func onPage(act func(context.Context, *browser.Page, Args) error) runFunc {
	return builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
		return t.Act(ctx, func(ctx context.Context, p *browser.Page) error { return act(ctx, p, a) })
	})
}

func claims(kind evidence.ClaimKind) runFunc {
	return builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
		claim := evidence.Claim{Kind: kind, Oracle: a.String(0), Table: a.Table}
		if len(a.Values) > 1 {
			claim.Count = a.Int(1)
		}
		return t.Claim(ctx, claim)
	})
}
