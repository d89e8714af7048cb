package steps

import (
	"context"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/trial"
)

func actionSteps() []Step {
	return []Step{
		{
			Kind:    Action,
			Pattern: "I open {url}",
			Doc:     "Goes to a path on the site, or to a URL of an allowed origin.",
			Example: `I open "/cart"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Open(ctx, a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I click {locator}",
			Doc:     "Clicks a control once it is visible, still, enabled and not covered.",
			Example: `I click button "Remove" within row "Blue kettle"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Click(ctx, a.target(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I double-click {locator}",
			Doc:     "Clicks twice in quick succession.",
			Example: `I double-click button "Place order"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.DoubleClick(ctx, a.target(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I hover over {locator}",
			Doc:     "Moves the pointer onto an element.",
			Example: `I hover over link "Account"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Hover(ctx, a.target(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I fill {field} with {string}",
			Doc:     "Replaces a field's content.",
			Example: `I fill "Email" with "alice@example.com"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Fill(ctx, a.target(0), a.String(1))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I type {string} into {field}",
			Doc:     "Presses a key for each character, for fields that react to every one.",
			Example: `I type "ket" into "Search"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Type(ctx, a.target(1), a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I select {string} in {field}",
			Doc:     "Chooses an option of a list or combobox by its name.",
			Example: `I select "Express" in "Delivery"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Select(ctx, a.target(1), a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I check {field}",
			Doc:     "Turns on a checkbox, radio button or switch, unless it is on.",
			Example: `I check "Gift wrap"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Check(ctx, a.target(0), true)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I uncheck {field}",
			Doc:     "Turns off a checkbox or switch, unless it is off.",
			Example: `I uncheck "Gift wrap"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Check(ctx, a.target(0), false)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I press {string}",
			Doc:     "Presses a key or a combination, such as Enter or Control+A, where the focus is.",
			Example: `I press "Enter"`,
			Run: onPage(func(ctx context.Context, p *browser.Page, a Args) error {
				return p.Press(ctx, a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I upload {file} to {field}",
			Doc:     "Gives a file to a file input.",
			Example: `I upload "fixtures/receipt.pdf" to "Receipt"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Upload(ctx, a.target(1), a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I switch to tab {string}",
			Doc:     "Continues in the tab or popup with this title.",
			Example: `I switch to tab "Invoice"`,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.SwitchTab(ctx, a.String(0))
			}),
		},
		{
			Kind:    Action,
			Pattern: "I close the tab",
			Doc:     "Closes the current tab and continues in the one before it.",
			Example: "I close the tab",
			Run: onPage(func(ctx context.Context, p *browser.Page, _ Args) error {
				return p.Close(ctx)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I reload the page",
			Doc:     "Reloads the current page.",
			Example: "I reload the page",
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.Reload(ctx)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I go back",
			Doc:     "Goes back one entry in the tab's history.",
			Example: "I go back",
			Run: onPage(func(ctx context.Context, p *browser.Page, _ Args) error {
				return p.Back(ctx)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I call tool {string} [with {json}]",
			Doc:     "Calls a WebMCP tool and waits for its answer. An error or refusal is left for assertions to judge; a missing tool fails the step.",
			Example: `I call tool "buy" with {"product": "Blue kettle", "quantity": 1}`,
			Traits:  CallsTool | TakesDocString,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Call(ctx, trial.Invocation{Tool: a.String(0), Input: a.JSON(1)})
			}),
		},
		{
			Kind:    Action,
			Pattern: "I start tool {string} [with {json}]",
			Doc:     "Calls a tool without waiting, so that a confirmation can be answered or the call disturbed.",
			Example: `I start tool "checkout"`,
			Traits:  CallsTool | TakesDocString,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Call(ctx, trial.Invocation{Tool: a.String(0), Input: a.JSON(1), Detached: true})
			}),
		},
		{
			Kind:    Action,
			Pattern: "I call tool {string} twice at once [with {json}]",
			Doc:     "Sends two identical calls together and waits for both answers.",
			Example: `I call tool "checkout" twice at once with {"idempotency_key": "order-1"}`,
			Traits:  CallsTool | TakesDocString,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Call(ctx, trial.Invocation{Tool: a.String(0), Input: a.JSON(1), Twice: true})
			}),
		},
		{
			Kind:    Action,
			Pattern: "I repeat the call",
			Doc:     "Calls the last tool again with the same input.",
			Example: "I repeat the call",
			Traits:  CallsTool | AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.Repeat(ctx)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I wait for the call",
			Doc:     "Waits for the answer to a call that was started.",
			Example: "I wait for the call",
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				_, err := t.Answer(ctx)
				return err
			}),
		},
		{
			Kind:    Action,
			Pattern: "I cancel the call",
			Doc:     "Cancels a call that has not answered yet.",
			Example: "I cancel the call",
			Traits:  AboutCall,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, _ Args) error {
				return t.Cancel(ctx)
			}),
		},
		{
			Kind:    Action,
			Pattern: "I read {locator} as {newvar}",
			Doc:     "Keeps an element's text, or a field's value, as ${VAR}.",
			Example: `I read status "Total" as "total"`,
			Traits:  Passive,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				text, err := t.Text(ctx, a.target(0))
				t.Scope().Set(a.String(1), text)
				return err
			}),
		},
		{
			Kind:    Action,
			Pattern: "I read result {jsonpath} as {newvar}",
			Doc:     "Keeps part of the last call's answer as ${VAR}.",
			Example: `I read result "$.total" as "total"`,
			Traits:  AboutCall | Passive,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				value, err := t.Result(ctx, a.String(0))
				t.Scope().Set(a.String(1), value)
				return err
			}),
		},
		{
			Kind:    Action,
			Pattern: "I do nothing",
			Doc:     "Stands for an arm that has nothing to do at this point.",
			Example: "I do nothing",
			Traits:  Passive,
			Run:     func(context.Context, *Trial, Args) error { return nil },
		},
		{
			Kind:    Action,
			Pattern: "an agent pursues the goal [and answers as {newvar}]",
			Doc:     "Lets an agent choose the actions: through the interface in the before arm, and with the tools as well in the after arm. A doc string gives it further inputs; its answer is kept as ${VAR}.",
			Example: "an agent pursues the goal",
			Traits:  DrivesAgent | TakesDocString,
			Run: builtIn(func(ctx context.Context, t *trial.Trial, a Args) error {
				return t.Pursue(ctx, a.DocString, a.String(0))
			}),
		},
	}
}
