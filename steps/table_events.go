package steps

import (
	"context"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/trial"
)

func eventSteps() []Step {
	return []Step{
		{
			Kind:    Event,
			Pattern: "the user approves [with button {string}]",
			Doc:     "Answers yes to the pending confirmation. Nothing is ever approved without this step.",
			Example: `the user approves with button "Pay now"`,
			Traits:  Answers,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Reply(ctx, trial.Reply{Approve: true, Button: a.String(0)})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the user approves with text {string}",
			Doc:     "Answers yes to a confirmation that asks for something to be typed.",
			Example: `the user approves with text "DELETE"`,
			Traits:  Answers,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Reply(ctx, trial.Reply{Approve: true, Text: new(a.String(0))})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the user approves if asked",
			Doc:     "Answers yes if a confirmation is pending, and passes if none is. After an agent's step, it answers every confirmation that the agent meets.",
			Example: "the user approves if asked",
			Traits:  Answers,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.Reply(ctx, trial.Reply{Approve: true, IfAsked: true})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the user declines [with button {string}]",
			Doc:     "Answers no to the pending confirmation.",
			Example: "the user declines",
			Traits:  Answers,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Reply(ctx, trial.Reply{Button: a.String(0)})
			}),
		},
		{
			Kind:    Event,
			Pattern: "meanwhile fixture {fixture} is applied",
			Doc:     "Changes the application behind the page's back. Those changes are not the journey's.",
			Example: `meanwhile fixture "price-rise" is applied`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Meanwhile(ctx, a.String(0))
			}),
		},
		{
			Kind:    Event,
			Pattern: "the first response to {route} is lost",
			Doc:     "Lets the next request reach the server, then drops its response.",
			Example: `the first response to "place-order" is lost`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Disturb(ctx, a.String(0), browser.Fault{Lose: true})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the first request to {route} fails with {status}",
			Doc:     "Answers the next request with an error status, without letting it reach the server.",
			Example: `the first request to "place-order" fails with 503`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Disturb(ctx, a.String(0), browser.Fault{Status: a.Int(1)})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the first request to {route} is delayed {duration}",
			Doc:     "Holds the next request back before it reaches the server.",
			Example: `the first request to "place-order" is delayed 2s`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Disturb(ctx, a.String(0), browser.Fault{Delay: a.Duration(1)})
			}),
		},
		{
			Kind:    Event,
			Pattern: "the network goes offline",
			Doc:     "Makes the browser's requests fail until the network comes back.",
			Example: "the network goes offline",
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.SetOffline(ctx, true)
			}),
		},
		{
			Kind:    Event,
			Pattern: "the network comes back",
			Doc:     "Lets the browser's requests through again.",
			Example: "the network comes back",
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.SetOffline(ctx, false)
			}),
		},
		{
			Kind:    Event,
			Pattern: "my session expires",
			Doc:     "Takes away the current identity's credentials and leaves the page as it is.",
			Example: "my session expires",
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.ExpireSession(ctx)
			}),
		},
	}
}
