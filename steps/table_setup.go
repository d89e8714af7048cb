package steps

import (
	"context"

	"github.com/journeyproof/journeyproof/internal/trial"
)

func setupSteps() []Step {
	return []Step{
		{
			Kind:    Setup,
			Pattern: "the goal is {string}",
			Doc:     "States what the journey is for. Both arms share it, and it is all that an agent is told.",
			Example: `the goal is "Buy one blue kettle"`,
			Traits:  StatesGoal,
			Run:     func(context.Context, *Trial, Args) error { return nil },
		},
		{
			Kind:    Setup,
			Pattern: "fixture {fixture} is loaded",
			Doc:     "Runs the hooks of fixtures/FIXTURE.yaml and makes its data available as ${name}.",
			Example: `fixture "kettle-in-stock" is loaded`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.LoadFixture(ctx, a.String(0))
			}),
		},
		{
			Kind:    Setup,
			Pattern: "I am {identity}",
			Doc:     "Continues as one of the environment's identities, each in its own browser context. It may come mid-journey.",
			Example: `I am "alice"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Become(ctx, a.String(0))
			}),
		},
		{
			Kind:    Setup,
			Pattern: "I am at {url}",
			Doc:     "Opens the page on which the journey starts. Its loading is not timed.",
			Example: `I am at "/"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.GoTo(ctx, a.String(0))
			}),
		},
	}
}
