package steps

import (
	"context"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/trial"
)

func assertionSteps() []Step {
	return []Step{
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} is unchanged",
			Doc:     "The journey added, removed and changed no record.",
			Example: `oracle "orders" is unchanged`,
			Traits:  Exact,
			Run:     claims(evidence.Unchanged),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} gained {count} record[s] [matching:]",
			Doc:     "The journey added exactly this many records. A table gives a row for each.",
			Example: `oracle "orders" gained 1 record matching:
  | owner | total |
  | alice | 40.00 |`,
			Traits: Exact | TakesTable,
			Run:    claims(evidence.Gained),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} lost {count} record[s] [matching:]",
			Doc:     "The journey removed exactly this many records.",
			Example: `oracle "cart" lost 1 record`,
			Traits:  Exact | TakesTable,
			Run:     claims(evidence.Lost),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} changed {count} record[s] [matching:]",
			Doc:     "The journey changed exactly this many records. A table gives their new values.",
			Example: `oracle "orders" changed 1 record matching:
  | status    |
  | cancelled |`,
			Traits: NeedsKey | Exact | TakesTable,
			Run:    claims(evidence.Changed),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} matches:",
			Doc:     "The oracle holds these records and no others, in any order.",
			Example: `oracle "cart" matches:
  | product     | quantity |
  | Blue kettle | 2        |`,
			Traits: Exact | TakesTable,
			Run:    claims(evidence.Matches),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} contains:",
			Doc:     "The oracle holds at least these records.",
			Example: `oracle "stock" contains:
  | sku    | count |
  | kettle | 4     |`,
			Traits: TakesTable,
			Run:    claims(evidence.Contains),
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} has {count} record[s]",
			Doc:     "The oracle holds exactly this many records.",
			Example: `oracle "cart" has 0 records`,
			Traits:  Exact,
			Run:     claims(evidence.Has),
		},
		{
			Kind:    Assertion,
			Pattern: "I see {locator}",
			Doc:     "The element is visible.",
			Example: `I see heading "Thank you"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.See(ctx, a.target(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "I do not see {locator}",
			Doc:     "No such element is visible.",
			Example: `I do not see text "Out of stock"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.DoNotSee(ctx, a.target(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{field} has value {string}",
			Doc:     "The field holds this value.",
			Example: `"Quantity" has value "2"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.HasValue(ctx, a.target(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{field} is {state}",
			Doc:     "The control is in this state.",
			Example: `button "Place order" is disabled`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Is(ctx, a.target(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the URL contains {string}",
			Doc:     "The current tab's address includes this text.",
			Example: `the URL contains "/orders/"`,
			Traits:  SeeksText,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.URLContains(ctx, a.String(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "a confirmation shows {string}",
			Doc:     "The site is asking the user something, and the question includes this text.",
			Example: `a confirmation shows "40.00"`,
			Traits:  SeeksText | SeesConfirmation,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.ConfirmationShows(ctx, a.String(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "an alert said {string}",
			Doc:     "The page opened an alert that included this text.",
			Example: `an alert said "Saved"`,
			Traits:  SeeksText,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.AlertSaid(ctx, a.String(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "file {string} was downloaded [containing {string}]",
			Doc:     "A download with this name finished.",
			Example: `file "orders.csv" was downloaded containing "Blue kettle"`,
			Traits:  SeeksText | ReadsDownloads,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Downloaded(ctx, a.String(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{var} equals {string}",
			Doc:     "A value that was read equals this one.",
			Example: `"total" equals "40.00"`,
			Run: builtIn(func(_ context.Context, t *trial.Trial, a Args) error {
				return t.Equals(a.String(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{var} equals oracle {oracle} at {jsonpath}",
			Doc:     "A value that was read equals the one in the oracle's list of records. This makes a read-only journey authoritative.",
			Example: `"total" equals oracle "orders" at "$[0].total"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				value, err := t.Scope().Get(a.String(0))
				if err != nil {
					return err
				}
				return t.Claim(ctx, evidence.Claim{Kind: evidence.Equals, Oracle: a.String(1), Path: a.String(2), Value: value})
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{var} contains {string}",
			Doc:     "A value that was read includes this text.",
			Example: `"total" contains "40"`,
			Traits:  SeeksText,
			Run: builtIn(func(_ context.Context, t *trial.Trial, a Args) error {
				return t.Contains(a.String(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "tool {string} is available",
			Doc:     "The page offers this tool.",
			Example: `tool "checkout" is available`,
			Traits:  NeedsWebMCP,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Offers(ctx, a.String(0), true)
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "tool {string} is not available",
			Doc:     "The page does not offer this tool.",
			Example: `tool "list_orders" is not available`,
			Traits:  NeedsWebMCP | Exact,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Offers(ctx, a.String(0), false)
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the call succeeded",
			Doc:     "The last call answered, and its answer was not a refusal.",
			Example: "the call succeeded",
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				_, err := t.Outcome(ctx, evidence.Succeeded)
				return err
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the call was refused",
			Doc:     "The last call answered no. An uncaught exception is not a refusal.",
			Example: "the call was refused",
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				_, err := t.Outcome(ctx, evidence.Refused)
				return err
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the refusal is structured",
			Doc:     "The refusal is data that an agent can act on, not only prose.",
			Example: "the refusal is structured",
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.RefusalIsStructured(ctx)
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the refusal mentions {string}",
			Doc:     "The refusal includes this text.",
			Example: `the refusal mentions "out of stock"`,
			Traits:  SeeksText | AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.RefusalMentions(ctx, a.String(0))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "the result at {jsonpath} equals {string}",
			Doc:     "Part of the last call's answer equals this value.",
			Example: `the result at "$.status" equals "placed"`,
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.ResultEquals(ctx, a.String(0), a.String(1))
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{identity} received {string}",
			Doc:     "This text reached the identity's browser: in a page, a response, a message or a tool's result.",
			Example: `"alice" received "12 Canary Lane"`,
			Traits:  SeeksText | ReadsReceived,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Received(ctx, a.String(0), a.String(1), false)
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{identity} never received {string}",
			Doc:     "This text never reached the identity's browser. It is inconclusive unless another identity did receive it.",
			Example: `"bob" never received "12 Canary Lane"`,
			Traits:  SeeksText | ReadsReceived | Exact,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Received(ctx, a.String(0), a.String(1), true)
			}),
		},
		{
			Kind:    Assertion,
			Pattern: "{route} reached the server {count} time[s]",
			Doc:     "Exactly this many requests to the route got through.",
			Example: `"place-order" reached the server 1 time`,
			Traits:  Exact,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Reached(ctx, a.String(0), a.Int(1))
			}),
		},
	}
}
