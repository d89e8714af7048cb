// Package catalog puts what different sources say of a product into one form,
// so that they can be compared.
package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// Attribute names one comparable fact about a product.
type Attribute string

// The attributes that are not specifications.
const (
	Price         Attribute = "price"
	Availability  Attribute = "availability"
	ShippingPrice Attribute = "shipping price"
	ReturnDays    Attribute = "return days"
)

// Specifications are those that schema.org and merchant feeds name alike.
var Specifications = []Attribute{"brand", "color", "condition", "gtin", "material", "mpn", "pattern", "size", "weight"}

// Listing is what one source says of one product.
type Listing struct {
	ID, Name, URL string
	Values        map[Attribute]string
}

// Set records a value, unless it is empty or the attribute has one.
func (l *Listing) Set(attribute Attribute, value string) {
	if value = strings.TrimSpace(value); value == "" || l.Values[attribute] != "" {
		return
	}
	if l.Values == nil {
		l.Values = map[Attribute]string{}
	}
	l.Values[attribute] = value
}

// SetPrice records an amount of money, if it is a plain number.
func (l *Listing) SetPrice(attribute Attribute, amount, currency string) {
	if exact, ok := ParseAmount(amount); ok {
		l.Set(attribute, exact+" "+strings.ToUpper(currency))
	}
}

// SetSpecification records a value under a name that the site chose.
func (l *Listing) SetSpecification(name, value string) {
	attribute := SpecificationName(name)
	if attribute != "" && !slices.Contains([]Attribute{Price, Availability, ShippingPrice, ReturnDays}, attribute) {
		l.Set(attribute, value)
	}
}

// SpecificationName folds the spellings of one label.
func SpecificationName(label string) Attribute {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return Attribute(strings.ReplaceAll(strings.Join(words, " "), "colour", "color"))
}

// Agree reports whether two sources' values for an attribute mean the same.
func Agree(attribute Attribute, a, b string) bool {
	switch attribute {
	case Price, ShippingPrice:
		amountA, currencyA, _ := strings.Cut(a, " ")
		amountB, currencyB, _ := strings.Cut(b, " ")
		return amountA == amountB && SameCurrency(currencyA, currencyB)
	case Availability:
		return Stock(a).agrees(Stock(b))
	case "gtin":
		return strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0")
	case "condition":
		return strings.TrimSuffix(fold(a), "condition") == strings.TrimSuffix(fold(b), "condition")
	}
	numberA, unitA, okA := measure(a)
	numberB, unitB, okB := measure(b)
	if okA && okB {
		return numberA == numberB && (unitA == unitB || unitA == "" || unitB == "")
	}
	return fold(a) == fold(b)
}

// measure splits "1.70 litres" into a canonical number and unit.
func measure(value string) (number, unit string, ok bool) {
	end := strings.IndexFunc(value+" ", func(r rune) bool { return r != '.' && (r < '0' || r > '9') })
	if number, ok = ParseAmount(value[:end]); !ok {
		return "", "", false
	}
	unit = fold(value[end:])
	for _, spellings := range units {
		if slices.Contains(spellings, unit) {
			return number, spellings[0], true
		}
	}
	return number, unit, true
}

// units lists each symbol with its UN/CEFACT code and its words.
var units = [][]string{
	{"kg", "kgm", "kilogram", "kilograms"}, {"g", "grm", "gram", "grams"}, {"lb", "lbr", "lbs", "pound", "pounds"}, {"oz", "onz", "ounce", "ounces"},
	{"l", "ltr", "litre", "litres", "liter", "liters"}, {"ml", "mlt"}, {"cm", "cmt"}, {"mm", "mmt"}, {"m", "mtr"}, {"in", "inh", "inch", "inches"},
	{"w", "wtt", "watt", "watts"},
}

// fold keeps a text's letters and digits, in lower case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Stock is a product's availability.
type Stock string

// The availabilities. Orderable and NoneOnHand come from a source that has only a count, or yes and no.
const (
	InStock    Stock = "in stock"
	OutOfStock Stock = "out of stock"
	PreOrder   Stock = "pre-order"
	BackOrder  Stock = "back-order"
	Orderable  Stock = "available"
	NoneOnHand Stock = "none on hand"
)

// ParseAvailability reads schema.org's, feeds' and UCP's words. It returns "" for others.
func ParseAvailability(text string) Stock {
	switch fold(text[strings.LastIndexAny(text, "/:")+1:]) {
	case "instock", "limitedavailability", "onlineonly", "instoreonly", "madetoorder", "lowstock":
		return InStock
	case "outofstock", "soldout", "discontinued", "reserved", "unavailable":
		return OutOfStock
	case "preorder", "presale":
		return PreOrder
	case "backorder":
		return BackOrder
	case "available":
		return Orderable
	}
	return ""
}

func (s Stock) agrees(other Stock) bool {
	means := func(vague, exact Stock) bool {
		return vague == Orderable && exact != OutOfStock && exact != NoneOnHand || vague == NoneOnHand && exact != InStock && exact != Orderable
	}
	return s == other || means(s, other) || means(other, s)
}
