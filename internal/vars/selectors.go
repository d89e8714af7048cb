package vars

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
)

// CSS expands a selector. Hexadecimal escapes serve in names and in strings alike.
func (s *Scope) CSS(text string) (string, error) {
	return expand(text, s.Value, func(before, value string, _ []Part) (string, error) {
		// Digits are left alone in :nth-child(…), but cannot start a name.
		number := strings.HasSuffix(before, "(") && strings.Trim(value, "0123456789") == ""
		var out strings.Builder
		for i, r := range value {
			if unicode.IsLetter(r) || r == '_' || unicode.IsDigit(r) && (i > 0 || number) {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, `\%x `, r)
			}
		}
		return out.String(), nil
	})
}

// JSONPath expands a query by JSON's rule, in either kind of quotes.
func (s *Scope) JSONPath(text string) (string, error) { return expandJSONPath(text, s.Value) }

// SampleJSONPath returns a query as it might be once its references have values.
func SampleJSONPath(text string) (string, error) {
	return expandJSONPath(text, func(Ref) (string, error) { return "0", nil })
}

func expandJSONPath(text string, valueOf func(Ref) (string, error)) (string, error) {
	scanned, quote := 0, byte(0)
	return expand(text, valueOf, func(before, value string, _ []Part) (string, error) {
		for ; scanned < len(before); scanned++ {
			switch c := before[scanned]; {
			case c == '\\':
				scanned++
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			}
		}
		if quote == 0 && IsNumber(value) {
			return value, nil
		}
		quoted, err := json.Marshal(value)
		if quote == 0 {
			return string(quoted), err
		}
		inner := string(quoted[1 : len(quoted)-1])
		if quote == '\'' {
			inner = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(inner)
		}
		return inner, err
	})
}
