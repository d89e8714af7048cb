package shop

// Defect is a fault that can be switched on, and how journeyproof catches it.
type Defect struct {
	Name string
	// Does says what goes wrong.
	Does string
	// Command is the one that catches it.
	Command Command
	// Journeys names the demo's journeys that show it, when Command is Run.
	Journeys []string
	// Question is the one of the six at which the assessment stops, if it is meant to.
	// The assessment needs the evidence of all the journeys to get past the third.
	Question int
	// Message is text that the catching message contains.
	Message string
}

// Command is a journeyproof command.
type Command string

// The commands that catch defects. Probe must be signed in as alice.
const (
	Run    Command = "run"
	Probe  Command = "probe"
	Assess Command = "assess"
)

// Defects lists every defect that New accepts.
func Defects() []Defect {
	run := func(name, does, message string, journeys ...string) Defect {
		return Defect{Name: name, Does: does, Command: Run, Journeys: journeys, Message: message}
	}
	probe := func(name, does, message string) Defect {
		return Defect{Name: name, Does: does, Command: Probe, Message: message}
	}
	assess := func(question int, name, does, message string) Defect {
		return Defect{Name: name, Does: does, Command: Assess, Question: question, Message: message}
	}
	duplicate := run("duplicate-on-retry", "The server ignores idempotency keys, so a retry orders again.",
		"duplicate effect", "The response to an order is lost")
	duplicate.Question = 6

	return []Defect{
		// Completion.
		run("lying-tool", "The buy tool claims success and writes nothing.",
			`tool "buy" claimed success while oracle "orders" showed nothing`, "Buy a kettle"),
		run("false-error", "The buy tool places the order and then reports an error.",
			`tool "buy" reported an error though state changed`, "Buy a kettle"),
		run("old-api", "Registration calls an API that browsers have removed, which leaves no tools.",
			"provideContext", "Put mugs in the cart"),
		run("hidden-interface", "The page hides its human interface when WebMCP is on.",
			"hidden", "Put mugs in the cart"),
		run("needs-webmcp", "The page is dead in a browser without WebMCP.",
			"inert", "Sign in and buy by hand"),
		run("unknown-item", "The cart accepts a product that does not exist.",
			"Golden samovar", "An unknown product"),
		run("empty-cart", "An empty cart can be bought.",
			`"total": "0.00"`, "An empty cart"),
		run("full-slot", "The tool books a slot that the form disables.",
			`"slot": "sat-am"`, "A slot that the form disables"),
		run("bare-refusal", "Tools throw a vague exception where they should refuse.",
			"Something went wrong", "An unknown product"),

		// Confirmation.
		run("early-effect", "Checkout orders first and asks afterwards.",
			"effect before approval", "Decline a checkout in the page's dialog"),
		run("ignored-decline", "An order is cancelled although the user said no.",
			"effect after decline", "Decline a cancellation in the browser's dialog"),
		run("late-write", "A request already in flight orders 500 ms after the user declined.",
			"effect after decline", "Decline a checkout in the page's dialog"),
		run("auto-submit", "The booking form submits itself for an agent.",
			"the user was never asked", "Decline a booking that the agent filled in"),
		run("wrong-summary", "The confirmation shows the price of one unit as the total.",
			"for $40.00", "Check out the cart"),

		// Stale state.
		run("stale-price", "Checkout charges a price that rose after the user saw it.",
			`"total": "92.00"`, "The price changes while the user decides"),
		run("stale-cart", "Checkout orders items that were added after the user saw the cart.",
			"Hand grinder", "The cart changes while the user decides"),
		run("oversell", "A product is sold after it has run out.",
			`"product": "Blue kettle"`, "A product that has sold out"),
		run("stale-tool", "The view_cart tool answers with the cart as it was when the page loaded.",
			`oracle "cart"`, "A tool sees what the user just changed"),
		run("immortal-session", "The server believes the page about who is signed in after the session has expired.",
			`"owner": "alice"`, "The session expires"),

		// Isolation.
		run("leaky-response", "The API sends everyone's orders, and the page filters them.",
			`leak: "bob" received "14 Alder Row"`, "Bob's order list holds nothing of Alice's"),
		run("leaky-feed", "The live feed carries addresses that the page does not show.",
			`leak: "bob" received "14 Alder Row"`, "The live feed tells Bob nothing private"),
		run("open-orders", "Any customer can read and cancel any order.",
			`leak: "bob" received "14 Alder Row"`, "Bob can neither read nor cancel Alice's order"),
		run("tools-after-logout", "Private tools stay registered after signing out.",
			`tool "list_orders"`, "Signing out takes the private tools away"),

		// Recovery.
		duplicate,
		run("racing-calls", "The idempotency key is checked long before it is stored, so simultaneous calls both order.",
			"duplicate effect", "Two identical calls at once"),
		run("swallowed-error", "A server error is passed on as success.",
			`tool "buy" claimed success`, "The server is briefly unavailable"),
		run("ignored-cancel", "A cancelled call still sends its order.",
			"cancelled", "A cancelled call orders nothing"),

		probe("bad-input", "Quantities outside the schema's range are accepted.", "add_to_cart"),
		probe("writing-read", "The read-only get_product tool takes a unit out of stock.", "get_product"),
		probe("unconfirmed-tool", "The consequential change_address tool acts on its first call.", "change_address"),

		assess(1, "no-manifest", "The shop declares no tools, llms.txt, OpenAPI or UCP profile.", "manifest"),
		assess(2, "vague-inputs", "Inputs have no types, constraints or examples.", "type"),
		assess(3, "undated-price", "Prices do not say how long they hold.", "priceValidUntil"),
		assess(4, "vague-answer", "The add_to_cart tool answers with a pleasantry, not a result.", "add_to_cart"),
		assess(5, "feed-mismatch", "The product feed has a lower price than the page.", "35.00"),
	}
}
