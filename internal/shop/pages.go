package shop

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"html/template"
	"net/http"
	"sync"
)

// page is what a template is given.
type page struct {
	Template, Title, Description string
	Status                       int
	Problem                      string
	// Unlisted pages are kept out of search engines.
	Unlisted bool
	// Parent is the page between this one and the home page, if any.
	Parent *link

	Query      string
	Products   []*product
	Product    *product
	ValidUntil string
	Orders     []*order
	Order      *order
	Slots      []*slot

	// The rest is set by render.
	Path, URL, Image string
	Style, Script    string
	Customer         *customer
	Cart             *cart
	Markup           []object
	Manifests        bool
	// Booking is the action behind the declarative form.
	Booking    action
	AutoSubmit bool
}

type link struct{ Name, Path string }

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"art": func(p *product) (template.HTML, error) {
			drawing, err := web.ReadFile("web/art/" + p.SKU + ".svg")
			return template.HTML(drawing), err
		},
		"newKey":     rand.Text,
		"shopName":   func() string { return shopName },
		"shopEmail":  func() string { return shopEmail },
		"password":   func() string { return demoPassword },
		"limit":      func() money { return oneClickLimit },
		"returnDays": func() int { return returnDays },
		"transit":    func() string { return fmt.Sprintf("%d to %d business days", minTransit, maxTransit) },
	}).ParseFS(web, "web/*.html"))
})

func (s *shop) routePages(mux *http.ServeMux) {
	for path, build := range map[string]func(*visit) page{
		"/{$}": homePage, "/search": searchPage, "/products/{sku}": productPage, "/delivery": deliveryPage,
		"/help": helpPage, "/activity": activityPage, "/login": loginPage,
		"/cart": private(cartPage), "/checkout": private(checkoutPage),
		"/orders": private(ordersPage), "/orders/{id}": private(orderPage),
		"/": func(*visit) page { return missingPage() },
	} {
		mux.HandleFunc("GET "+path, s.visiting(func(w http.ResponseWriter, v *visit) { v.render(w, build(v)) }))
	}
	mux.HandleFunc("POST /cart/{sku}/remove", s.visiting(removeFromCart))
}

func (v *visit) render(w http.ResponseWriter, p page) {
	p.Path, p.URL = v.request.URL.Path, v.url(v.request.URL.EscapedPath())
	p.Image = v.url(cmp.Or(p.Product, v.products[0]).imagePath())
	p.Style, p.Script = v.shop.style.path, v.shop.script.path
	p.Manifests, p.AutoSubmit = !v.has("no-manifest"), v.has("auto-submit")
	if p.Customer = v.customer; p.Customer != nil {
		p.Cart = p.Customer.pricedCart()
	}
	p.Markup = v.markup(p)
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, p.Template, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", fmt.Sprint(html.Len()))
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = html.WriteTo(w)
}

func private(build func(*visit) page) func(*visit) page {
	return func(v *visit) page {
		var p page
		if v.customer == nil {
			p = loginPage(v)
			p.Status = http.StatusUnauthorized
		} else {
			p = build(v)
		}
		p.Unlisted = true
		return p
	}
}

func homePage(v *visit) page {
	return page{Template: "home", Title: "Kettles, teapots and coffee gear", Description: shopSummary, Products: v.products}
}

func searchPage(v *visit) page {
	query := v.request.URL.Query().Get("query")
	return page{Template: "search", Title: "Search results", Description: "Products that match your search, with prices and stock.", Unlisted: true, Query: query, Products: v.search(query)}
}

func productPage(v *visit) page {
	p := first(v.products, func(p *product) bool { return p.SKU == v.request.PathValue("sku") })
	if p == nil {
		return missingPage()
	}
	return page{Template: "product", Title: p.Name, Description: p.Description, Product: p, ValidUntil: v.listing(p).ValidUntil}
}

func deliveryPage(v *visit) page {
	p := page{Template: "delivery", Title: "Delivery", Description: "Delivery is free in the United States. See the weekly slots and book one.", Slots: v.slots}
	for _, a := range v.shop.actions {
		if a.Declarative {
			p.Booking = a
		}
	}
	return p
}

func helpPage(*visit) page {
	return page{Template: "help", Title: "Help and policies", Description: "What delivery costs, how long it takes, and how to pay, cancel, return and reach us."}
}

func activityPage(*visit) page {
	return page{Template: "activity", Title: "Live activity", Description: "What the shop's customers are ordering, as it happens."}
}

func loginPage(*visit) page {
	return page{Template: "login", Title: "Sign in", Description: "Sign in to order, book a delivery slot and see your orders."}
}

func cartPage(*visit) page {
	return page{Template: "cart", Title: "Your cart", Description: "The products that you have chosen, at today's prices."}
}

func checkoutPage(*visit) page {
	return page{Template: "checkout", Title: "Checkout", Description: "Say where the order goes, and place it.", Parent: &link{"Your cart", "/cart"}}
}

func ordersPage(v *visit) page {
	return page{Template: "orders", Title: "Your orders", Description: "The orders that you have placed.", Orders: v.ordersOf(v.customer)}
}

func orderPage(v *visit) page {
	o := getOrder(v, input{OrderID: v.request.PathValue("id")}).Order
	if o == nil {
		return missingPage()
	}
	return page{Template: "order", Title: "Order " + o.ID, Description: "What you ordered and where it goes.", Parent: &link{"Your orders", "/orders"}, Order: o}
}

func missingPage() page {
	return problemPage(http.StatusNotFound, "Page not found", "There is nothing at this address.")
}

func problemPage(status int, title, problem string) page {
	return page{Template: "problem", Title: title, Description: problem, Status: status, Problem: problem, Unlisted: true}
}
