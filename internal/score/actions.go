package score

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolschema"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// action is something that an agent can invoke.
type action struct {
	via    channel
	name   string
	writes bool
	// tellsStock is set for a reading tool whose description speaks of stock.
	tellsStock bool
	// method and path are an HTTP operation's; path may hold {placeholders}.
	method, path string
	problems     []toolschema.Problem
}

type channel string

const (
	viaWebMCP  channel = "WebMCP tool"
	viaMCP     channel = "MCP tool"
	viaOpenAPI channel = "API operation"
	viaUCP     channel = "UCP operation"
)

func (a action) String() string { return fmt.Sprintf("%s %s", a.via, a.name) }

// actions lists the site's tools and operations. Journeys add the tools of pages outside the sample.
func (s *site) actions(j *journeys) []action {
	var actions []action
	known, falseHints := map[string]bool{}, j.falseHints()
	add := func(via channel, tool evidence.Tool) {
		if via == viaWebMCP && slices.Contains(falseHints, tool.Name) {
			tool.ReadOnly = false
		}
		schema, _ := json.Marshal(tool.InputSchema) // compacts it
		// Pages may give one name different definitions, and each is judged.
		if key := fmt.Sprint(via, tool.Name, tool.Description, tool.ReadOnly, string(schema)); !known[key] {
			known[key] = true
			problems := append(toolschema.LintName(tool.Name), toolschema.Lint(tool.Description, tool.InputSchema)...)
			actions = append(actions, action{via: via, name: tool.Name, writes: !tool.ReadOnly, tellsStock: tool.ReadOnly && mentionsStock(tool.Name+tool.Description), problems: problems})
		}
	}
	for _, p := range s.readable {
		if p.Rendering != nil {
			for _, tool := range p.Rendering.Tools {
				add(viaWebMCP, tool)
			}
		}
	}
	for _, tool := range j.tools() {
		add(viaWebMCP, tool)
	}
	for _, server := range s.MCP {
		for _, tool := range server.Tools {
			add(viaMCP, tool)
		}
	}
	for _, hit := range s.openapi.hits {
		base := basePath(hit.FinalURL, cmp.Or(hit.value.Server, "/"))
		for _, operation := range hit.value.Operations {
			if name := operation.Method + " " + operation.Path; !known[base+name] {
				known[base+name] = true
				actions = append(actions, action{
					via: viaOpenAPI, name: name, writes: operation.Writes(), method: operation.Method, path: base + operation.Path,
					problems: toolschema.Lint(operation.Description, operation.Input),
				})
			}
		}
	}
	return append(actions, s.ucpActions()...)
}

// ucpActions has one action for each capability, whose inputs the protocol itself defines.
func (s *site) ucpActions() []action {
	profile, _ := s.profile()
	base := basePath(s.URL, profile.Service("rest").Endpoint)
	commits := map[string]string{ucp.Checkout: "/checkout-sessions/{id}/complete", ucp.Cart: "/carts"}
	var actions []action
	for _, capability := range profile.Capabilities {
		path, writes := commits[capability]
		actions = append(actions, action{via: viaUCP, name: capability, writes: writes, method: "POST", path: base + path})
	}
	return actions
}

func basePath(document, server string) string {
	address := webpage.Resolve(document, server)
	return strings.TrimSuffix(strings.TrimPrefix(address, webpage.Origin(address)), "/")
}

func countActions(actions []action) string {
	var parts []string
	for _, via := range []channel{viaWebMCP, viaMCP, viaOpenAPI, viaUCP} {
		if names := namesOf(actions, via); len(names) > 0 {
			parts = append(parts, state.Count(len(names), string(via)))
		}
	}
	return strings.Join(parts, ", ")
}

func namesOf(actions []action, via channel) []string {
	var names []string
	for _, a := range actions {
		if a.via == via {
			names = append(names, a.name)
		}
	}
	return distinct(names)
}

const offerTools = "Register WebMCP tools for the main tasks, or publish an MCP server, an OpenAPI document or a UCP profile."

func (s *site) discovery(actions []action) Finding {
	t := tally{checked: len(actions), gaps: s.actionGaps()}
	for _, a := range actions {
		for _, problem := range a.problems {
			// Constraints and examples are question 2's higher bar.
			if problem.Rule != toolschema.NoConstraint && problem.Rule != toolschema.NoExample {
				t.faults.add("%s: %s", a, problem.Message)
			}
		}
		if slices.ContainsFunc(a.problems, func(p toolschema.Problem) bool { return p.Rule.Breaks() }) {
			t.failed++
		}
	}
	for _, hit := range s.ucp.hits {
		for _, problem := range hit.value.Problems {
			t.faults.add("UCP profile: %s", problem)
		}
	}
	switch {
	case len(actions) > 0 || len(t.gaps) > 0:
	case slices.ContainsFunc(s.card.hits, hasSkills):
		return found(method.Partial, "an agent card lists skills, which have no input schemas").fixedBy(offerTools)
	default:
		return found(method.Fail, "no tool or operation can be discovered").with(t.faults).fixedBy(offerTools)
	}
	return t.graded(countActions(actions)+", all with valid, described inputs", "some inputs are invalid, untyped or undescribed",
		"Give each tool a description and a valid schema in which every input has a type and a description.")
}

// capabilities answers question 1.
func (s *site) capabilities(actions []action) Finding {
	var declared lines
	if len(actions) > 0 {
		declared.add("%s", countActions(actions))
	}
	if slices.ContainsFunc(s.card.hits, hasSkills) {
		declared.add("an A2A agent card")
	}
	if len(s.llms.hits) > 0 {
		declared.add("llms.txt")
	}
	if len(declared) > 0 {
		return found(method.Pass, "declared: %s", strings.Join(declared, ", "))
	}
	if gaps := slices.Concat(s.actionGaps(), s.card.gaps, s.llms.gaps); len(gaps) > 0 {
		return found(method.Unknown, "no declaration was found, but not every place could be checked").with(gaps)
	}
	return found(method.Fail, "nothing declares what the site can do: it has no manifest and no tool").with(s.ucp.absent, s.card.absent, s.llms.absent, s.openapi.absent).
		fixedBy(offerTools)
}

// inputs answers question 2.
func (s *site) inputs(actions []action) Finding {
	t := tally{checked: len(actions), gaps: s.actionGaps()}
	if len(actions) == 0 && len(t.gaps) == 0 {
		return found(method.Fail, "no action has an input schema; llms.txt and agent cards have none").fixedBy(offerTools)
	}
	incomplete := 0
	for _, a := range actions {
		var messages []string
		for _, problem := range a.problems {
			if problem.Rule != toolschema.NoDescription && problem.Rule != toolschema.BadName {
				messages = append(messages, problem.Message)
			}
		}
		if messages != nil {
			incomplete++
			t.faults.add("%s: %s", a, strings.Join(messages, "; "))
		}
	}
	return t.strict("every input has a type, constraints and an example", fmt.Sprintf("inputs are not fully documented for %d of %s", incomplete, state.Count(len(actions), "action")),
		`Give every input a type, its limits (enum, pattern, format, length or range) and "examples".`)
}
