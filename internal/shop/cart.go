package shop

import (
	"net/http"
	"slices"
)

type cartItem struct {
	product  *product
	quantity int
}

// cart is a customer's cart at today's prices.
type cart struct {
	Version  int     `json:"version"`
	Lines    []line  `json:"lines"`
	Items    int     `json:"items"`
	Total    money   `json:"total"`
	Currency string  `json:"currency"`
	ShipTo   address `json:"ship_to"`
}

func (c *customer) pricedCart() *cart {
	priced := &cart{Version: c.cartVersion, Lines: []line{}, Currency: currency, ShipTo: c.Address}
	for _, item := range c.cart {
		priced.Lines = append(priced.Lines, lineOf(item.product, item.quantity))
	}
	priced.Items, priced.Total = sum(priced.Lines)
	return priced
}

// setQuantity replaces rather than adds, which makes it safe to repeat.
func (c *customer) setQuantity(p *product, quantity int) {
	i := slices.IndexFunc(c.cart, func(item cartItem) bool { return item.product.SKU == p.SKU })
	switch {
	case i < 0:
		c.cart = append(c.cart, cartItem{p, quantity})
	case c.cart[i].quantity == quantity:
		return
	default:
		c.cart[i].quantity = quantity
	}
	c.cartVersion++
}

func viewCart(v *visit, _ input) answer { return answer{Cart: v.customer.pricedCart()} }

func addToCart(v *visit, in input) answer {
	p := v.find(in.Product)
	if p == nil && v.has("unknown-item") {
		p = &product{SKU: "unknown", Name: in.Product, Stock: in.Quantity}
	}
	if p == nil {
		return unknownProduct(in.Product)
	}
	if in.Quantity > p.Stock {
		return outOfStock(p)
	}
	v.customer.setQuantity(p, in.Quantity)
	return viewCart(v, in)
}

func removeFromCart(w http.ResponseWriter, v *visit) {
	if c := v.customer; c != nil {
		c.cart = slices.DeleteFunc(c.cart, func(item cartItem) bool { return item.product.SKU == v.request.PathValue("sku") })
		c.cartVersion++
	}
	http.Redirect(w, v.request, "/cart", http.StatusSeeOther)
}

func outOfStock(p *product) answer {
	return refuse(conflict, "out_of_stock", "%s: only %d in stock.", p.Name, p.Stock).next("Ask for fewer, or choose another product.")
}
