// Package toolschema judges a tool's description and input schema, and builds input from the schema.
package toolschema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Limits on a schema. Those of real tools are a few kilobytes and a few levels deep.
const (
	maxBytes  = 1 << 20
	maxDepth  = 16
	maxFields = 10_000
)

// Field is a view of one subschema, with local references and allOf folded in.
type Field struct {
	// Keywords are as written; numbers are json.Number.
	Keywords map[string]any
	root     map[string]any
}

// Schema is a tool's input schema.
type Schema struct {
	Field
}

// Parse reads a schema without judging it. A tool with none takes an empty object.
func Parse(raw json.RawMessage) (*Schema, error) {
	if len(raw) > maxBytes {
		return nil, errors.New("the input schema is larger than 1 MiB")
	}
	if len(raw) == 0 || string(raw) == "null" {
		raw = []byte(`{"type":"object"}`)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	root, ok := document.(map[string]any)
	if err != nil || !ok {
		return nil, errors.New("the input schema is not a JSON object")
	}
	return &Schema{Field{root: root}.child(root)}, nil
}

// Validate says how input breaks the schema. Patterns that only JavaScript can run are taken to match.
func (s *Schema) Validate(input json.RawMessage) error {
	_, _, err := s.accept(input)
	return err
}

func (s *Schema) compile() (*jsonschema.Schema, error) {
	const address = "tool:input"
	compiler := jsonschema.NewCompiler()
	// Schemas come from pages, and the default loader would read local files.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(address, s.root); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, briefly(invalid.Err)
	}
	return compiled, err
}

// briefly keeps one innermost cause of a validation error, chosen the same way each time.
func briefly(err error) error {
	cause, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	for len(cause.Causes) > 0 {
		cause = slices.MinFunc(cause.Causes, func(a, b *jsonschema.ValidationError) int {
			return cmp.Or(slices.Compare(a.InstanceLocation, b.InstanceLocation), cmp.Compare(len(b.Causes), len(a.Causes)), cmp.Compare(a.Error(), b.Error()))
		})
	}
	return errors.New(cause.Error())
}

type unrunnablePattern string

func (p unrunnablePattern) String() string          { return string(p) }
func (p unrunnablePattern) MatchString(string) bool { return true }

func compilePattern(pattern string) (jsonschema.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	javaScriptOnly := []syntax.ErrorCode{syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidEscape, syntax.ErrInvalidRepeatSize, syntax.ErrInvalidCharRange}
	if fault, ok := errors.AsType[*syntax.Error](err); ok && slices.Contains(javaScriptOnly, fault.Code) {
		return unrunnablePattern(pattern), nil
	}
	return compiled, err
}

func (f Field) child(schema any) Field {
	merged := Field{Keywords: map[string]any{}, root: f.root}
	pending := []any{schema}
	for i := 0; i < len(pending) && i < 64; i++ {
		keywords, _ := pending[i].(map[string]any)
		for key, value := range keywords {
			switch key {
			case "$ref":
				pending = append(pending, f.lookUp(fmt.Sprint(value)))
			case "properties":
				added, _ := value.(map[string]any)
				all := map[string]any{}
				maps.Copy(all, added)
				maps.Copy(all, merged.object(key))
				merged.Keywords[key] = all
			case "required":
				added, _ := value.([]any)
				merged.Keywords[key] = slices.Concat(merged.list(key), added)
			default:
				if !merged.Has(key) {
					merged.Keywords[key] = value
				}
			}
		}
		parts, _ := keywords["allOf"].([]any)
		pending = append(pending, parts...)
	}
	return merged
}

func (f Field) lookUp(reference string) any {
	pointer, local := strings.CutPrefix(reference, "#")
	if !local {
		return nil
	}
	current := f.root
	for _, token := range strings.Split(pointer, "/")[1:] {
		current, _ = current[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")].(map[string]any)
	}
	return current
}

// Has reports whether the field has any of the keywords.
func (f Field) Has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		_, ok := f.Keywords[keyword]
		return ok
	})
}

// Type returns the declared type other than null, or "".
func (f Field) Type() string {
	for _, name := range f.list("type") {
		if name, ok := name.(string); ok && name != "null" {
			return name
		}
	}
	return f.text("type")
}

// Names returns the names of an object's properties, sorted.
func (f Field) Names() []string { return slices.Sorted(maps.Keys(f.object("properties"))) }

// Property returns one of an object's properties.
func (f Field) Property(name string) Field { return f.child(f.object("properties")[name]) }

// Items returns the schema of an array's members.
func (f Field) Items() Field { return f.child(f.Keywords["items"]) }

// Required returns the names of an object's required properties.
func (f Field) Required() []string {
	var names []string
	for _, name := range f.list("required") {
		if name, ok := name.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Choices returns the alternatives of oneOf or anyOf, other than null.
func (f Field) Choices() []Field {
	var choices []Field
	for _, schema := range slices.Concat(f.list("oneOf"), f.list("anyOf")) {
		if choice := f.child(schema); choice.Type() != "null" {
			choices = append(choices, choice)
		}
	}
	return choices
}

// Number returns a numeric keyword such as minimum.
func (f Field) Number(keyword string) (float64, bool) {
	written, _ := f.Keywords[keyword].(json.Number)
	number, err := written.Float64()
	return number, err == nil
}

func (f Field) text(keyword string) string {
	value, _ := f.Keywords[keyword].(string)
	return value
}

func (f Field) list(keyword string) []any {
	value, _ := f.Keywords[keyword].([]any)
	return value
}

func (f Field) object(keyword string) map[string]any {
	value, _ := f.Keywords[keyword].(map[string]any)
	return value
}
