package journey

import (
	"slices"

	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/vars"
	"github.com/journeyproof/journeyproof/steps"
)

// Expand returns the step's arguments with each ${…} replaced and escaped for
// its place. The step has already matched, so no value can make it another.
func (s *Step) Expand(scope *vars.Scope) (steps.Args, error) {
	args := pattern.Args{Values: slices.Clone(s.Args.Values), DocString: s.Args.DocString}
	for i := range args.Values {
		args.Values[i].Targets = slices.Clone(args.Values[i].Targets)
	}
	for _, row := range s.Args.Table {
		args.Table = append(args.Table, slices.Clone(row))
	}
	for _, template := range templates(&args) {
		expanded, err := template.expand(scope)
		if err != nil {
			return steps.Args{}, err
		}
		*template.text = expanded
	}
	return steps.Args(args), nil
}

// template is a text in which ${…} is replaced.
type template struct {
	text *string
	kind pattern.Type
}

const cssSelector pattern.Type = pattern.ByCSS

// templates leaves out the names of oracles, fixtures and the like, which lint must be able to check.
func templates(args *pattern.Args) []template {
	found := []template{{&args.DocString, pattern.String}}
	for i := range args.Values {
		value := &args.Values[i]
		if value.Given && slices.Contains([]pattern.Type{pattern.String, pattern.URL, pattern.JSON, pattern.JSONPath}, value.Type) {
			found = append(found, template{&value.Text, value.Type})
		}
		for j := range value.Targets {
			kind := pattern.String
			if value.Targets[j].By == pattern.ByCSS {
				kind = cssSelector
			}
			found = append(found, template{&value.Targets[j].Text, kind})
		}
	}
	for _, row := range args.Table {
		for i := range row {
			found = append(found, template{&row[i], pattern.String})
		}
	}
	return found
}

func (t template) expand(scope *vars.Scope) (string, error) {
	switch t.kind {
	case pattern.URL:
		return scope.URL(*t.text)
	case pattern.JSONPath:
		return scope.JSONPath(*t.text)
	case cssSelector:
		return scope.CSS(*t.text)
	case pattern.JSON:
		expanded, err := scope.JSON(*t.text)
		return string(expanded), err
	}
	return scope.Text(*t.text)
}
