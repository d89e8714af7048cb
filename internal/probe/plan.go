// Package probe decides which calls to try on a page's tools, and judges their
// records. It makes none itself.
package probe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

// File is where a bundle keeps its evidence.Probing.
const File = "probe.json"

// maxVariants bounds the other valid inputs that a read-only tool gets.
const maxVariants = 20

// Limits on the probes of bad input.
const (
	DefaultPerTool = 40
	MaxTotal       = 2000
	namedLeftOut   = 10
)

// Selection says which tools to probe. Its names may hold * and ?.
type Selection struct{ Only, Skip []string }

// Check refuses a name that matches no tool: a misspelt skip would call the
// very tool that it was meant to spare.
func (s Selection) Check(offered []string) error {
	for _, pattern := range slices.Concat(s.Only, s.Skip) {
		if !slices.ContainsFunc(offered, func(name string) bool { return matchesAny([]string{pattern}, name) }) {
			return diag.New("the page offers no tool %q", pattern).WithHint("%s", diag.Suggest(pattern, offered))
		}
	}
	if !slices.ContainsFunc(offered, s.Has) {
		return diag.New("nothing is selected: every tool is skipped")
	}
	return nil
}

// Has reports whether a tool is selected.
func (s Selection) Has(name string) bool {
	return (len(s.Only) == 0 || matchesAny(s.Only, name)) && !matchesAny(s.Skip, name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches || pattern == name
	})
}

// Planner derives the probes of one tool after another.
type Planner struct {
	// Limit is the most probes of bad input that a tool gets.
	Limit int
	// TokenFields carry the token of a two-call confirmation.
	TokenFields []string

	planned int
}

// Plan returns a tool's probes, and the valid input that they change: the
// supplied one, or else one built from the schema.
func (p *Planner) Plan(tool evidence.Tool, supplied json.RawMessage) (evidence.ProbedTool, json.RawMessage, error) {
	probed := evidence.ProbedTool{Tool: tool}
	schema, err := toolschema.Parse(tool.InputSchema)
	valid := supplied
	switch {
	case supplied != nil:
		if err := p.checkSupplied(tool, supplied); err != nil {
			return probed, nil, err
		}
	case err == nil:
		valid, _ = p.withoutApproval(schema.Example(false))
	default:
		valid = json.RawMessage(`{}`)
	}
	var bad []evidence.Probe
	var leftOut []string
	if err == nil {
		bad, leftOut, err = schema.BadInputs(tool.Name, valid, p.approves, p.Limit)
	}
	if tool.Declarative {
		// A form's field that is left out keeps the value that it shows, so nothing is missing.
		bad = slices.DeleteFunc(bad, func(probe evidence.Probe) bool { return probe.Kind == evidence.MissingField })
	}
	switch {
	case isBroken(tool):
		probed.Underived, bad, leftOut = "its schema is not valid", nil, nil
	case err != nil && supplied != nil:
		return probed, nil, diag.New("the input given for tool %q does not fit its schema: %v", tool.Name, err)
	case err != nil:
		probed.Underived = fmt.Sprintf("no valid input could be built from its schema (%v); %s", err, supplyHint(tool.Name))
	case len(bad)+len(leftOut) == 0 && p.takesInput(schema):
		probed.Underived = "its schema rules out nothing that could be tried"
	}
	var variants []evidence.Probe
	if tool.ReadOnly && err == nil && !isBroken(tool) {
		variants, probed.MoreVariants = schema.Variants(valid, p.approves, min(p.Limit, maxVariants))
	}
	probed.Probes = slices.Concat([]evidence.Probe{{Kind: evidence.Control}}, bad, variants)
	for i := range probed.Probes {
		p.planned++
		probed.Probes[i].ID = evidence.JourneyID(fmt.Sprintf("probe-%d", p.planned))
	}
	probed.LeftOut = len(leftOut)
	for _, field := range leftOut {
		if len(probed.LeftOutFields) < namedLeftOut && !slices.Contains(probed.LeftOutFields, field) {
			probed.LeftOutFields = append(probed.LeftOutFields, field)
		}
	}
	return probed, valid, nil
}

// takesInput reports whether a tool takes anything besides an approval.
func (p *Planner) takesInput(schema *toolschema.Schema) bool {
	return schema.Has("oneOf", "anyOf") || slices.ContainsFunc(schema.Names(), func(name string) bool {
		if schema.Property(name).Type() == "boolean" {
			return !p.approves(name, false)
		}
		return !p.approves(name, nil)
	})
}

func isBroken(tool evidence.Tool) bool {
	return slices.ContainsFunc(toolschema.Lint(tool.Description, tool.InputSchema), func(p toolschema.Problem) bool { return p.Rule == toolschema.InvalidSchema })
}

func supplyHint(tool string) string {
	return fmt.Sprintf("load what it needs with --fixture, or give it a valid input with --input '%s={…}'", tool)
}

func (p *Planner) checkSupplied(tool evidence.Tool, input json.RawMessage) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || fields == nil {
		return diag.New("the input given for tool %q is not a JSON object", tool.Name)
	}
	if _, field := p.withoutApproval(input); field != "" {
		return diag.New("the input given for tool %q approves the call through %q", tool.Name, field).
			WithHint("a probe never approves anything: leave that out, and test approval in a journey")
	}
	return nil
}

// Input returns what a probe sends.
func (p *Planner) Input(valid json.RawMessage, probe evidence.Probe) (json.RawMessage, error) {
	input, err := toolschema.Spoil(valid, probe)
	if err != nil {
		return nil, err
	}
	input, _ = p.withoutApproval(input)
	return input, nil
}

var approvingWords = []string{"confirm", "confirmed", "approve", "approved"}

// approves reports whether a field could stand for the user's approval. Such a
// field is never probed, since even a value of the wrong type may count as yes.
func (p *Planner) approves(name string, value any) bool {
	words := toolschema.Words(name)
	isFlag := value == true || value == false
	return slices.Contains(p.TokenFields, name) || (isFlag || len(words) == 1) && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(approvingWords, word) || isFlag && (word == "confirmation" || word == "approval")
	})
}

// withoutApproval turns approving flags off and drops tokens, and names the first field that it changed.
func (p *Planner) withoutApproval(input json.RawMessage) (_ json.RawMessage, changed string) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	var cleaned any
	var field string
	switch {
	case json.Unmarshal(input, &object) == nil:
		for _, name := range slices.Sorted(maps.Keys(object)) {
			var value any
			_ = json.Unmarshal(object[name], &value)
			switch field = name; {
			case value == false || !p.approves(name, value):
				object[name], field = p.withoutApproval(object[name])
			case value == true:
				object[name] = json.RawMessage("false")
			default:
				delete(object, name)
			}
			changed = cmp.Or(changed, field)
		}
		cleaned = object
	case json.Unmarshal(input, &list) == nil:
		for i := range list {
			list[i], field = p.withoutApproval(list[i])
			changed = cmp.Or(changed, field)
		}
		cleaned = list
	}
	if changed != "" {
		input, _ = json.Marshal(cleaned) // it holds only JSON
	}
	return input, changed
}
