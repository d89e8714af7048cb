package toolschema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Problem is one way in which a tool leaves an agent guessing.
type Problem struct {
	Rule Rule `json:"rule"`
	// Field is the input concerned, such as "address.zip" or "items[]"; empty for the tool itself.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Rule names a kind of problem.
type Rule string

// The rules.
const (
	InvalidSchema   Rule = "invalid_schema"
	UnknownRequired Rule = "unknown_required"
	BadName         Rule = "bad_name"
	NoDescription   Rule = "no_description"
	NoType          Rule = "no_type"
	NoConstraint    Rule = "no_constraint"
	NoExample       Rule = "no_example"
)

// Breaks reports whether the rule means that the schema is wrong, not just incomplete.
func (r Rule) Breaks() bool { return r == InvalidSchema || r == UnknownRequired }

// LintName checks a name against what MCP and WebMCP allow.
func LintName(name string) []Problem {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789_-."
	if name != "" && len(name) <= 128 && strings.Trim(strings.ToLower(name), allowed) == "" {
		return nil
	}
	return []Problem{{BadName, "", "the name is not one that clients accept", "use 1 to 128 letters, digits, underscores, hyphens and dots"}}
}

// Lint checks a tool's description and input schema.
func Lint(description string, raw json.RawMessage) []Problem {
	var l linter
	if len(strings.Fields(description)) < 2 && len(description) < 16 {
		l.report(NoDescription, "", "the description does not say what the tool does", "say what it does, when to use it and what it returns")
	}
	schema, err := Parse(raw)
	if err == nil {
		_, err = schema.compile()
	}
	if err == nil && schema.Has("type") && schema.Type() != "object" {
		err = fmt.Errorf("its type is %q, but input is always an object", schema.Type())
	}
	if err != nil {
		l.report(InvalidSchema, "", "the input schema is not valid: "+err.Error(), "make it a self-contained JSON Schema of type object")
		return l.problems
	}
	l.properties(schema.Field, "", nil, 0)
	return l.problems
}

type linter struct {
	problems []Problem
	visited  int
}

func (l *linter) report(rule Rule, field, message, fix string) {
	l.problems = append(l.problems, Problem{rule, field, message, fix})
}

// properties checks an object's members. shown holds the examples of it that enclosing schemas give.
func (l *linter) properties(f Field, prefix string, shown []any, depth int) {
	names := f.Names()
	for _, name := range f.Required() {
		if _, declared := slices.BinarySearch(names, name); !declared && !f.Has("oneOf", "anyOf", "patternProperties") {
			l.report(UnknownRequired, prefix+name, fmt.Sprintf("%q is required but not among the properties", prefix+name), "declare it, or drop it from required")
		}
	}
	for _, name := range names {
		var own []any
		for _, example := range slices.Concat(shown, f.examples()) {
			if object, _ := example.(map[string]any); object[name] != nil {
				own = append(own, object[name])
			}
		}
		property := f.Property(name)
		if !property.Has("x-defined-elsewhere") && property.text("description") == "" && property.text("title") == "" {
			l.report(NoDescription, prefix+name, fmt.Sprintf("%q has no description", prefix+name), "say what the value means and where to get it")
		}
		l.field(property, prefix+name, own, depth+1)
	}
}

func (l *linter) field(f Field, path string, shown []any, depth int) {
	if l.visited++; depth > maxDepth || l.visited > maxFields || f.Has("x-defined-elsewhere", "enum", "const") {
		return
	}
	shown = slices.Concat(shown, f.examples())
	if choices := f.Choices(); len(choices) > 0 && !f.Has("properties") {
		for _, choice := range choices {
			l.field(f.narrowed(choice), path, shown, depth+1)
		}
		return
	}
	switch f.Type() {
	case "boolean", "null":
		return
	case "":
		l.report(NoType, path, fmt.Sprintf("%q has no type", path), `add "type"`)
		return
	case "array":
		var members []any
		for _, example := range shown {
			list, _ := example.([]any)
			members = append(members, list...)
		}
		if !f.Has("prefixItems") {
			l.field(f.Items(), path+"[]", members, depth+1)
		}
		return
	case "object":
		if f.Has("properties") {
			l.properties(f, path+".", shown, depth)
			return
		}
	}
	if !f.constrained() {
		l.report(NoConstraint, path, fmt.Sprintf("%q accepts any %s", path, f.Type()), "add the limits that the site enforces: enum, pattern, format, a length or a range")
	}
	if len(shown) == 0 && !mentionsExample(f.text("description")) {
		l.report(NoExample, path, fmt.Sprintf("%q has no example", path), `add "examples", or "e.g. …" to its description`)
	}
}

// narrowed is the field where one of its alternatives holds.
func (f Field) narrowed(choice Field) Field {
	for key, value := range f.Keywords {
		if key != "oneOf" && key != "anyOf" && !choice.Has(key) {
			choice.Keywords[key] = value
		}
	}
	return choice
}

func (f Field) constrained() bool {
	if f.Type() == "object" {
		return f.Has("patternProperties", "propertyNames") || f.object("additionalProperties") != nil
	}
	return f.Has("pattern", "format", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
}

func (f Field) examples() []any {
	examples := slices.Clone(f.list("examples"))
	for _, keyword := range []string{"example", "default"} {
		if value := f.Keywords[keyword]; value != nil && value != "" {
			examples = append(examples, value)
		}
	}
	return examples
}

// mentionsExample accepts prose, which is all that a declarative form's attributes can hold.
func mentionsExample(description string) bool {
	description = strings.ToLower(description)
	return slices.ContainsFunc([]string{"e.g.", "for example", "example:", "such as"}, func(phrase string) bool {
		return strings.Contains(description, phrase)
	})
}
