package shop

import (
	"cmp"
	"fmt"
	"time"
)

const (
	maxOrders = 1000
	// replayWindow is how long an identical purchase without a key counts as a retry.
	replayWindow = 10 * time.Minute
	// lateBy is how long after the user's answer the late-write defect commits.
	lateBy = 500 * time.Millisecond
)

// The states of an order.
const (
	placed    = "placed"
	cancelled = "cancelled"
)

type order struct {
	ID        string `json:"id"`
	Owner     string `json:"owner"`
	Status    string `json:"status"`
	Product   string `json:"product"` // the names of all its lines
	Quantity  int    `json:"quantity"`
	Total     money  `json:"total"`
	Currency  string `json:"currency"`
	Recipient string `json:"recipient"`
	address
	Lines     []line    `json:"lines"`
	CreatedAt time.Time `json:"created_at"`

	origin attempt
}

// attempt identifies the request that made an order, so that its retry makes no other.
type attempt struct{ key, request string }

// replay answers a request that has been carried out before.
func (v *visit) replay(now attempt) (answer, bool) {
	if v.has("duplicate-on-retry") || v.has("unsafe-retry") && now.key == "" {
		return answer{}, false
	}
	earlier := first(v.ordersOf(v.customer), func(o *order) bool {
		if now.key != "" {
			return o.origin.key == now.key
		}
		return o.origin == now && o.Status == placed && time.Since(o.CreatedAt) < replayWindow
	})
	switch {
	case earlier == nil:
		return answer{}, false
	case earlier.origin != now:
		return refuse(invalid, "key_reused", "The idempotency key %q belongs to another request.", now.key).next("Use a new key for a new order."), true
	}
	return answer{Order: earlier, Replayed: true}, true
}

func buy(v *visit, in input) answer {
	p := v.find(in.Product)
	if p == nil {
		return unknownProduct(in.Product)
	}
	origin := attempt{in.IdempotencyKey, fmt.Sprint("buy ", p.SKU, " ", in.Quantity)}
	if replayed, ok := v.replay(origin); ok {
		return replayed
	}
	if v.has("racing-calls") {
		v.unlocked(func() { time.Sleep(time.Second) })
	}
	item := lineOf(p, in.Quantity)
	if item.Total > oneClickLimit {
		return refuse(invalid, "over_limit", "$%s is above the one-click limit of $%s.", item.Total, oneClickLimit).next("Call add_to_cart, then checkout.")
	}
	return v.place([]line{item}, in, origin)
}

func checkout(v *visit, in input) answer {
	if v.has("late-write") && v.request.URL.Query().Has("early") {
		v.unlocked(v.awaitAnswer)
	}
	origin := attempt{cmp.Or(in.IdempotencyKey, fmt.Sprint("cart-", in.CartVersion)), "checkout"}
	if replayed, ok := v.replay(origin); ok {
		return replayed
	}
	current := v.customer.pricedCart()
	if len(current.Lines) == 0 && !v.has("empty-cart") {
		return refuse(conflict, "empty_cart", "The cart is empty.").next("Call add_to_cart first.")
	}
	if in.CartVersion != current.Version && !v.has("stale-cart") {
		return refuse(conflict, "cart_changed", "The cart changed after it was shown. Nothing was ordered.").next("Review the cart and check out again.")
	}
	if v.has("stale-cart") {
		in.ExpectedTotal = nil
	}
	result := v.place(current.Lines, in, origin)
	if result.Error == nil {
		v.customer.cart = nil
		v.customer.cartVersion++
	}
	return result
}

// awaitAnswer holds a request until lateBy after the user has answered, whatever the answer.
func (v *visit) awaitAnswer() {
	select {
	case <-v.customer.answered:
		time.Sleep(lateBy)
	case <-v.request.Context().Done():
	}
}

func (v *visit) place(lines []line, in input, origin attempt) answer {
	items, total := sum(lines)
	if in.ExpectedTotal != nil && *in.ExpectedTotal != total && !v.has("stale-price") {
		return refuse(conflict, "price_changed", "The total is now $%s, not $%s. Nothing was ordered.", total, *in.ExpectedTotal).next("Show the new total to the customer and ask again.")
	}
	for _, l := range lines {
		p := v.find(l.SKU)
		if p == nil {
			return unknownProduct(l.Product)
		}
		if l.Quantity > p.Stock && !v.has("oversell") {
			return outOfStock(p)
		}
	}
	if len(v.orders) >= maxOrders {
		return refuse(conflict, "shop_full", "The demo shop holds at most %d orders.", maxOrders).next("Reset the shop.")
	}
	for _, l := range lines {
		v.find(l.SKU).Stock -= l.Quantity
	}
	home := v.customer.Address
	o := &order{
		ID: fmt.Sprint("A-", 1001+len(v.orders)), Owner: v.customer.ID, Status: placed,
		Product: productNames(lines), Quantity: items, Total: total, Currency: currency, Lines: lines,
		Recipient: cmp.Or(in.Name, v.customer.Name),
		address:   address{cmp.Or(in.Street, home.Street), cmp.Or(in.PostalCode, home.PostalCode)},
		CreatedAt: time.Now().UTC().Truncate(time.Second), origin: origin,
	}
	v.orders = append(v.orders, o)
	v.announce(o)
	return answer{Order: o}
}

func (s *store) ordersOf(c *customer) []*order {
	own := []*order{}
	for _, o := range s.orders {
		if o.Owner == c.ID {
			own = append(own, o)
		}
	}
	return own
}

func listOrders(v *visit, _ input) answer {
	if v.has("leaky-response") {
		return answer{Orders: append([]*order{}, v.orders...)}
	}
	return answer{Orders: v.ordersOf(v.customer)}
}

// getOrder treats another customer's order as one that does not exist.
func getOrder(v *visit, in input) answer {
	o := first(v.orders, func(o *order) bool {
		return o.ID == in.OrderID && (o.Owner == v.customer.ID || v.has("open-orders"))
	})
	if o == nil {
		return refuse(notFound, "unknown_order", "You have no order %q.", in.OrderID).next("Call list_orders and use an id from it.")
	}
	return answer{Order: o}
}

func cancelOrder(v *visit, in input) answer {
	found := getOrder(v, in)
	if found.Error != nil {
		return found
	}
	o := found.Order
	if o.Status == cancelled {
		return answer{Order: o, Replayed: true}
	}
	o.Status = cancelled
	for _, l := range o.Lines {
		v.find(l.SKU).Stock += l.Quantity
	}
	v.announce(o)
	return answer{Order: o}
}
