package catalog

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

const (
	dollars = "USD CAD AUD NZD HKD SGD TWD MXN BRL ARS CLP COP UYU DOP CUP CUC NIO BOB PHP MOP CVE TOP WST " +
		"BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD ZWL"
	yen = "JPY CNY"
)

// signs lists the currencies that each sign, in upper case, may stand for.
var signs = map[string]string{
	"$": dollars, "＄": dollars, "¥": yen, "￥": yen, "円": "JPY", "元": "CNY TWD HKD MOP",
	"£": "GBP EGP FKP GIP LBP SDG SHP SSP SYP", "KR": "DKK ISK NOK SEK", "₩": "KRW KPW", "₨": "INR LKR MUR NPR PKR SCR", "₡": "CRC SVC",
	"€": "EUR", "ZŁ": "PLN", "KČ": "CZK", "₹": "INR", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP",
	"₴": "UAH", "₦": "NGN", "₸": "KZT", "₾": "GEL", "₼": "AZN", "₵": "GHS", "₲": "PYG", "₮": "MNT", "₭": "LAK", "৳": "BDT", "֏": "AMD",
	"US$": "USD", "CA$": "CAD", "C$": "CAD NIO", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL",
}

// IsCurrency reports whether code is in ISO 4217.
func IsCurrency(code string) bool {
	_, err := currency.ParseISO(code)
	return err == nil && code == strings.ToUpper(code)
}

// ReadCurrency reads what is written before and after an amount. It returns an
// ISO code, a sign that several currencies share, or "" if neither side tells.
func ReadCurrency(before, after string) string {
	read := ""
	for _, unit := range strings.Fields(strings.ToUpper(before + " " + after)) {
		unit = strings.TrimSuffix(unit, ".")
		if code := strings.TrimSuffix(unit, "$"); IsCurrency(code) {
			return code
		}
		if codes := signs[unit]; len(codes) == 3 {
			read = codes
		} else if codes != "" && read == "" {
			read = unit
		}
	}
	return read
}

// SameCurrency reports whether two codes or signs may stand for one currency. A missing one contradicts nothing.
func SameCurrency(a, b string) bool {
	meanings := func(unit string) []string { return append(strings.Fields(signs[unit]), unit) }
	return a == "" || b == "" || slices.ContainsFunc(meanings(a), func(code string) bool { return slices.Contains(meanings(b), code) })
}
