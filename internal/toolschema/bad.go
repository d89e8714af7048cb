package toolschema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// BadInputs derives up to limit ways of getting one thing wrong in a tool's
// valid input, and returns the fields of those that it left out. Each field gets
// its first before any gets a second. Properties that spared admits are left alone.
//
// Every one is checked against the schema: an unknown id fits it, and the rest do not.
// A format is the exception, since validation takes it for a remark.
func (s *Schema) BadInputs(tool string, valid json.RawMessage, spared func(name string, value any) bool, limit int) (probes []evidence.Probe, leftOut []string, err error) {
	compiled, input, err := s.accept(valid)
	if err != nil {
		return nil, nil, err
	}
	w := spoiler{tool: tool, spared: spared}
	flaws := w.flaws(s.Field, input)
	// A check takes time in proportion to the input, so fruitless ones are bounded too.
	checks := 8 * limit
	for _, f := range flaws {
		if len(probes) == limit || checks <= 0 {
			leftOut = append(leftOut, f.Field)
			continue
		}
		for _, value := range f.values {
			checks--
			value := f.within(value)
			if fits := compiled.Validate(replaced(input, f.Path, value)) == nil; fits == (f.Kind == evidence.UnknownID) || f.Kind == evidence.OffFormat {
				if value != (removed{}) {
					f.Value, _ = json.Marshal(value) // it holds only decoded JSON and finite numbers
				}
				probes = append(probes, f.Probe)
				break
			}
		}
	}
	if w.visited > maxFields {
		leftOut = append(leftOut, fmt.Sprintf("every field past the first %d", maxFields))
	}
	return probes, leftOut, nil
}

// accept compiles the schema, and decodes input that fits it.
func (s *Schema) accept(valid json.RawMessage) (*jsonschema.Schema, any, error) {
	compiled, err := s.compile()
	if err != nil {
		return nil, nil, err
	}
	input, err := jsonschema.UnmarshalJSON(bytes.NewReader(valid))
	if err != nil {
		return nil, nil, err
	}
	return compiled, input, briefly(compiled.Validate(input))
}

// Spoil returns valid input with a probe's one change made.
func Spoil(valid json.RawMessage, probe evidence.Probe) (json.RawMessage, error) {
	if probe.Kind == evidence.Control {
		return valid, nil
	}
	input, err := jsonschema.UnmarshalJSON(bytes.NewReader(valid))
	if err != nil {
		return nil, err
	}
	var value any = removed{}
	if probe.Value != nil {
		value = probe.Value
	}
	return json.Marshal(replaced(input, probe.Path, value))
}

// removed stands for no value at all.
type removed struct{}

// replaced copies only the containers on the path.
func replaced(document any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch container := document.(type) {
	case map[string]any:
		container = maps.Clone(container)
		if container[path[0]] = replaced(container[path[0]], path[1:], value); container[path[0]] == (removed{}) {
			delete(container, path[0])
		}
		return container
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(container) {
			container = slices.Clone(container)
			container[i] = replaced(container[i], path[1:], value)
		}
		return container
	}
	return document
}

// flaw is a probe whose value is yet to be chosen: the first that the schema agrees is wrong.
type flaw struct {
	evidence.Probe
	values []any
	// within puts a value into the optional parents that the valid input lacks.
	within func(any) any
	rank   int // among the flaws of its field
	depth  int
}

type spoiler struct {
	tool    string
	spared  func(name string, value any) bool
	visited int
	// keepsValid makes its changes variants instead.
	keepsValid bool
}

func unchanged(value any) any { return value }

// flaws returns every change to an input, each field's first ahead of any field's second.
func (w *spoiler) flaws(root Field, input any) []flaw {
	flaws := w.members(root, input, "", "", 0)
	slices.SortStableFunc(flaws, func(a, b flaw) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.depth, b.depth)) })
	return flaws
}

// members returns the flaws of what an object or array holds.
func (w *spoiler) members(f Field, value any, name, label string, depth int) (flaws []flaw) {
	switch container := value.(type) {
	case map[string]any:
		required := map[string]bool{}
		for _, name := range f.Required() {
			required[name] = true
		}
		for _, name := range f.Names() {
			if w.visited++; w.visited > maxFields {
				break
			}
			member, given := container[name]
			property := f.Property(name)
			if !given {
				member = new(builder).value(property, name, depth+1)
			}
			if w.spared(name, member) {
				continue
			}
			found := w.field(property, member, name, strings.TrimPrefix(label+"."+name, "."), required[name], given, depth+1)
			flaws = append(flaws, under(name, found, member, given)...)
		}
	case []any:
		if len(container) > 0 && f.Has("items") {
			flaws = under("0", w.field(f.Items(), container[0], name, label+"[]", false, true, depth+1), container[0], true)
		}
	}
	return flaws
}

// under moves a member's flaws to its container. A member that was not given is sent whole.
func under(key string, flaws []flaw, member any, given bool) []flaw {
	for i, f := range flaws {
		if given {
			flaws[i].Path = append([]string{key}, f.Path...)
			continue
		}
		flaws[i].Path, flaws[i].within = []string{key}, func(value any) any { return replaced(member, f.Path, f.within(value)) }
	}
	return flaws
}

