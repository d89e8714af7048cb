package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/model"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/steps"
)

// The actions that are not steps.
const (
	snapshotAction = "snapshot"
	askAction      = "ask_user"
	finishAction   = "finish"
)

// offered are the steps that an agent may use, with a name for each placeholder.
// Uploading is left out: it would let an agent send the project's files away.
var offered = []struct {
	name, pattern string
	parameters    []string
}{
	{"open", "I open {url}", []string{"url"}},
	{"click", "I click {locator}", []string{"target"}},
	{"double_click", "I double-click {locator}", []string{"target"}},
	{"hover", "I hover over {locator}", []string{"target"}},
	{"fill", "I fill {field} with {string}", []string{"target", "text"}},
	{"type", "I type {string} into {field}", []string{"text", "target"}},
	{"select", "I select {string} in {field}", []string{"option", "target"}},
	{"check", "I check {field}", []string{"target"}},
	{"uncheck", "I uncheck {field}", []string{"target"}},
	{"press", "I press {string}", []string{"key"}},
	{"switch_tab", "I switch to tab {string}", []string{"title"}},
	{"close_tab", "I close the tab", nil},
	{"reload", "I reload the page", nil},
	{"back", "I go back", nil},
	{"call_tool", "I call tool {string} [with {json}]", []string{"name", "input"}},
}

// action is a step, offered to an agent as a tool.
type action struct {
	model.Tool
	step       *steps.Step
	pattern    *pattern.Pattern
	parameters []string
}

// surface is all that an agent can do.
type surface []action

func newSurface() surface {
	var all surface
	table := steps.Table()
	for _, offer := range offered {
		step := &table[slices.IndexFunc(table, func(s steps.Step) bool { return s.Pattern == offer.pattern })]
		parsed, _ := pattern.Parse(step.Pattern) // the table's own tests check it
		var properties []property
		for i, name := range offer.parameters {
			properties = append(properties, propertyFor(name, parsed.Types[i]))
		}
		description := step.Doc
		if step.Has(steps.CallsTool) {
			description = "Calls one of the tools that the page offers, and waits for its answer."
		}
		all = append(all, action{tool(offer.name, description, properties...), step, parsed, offer.parameters})
	}
	return append(all,
		action{Tool: tool(snapshotAction, "Shows the page again, or another part of a long one.", property{"part", "integer", "Counted from 1.", true})},
		action{Tool: tool(askAction, "Hands the site's request for confirmation to the user, and waits for the answer.")},
		action{Tool: tool(finishAction, "Ends your work.", property{"answer", "string", "Where the goal is to find something out: that value, and no other words.", true})})
}

type property struct {
	name, kind, description string
	optional                bool
}

func propertyFor(name string, placeholder pattern.Type) property {
	switch placeholder {
	case pattern.Locator, pattern.Field:
		return property{name, "string", `As the page lists it: ROLE "NAME"`, false}
	case pattern.JSON:
		return property{name, "object", "As the tool's schema describes it.", true}
	}
	return property{name: name, kind: "string"}
}

func tool(name, description string, properties ...property) model.Tool {
	type field struct {
		Type        string `json:"type"`
		Description string `json:"description,omitempty"`
	}
	schema := struct {
		Type       string           `json:"type"`
		Properties map[string]field `json:"properties"`
		Required   []string         `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]field{}}
	for _, p := range properties {
		if schema.Properties[p.name] = (field{p.kind, p.description}); !p.optional {
			schema.Required = append(schema.Required, p.name)
		}
	}
	encoded, _ := json.Marshal(schema)
	return model.Tool{Name: name, Description: description, Schema: encoded}
}

// withoutTools is the surface of the before arm.
func (s surface) withoutTools() surface {
	return slices.DeleteFunc(slices.Clone(s), func(a action) bool { return a.step != nil && a.step.Has(steps.CallsTool) })
}

func (s surface) tools() (tools []model.Tool) {
	for _, a := range s {
		tools = append(tools, a.Tool)
	}
	return tools
}

type arguments map[string]json.RawMessage

func parseArguments(text string) (parsed arguments, err error) {
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &parsed) != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	return parsed, nil
}

// text takes a number as it is written: models often send 2 for "2".
func (a arguments) text(name string) (text string, given bool) {
	raw := bytes.TrimSpace(a[name])
	if len(raw) == 0 || strings.ContainsRune("n{[", rune(raw[0])) {
		return "", false
	}
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return text, true
}

// sentence spells the step that some arguments ask for, and reads it as a journey's would be read,
// except that ${…} stays text: expanding it would hand the agent the run's secrets.
func (a action) sentence(given arguments) (string, steps.Args, error) {
	rest, sentence := strings.NewReplacer("[", "", "]", "").Replace(a.step.Pattern), ""
	for i, name := range a.parameters {
		kind := a.pattern.Types[i]
		spelled, err := spell(given, name, kind)
		if err != nil {
			return "", steps.Args{}, err
		}
		before, after, _ := strings.Cut(rest, "{"+string(kind)+"}")
		sentence, rest = sentence+before+spelled, after
	}
	sentence += rest
	values, matches, err := a.pattern.Match(pattern.NewSentence(sentence))
	if err == nil && !matches {
		err = diag.New(`the target must be a role and a quoted name, as the page lists them: button "Save"`)
	}
	return sentence, steps.Args{Values: values}, err
}

func spell(given arguments, name string, kind pattern.Type) (string, error) {
	text, isText := given.text(name)
	if kind == pattern.JSON {
		if !isText {
			text = string(given[name])
		}
		var compact bytes.Buffer
		if text == "" || text == "null" {
			return "{}", nil
		} else if json.Compact(&compact, []byte(text)) != nil || compact.Bytes()[0] != '{' {
			return "", fmt.Errorf("%q must be a JSON object", name)
		}
		return compact.String(), nil
	}
	switch {
	case !isText:
		return "", fmt.Errorf("%q is required, as a string", name)
	case kind == pattern.Locator || kind == pattern.Field:
		return strings.TrimSpace(text), nil
	case name == "key":
		return pattern.Quote(text), browser.CheckKey(text)
	}
	return pattern.Quote(text), nil
}
