package catalog

import (
	"strings"
	"unicode"
)

// ParseAmount returns a plain decimal number in its one canonical form, with
// at least two decimals. Floats are never involved.
func ParseAmount(text string) (string, bool) {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" {
		return "", false
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	fraction = strings.TrimRight(fraction, "0")
	return whole + "." + fraction + "00"[min(2, len(fraction)):], true
}

// FromMinorUnits turns cents, or whatever the currency has, into a decimal number.
func FromMinorUnits(minor, code string) string {
	// ISO 4217's exponents; CLDR's, in x/text, are those of everyday use and differ.
	scale := 2
	switch strings.ToUpper(code) {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF":
		scale = 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		scale = 3
	}
	if minor == "" {
		return ""
	}
	padded := strings.Repeat("0", scale) + minor
	return padded[:len(padded)-scale] + "." + padded[len(padded)-scale:]
}

// ParseWritten reads a number as people write it: 1,299.00, 1.299,00 or 1 299.
// A lone separator before exactly three digits groups thousands.
func ParseWritten(text string) (string, bool) {
	text = without(text, " \u00a0\u202f'’")
	last := strings.LastIndexAny(text, ".,")
	mixed := strings.Contains(text, ".") && strings.Contains(text, ",")
	if last < 0 || len(text)-last == 4 && !mixed && text[:last] != "0" {
		return ParseAmount(without(text, ".,"))
	}
	return ParseAmount(without(text[:last], ".,") + "." + text[last+1:])
}

func without(text, characters string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return -1
		}
		return r
	}, text)
}

// SplitMoney reads "15.00 USD" or "$15", in either order and with a decimal comma. Its unit is as ReadCurrency gives it.
func SplitMoney(text string) (amount, unit string) {
	number := strings.TrimFunc(text, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Sc, unicode.White_Space) })
	amount, ok := ParseAmount(number)
	if !ok {
		amount, _ = ParseWritten(number)
	}
	before, after, _ := strings.Cut(text, number)
	return amount, ReadCurrency(before, after)
}
