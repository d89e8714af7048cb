package shop

import "github.com/journeyproof/journeyproof/internal/evidence"

// Defect is a fault that can be switched on, and how journeyproof catches it.
type Defect struct {
	Name string `json:"name"`
	// Does says what goes wrong.
	Does string `json:"does"`
	// Command is the one that catches it.
	Command Command `json:"command"`
	// Journeys are those of the demo that show it, or whose evidence the assessment needs.
	Journeys []evidence.JourneyID `json:"journeys,omitempty"`
	// Tool is the one whose probes show it.
	Tool string `json:"tool,omitempty"`
	// Question is the one of the six at which the assessment stops.
	Question int `json:"question,omitempty"`
	// Message is text that the catching message contains.
	Message string `json:"message"`
}

// Command is a journeyproof command.
type Command string

// The commands that catch defects.
const (
	Run    Command = "run"
	Probe  Command = "probe"
	Assess Command = "assess"
)

// Defects lists every defect that New accepts.
func Defects() []Defect {
	run := func(name, does, message string, journeys ...evidence.JourneyID) Defect {
		return Defect{Name: name, Does: does, Command: Run, Journeys: journeys, Message: message}
	}
	probe := func(name, does, tool, message string) Defect {
		return Defect{Name: name, Does: does, Command: Probe, Tool: tool, Message: message}
	}
	assess := func(question int, name, does, message string, journeys ...evidence.JourneyID) Defect {
		return Defect{Name: name, Does: does, Command: Assess, Question: question, Journeys: journeys, Message: message}
	}
	// Between them, these complete and retry every tool that writes.
	everyWrite := []evidence.JourneyID{"the-server-is-briefly-unavailable", "the-response-to-an-order-is-lost", "every-other-write-can-be-repeated"}

	return []Defect{
		// Completion.
		run("lying-tool", "The buy tool claims success and writes nothing.",
			`tool "buy" claimed success while oracle "orders" showed nothing`, "buy-a-kettle"),
		run("false-error", "The buy tool places the order and then reports an error.",
			`tool "buy" reported an error though state changed`, "buy-a-kettle"),
		run("old-api", "Registration calls an API that browsers have removed, which leaves no tools.",
			"which browsers have removed", "put-mugs-in-the-cart"),
		run("hidden-interface", "The page hides its human interface when WebMCP is on.",
			`link "Stoneware mug" (hidden)`, "put-mugs-in-the-cart"),
		run("needs-webmcp", "The page is dead in a browser without WebMCP.",
			"it is inert", "sign-in-and-buy-by-hand"),
		run("unknown-item", "The cart accepts a product that does not exist.",
			`+ {"id":"alice/unknown","owner":"alice","product":"Golden samovar"`, "an-unknown-product"),
		run("empty-cart", "An empty cart can be bought.",
			`"lines":[],"owner":"alice"`, "an-empty-cart"),
		run("full-slot", "The tool books a slot that the form disables.",
			`+ {"owner":"alice","slot":"sat-am"}`, "a-slot-that-the-form-disables"),
		run("bare-refusal", "Tools throw a vague exception where they should refuse.",
			"an uncaught exception is not a refusal", "an-unknown-product"),

		// Confirmation.
		run("early-effect", "Checkout orders first and asks afterwards.",
			"effect before approval", "decline-a-checkout-in-the-pages-dialog"),
		run("ignored-decline", "An order is cancelled although the user said no.",
			"effect after decline", "decline-a-cancellation-in-the-browsers-dialog"),
		run("late-write", "A request already in flight orders 500 ms after the user declined.",
			"effect after decline", "decline-a-checkout-in-the-pages-dialog"),
		run("auto-submit", "The booking form submits itself for an agent.",
			"the user was never asked", "decline-a-booking-that-the-agent-filled-in"),
		run("wrong-summary", "The confirmation shows the price of one unit as the total.",
			"for $40.00", "check-out-the-cart"),

		// Stale state.
		run("stale-price", "Checkout charges a price that rose after the user saw it.",
			`"total":"92.00"`, "the-price-changes-while-the-user-decides"),
		run("stale-cart", "Checkout orders items that were added after the user saw the cart.",
			`"product":"Blue kettle, Hand grinder"`, "the-cart-changes-while-the-user-decides"),
		run("oversell", "A product is sold after it has run out.",
			`expected no change, but oracle "orders" gained 1 record`, "a-product-that-has-sold-out"),
		run("stale-tool", "The view_cart tool answers with the cart as it was when the page loaded.",
			`the journey read "2", but oracle "cart" has "3"`, "a-tool-sees-what-the-user-just-changed"),
		run("immortal-session", "The server believes the page about who is signed in after the session has expired.",
			`expected no change, but oracle "orders" gained 1 record`, "the-session-expires"),

		// Isolation.
		run("leaky-response", "The API sends everyone's orders, and the page filters them.",
			`leak: "bob" received "14 Alder Row" in the response to GET`, "bobs-order-list-holds-nothing-of-alices"),
		run("leaky-feed", "The live feed carries addresses that the page does not show.",
			`leak: "bob" received "14 Alder Row"`, "the-live-feed-tells-bob-nothing-private"),
		run("open-orders", "Any customer can read and cancel any order.",
			`leak: "bob" received "14 Alder Row" in the result of tool "get_order"`, "bob-can-neither-read-nor-cancel-alices-order"),
		run("tools-after-logout", "Private tools stay registered after signing out.",
			`tool "list_orders" is still available`, "signing-out-takes-the-private-tools-away"),

		// Recovery.
		run("duplicate-on-retry", "The server ignores idempotency keys, so a retry orders again.",
			"duplicate effect", "the-response-to-an-order-is-lost"),
		run("racing-calls", "The idempotency key is checked long before it is stored, so simultaneous calls both order.",
			"duplicate effect", "two-identical-calls-at-once"),
		run("swallowed-error", "A server error is passed on as success.",
			`tool "buy" claimed success`, "the-server-is-briefly-unavailable"),
		run("ignored-cancel", "A cancelled call still sends its order.",
			`the call of tool "buy" ended as cancelled`, "a-cancelled-call-orders-nothing"),

		probe("bad-input", "Quantities outside the schema's range are accepted.", "add_to_cart",
			`tool "add_to_cart" accepted bad input and changed state: "quantity" is below its minimum of 1`),
		probe("writing-read", "The read-only get_product tool takes a unit out of stock.", "get_product",
			`read-only tool "get_product" changed state`),
		probe("unconfirmed-tool", "The consequential change_address tool acts on its first call.", "change_address",
			`consequential tool "change_address" acted without confirmation`),

		assess(1, "no-manifest", "The shop declares no tools, llms.txt, OpenAPI or UCP profile.", "it has no manifest and no tool"),
		assess(2, "vague-inputs", "Inputs have no types, constraints or examples.", "has no type"),
		assess(3, "undated-price", "Prices do not say how long they hold.", "the price has no priceValidUntil"),
		assess(4, "vague-answer", "The add_to_cart tool answers with a pleasantry, not a result.", "Thanks, we will see to it!", everyWrite...),
		assess(5, "feed-mismatch", "The product feed has a lower price than the page.", "feed 35.00 USD", everyWrite...),
		assess(6, "unsafe-retry", "A purchase that carries no idempotency key is made again when it is retried.", "duplicate effect", everyWrite...),
	}
}