func (w *spoiler) field(f Field, value any, name, label string, required, given bool, depth int) (flaws []flaw) {
	if w.keepsValid {
		return w.variants(f, value, name, label, given, depth)
	}
	if choices := f.Choices(); len(choices) > 0 && !f.Has("properties") {
		f = f.narrowed(choices[0])
	}
	add := func(kind evidence.ProbeKind, fault string, values ...any) {
		probe := evidence.Probe{Kind: kind, Field: label, Fault: fault}
		flaws = append(flaws, flaw{Probe: probe, values: values, within: unchanged, rank: len(flaws), depth: depth})
	}
	if required && !f.Has("default") {
		add(evidence.MissingField, "is missing", removed{})
	}
	if f.Has("enum", "const") {
		add(evidence.OutsideEnum, "is not one of its allowed values", f.outsiders()...)
	} else if w.refersToRecord(name, f) {
		add(evidence.UnknownID, "names nothing that exists", f.unknownIDs(name)...)
	}
	for _, limit := range f.limits() {
		// Sites commonly take an empty optional text for an absent one.
		if limit.past != "" || required {
			add(evidence.OutsideRange, limit.fault, limit.past)
		}
	}
	// No site could fairly convert these, as it could "2" to a number.
	switch kind := f.Type(); kind {
	case "":
	case "string", "array":
		add(evidence.WrongType, "is not of type "+kind, map[string]any{"wrong": "type"})
	default:
		add(evidence.WrongType, "is not of type "+kind, "wrong type")
	}
	if f.Type() == "integer" {
		add(evidence.WrongType, "is not a whole number", f.exampleNumber()+0.5)
	}
	if f.Has("pattern") {
		length := f.length("minLength", "maxLength", 3)
		add(evidence.OffPattern, "does not match its pattern", strings.Repeat("!", length), strings.Repeat("x", length), strings.Repeat("0", length), strings.Repeat(" ", length))
	} else if format := f.text("format"); slices.Contains(strictFormats, format) && f.Type() == "string" && !f.Has("enum", "const") {
		add(evidence.OffFormat, "is not of format "+format, "not valid!")
	}
	if values := f.offStep(); values != nil {
		add(evidence.OffStep, fmt.Sprint("is not a multiple of ", f.Keywords["multipleOf"]), values...)
	}
	if f.Keywords["uniqueItems"] == true {
		item := new(builder).value(f.Items(), name, depth+1)
		add(evidence.Duplicate, "holds an item twice", slices.Repeat([]any{item}, max(2, f.length("minItems", "maxItems", 2))))
	}
	if depth < maxDepth {
		flaws = append(flaws, w.members(f, value, name, label, depth)...)
	}
	return flaws
}

// strictFormats are those under which no site could fairly take plain words.
var strictFormats = []string{"date", "date-time", "time", "duration", "email", "uri", "url", "uuid", "hostname", "ipv4", "ipv6"}

// offStep returns numbers between the multiples that a field allows. They keep to its
// type and bounds, so that refusing one shows that the step itself is checked.
func (f Field) offStep() (values []any) {
	step, ok := f.Number("multipleOf")
	if !ok || step <= 0 {
		return nil
	}
	by := step / 2
	if f.Type() == "integer" {
		by = 1
	}
	example := f.exampleNumber()
	low, high := f.bounds()
	for _, number := range []float64{example + by, example - by} {
		inside := math.Abs(number) < 1<<53 && low <= number && number <= high
		// An integer's step of 1 leaves nothing between.
		if inside && (f.Type() != "integer" || math.Mod(1, step) != 0) {
			values = append(values, number)
		}
	}
	return values
}

func (f Field) outsiders() []any {
	var numbers []float64
	for _, allowed := range append(slices.Clip(f.list("enum")), f.Keywords["const"]) {
		if written, ok := allowed.(json.Number); ok {
			if number, err := written.Float64(); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	if numbers != nil {
		return []any{math.Floor(slices.Max(numbers)) + 1}
	}
	return []any{"not-in-the-list"}
}

// limit is a bound on a field, with the nearest plain value past it.
type limit struct {
	fault string
	past  any
}

func (f Field) limits() (limits []limit) {
	step, stepped := f.Number("multipleOf")
	if !stepped || step <= 0 {
		step = 1
	}
	for _, side := range []struct {
		keyword, fault string
		by             float64
	}{
		{"maximum", "is above its maximum of", step}, {"minimum", "is below its minimum of", -step},
		{"exclusiveMaximum", "is not below", 0}, {"exclusiveMinimum", "is not above", 0},
	} {
		// A page's numbers are doubles, which cannot tell huge neighbours apart.
		if bound, ok := f.Number(side.keyword); ok && math.Abs(bound+side.by) < 1<<53 {
			limits = append(limits, limit{fmt.Sprint(side.fault, " ", f.Keywords[side.keyword]), bound + side.by})
		}
	}
	text := func(n int) any { return strings.Repeat("x", n) }
	list := func(n int) any { return slices.Repeat([]any{new(builder).value(f.Items(), "", maxDepth/2)}, n) }
	for _, side := range []struct {
		keyword, fault string
		by, most       float64
		build          func(int) any
	}{
		{"maxLength", "is longer than its maxLength of", 1, 1 << 16, text}, {"minLength", "is shorter than its minLength of", -1, 1 << 16, text},
		{"maxItems", "is longer than its maxItems of", 1, 256, list}, {"minItems", "is shorter than its minItems of", -1, 256, list},
	} {
		if bound, ok := f.Number(side.keyword); ok && bound+side.by >= 0 && bound <= side.most {
			limits = append(limits, limit{fmt.Sprint(side.fault, " ", f.Keywords[side.keyword]), side.build(int(bound + side.by))})
		}
	}
	return limits
}
