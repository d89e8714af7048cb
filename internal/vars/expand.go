package vars

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// placer spells a value for its place, given the output so far and the parts to come.
type placer func(before, value string, rest []Part) (string, error)

func expand(text string, valueOf func(Ref) (string, error), place placer) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	parts, err := Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for i, part := range parts {
		if part.Ref != nil {
			value, err := valueOf(*part.Ref)
			if err != nil {
				return "", err
			}
			if part.Text, err = place(out.String(), value, parts[i+1:]); err != nil {
				return "", err
			}
		}
		out.WriteString(part.Text)
	}
	return out.String(), nil
}

// Text replaces references with their values as they are.
func (s *Scope) Text(text string) (string, error) {
	return expand(text, s.Value, func(_, value string, _ []Part) (string, error) { return value, nil })
}

// Map applies Text to each value of a map, and returns a new one.
func (s *Scope) Map(texts map[string]string) (map[string]string, error) {
	expanded := make(map[string]string, len(texts))
	for key, text := range texts {
		var err error
		if expanded[key], err = s.Text(text); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// List applies Text to each item of a list, and returns a new one.
func (s *Scope) List(texts []string) ([]string, error) {
	var expanded []string
	for _, text := range texts {
		item, err := s.Text(text)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, item)
	}
	return expanded, nil
}

// URL escapes each value for the part of the URL it lands in. A reference at
// the very start is itself a URL, and is not escaped.
func (s *Scope) URL(text string) (string, error) { return expand(text, s.Value, placeInURL) }

func placeInURL(before, value string, rest []Part) (string, error) {
	escaped := strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	_, authority, absolute := strings.Cut(before, "://")
	switch {
	case before == "":
		return value, nil
	case strings.ContainsAny(before, "?#"):
		return escaped, nil
	case absolute && !strings.Contains(authority, "/"):
		if inUserInfo(rest) {
			return escaped, nil
		}
		return strings.NewReplacer("%3A", ":", "%5B", "[", "%5D", "]").Replace(escaped), nil
	case (value == "." || value == "..") && strings.HasSuffix(before, "/"):
		// Browsers resolve dot segments even when they are escaped.
		return "", diag.New("the value %q cannot be part of a URL's path", value)
	}
	return url.PathEscape(value), nil
}

func inUserInfo(rest []Part) bool {
	for _, part := range rest {
		if i := strings.IndexAny(part.Text, "@/?#"); i >= 0 {
			return part.Text[i] == '@'
		}
	}
	return false
}

// JSON expands a JSON template. Within a string a value is escaped; outside
// one, a number stays a number and anything else becomes a string.
func (s *Scope) JSON(text string) (json.RawMessage, error) { return expandJSON(text, s.Value) }

// CheckJSON reports whether text will be JSON once its references have values.
func CheckJSON(text string) error {
	_, err := expandJSON(text, func(Ref) (string, error) { return "x", nil })
	return err
}

func expandJSON(text string, valueOf func(Ref) (string, error)) (json.RawMessage, error) {
	scanned, inString := 0, false
	expanded, err := expand(text, valueOf, func(before, value string, _ []Part) (string, error) {
		for ; scanned < len(before); scanned++ {
			switch before[scanned] {
			case '\\':
				scanned++
			case '"':
				inString = !inString
			}
		}
		if scanned > len(before) {
			return "", diag.New("invalid JSON: a backslash stands before a reference").WithHint(`write \\ for a backslash; %s`, literalHint)
		}
		if !inString && IsNumber(value) {
			return value, nil
		}
		quoted, err := json.Marshal(value)
		if inString {
			quoted = quoted[1 : len(quoted)-1]
		}
		return string(quoted), err
	})
	if err != nil {
		return nil, err
	}
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(expanded), &raw); err != nil {
		return nil, diag.New("invalid JSON: %v", err)
	}
	return raw, nil
}

// IsNumber reports whether text is a number as JSON writes them.
func IsNumber(text string) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	return text != "" && (text[0] == '-' || digit(text[0])) && digit(text[len(text)-1]) && json.Valid([]byte(text))
}
