package toolschema

import (
	"encoding/json"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxExampleLength bounds the strings and arrays that a schema can ask for.
const maxExampleLength = 4096

// Example builds input for the required properties, or for all of them: the
// schema's own examples where it has some, else plain values within its limits.
// Validate tells whether a schema asks for more than that.
func (s *Schema) Example(optional bool) json.RawMessage {
	b := builder{optional: optional}
	value, ok := b.value(s.Field, "", 0).(map[string]any)
	if !ok {
		value = map[string]any{}
	}
	encoded, _ := json.Marshal(value) // it holds only decoded JSON and finite numbers
	return encoded
}

type builder struct {
	optional bool
	built    int
}

func (b *builder) value(f Field, name string, depth int) any {
	if b.built++; depth > maxDepth || b.built > maxFields {
		return nil
	}
	if constant, ok := f.Keywords["const"]; ok {
		return constant
	}
	if given := slices.Concat(f.examples(), f.list("enum")); len(given) > 0 {
		// A form's select often starts with an empty placeholder.
		return given[max(0, slices.IndexFunc(given, func(value any) bool { return value != "" && value != nil }))]
	}
	if choices := f.Choices(); len(choices) > 0 && !f.Has("properties") {
		return b.value(f.narrowed(choices[0]), name, depth+1)
	}
	switch kind := f.Type(); {
	case kind == "object" || kind == "" && (depth == 0 || f.Has("properties")):
		names := f.Required()
		if b.optional && depth < 3 {
			names = append(names, f.Names()...)
		}
		object := map[string]any{}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			object[name] = b.value(f.Property(name), name, depth+1)
		}
		return object
	case kind == "array":
		members := make([]any, f.length("minItems", "maxItems", 1))
		for i := range members {
			members[i] = b.value(f.Items(), name, depth+1)
		}
		return members
	case kind == "integer" || kind == "number":
		return f.exampleNumber()
	case kind == "boolean":
		return false
	case kind == "null":
		return nil
	}
	return f.exampleText(name)
}

// length moves a preferred length into the field's bounds.
func (f Field) length(least, most string, preferred int) int {
	length := float64(preferred)
	if bound, ok := f.Number(least); ok {
		length = max(length, bound)
	}
	if bound, ok := f.Number(most); ok {
		length = min(length, bound)
	}
	return int(min(max(length, 0), maxExampleLength))
}

// bounds returns the least and the greatest number that a field allows.
func (f Field) bounds() (low, high float64) {
	low, high = -math.MaxFloat64, math.MaxFloat64
	if bound, ok := f.Number("minimum"); ok {
		low = bound
	}
	if bound, ok := f.Number("exclusiveMinimum"); ok {
		low = max(low, math.Nextafter(bound, high))
	}
	if bound, ok := f.Number("maximum"); ok {
		high = bound
	}
	if bound, ok := f.Number("exclusiveMaximum"); ok {
		high = min(high, math.Nextafter(bound, -math.MaxFloat64))
	}
	return low, high
}

func (f Field) exampleNumber() float64 {
	low, high := f.bounds()
	step, stepped := f.Number("multipleOf")
	if !stepped || step <= 0 {
		step = 1
	}
	number := min(math.Ceil(max(1, low)/step), math.Floor(high/step)) * step
	if number < low || math.IsInf(number, 0) {
		return low/2 + high/2
	}
	if rounded := math.Round(number*1e9) / 1e9; !math.IsInf(rounded, 0) {
		return rounded
	}
	return number
}

var formatExamples = map[string]string{
	"email": "user@example.com", "uri": "https://example.com/", "url": "https://example.com/", "hostname": "example.com",
	"date": "2030-01-15", "date-time": "2030-01-15T10:00:00Z", "time": "10:00:00Z", "duration": "P1D",
	"uuid": "00000000-0000-4000-8000-000000000000", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
}

func (f Field) exampleText(name string) string {
	if pattern, err := syntax.Parse(f.text("pattern"), syntax.Perl); err == nil && f.Has("pattern") {
		var text string
		// Open repeats grow until the text is long enough.
		for extra := 0; extra <= 256; extra++ {
			if text = matching(pattern, extra); utf8.RuneCountInString(text) >= f.length("minLength", "maxLength", 1) {
				break
			}
		}
		return text
	}
	if text, ok := formatExamples[f.text("format")]; ok {
		return text
	}
	text := "example"
	if strings.Contains(strings.ToLower(name), "email") {
		text = formatExamples["email"]
	}
	length := f.length("minLength", "maxLength", len(text))
	return (text + strings.Repeat("x", length))[:length]
}

// matching writes a text that the pattern matches, with up to extra more rounds of each repeat than it must.
func matching(pattern *syntax.Regexp, extra int) string {
	rounds := 0
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, plain := range "a1A-" {
			for bounds := range slices.Chunk(pattern.Rune, 2) {
				if bounds[0] <= plain && plain <= bounds[1] {
					return string(plain)
				}
			}
		}
		return string(pattern.Rune[:min(1, len(pattern.Rune))])
	case syntax.OpCapture, syntax.OpAlternate:
		return matching(pattern.Sub[0], extra)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range pattern.Sub {
			if text.Len() < maxExampleLength {
				text.WriteString(matching(part, extra))
			}
		}
		return text.String()
	case syntax.OpStar:
		rounds = extra
	case syntax.OpPlus:
		rounds = 1 + extra
	case syntax.OpRepeat:
		if rounds = pattern.Min + extra; pattern.Max >= 0 {
			rounds = min(rounds, pattern.Max)
		}
	}
	if rounds == 0 {
		return ""
	}
	once := matching(pattern.Sub[0], extra)
	return strings.Repeat(once, min(rounds, maxExampleLength/max(1, len(once))))
}
