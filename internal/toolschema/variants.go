package toolschema

import (
	"encoding/json"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Variants derives up to limit other valid inputs, each with one thing changed: another
// allowed value, the other boolean, or an optional field added. Each field gets its first
// before any gets a second. It reports whether there were more.
func (s *Schema) Variants(valid json.RawMessage, spared func(name string, value any) bool, limit int) (probes []evidence.Probe, more bool) {
	compiled, input, err := s.accept(valid)
	if err != nil {
		return nil, false
	}
	w := spoiler{spared: spared, keepsValid: true}
	control, _ := json.Marshal(input) // it and the rest hold only decoded JSON and finite numbers
	seen := map[string]bool{string(control): true}
	for checks, f := range w.flaws(s.Field, input) {
		// A check takes time in proportion to the input, so fruitless ones are bounded too.
		if checks > 8*limit {
			return probes, true
		}
		value := f.within(f.values[0])
		varied := replaced(input, f.Path, value)
		text, _ := json.Marshal(varied)
		if seen[string(text)] || compiled.Validate(varied) != nil {
			continue
		}
		if len(probes) == limit {
			return probes, true
		}
		seen[string(text)] = true
		f.Value, _ = json.Marshal(value)
		probes = append(probes, f.Probe)
	}
	return probes, w.visited > maxFields
}

// variants returns the changes to a field, and to what it holds, that should leave it valid.
func (w *spoiler) variants(f Field, value any, name, label string, given bool, depth int) (flaws []flaw) {
	values := f.alternatives(name, depth)
	if !given {
		values = append(values, value)
	}
	current, _ := json.Marshal(value)
	for _, other := range values {
		if text, _ := json.Marshal(other); !given || string(text) != string(current) {
			probe := evidence.Probe{Kind: evidence.Variant, Field: label, Fault: "is " + diag.Clip(string(text), 60)}
			flaws = append(flaws, flaw{Probe: probe, values: []any{other}, within: unchanged, rank: len(flaws), depth: depth})
		}
	}
	if choices := f.Choices(); len(choices) > 0 && !f.Has("properties") {
		f = f.narrowed(choices[0])
	}
	if depth < maxDepth {
		flaws = append(flaws, w.members(f, value, name, label, depth)...)
	}
	return flaws
}

// alternatives returns the values that a field's schema spells out, and one for each of its choices.
func (f Field) alternatives(name string, depth int) (values []any) {
	listed := func(f Field) []any {
		if f.Type() == "boolean" && !f.Has("enum") {
			return []any{true, false}
		}
		return f.list("enum")
	}
	values = append(values, listed(f)...)
	for _, choice := range f.Choices() {
		choice = f.narrowed(choice)
		values = append(append(values, listed(choice)...), new(builder).value(choice, name, depth))
	}
	return values
}
