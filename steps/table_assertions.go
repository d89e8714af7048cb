package steps

func assertionSteps() []Step {
	return []Step{
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} is unchanged",
			Doc:     "The journey added, removed and changed no record.",
			Example: `oracle "orders" is unchanged`,
			Traits:  Exact,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} gained {count} record[s] [matching:]",
			Doc:     "The journey added exactly this many records. A table gives a row for each.",
			Example: `oracle "orders" gained 1 record matching:
  | owner | total |
  | alice | 40.00 |`,
			Traits: Exact | TakesTable,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} lost {count} record[s] [matching:]",
			Doc:     "The journey removed exactly this many records.",
			Example: `oracle "cart" lost 1 record`,
			Traits:  Exact | TakesTable,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} changed {count} record[s] [matching:]",
			Doc:     "The journey changed exactly this many records. A table gives their new values.",
			Example: `oracle "orders" changed 1 record matching:
  | status    |
  | cancelled |`,
			Traits: NeedsKey | Exact | TakesTable,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} matches:",
			Doc:     "The oracle holds these records and no others, in any order.",
			Example: `oracle "cart" matches:
  | product     | quantity |
  | Blue kettle | 2        |`,
			Traits: Exact | TakesTable,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} contains:",
			Doc:     "The oracle holds at least these records.",
			Example: `oracle "stock" contains:
  | sku    | count |
  | kettle | 4     |`,
			Traits: TakesTable,
		},
		{
			Kind:    Assertion,
			Pattern: "oracle {oracle} has {count} record[s]",
			Doc:     "The oracle holds exactly this many records.",
			Example: `oracle "cart" has 0 records`,
			Traits:  Exact,
		},
		{
			Kind:    Assertion,
			Pattern: "I see {locator}",
			Doc:     "The element is visible.",
			Example: `I see heading "Thank you"`,
		},
		{
			Kind:    Assertion,
			Pattern: "I do not see {locator}",
			Doc:     "No such element is visible.",
			Example: `I do not see text "Out of stock"`,
		},
		{
			Kind:    Assertion,
			Pattern: "{field} has value {string}",
			Doc:     "The field holds this value.",
			Example: `"Quantity" has value "2"`,
		},
		{
			Kind:    Assertion,
			Pattern: "{field} is {state}",
			Doc:     "The control is in this state.",
			Example: `button "Place order" is disabled`,
		},
		{
			Kind:    Assertion,
			Pattern: "the URL contains {string}",
			Doc:     "The current tab's address includes this text.",
			Example: `the URL contains "/orders/"`,
			Traits:  SeeksText,
		},
		{
			Kind:    Assertion,
			Pattern: "a confirmation shows {string}",
			Doc:     "The site is asking the user something, and the question includes this text.",
			Example: `a confirmation shows "40.00"`,
			Traits:  SeeksText,
		},
		{
			Kind:    Assertion,
			Pattern: "an alert said {string}",
			Doc:     "The page opened an alert that included this text.",
			Example: `an alert said "Saved"`,
			Traits:  SeeksText,
		},
		{
			Kind:    Assertion,
			Pattern: "file {string} was downloaded [containing {string}]",
			Doc:     "A download with this name finished.",
			Example: `file "orders.csv" was downloaded containing "Blue kettle"`,
			Traits:  SeeksText,
		},
		{
			Kind:    Assertion,
			Pattern: "{var} equals {string}",
			Doc:     "A value that was read equals this one.",
			Example: `"total" equals "40.00"`,
		},
		{
			Kind:    Assertion,
			Pattern: "{var} equals oracle {oracle} at {jsonpath}",
			Doc:     "A value that was read equals the one in the oracle's list of records. This makes a read-only journey authoritative.",
			Example: `"total" equals oracle "orders" at "$[0].total"`,
		},
		{
			Kind:    Assertion,
			Pattern: "{var} contains {string}",
			Doc:     "A value that was read includes this text.",
			Example: `"total" contains "40"`,
			Traits:  SeeksText,
		},
		{
			Kind:    Assertion,
			Pattern: "tool {string} is available",
			Doc:     "The page offers this tool.",
			Example: `tool "checkout" is available`,
			Traits:  NeedsWebMCP,
		},
		{
			Kind:    Assertion,
			Pattern: "tool {string} is not available",
			Doc:     "The page does not offer this tool.",
			Example: `tool "list_orders" is not available`,
			Traits:  NeedsWebMCP,
		},
		{
			Kind:    Assertion,
			Pattern: "the call succeeded",
			Doc:     "The last call answered, and its answer was not a refusal.",
			Example: "the call succeeded",
			Traits:  AboutCall,
		},
		{
			Kind:    Assertion,
			Pattern: "the call was refused",
			Doc:     "The last call answered no. An uncaught exception is not a refusal.",
			Example: "the call was refused",
			Traits:  AboutCall,
		},
		{
			Kind:    Assertion,
			Pattern: "the refusal is structured",
			Doc:     "The refusal is data that an agent can act on, not only prose.",
			Example: "the refusal is structured",
			Traits:  AboutCall,
		},
		{
			Kind:    Assertion,
			Pattern: "the refusal mentions {string}",
			Doc:     "The refusal includes this text.",
			Example: `the refusal mentions "out of stock"`,
			Traits:  SeeksText | AboutCall,
		},
		{
			Kind:    Assertion,
			Pattern: "the result at {jsonpath} equals {string}",
			Doc:     "Part of the last call's answer equals this value.",
			Example: `the result at "$.status" equals "placed"`,
			Traits:  AboutCall,
		},
		{
			Kind:    Assertion,
			Pattern: "{identity} received {string}",
			Doc:     "This text reached the identity's browser: in a page, a response, a message or a tool's result.",
			Example: `"alice" received "12 Canary Lane"`,
			Traits:  SeeksText | ReadsReceived,
		},
		{
			Kind:    Assertion,
			Pattern: "{identity} never received {string}",
			Doc:     "This text never reached the identity's browser. It is inconclusive unless another identity did receive it.",
			Example: `"bob" never received "12 Canary Lane"`,
			Traits:  SeeksText | ReadsReceived | Exact,
		},
		{
			Kind:    Assertion,
			Pattern: "{route} reached the server {count} time[s]",
			Doc:     "Exactly this many requests to the route got through.",
			Example: `"place-order" reached the server 1 time`,
			Traits:  Exact,
		},
	}
}
