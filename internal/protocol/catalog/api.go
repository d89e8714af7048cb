package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxAPIDepth = 6

// FromAPI finds products in a JSON answer of a site's own design: objects that
// have a name or SKU, and a price or stock, under the field names in common use.
func FromAPI(body []byte) []Listing {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return nil
	}
	return findListings(document, 0)
}

func findListings(value any, depth int) []Listing {
	var members []any
	switch value := value.(type) {
	case []any:
		members = value
	case map[string]any:
		if listing, ok := readListing(foldKeys(value)); ok {
			return []Listing{listing}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members = append(members, value[key])
		}
	}
	if depth == maxAPIDepth {
		return nil
	}
	var listings []Listing
	for _, member := range members {
		listings = append(listings, findListings(member, depth+1)...)
	}
	return listings
}

// fields is a JSON object whose keys are folded, so that in_stock and inStock are one.
type fields map[string]any

func foldKeys(object map[string]any) fields {
	folded := fields{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		folded[fold(key)] = object[key]
	}
	return folded
}

func (f fields) text(names ...string) string {
	for _, name := range names {
		if text := scalar(f[name]); text != "" {
			return text
		}
	}
	return ""
}

func scalar(value any) string {
	switch value.(type) {
	case string, json.Number, float64, bool:
		return fmt.Sprint(value)
	}
	return ""
}

func readListing(f fields) (Listing, bool) {
	listing := Listing{ID: f.text("sku", "id", "productid"), Name: f.text("name", "title"), URL: f.text("url", "link", "permalink")}
	price, code := f.text("price"), f.text("currency", "pricecurrency", "currencycode")
	if nested, ok := f["price"].(map[string]any); ok {
		money := foldKeys(nested)
		price, code = money.text("amount", "value"), cmp.Or(money.text("currency", "currencycode"), code)
	}
	amount, written := SplitMoney(price)
	if SameCurrency(strings.ToUpper(code), written) {
		written = cmp.Or(code, written)
	}
	listing.SetPrice(Price, amount, written)
	listing.SetPrice(Price, FromMinorUnits(f.text("pricecents", "priceminor"), code), code)

	listing.Set(Availability, string(ParseAvailability(f.text("availability", "stockstatus"))))
	switch count := f.text("instock", "available", "stock", "inventory", "inventoryquantity", "stockquantity"); {
	case count == "false" || count == "0" || strings.HasPrefix(count, "-"):
		listing.Set(Availability, string(NoneOnHand))
	case count == "true" || count != "" && strings.Trim(count, "0123456789") == "":
		listing.Set(Availability, string(Orderable))
	default:
		listing.Set(Availability, string(ParseAvailability(count)))
	}
	if listing.Values == nil || listing.Name == "" && f.text("sku") == "" {
		return Listing{}, false
	}
	listing.Set(ReturnDays, f.text("returndays", "merchantreturndays"))
	amount, written = SplitMoney(f.text("shippingprice", "shippingrate"))
	listing.SetPrice(ShippingPrice, amount, cmp.Or(written, code))
	for _, name := range Specifications {
		listing.Set(name, f.text(string(name)))
	}
	listing.Set("color", f.text("colour"))
	for _, group := range []string{"specifications", "specs", "attributes"} {
		nested, _ := f[group].(map[string]any)
		listing.SetSpecifications(nested)
	}
	return listing, true
}

// SetSpecifications records the scalar members of a JSON object.
func (l *Listing) SetSpecifications(object map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		l.SetSpecification(name, scalar(object[name]))
	}
}
