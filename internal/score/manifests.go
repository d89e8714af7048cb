package score

import (
	"errors"
	"slices"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/protocol/a2a"
	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/protocol/feed"
	"github.com/journeyproof/journeyproof/internal/protocol/llmstxt"
	"github.com/journeyproof/journeyproof/internal/protocol/openapi"
	"github.com/journeyproof/journeyproof/internal/protocol/ucp"
)

// manifests are the site's machine-readable declarations. A 200 counts for
// nothing until its body parses: many sites answer every path with a page.
type manifests struct {
	ucp     lookup[ucp.Profile]
	card    lookup[a2a.Card]
	llms    lookup[llmstxt.File]
	openapi lookup[openapi.Document]
	feeds   lookup[[]catalog.Listing]
	catalog lookup[[]catalog.Listing]
	api     lookup[[]catalog.Listing]
}

// lookup is the outcome of looking for one kind of resource.
type lookup[T any] struct {
	hits []hit[T]
	// absent says what was there instead. gaps are the look-ups that show nothing either way.
	absent, gaps lines
}

type hit[T any] struct {
	evidence.Exchange
	value T
}

func lookUp[T any](s *site, kind evidence.ResourceKind, parse func([]byte) (T, error)) lookup[T] {
	var l lookup[T]
	for _, resource := range s.resources(kind) {
		switch {
		case resource.Inaccessible() || resource.Status >= 500 || kind == evidence.UCPCatalog && !resource.OK() && !resource.Missing():
			l.gaps.add("%s", s.outcome(resource.Exchange))
		case !resource.OK():
			l.absent.add("%s", s.outcome(resource.Exchange))
		case resource.Truncated:
			l.gaps.add("%s is too large to read", s.short(resource.URL))
		default:
			if value, err := parse([]byte(resource.Body)); err != nil {
				l.absent.add("%s: %v", s.short(resource.URL), err)
			} else {
				l.hits = append(l.hits, hit[T]{resource.Exchange, value})
			}
		}
	}
	return l
}

func (s *site) readManifests() {
	s.manifests = manifests{
		ucp:     lookUp(s, evidence.UCPProfile, ucp.Parse),
		card:    lookUp(s, evidence.AgentCard, a2a.Parse),
		llms:    lookUp(s, evidence.LLMsText, llmstxt.Parse),
		openapi: lookUp(s, evidence.OpenAPIFile, openapi.Parse),
		catalog: lookUp(s, evidence.UCPCatalog, ucp.ParseCatalog),
		feeds: lookUp(s, evidence.ProductFeed, func(body []byte) ([]catalog.Listing, error) {
			return feed.Parse(body, s.GatheredAt)
		}),
		api: lookUp(s, evidence.ProductQuery, func(body []byte) ([]catalog.Listing, error) {
			if listings := catalog.FromAPI(body); listings != nil {
				return listings, nil
			}
			return nil, errors.New("no product with a price or stock")
		}),
	}
}

// profile returns the UCP profile, if there is one that an agent can use.
func (s *site) profile() (ucp.Profile, bool) {
	for _, hit := range s.ucp.hits {
		if len(hit.value.Services) > 0 && len(hit.value.Capabilities) > 0 {
			return hit.value, true
		}
	}
	return ucp.Profile{}, false
}

// webMCPGaps says where the browser could not have seen tools.
func (s *site) webMCPGaps() lines {
	gaps := s.unseen()
	if slices.ContainsFunc(s.readable, func(p *page) bool { return p.Rendering != nil && !p.Rendering.WebMCP }) {
		gaps.add("WebMCP was not tested: the browser lacks it, or the page is not a secure context (HTTPS or loopback)")
	}
	return gaps
}

func (s *site) mcpGaps() lines {
	var gaps lines
	for _, server := range s.MCP {
		if server.Failure != "" {
			gaps.add("MCP server %s could not be listed: %s", s.short(server.Endpoint), server.Failure)
		}
	}
	return gaps
}

// actionGaps says why the list of actions may be incomplete.
func (s *site) actionGaps() lines {
	gaps := slices.Concat(s.webMCPGaps(), s.mcpGaps(), s.ucp.gaps)
	if len(s.openapi.hits) == 0 {
		gaps = append(gaps, s.openapi.gaps...)
	}
	return gaps
}

func hasSkills(card hit[a2a.Card]) bool { return len(card.value.Skills) > 0 }
