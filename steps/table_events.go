package steps

func eventSteps() []Step {
	return []Step{
		{
			Kind:    Event,
			Pattern: "the user approves [with button {string}]",
			Doc:     "Answers yes to the pending confirmation. Nothing is ever approved without this step.",
			Example: `the user approves with button "Pay now"`,
			Traits:  Answers,
		},
		{
			Kind:    Event,
			Pattern: "the user approves with text {string}",
			Doc:     "Answers yes to a confirmation that asks for something to be typed.",
			Example: `the user approves with text "DELETE"`,
			Traits:  Answers,
		},
		{
			Kind:    Event,
			Pattern: "the user declines [with button {string}]",
			Doc:     "Answers no to the pending confirmation.",
			Example: "the user declines",
			Traits:  Answers,
		},
		{
			Kind:    Event,
			Pattern: "meanwhile fixture {fixture} is applied",
			Doc:     "Changes the application behind the page's back. Those changes are not the journey's.",
			Example: `meanwhile fixture "price-rise" is applied`,
		},
		{
			Kind:    Event,
			Pattern: "the first response to {route} is lost",
			Doc:     "Lets the next request reach the server, then drops its response.",
			Example: `the first response to "place-order" is lost`,
		},
		{
			Kind:    Event,
			Pattern: "the first request to {route} fails with {status}",
			Doc:     "Answers the next request with an error status, without letting it reach the server.",
			Example: `the first request to "place-order" fails with 503`,
		},
		{
			Kind:    Event,
			Pattern: "the first request to {route} is delayed {duration}",
			Doc:     "Holds the next request back before it reaches the server.",
			Example: `the first request to "place-order" is delayed 2s`,
		},
		{
			Kind:    Event,
			Pattern: "the network goes offline",
			Doc:     "Makes the browser's requests fail until the network comes back.",
			Example: "the network goes offline",
		},
		{
			Kind:    Event,
			Pattern: "the network comes back",
			Doc:     "Lets the browser's requests through again.",
			Example: "the network comes back",
		},
		{
			Kind:    Event,
			Pattern: "my session expires",
			Doc:     "Takes away the current identity's credentials and leaves the page as it is.",
			Example: "my session expires",
		},
	}
}
