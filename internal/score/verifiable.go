package score

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
)

const sampleAnOffer = "If the site sells something, add a page with its offer to the sample."

// verifiable answers question 3. fromTools is what read-only tools answered in passing journeys.
func (s *site) verifiable(ps *products, actions []action, fromTools []catalog.Listing) Finding {
	t := tally{gaps: s.unseen()}
	acts, priced := false, ""
	for _, p := range s.readable {
		acts = acts || len(s.graph.Actions(p.data)) > 0
		if priced == "" && p.sells() {
			priced = p.name
		}
		for _, phrase := range p.claims.vague {
			// A page that lists many things may say "from" of a range whose own pages are exact.
			if len(p.offers) == 1 || !strings.ContainsAny(phrase, "0123456789") {
				t.faults.add("%s says %q", p.name, phrase)
			}
		}
	}
	for _, p := range ps.all {
		if p.offer != nil {
			t.checked++
			s.checkPrice(&t, p)
			s.checkStock(&t, p, actions, fromTools)
			if gaps := p.offer.ReturnGaps; len(gaps) > 0 {
				t.faults.add("%s: the return policy is not structured: no %s", p.label, strings.Join(distinct(gaps), ", "))
			}
			if gaps := p.offer.ShippingGaps; len(gaps) > 0 && p.offer.Goods {
				t.faults.add("%s: the shipping terms are not structured: no %s", p.label, strings.Join(distinct(gaps), ", "))
			}
		}
	}
	switch {
	case len(t.gaps) > 0 && t.checked == 0:
	case t.checked == 0 && priced != "":
		t.faults.add("%s shows prices, but no sampled page has a schema.org Offer", priced)
	case t.checked == 0 && len(t.faults) == 0:
		return found(method.Unknown, "the sample has no price, stock or terms to verify").fixedBy(sampleAnOffer)
	case !acts:
		t.faults.add("no sampled page has a schema.org Action with a target")
	}
	return t.strict("exact and dated prices, live stock, structured policies and an Action for "+state.Count(t.checked, "offer"),
		"price, stock or policies cannot be verified by parsing",
		"Give each Offer an exact price with priceValidUntil, a return policy, shipping details and a potentialAction, and serve stock from an uncached API or UCP catalogue.")
}

func (s *site) checkPrice(t *tally, p *product) {
	price := p.offer.Values[catalog.Price]
	until, dated := catalog.ParsePeriod(p.offer.ValidUntil)
	switch {
	case p.offer.Ranged:
		t.faults.add("%s: the price is a range", p.label)
	case !strings.Contains(price, " "):
		t.faults.add("%s: there is no exact price with a currency", p.label)
	case !dated:
		t.faults.add("%s: the price has no priceValidUntil", p.label)
	case !s.GatheredAt.Before(until.End):
		t.faults.add("%s: the price was valid until %s", p.label, p.offer.ValidUntil)
	}
}

func (s *site) checkStock(t *tally, p *product, actions []action, fromTools []catalog.Listing) {
	var cached *mention
	for _, m := range p.mentions {
		if (m.source == fromAPI || m.source == fromCatalog) && m.Values[catalog.Availability] != "" {
			if m.cachedFor <= maxStockAge {
				return
			}
			cached = &m
		}
	}
	if cached != nil {
		t.faults.add("%s: stock comes from %s, which may be cached for %s", p.label, s.short(cached.url), cached.cachedFor)
		return
	}
	if slices.ContainsFunc(fromTools, func(l catalog.Listing) bool {
		return l.Values[catalog.Availability] != "" && (p.id != "" && strings.EqualFold(l.ID, p.id) || strings.EqualFold(l.Name, p.label))
	}) {
		return
	}
	// We call no tool, so one that may know the stock leaves the question open.
	if i := slices.IndexFunc(actions, func(a action) bool { return a.tellsStock }); i >= 0 {
		t.gaps.add("%s: no API gave its stock; %s may, but no journey shows it", p.label, actions[i])
	} else if gaps := slices.Concat(s.api.gaps, s.catalog.gaps, s.actionGaps()); len(gaps) > 0 {
		t.gaps.add("%s: its stock could not be asked for: %s", p.label, gaps[0])
	} else {
		t.faults.add("%s: no API or catalogue gives its stock", p.label)
	}
}

func mentionsStock(description string) bool {
	description = strings.ToLower(description)
	return strings.Contains(description, "stock") || strings.Contains(description, "availab") || strings.Contains(description, "inventory")
}
