package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
	"github.com/journeyproof/journeyproof/internal/protocol/schemaorg"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// maxStockAge is how long a cache may keep an answer that still counts as live.
const maxStockAge = 60 * time.Second

// Difference is one attribute of one product on which sources disagree.
type Difference struct {
	Product   string            `json:"product"`
	Attribute catalog.Attribute `json:"attribute"`
	Values    []SourcedValue    `json:"values"`
}

// SourcedValue is what one source says.
type SourcedValue struct {
	Source string `json:"source"`
	URL    string `json:"url"`
	Value  string `json:"value"`
}

// The sources that question 5 compares.
const (
	fromMarkup  = "markup"
	fromPage    = "visible page"
	fromAPI     = "API"
	fromFeed    = "feed"
	fromCatalog = "UCP catalogue"
)

// mention is one source's listing of a product.
type mention struct {
	catalog.Listing
	source, url string
	// cachedFor is how long the answer may be served from a cache.
	cachedFor time.Duration
}

// product is one thing for sale, with all that is said of it.
type product struct {
	label    string
	id       string
	mentions []mention
	// offer and page are set when the sample has markup for it.
	offer *schemaorg.Offer
	page  *page
}

// products joins listings that are of one thing: by SKU, else by an address or a name that only one product has.
type products struct {
	all   []*product
	byKey map[string][]*product
}

func keysOf(listing catalog.Listing, base string) []string {
	var keys []string
	if listing.ID != "" {
		keys = append(keys, "id "+strings.ToLower(listing.ID))
	}
	if listing.URL != "" {
		keys = append(keys, "url "+webpage.Resolve(base, listing.URL))
	}
	if listing.Name != "" {
		keys = append(keys, "name "+strings.ToLower(listing.Name))
	}
	return keys
}

// add files one document's listings. Those that share a key within it are
// variants or rival offers, and that key then identifies none of them.
func (ps *products) add(source, address string, cachedFor time.Duration, listings []catalog.Listing) []*product {
	uses := map[string]int{}
	for _, listing := range listings {
		for _, key := range keysOf(listing, address) {
			uses[key]++
		}
	}
	filed := make([]*product, len(listings))
	for i, listing := range listings {
		keys := slices.DeleteFunc(keysOf(listing, address), func(key string) bool { return uses[key] > 1 })
		p := ps.match(keys, source, listing.ID)
		if p == nil {
			p = &product{label: cmp.Or(listing.Name, listing.ID, address), id: listing.ID}
			ps.all = append(ps.all, p)
		}
		for _, key := range keys {
			if !slices.Contains(ps.byKey[key], p) {
				ps.byKey[key] = append(ps.byKey[key], p)
			}
		}
		p.mentions = append(p.mentions, mention{listing, source, address, cachedFor})
		filed[i] = p
	}
	return filed
}

func (ps *products) match(keys []string, source, id string) *product {
	for _, key := range keys {
		// Sources number products in their own ways, but within one source another id is another product.
		if candidates := ps.byKey[key]; len(candidates) == 1 && !slices.ContainsFunc(candidates[0].mentions, func(m mention) bool {
			return m.source == source && m.ID != "" && id != "" && !strings.EqualFold(m.ID, id) && !strings.HasPrefix(key, "id ")
		}) {
			return candidates[0]
		}
	}
	return nil
}

func (s *site) products() *products {
	ps := &products{byKey: map[string][]*product{}}
	for _, p := range s.readable {
		// Markup often says the same thing twice, in two syntaxes.
		var offers []schemaorg.Offer
		var listings []catalog.Listing
		for _, offer := range p.offers {
			if len(p.offers) == 1 {
				offer.URL = cmp.Or(offer.URL, p.FinalURL)
			}
			if !slices.ContainsFunc(listings, func(l catalog.Listing) bool {
				return l.ID == offer.ID && l.Name == offer.Name && l.Values[catalog.Price] == offer.Values[catalog.Price]
			}) {
				offers, listings = append(offers, offer), append(listings, offer.Listing)
			}
		}
		for i, product := range ps.add(fromMarkup, p.FinalURL, 0, listings) {
			// A product's own page speaks for it, not a list that it appears in.
			if product.offer == nil || len(p.offers) < len(product.page.offers) {
				product.offer, product.page = &offers[i], p
			}
			product.mentions = append(product.mentions, p.shownFor(listings[i], len(offers) == 1))
		}
	}
	for _, kind := range []struct {
		source string
		lookup[[]catalog.Listing]
	}{{fromAPI, s.api}, {fromCatalog, s.catalog}, {fromFeed, s.feeds}} {
		for _, hit := range kind.hits {
			ps.add(kind.source, hit.FinalURL, cacheLifetime(hit.Headers), hit.value)
		}
	}
	s.addPolicyPages(ps)
	return ps
}

