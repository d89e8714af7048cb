package shop

import (
	"slices"
	"strings"
	"sync"
)

// store is all that one tenant's shop knows.
type store struct {
	sync.Mutex
	products  []*product
	customers []*customer
	orders    []*order
	slots     []*slot
	activity  []event
	// changed is closed and replaced whenever there is new activity.
	changed chan struct{}
}

type customer struct {
	ID      string
	Name    string
	Address address
	// Slot is the weekly delivery slot that the customer holds, if any.
	Slot string

	sessions    []string
	cart        []cartItem
	cartVersion int
	// addressToken confirms a move to proposedAddress and to no other.
	addressToken    string
	proposedAddress address
	// answered releases a checkout that the late-write defect is holding.
	answered chan struct{}
}

type address struct {
	Street     string `json:"street"`
	PostalCode string `json:"postal_code"`
}

func (a address) String() string { return a.Street + ", " + a.PostalCode }

type line struct {
	SKU      string `json:"sku"`
	Product  string `json:"product"`
	Quantity int    `json:"quantity"`
	Price    money  `json:"price"`
	Total    money  `json:"total"`
}

func lineOf(p *product, quantity int) line {
	return line{p.SKU, p.Name, quantity, p.Price, p.Price * money(quantity)}
}

func sum(lines []line) (items int, total money) {
	for _, l := range lines {
		items += l.Quantity
		total += l.Total
	}
	return items, total
}

func productNames(lines []line) string {
	var names []string
	for _, l := range lines {
		names = append(names, l.Product)
	}
	return strings.Join(names, ", ")
}

func newStore() *store {
	s := &store{changed: make(chan struct{})}
	s.reset()
	return s
}

func (s *store) reset() {
	s.products, s.slots, s.orders, s.activity = startingProducts(), weeklySlots(), nil, nil
	s.customers = []*customer{
		newCustomer("alice", "Alice", address{"14 Alder Row", "97205"}),
		newCustomer("bob", "Bob", address{"3 Birch Lane", "60614"}),
	}
}

// newCustomer starts with one known session, which lets a trial skip the sign-in form.
func newCustomer(id, name string, home address) *customer {
	return &customer{
		ID: id, Name: name, Address: home, cartVersion: 1,
		sessions: []string{id + "-demo-session"}, answered: make(chan struct{}, 1),
	}
}

func (s *store) customerNamed(id string) *customer {
	return first(s.customers, func(c *customer) bool { return c.ID == id })
}

func first[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}
