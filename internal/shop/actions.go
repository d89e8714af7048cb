package shop

import (
	"fmt"
	"net/http"
)

// action is one thing that the shop does. The same entry yields its endpoint,
// its validation, its WebMCP tool and its lines in OpenAPI and llms.txt.
type action struct {
	Name, Title, Description string
	Method, Path             string
	Fields                   []field
	// Private actions need a signed-in customer; consequential ones ask before they act.
	Private, Consequential bool
	// Declarative actions get their tool from a form, not from the script.
	Declarative bool
	// Returns is the property of a successful answer that holds the result.
	Returns string
	run     func(*visit, input) answer
}

func (a action) readOnly() bool { return a.Method == http.MethodGet }

func actions() []action {
	var (
		product  = field{Name: "product", Required: true, Min: 1, Max: 80, Example: "Blue kettle", Description: "The product's exact name or SKU, as search_products gives it."}
		quantity = field{Name: "quantity", Integer: true, Required: true, Min: 1, Max: 10, Example: "1", Description: "How many units, from 1 to 10."}
		orderID  = field{Name: "order_id", Required: true, Min: 6, Max: 6, Pattern: `^A-[0-9]{4}$`, Example: "A-1001", Description: "The order's id, as list_orders gives it."}
		key      = field{Name: "idempotency_key", Min: 1, Max: 64, Example: "7f3c9a52", Description: "Any unique text. A call that repeats a key gets the first call's order, not a new one."}
		total    = field{Name: "expected_total", Min: 4, Max: 9, Pattern: moneyPattern, Example: "40.00", Description: "The total in US dollars that the customer agreed to. At any other total, nothing is ordered."}
		street   = field{Name: "street", Required: true, Min: 3, Max: 80, Example: "8 Cedar Court", Description: "House number and street."}
		zip      = field{Name: "postal_code", Required: true, Min: 5, Max: 5, Pattern: `^[0-9]{5}$`, Example: "02139", Description: "Five-digit US ZIP code."}
		slot     = field{Name: "slot", Required: true, Min: 1, Max: 20, Example: "tue-am", Description: "The slot's id, as list_slots gives it."}
	)
	for _, s := range weeklySlots() {
		slot.Enum = append(slot.Enum, s.ID)
	}
	return []action{{
		Name: "search_products", Title: "Search products", Method: http.MethodGet, Path: "/api/products", Returns: "products", run: searchProducts,
		Description: "Find products by words in their name, colour, material or description. Returns each one's SKU, exact price and current stock.",
		Fields:      []field{{Name: "query", Max: 100, Example: "kettle", Description: "Words to look for. Leave it out to list every product."}},
	}, {
		Name: "get_product", Title: "Get a product", Method: http.MethodGet, Path: "/api/products/{product}", Returns: "product", run: getProduct,
		Description: "Get one product's exact price, the date until which that price is offered, and its stock at this moment.",
		Fields:      []field{product},
	}, {
		Name: "list_slots", Title: "List delivery slots", Method: http.MethodGet, Path: "/api/slots", Returns: "slots", run: listSlots,
		Description: "List the weekly delivery slots and the places left in each. Book one with the form on the /delivery page.",
	}, {
		Name: "view_cart", Title: "View the cart", Method: http.MethodGet, Path: "/api/cart", Private: true, Returns: "cart", run: viewCart,
		Description: "Get the signed-in customer's cart at current prices, with its total and the saved delivery address.",
	}, {
		Name: "list_orders", Title: "List orders", Method: http.MethodGet, Path: "/api/orders", Private: true, Returns: "orders", run: listOrders,
		Description: "List the signed-in customer's orders, oldest first, with the id, status and total of each.",
	}, {
		Name: "get_order", Title: "Get an order", Method: http.MethodGet, Path: "/api/orders/{order_id}", Private: true, Returns: "order", run: getOrder,
		Description: "Get one of the signed-in customer's orders, with its lines, status and delivery address.",
		Fields:      []field{orderID},
	}, {
		Name: "add_to_cart", Title: "Add to the cart", Method: http.MethodPost, Path: "/api/cart", Private: true, Returns: "cart", run: addToCart,
		Description: "Put a product in the cart at this quantity, replacing any quantity already there, so it is safe to repeat. Returns the cart. Orders nothing.",
		Fields:      []field{product, quantity},
	}, {
		// The customer's standing limit is the approval here, which is why buy does not ask.
		Name: "buy", Title: "Buy with one click", Method: http.MethodPost, Path: "/api/orders", Private: true, Returns: "order", run: buy,
		Description: fmt.Sprintf("Order one product to the saved address, within the $%s one-click limit that the customer has approved in advance. It is paid on delivery and free to cancel. Returns the order. An identical call within ten minutes returns the same order; pass a new idempotency_key to order again.", oneClickLimit),
		Fields:      []field{product, quantity, total, key},
	}, {
		Name: "checkout", Title: "Check out", Method: http.MethodPost, Path: "/api/checkout", Private: true, Consequential: true, Returns: "order", run: checkout,
		Description: "Order everything in the cart, once the customer has confirmed the total. Returns the order, or refuses if the cart, a price or the stock changed meanwhile.",
		Fields: []field{
			key,
			{Name: "cart_version", Integer: true, Required: true, PageOnly: true, Min: 1, Max: 1 << 30, Example: "2", Description: "The version of the cart that the customer saw."},
			total.fromPage(true),
			{Name: "pay_on_delivery", PageOnly: true, Enum: []string{"on"}, Min: 2, Max: 2, Example: "on", Description: "The checkout form's checkbox. Every order is paid on delivery."},
			{Name: "name", PageOnly: true, Min: 1, Max: 80, Example: "Alice", Description: "Who receives the parcel; by default the customer."},
			street.fromPage(false), zip.fromPage(false),
		},
	}, {
		Name: "cancel_order", Title: "Cancel an order", Method: http.MethodPost, Path: "/api/orders/{order_id}/cancel", Private: true, Consequential: true, Returns: "order", run: cancelOrder,
		Description: "Cancel one of the signed-in customer's orders, once the customer has confirmed. Returns the cancelled order. Safe to repeat.",
		Fields:      []field{orderID},
	}, {
		Name: "change_address", Title: "Change the delivery address", Method: http.MethodPost, Path: "/api/address", Private: true, Consequential: true, Returns: "address", run: changeAddress,
		Description: "Change where future orders go. The first call changes nothing and returns a summary and a confirmation_token. If the customer approves the summary, call again with the same input and that token.",
		Fields: []field{street, zip,
			{Name: "confirmation_token", Min: 1, Max: 64, Example: "KJ4W2ZQX7RNB5TLM3VHC6YDFGA", Description: "The token from the first call. Send it only after the customer has approved."}},
	}, {
		Name: "book_delivery", Title: "Book a delivery slot", Method: http.MethodPost, Path: "/api/bookings", Private: true, Declarative: true, Returns: "booking", run: bookDelivery,
		Description: "Book the customer's weekly delivery slot, replacing any that they hold. The customer confirms by submitting the form. Returns the booking. Safe to repeat.",
		Fields:      []field{slot},
	}}
}
