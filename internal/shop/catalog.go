package shop

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The shop's identity and terms, which every page, feed and manifest takes from here.
const (
	shopName      = "Hob & Spout"
	shopSummary   = "A demonstration shop for kettles, teapots and coffee gear, with free delivery in the United States and 30-day returns."
	shopEmail     = "help@hob-and-spout.example"
	currency      = "USD"
	country       = "US"
	returnDays    = 30
	handlingDays  = 1
	minTransit    = 2
	maxTransit    = 4
	priceDays     = 30
	oneClickLimit = money(100_00)
)

// money is an amount in cents. In JSON it is a string such as "40.00".
type money int

const moneyPattern = `^[0-9]{1,6}\.[0-9]{2}$`

var moneyFormat = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(moneyPattern) })

func (m money) String() string { return fmt.Sprintf("%.2f", float64(m)/100) }

func (m money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func (m *money) UnmarshalText(text []byte) error {
	if !moneyFormat().Match(text) {
		return fmt.Errorf("%q is not an amount such as 40.00", text)
	}
	cents, err := strconv.Atoi(strings.Replace(string(text), ".", "", 1))
	*m = money(cents)
	return err
}

type product struct {
	SKU         string `json:"sku"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Color       string `json:"color"`
	Material    string `json:"material"`
	Price       money  `json:"price"`
	Stock       int    `json:"stock"`
}

func startingProducts() []*product {
	return []*product{
		{"blue-kettle", "Blue kettle", "A 1.7 litre stovetop kettle with a whistling spout. Works on gas, electric and induction hobs.", "Blue", "Enamelled steel", 40_00, 25},
		{"glass-teapot", "Glass teapot", "A one litre pot with a lift-out steel infuser, so that you can see when the tea is ready.", "Clear", "Borosilicate glass", 28_00, 18},
		{"stoneware-mug", "Stoneware mug", "A 350 ml mug with thick walls that keep a drink warm. Safe in the dishwasher and the microwave.", "Ochre", "Stoneware", 12_50, 60},
		{"coffee-dripper", "Coffee dripper", "A ribbed cone that brews one or two cups straight into a mug. Takes size 02 paper filters.", "White", "Porcelain", 19_00, 30},
		{"hand-grinder", "Hand grinder", "A conical burr grinder with 24 settings, from espresso to cold brew. Holds 30 g of beans.", "Brown", "Walnut and steel", 64_00, 12},
		{"tea-caddy", "Tea caddy", "An airtight tin with a double lid that keeps 200 g of loose leaves away from light and damp.", "Green", "Tinplate", 15_00, 40},
	}
}

// Path is the product's page.
func (p *product) Path() string { return "/products/" + p.SKU }

func (p *product) imagePath() string { return "/images/" + p.SKU + ".svg" }

func (p *product) availability() string {
	if p.Stock > 0 {
		return "in_stock"
	}
	return "out_of_stock"
}

func priceValidUntil() string { return time.Now().UTC().AddDate(0, 0, priceDays).Format(time.DateOnly) }

// find accepts a SKU or a name, as an agent may have either.
func (s *store) find(nameOrSKU string) *product {
	for _, p := range s.products {
		if strings.EqualFold(p.SKU, nameOrSKU) || strings.EqualFold(p.Name, nameOrSKU) {
			return p
		}
	}
	return nil
}

// search returns the products that mention every word.
func (s *store) search(query string) []*product {
	var found []*product
next:
	for _, p := range s.products {
		text := strings.ToLower(p.Name + " " + p.Description + " " + p.Color + " " + p.Material)
		for word := range strings.FieldsSeq(strings.ToLower(query)) {
			if !strings.Contains(text, word) {
				continue next
			}
		}
		found = append(found, p)
	}
	return found
}

// listing is a product as the API gives it.
type listing struct {
	product
	Currency     string `json:"currency"`
	ValidUntil   string `json:"price_valid_until,omitempty"`
	Availability string `json:"availability"`
	URL          string `json:"url"`
}

func (v *visit) listing(p *product) listing {
	l := listing{*p, currency, priceValidUntil(), p.availability(), v.url(p.Path())}
	if v.has("undated-price") {
		l.ValidUntil = ""
	}
	return l
}

func searchProducts(v *visit, in input) answer {
	found := []listing{}
	for _, p := range v.search(in.Query) {
		found = append(found, v.listing(p))
	}
	return answer{Products: found}
}

func getProduct(v *visit, in input) answer {
	p := v.find(in.Product)
	if p == nil {
		return unknownProduct(in.Product)
	}
	if v.has("writing-read") && p.Stock > 0 {
		p.Stock--
	}
	return answer{Product: new(v.listing(p))}
}

func unknownProduct(name string) answer {
	return refuse(notFound, "unknown_product", "The shop has no product %q.", name).next("Call search_products and use a name or SKU from it.")
}