// shownFor returns what the page shows of a listing. Among several products, only a price can be told apart.
func (p *page) shownFor(marked catalog.Listing, alone bool) mention {
	shown := mention{source: fromPage, url: p.FinalURL}
	for attribute, value := range marked.Values {
		if alone || attribute == catalog.Price {
			shown.Set(attribute, p.claims.against(attribute, value))
		}
	}
	return shown
}

// addPolicyPages lets a page of terms speak for every product's return window.
func (s *site) addPolicyPages(ps *products) {
	for _, p := range s.readable {
		if len(p.offers) > 0 || len(p.claims.returnDays) == 0 {
			continue
		}
		for _, product := range ps.all {
			// A product that cannot be returned is an exception to the terms, not a contradiction of them.
			if product.offer != nil && product.offer.Values[catalog.ReturnDays] != "0" {
				shown := mention{source: fromPage, url: p.FinalURL}
				shown.Set(catalog.ReturnDays, p.claims.against(catalog.ReturnDays, product.offer.Values[catalog.ReturnDays]))
				product.mentions = append(product.mentions, shown)
			}
		}
	}
}

func cacheLifetime(headers map[string]string) time.Duration {
	control := strings.ToLower(headers["cache-control"])
	if strings.Contains(control, "no-store") || strings.Contains(control, "no-cache") {
		return 0
	}
	longest, _ := strconv.Atoi(headers["age"])
	for directive := range strings.SplitSeq(control, ",") {
		if name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name == "max-age" || name == "s-maxage" {
			seconds, _ := strconv.Atoi(strings.Trim(value, `"`))
			longest = max(longest, seconds)
		}
	}
	return time.Duration(min(longest, 1<<31)) * time.Second
}

// consistency answers question 5.
func (s *site) consistency(ps *products) (Finding, []Difference) {
	t := tally{gaps: slices.Concat(s.unseen(), s.api.gaps, s.catalog.gaps, s.feeds.gaps)}
	var differences []Difference
	compared := map[string]bool{}
	for _, p := range ps.all {
		said := map[catalog.Attribute][]SourcedValue{}
		for _, m := range p.mentions {
			for attribute, value := range m.Values {
				said[attribute] = append(said[attribute], SourcedValue{m.source, s.short(m.url), value})
			}
		}
		checked := false
		for _, attribute := range slices.Sorted(maps.Keys(said)) {
			values := said[attribute]
			if len(values) < 2 {
				continue
			}
			checked = true
			for _, value := range values {
				compared[value.Source] = true
			}
			if !allAgree(attribute, values) {
				difference := Difference{p.label, attribute, values}
				t.faults.add("%s", difference)
				if len(differences) < maxDetails {
					differences = append(differences, difference)
				}
			}
		}
		if checked {
			t.checked++
		} else if p.offer != nil {
			t.gaps.add("%s: no second source to compare with", p.label)
		}
	}
	if len(ps.all) == 0 {
		return found(method.Unknown, "no source describes a product or offer").with(t.gaps).fixedBy(sampleAnOffer), nil
	}
	return t.strict(fmt.Sprintf("%s compared across %s, with no difference", state.Count(t.checked, "product"), strings.Join(slices.Sorted(maps.Keys(compared)), ", ")),
		"sources disagree on "+state.Count(len(t.faults), "value"), "Generate the page, its markup, the API, the feed and the catalogue from the same record."), differences
}

// allAgree compares every pair: a value with no currency or unit agrees with two that differ.
func allAgree(attribute catalog.Attribute, values []SourcedValue) bool {
	var texts []string
	for _, value := range values {
		texts = append(texts, value.Value)
	}
	texts = distinct(texts)
	for i, text := range texts {
		if slices.ContainsFunc(texts[:i], func(other string) bool { return !catalog.Agree(attribute, text, other) }) {
			return false
		}
	}
	return true
}

func (d Difference) String() string {
	var values []string
	for _, value := range d.Values {
		values = append(values, fmt.Sprintf("%s %s", value.Source, value.Value))
	}
	return fmt.Sprintf("%s, %s: %s", d.Product, d.Attribute, strings.Join(distinct(values), "; "))
}
