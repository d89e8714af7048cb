package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/tidwall/gjson"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Equal compares a value as a user wrote it with the text of one that was
// observed. Decimals are compared exactly and by value (40 is 40.00, but 007 is
// not 7), true and false in any letter case, and JSON objects and arrays by content.
func Equal(expected, actual string) bool {
	if actual == "true" || actual == "false" {
		return strings.EqualFold(expected, actual)
	}
	return expected == actual || normalText(expected) == normalText(actual)
}

// normalText gives one spelling to texts that mean the same value.
func normalText(text string) string {
	if isDecimal(text) {
		return normalNumber(text)
	}
	if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
		return canonical(gjson.Parse(text), nil)
	}
	return text
}

// isDecimal leaves out leading zeros and exponents: 007 and 12e4 are codes.
func isDecimal(text string) bool {
	whole, fraction, dotted := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return isDigits(whole) && (whole == "0" || whole[0] != '0') && (!dotted || isDigits(fraction))
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// maxExponent keeps 1e999999999 from being written out.
const maxExponent = 400

// normalNumber writes a JSON number as its shortest plain decimal, losing no digit.
func normalNumber(number string) string {
	unsigned, negative := strings.CutPrefix(number, "-")
	if at := strings.IndexAny(unsigned, "eE"); at >= 0 {
		exponent, err := strconv.Atoi(unsigned[at+1:])
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return number
		}
		unsigned = shiftPoint(unsigned[:at], exponent)
	}
	if strings.Contains(unsigned, ".") {
		unsigned = strings.TrimSuffix(strings.TrimRight(unsigned, "0"), ".")
	}
	if negative && unsigned != "0" {
		return "-" + unsigned
	}
	return unsigned
}

func shiftPoint(decimal string, places int) string {
	whole, fraction, _ := strings.Cut(decimal, ".")
	padding := strings.Repeat("0", max(places, -places)+1)
	digits, point := padding+whole+fraction+padding, len(padding)+len(whole)+places
	return strings.TrimLeft(digits[:point-1], "0") + digits[point-1:point] + "." + digits[point:]
}

// textOf is a value as a user would write it in a step: strings lose their quotes.
func textOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return value.Str
	case value.Type == gjson.Number && !strings.ContainsAny(value.Raw, "eE"):
		return value.Raw
	default:
		return canonical(value, nil)
	}
}

// Lookup returns the text of what a JSONPath selects in a JSON document.
// Several values come back as a JSON array; none is an error.
func Lookup(document json.RawMessage, path string) (string, error) {
	decoded, err := decode(document)
	if err != nil {
		return "", fmt.Errorf("cannot look up %s: not JSON: %w", path, err)
	}
	query, err := parsePath(path)
	if err != nil {
		return "", err
	}
	text, found := selectText(decoded, query)
	if !found {
		return "", fmt.Errorf("%s selects nothing in %s", path, Brief(string(document)))
	}
	return text, nil
}

func parsePath(path string) (*jsonpath.Path, error) {
	query, err := jsonpath.Parse(path)
	if err != nil {
		return nil, fmt.Errorf("%q is not a JSONPath: %w", path, err)
	}
	return query, nil
}

func decode(document []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	return decoded, err
}

func selectText(document any, query *jsonpath.Path) (text string, found bool) {
	nodes := query.Select(document)
	if len(nodes) == 0 {
		return "", false
	}
	var selected any = nodes
	if len(nodes) == 1 {
		selected = nodes[0]
	}
	encoded, _ := json.Marshal(selected) // it was decoded from JSON
	return textOf(gjson.ParseBytes(encoded)), true
}

// Brief shortens a value to fit in a line of a message.
func Brief(text string) string { return diag.Clip(text, 200) }

// Count writes a number with its noun: "1 record", "2 records".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
