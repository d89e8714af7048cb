package checklist

import (
	"slices"
	"strings"
)

// hasNumber reports whether any run of digits in text, seen with what surrounds it, is of a kind.
// Regular expressions would cost more than the rest of the checks together.
func hasNumber(text string, is func(before, digits, after string) bool) bool {
	for start := 0; start < len(text); start++ {
		if !isDigit(text[start]) {
			continue
		}
		end := start
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if is(text[:start], text[start:end], text[end:]) {
			return true
		}
		start = end
	}
	return false
}

var months = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}

// isDate recognises a day by its year: 2027-01-31, 31/01/2027, 31 Jan 2027 or January 31, 2027.
func isDate(before, year, after string) bool {
	if len(year) != 4 || year[:2] != "19" && year[:2] != "20" {
		return false
	}
	if len(after) >= 6 && (after[0] == '-' || after[0] == '/') && after[3] == after[0] && isDay(after[1:3]) && isDay(after[4:6]) {
		return true
	}
	const longest = len(" September 30th, ")
	words := strings.FieldsFunc(before[max(0, len(before)-longest):], func(r rune) bool { return r == ' ' || r == ',' || r == '.' || r == '/' })
	if len(words) < 2 {
		return false
	}
	first, second := words[len(words)-2], words[len(words)-1]
	numeric := strings.HasSuffix(before, "/") || strings.HasSuffix(before, ".")
	return isDay(first) && (isMonth(second) || numeric && isDay(second)) || isMonth(first) && isDay(second)
}

func isDay(word string) bool {
	word = strings.TrimRight(word, "stndrh")
	return len(word) == 1 && isDigit(word[0]) || len(word) == 2 && '0' <= word[0] && word[0] <= '3' && isDigit(word[1])
}

func isMonth(word string) bool {
	word = strings.ToLower(word)
	return len(word) >= 3 && slices.ContainsFunc(months, func(month string) bool { return strings.HasPrefix(month, word) })
}

var currencies = []string{"$", "€", "£", "¥", "₹", "&euro;", "&pound;", "USD", "EUR", "GBP"}

func isPrice(before, _, after string) bool {
	before = strings.TrimSuffix(strings.TrimSuffix(before, " "), "&nbsp;")
	after = strings.TrimPrefix(strings.TrimPrefix(after, " "), "&nbsp;")
	return slices.ContainsFunc(currencies, func(sign string) bool {
		return strings.HasSuffix(before, sign) || strings.HasPrefix(after, sign) && !strings.HasPrefix(after, "EURO")
	})
}
