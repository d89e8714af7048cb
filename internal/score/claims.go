package score

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// claims is what a page tells people about its product. Phrases are read in English.
type claims struct {
	prices, stock, returnDays []string
	// vague are phrases that stand where a price should.
	vague          []string
	specifications catalog.Listing
}

type claimPatterns struct{ price, codeAfter, stock, returns, vague *regexp.Regexp }

var patterns = sync.OnceValue(func() claimPatterns {
	const (
		space = `[ \x{a0}\x{202f}]?`
		// Only these codes narrow a sign: others, such as TOP and CUP, are words too.
		code   = `(?:USD|CAD|AUD|NZD|HKD|SGD|TWD|MXN|BRL|ARS|CLP|COP|JPY|CNY|GBP|EGP|DKK|ISK|NOK|SEK)`
		sign   = `(?:\b(?:US|CA?|AU?|NZ|HK|S|NT|MX|R)\$|\p{Sc})`
		number = `(\d{1,3}(?:[,.'\x{a0}\x{202f}]\d{3})+(?:[.,]\d{1,2})?|\d{1,3}(?: \d{3})+,\d\d|\d+(?:[.,]\d{1,3})?)`
	)
	return claimPatterns{
		price:     regexp.MustCompile(`(\b` + code + space + `\$|` + sign + `|\b[A-Z]{3}|\bkr\.?)` + space + number + `|` + number + space + `(` + sign + `|[A-Z]{3}\b|kr\b|zł|Kč|円|元)`),
		codeAfter: regexp.MustCompile(`^` + space + `(?:\p{Sc}|kr\.?)?` + space + `(` + code + `)\b(` + space + `\p{Sc}?\d)?`),
		stock:     regexp.MustCompile(`(?i)\b(?:(?:not|back) )?(?:in stock|out of stock|sold out|currently unavailable|pre-?order|back-?order)\b`),
		returns:   regexp.MustCompile(`(?i)\b(\d{1,3})[- ]days? (?:free )?(?:returns?\b|to return)|\breturn(?:s|ed)?\b[^.\n]{0,40}?\b(?:within|for) (\d{1,3}) days`),
		vague:     regexp.MustCompile(`(?i)\b(?:pric(?:e|es|ing) (?:is |are )?(?:available )?(?:up)?on (?:request|application)|(?:call|ask|contact us) for (?:a |the )?(?:price|pricing|quote)|(?:start(?:s|ing) (?:from|at)|price:? from) \p{Sc}? ?\d[\d.,]*)|(?m:^from \p{Sc} ?\d[\d.,]*)`),
	}
})

func readClaims(text string, shown *webpage.Page) claims {
	var c claims
	for line := range strings.Lines(text) {
		// The patterns are slow, and most lines have nothing for them.
		if lower := strings.ToLower(line); strings.ContainsAny(line, "0123456789") || slices.ContainsFunc(
			[]string{"stock", "sold", "unavailable", "order", "pric", "quote"}, func(word string) bool { return strings.Contains(lower, word) }) {
			c.readLine(line)
		}
	}
	for _, label := range shown.Find("dt, tr > th:first-child, tr > td:first-child").EachIter() {
		if value := label.Next(); value.Is("dd, td") && !value.Next().Is("td") {
			c.specifications.SetSpecification(label.Text(), strings.Join(strings.Fields(value.Text()), " "))
		}
	}
	return c
}

func (c *claims) readLine(line string) {
	for rest := line; ; {
		at := patterns().price.FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		unit, number := at[2:4], at[4:6]
		if at[2] < 0 {
			number, unit = at[6:8], at[8:10]
		}
		code, priced := currencyOf(rest[unit[0]:unit[1]], rest[number[1]:])
		if amount, ok := catalog.ParseWritten(rest[number[0]:number[1]]); ok && priced {
			c.prices = append(c.prices, strings.TrimSpace(amount+" "+code))
		}
		// A unit after one number may belong before the next, as in "2 $15".
		rest = rest[number[1]:]
	}
	for _, phrase := range patterns().stock.FindAllString(line, -1) {
		phrase = strings.NewReplacer("not in", "out of", "currently ", "").Replace(strings.ToLower(phrase))
		if stock := catalog.ParseAvailability(phrase); stock != "" {
			c.stock = append(c.stock, string(stock))
		}
	}
	for _, match := range patterns().returns.FindAllStringSubmatch(line, -1) {
		c.returnDays = append(c.returnDays, match[1]+match[2])
	}
	c.vague = append(c.vague, patterns().vague.FindAllString(line, -1)...)
}

// sells tells a page that offers something from one that merely mentions money.
func (p *page) sells() bool {
	if len(p.claims.prices) == 0 {
		return false
	}
	text := strings.ToLower(p.Rendering.Text)
	return len(p.claims.stock) > 0 || slices.ContainsFunc(
		[]string{"cart", "basket", "add to bag", "buy", "checkout", "order now", "book now", "per month", "/mo", "price", "pricing"},
		func(phrase string) bool { return strings.Contains(text, phrase) })
}

// currencyOf reads a price's unit, which a code that follows may narrow, as in "$40 CAD".
func currencyOf(unit, following string) (currency string, isMoney bool) {
	currency = catalog.ReadCurrency(unit, "")
	// A code with a number of its own begins the next price.
	if after := patterns().codeAfter.FindStringSubmatch(following); after != nil && after[2] == "" && currency != "" {
		switch {
		case catalog.SameCurrency(currency, after[1]):
			currency = after[1]
		case strings.HasSuffix(unit, "$") && catalog.SameCurrency("$", after[1]):
			// In "$11 USD $15 CAD", the code before the second price ends the first.
			currency = after[1]
		}
	}
	return currency, currency != "" || unit[0] < 'A' || unit[0] > 'Z'
}

// against returns what the page shows for an attribute: the value that agrees
// with the expected one if there is one, since a page shows other prices too.
func (c claims) against(attribute catalog.Attribute, expected string) string {
	shown := map[catalog.Attribute][]string{catalog.Price: c.prices, catalog.Availability: c.stock, catalog.ReturnDays: c.returnDays}[attribute]
	if expected == "" {
		return ""
	}
	if len(shown) == 0 {
		return c.specifications.Values[attribute]
	}
	// Failing that, the same amount in another currency is the likeliest counterpart.
	amount, _, _ := strings.Cut(expected, " ")
	for _, wanted := range []string{expected, amount} {
		if i := slices.IndexFunc(shown, func(value string) bool { return catalog.Agree(attribute, wanted, value) }); i >= 0 {
			return shown[i]
		}
	}
	return shown[0]
}
