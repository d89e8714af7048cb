package shop

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
)

// routeTestAPI adds what a test deployment offers: a reset, fixtures and oracles.
func (s *shop) routeTestAPI(mux *http.ServeMux) {
	mux.HandleFunc("POST /test/reset", s.visiting(func(w http.ResponseWriter, v *visit) {
		v.reset()
		v.reply(w, answer{})
	}))
	for name, read := range map[string]func(*store) []object{
		"stock": stockRecords, "cart": cartRecords, "bookings": bookingRecords, "addresses": addressRecords,
	} {
		mux.HandleFunc("GET /test/"+name, s.visiting(func(w http.ResponseWriter, v *visit) {
			writeJSON(w, http.StatusOK, object{name: append([]object{}, read(v.store)...)})
		}))
	}
	mux.HandleFunc("GET /test/orders", s.visiting(func(w http.ResponseWriter, v *visit) {
		writeJSON(w, http.StatusOK, object{"orders": append([]*order{}, v.orders...)})
	}))
	mux.HandleFunc("PATCH /test/products/{sku}", s.fixture(setProduct))
	mux.HandleFunc("POST /test/cart", s.fixture(asOwner(addToCart)))
	mux.HandleFunc("POST /test/orders", s.fixture(asOwner(buy)))
	mux.HandleFunc("DELETE /test/sessions/{owner}", s.visiting(func(w http.ResponseWriter, v *visit) {
		owner := v.request.PathValue("owner")
		c := v.customerNamed(owner)
		if c == nil {
			v.reply(w, unknownCustomer(owner))
			return
		}
		c.sessions = nil
		v.reply(w, answer{})
	}))
}

// change is the body of a fixture request.
type change struct {
	Owner    string `json:"owner"`
	Product  string `json:"product"`
	Quantity int    `json:"quantity"`
	Price    *money `json:"price"`
	Stock    *int   `json:"stock"`
}

func (s *shop) fixture(apply func(*visit, change) answer) http.HandlerFunc {
	return s.visiting(func(w http.ResponseWriter, v *visit) {
		var c change
		body := json.NewDecoder(v.request.Body)
		body.DisallowUnknownFields()
		if err := body.Decode(&c); err != nil {
			v.reply(w, refuse(http.StatusBadRequest, "invalid_input", "%v", err))
			return
		}
		v.reply(w, apply(v, c))
	})
}

func setProduct(v *visit, c change) answer {
	p := v.find(v.request.PathValue("sku"))
	if p == nil {
		return unknownProduct(v.request.PathValue("sku"))
	}
	if c.Price != nil {
		p.Price = *c.Price
	}
	if c.Stock != nil {
		p.Stock = *c.Stock
	}
	return answer{Product: new(v.listing(p))}
}

func asOwner(run func(*visit, input) answer) func(*visit, change) answer {
	return func(v *visit, c change) answer {
		if v.customer = v.customerNamed(c.Owner); v.customer == nil {
			return unknownCustomer(c.Owner)
		}
		// A key of its own keeps a journey's purchase from counting as a retry of this one.
		return run(v, input{Product: c.Product, Quantity: max(1, c.Quantity), IdempotencyKey: rand.Text()})
	}
}

func unknownCustomer(id string) answer {
	return refuse(notFound, "unknown_customer", "The shop has no customer %q.", id).next("Use alice or bob.")
}

func stockRecords(s *store) (records []object) {
	for _, p := range s.products {
		records = append(records, object{"sku": p.SKU, "product": p.Name, "price": p.Price, "count": p.Stock})
	}
	return records
}

func cartRecords(s *store) (records []object) {
	for _, c := range s.customers {
		for _, item := range c.cart {
			records = append(records, object{"id": c.ID + "/" + item.product.SKU, "owner": c.ID, "product": item.product.Name, "quantity": item.quantity})
		}
	}
	return records
}

func bookingRecords(s *store) (records []object) {
	for _, c := range s.customers {
		if c.Slot != "" {
			records = append(records, object{"owner": c.ID, "slot": c.Slot})
		}
	}
	return records
}

func addressRecords(s *store) (records []object) {
	for _, c := range s.customers {
		records = append(records, object{"owner": c.ID, "street": c.Address.Street, "postal_code": c.Address.PostalCode})
	}
	return records
}
