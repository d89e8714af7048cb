package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Integration is one technology's card. It earns no points.
type Integration struct {
	ID    string           `json:"id"`
	Name  string           `json:"name"`
	State IntegrationState `json:"state"`
	// Scope says what was tested or seen.
	Scope   string   `json:"scope"`
	Details []string `json:"details,omitempty"`
}

// IntegrationState is one of the methodology's five.
type IntegrationState string

// The states of a card.
const (
	Verified      IntegrationState = "verified"
	Detected      IntegrationState = "detected"
	NotDetected   IntegrationState = "not_detected"
	NotApplicable IntegrationState = "not_applicable"
	NotTested     IntegrationState = "not_tested"
)

// card words a look-up: seen describes what was found, if anything was.
func card(id, name string, seen, gaps, absent lines) Integration {
	switch {
	case len(seen) > 0:
		return Integration{id, name, Detected, seen[0], Finding{}.with(seen[1:]).Details}
	case len(gaps) > 0:
		return Integration{id, name, NotTested, gaps[0], nil}
	case len(absent) > 0:
		return Integration{id, name, NotDetected, absent[0], nil}
	}
	return Integration{id, name, NotDetected, "none is declared", nil}
}

func (s *site) integrations(actions []action, j *journeys, g *grading, structuredData Finding) []Integration {
	var tools, servers, profiles, agents, apis, summaries, feeds, markup lines
	if names := namesOf(actions, viaWebMCP); len(names) > 0 {
		tools.add("%s; none completed a verified journey", state.Count(len(names), "tool"))
	}
	for _, server := range s.MCP {
		if server.Failure == "" {
			servers.add("%s lists %s (revision %s); none was called", s.short(server.Endpoint), state.Count(len(server.Tools), "tool"), server.Protocol)
		}
	}
	for _, hit := range s.ucp.hits {
		profiles.add("a profile of version %s is published; no purchase was made through it", hit.value.Version)
		profiles = slices.Concat(profiles, hit.value.Capabilities, hit.value.Problems)
		if hit.FinalURL != hit.URL || !strings.HasPrefix(hit.URL, "https:") {
			profiles.add("platforms require the profile to be served over HTTPS, without a redirect")
		}
	}
	for _, hit := range s.card.hits {
		agents.add("%s lists %s", s.short(hit.URL), state.Count(len(hit.value.Skills), "skill"))
		agents = append(agents, hit.value.Problems...)
	}
	for _, hit := range s.openapi.hits {
		apis.add("%s describes %s", s.short(hit.URL), state.Count(len(hit.value.Operations), "operation"))
	}
	for _, hit := range s.llms.hits {
		summaries.add("%s has %s", s.short(hit.URL), state.Count(len(hit.value.Links), "link"))
	}
	for _, hit := range s.feeds.hits {
		feeds.add("%s lists %s", s.short(hit.URL), state.Count(len(hit.value), "product"))
	}
	if slices.ContainsFunc(s.readable, func(p *page) bool { return len(p.data.Nodes) > 0 }) {
		markup.add("%s", structuredData.Reason)
	}
	cards := []Integration{
		j.verifyWebMCP(card("webmcp", "WebMCP", tools, s.webMCPGaps(), lines{"no sampled page registers a tool"})),
		card("mcp", "MCP server", servers, s.mcpGaps(), nil),
		card("ucp", "UCP", profiles, s.ucp.gaps, s.ucp.absent),
		{"google_channel", "Google channel approval", NotTested, "only Google can confirm it; a UCP profile does not imply it", nil},
		card("a2a", "A2A agent card", agents, s.card.gaps, s.card.absent),
		card("openapi", "OpenAPI", apis, s.openapi.gaps, s.openapi.absent),
		card("llms_txt", "llms.txt", summaries, s.llms.gaps, s.llms.absent),
		card("feed", "Product feed", feeds, s.feeds.gaps, s.feeds.absent),
		card("schema_org", "schema.org", markup, s.unseen(), lines{"no sampled page has any"}),
	}
	for i := range cards {
		c := &cards[i]
		if c.ID == "schema_org" && structuredData.State == method.Pass {
			c.State = Verified
		}
		if excluded := g.accept(g.Integrations[c.ID]); excluded.State == method.NotApplicable && (c.State == NotDetected || c.State == NotTested) {
			c.State, c.Scope, c.Details = NotApplicable, excluded.Reason, []string{excluded.Basis}
		}
	}
	return cards
}

func (j *journeys) verifyWebMCP(c Integration) Integration {
	var tools, clients []string
	for _, a := range j.byAgent() {
		for _, made := range a.calls {
			if made.verified && a.failed == 0 {
				tools, clients = append(tools, made.tool), append(clients, a.client)
			}
		}
	}
	if tools = distinct(tools); len(tools) > 0 {
		c.State, c.Details = Verified, slices.Sorted(slices.Values(tools))
		c.Scope = fmt.Sprintf("%s passed against an oracle in %s (%s)", state.Count(len(tools), "tool"), strings.Join(distinct(clients), ", "), j.basis)
	}
	return c
}
