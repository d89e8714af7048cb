package schemaorg

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
)

// Offer is something that a page's markup puts up for sale.
type Offer struct {
	catalog.Listing
	// Ranged is set when the markup gives a span of prices and no exact one.
	Ranged bool
	// ValidUntil is the end of the price's validity, as written.
	ValidUntil string
	// Goods is set for a Product, which needs shipping terms as a service does not.
	Goods bool
	// ReturnGaps and ShippingGaps say what keeps the policy from being machine-readable.
	ReturnGaps, ShippingGaps []string
}

// Offers returns what the page sells, with the price that is active at now.
func (g *Graph) Offers(page Data, now time.Time) []Offer {
	var offers []Offer
	seen := map[string]bool{}
	standsAlone := standaloneOffers(page)
	for node := range page.All() {
		item, nodes := node, g.Follow(node, "offers")
		if node.Is("Offer") {
			if item, nodes = g.first(node, "itemOffered"), []*Node{node}; item == nil && !standsAlone[node] {
				continue
			}
		}
		for _, offer := range nodes {
			exact := slices.DeleteFunc(g.Follow(offer, "offers"), func(n *Node) bool { return !n.Has("price") && !n.Has("priceSpecification") })
			if len(exact) == 0 {
				exact = []*Node{offer}
			}
			for _, offer := range exact {
				if offer.ID == "" || !seen[offer.ID] {
					offers = append(offers, g.offer(g.Resolve(item), offer, now))
				}
				seen[offer.ID] = true
			}
		}
	}
	return offers
}

// standaloneOffers returns the top-level offers that no item refers to.
func standaloneOffers(page Data) map[*Node]bool {
	claimed := map[string]bool{}
	for node := range page.All() {
		for _, offer := range node.Nodes("offers") {
			claimed[offer.ID] = offer.ID != ""
		}
	}
	alone := map[*Node]bool{}
	for _, node := range page.Nodes {
		alone[node] = node.Is("Offer") && !claimed[node.ID]
	}
	return alone
}

func (g *Graph) offer(item, node *Node, now time.Time) Offer {
	offer := Offer{Goods: item.Is("Product"), ValidUntil: cmp.Or(node.Text("priceValidUntil"), node.Text("validThrough"))}
	offer.ID = cmp.Or(node.Text("sku"), item.Text("sku"), item.Text("productID"))
	offer.Name = cmp.Or(item.Text("name"), node.Text("name"))
	offer.URL = cmp.Or(node.Text("url"), item.Text("url"))
	offer.Set(catalog.Availability, string(catalog.ParseAvailability(node.Term("availability"))))

	priced := node
	if !node.Has("price") {
		priced = g.activePrice(node, now)
		offer.ValidUntil = cmp.Or(priced.Text("validThrough"), offer.ValidUntil)
	}
	offer.SetPrice(catalog.Price, priced.Text("price"), cmp.Or(priced.Text("priceCurrency"), node.Text("priceCurrency")))
	offer.Ranged = !priced.Has("price") && (node.Has("lowPrice") || g.first(node, "priceSpecification").Has("minPrice"))

	for _, name := range catalog.Specifications {
		offer.Set(name, g.plain(item, string(name)))
	}
	offer.Set("gtin", cmp.Or(item.Text("gtin13"), item.Text("gtin12"), item.Text("gtin14"), item.Text("gtin8")))
	offer.Set("condition", cmp.Or(node.Term("itemCondition"), item.Term("itemCondition")))
	for _, extra := range g.Follow(item, "additionalProperty") {
		offer.SetSpecification(extra.Text("name"), g.quantity(extra))
	}
	g.readReturns(&offer, g.policies("hasMerchantReturnPolicy", node, item))
	g.readShipping(&offer, node)
	return offer
}

// activePrice picks the specification that anyone pays now. Among several, a dated one is the sale.
func (g *Graph) activePrice(offer *Node, now time.Time) *Node {
	var active *Node
	for _, spec := range g.Follow(offer, "priceSpecification") {
		if kind := spec.Term("priceType"); kind != "" && kind != "SalePrice" && kind != "RegularPrice" ||
			spec.Has("validForMemberTier") || spec.Is("DeliveryChargeSpecification", "PaymentChargeSpecification") || !spec.Has("price") {
			continue
		}
		if !catalog.Within(now, spec.Text("validFrom"), spec.Text("validThrough")) {
			continue
		}
		if active == nil || spec.Term("priceType") == "SalePrice" || spec.Has("validFrom") && !active.Has("validFrom") {
			active = spec
		}
	}
	return active
}

// plain words a property that may be a text, a named thing or a quantity.
func (g *Graph) plain(node *Node, property string) string {
	if nested := g.first(node, property); nested != nil {
		return cmp.Or(g.quantity(nested), nested.Text("name"))
	}
	return node.Text(property)
}

func (g *Graph) quantity(node *Node) string {
	if !node.Has("value") {
		return ""
	}
	return strings.TrimSpace(node.Text("value") + " " + cmp.Or(node.Text("unitText"), node.Text("unitCode")))
}

// policies looks on the owners, then on the site's organizations.
func (g *Graph) policies(property string, owners ...*Node) []*Node {
	for _, owner := range slices.Concat(owners, g.organizations) {
		if nodes := g.Follow(owner, property); len(nodes) > 0 {
			return nodes
		}
	}
	return nil
}

func (g *Graph) readReturns(offer *Offer, policies []*Node) {
	if len(policies) == 0 {
		offer.ReturnGaps = []string{"hasMerchantReturnPolicy"}
	}
	for _, policy := range policies {
		offer.ReturnGaps = append(offer.ReturnGaps, lacks(policy, "applicableCountry", "returnPolicyCategory")...)
		days := policy.Text("merchantReturnDays")
		switch policy.Term("returnPolicyCategory") {
		case "MerchantReturnFiniteReturnWindow":
			offer.ReturnGaps = append(offer.ReturnGaps, lacks(policy, "merchantReturnDays")...)
		case "MerchantReturnNotPermitted":
			days = "0"
		}
		// Policies for several countries have no one value to compare.
		if len(policies) == 1 {
			offer.Set(catalog.ReturnDays, days)
		}
	}
}

func (g *Graph) readShipping(offer *Offer, node *Node) {
	details := g.Follow(node, "shippingDetails")
	var terms []*Node
	for _, service := range g.policies("hasShippingService", details...) {
		terms = append(terms, g.Follow(service, "shippingConditions")...)
	}
	if len(terms) == 0 || slices.ContainsFunc(details, func(n *Node) bool { return n.Has("shippingRate") }) {
		terms = details
	}
	if len(terms) == 0 {
		offer.ShippingGaps = []string{"shippingDetails"}
	}
	for _, term := range terms {
		if strings.EqualFold(term.Term("doesNotShip"), "true") {
			continue
		}
		offer.ShippingGaps = append(offer.ShippingGaps, lacks(term, "deliveryTime|transitTime", "shippingDestination", "shippingRate")...)
		if rate := g.first(term, "shippingRate"); len(terms) == 1 {
			offer.SetPrice(catalog.ShippingPrice, rate.Text("value"), rate.Text("currency"))
		}
	}
}

// Actions returns the types of the page's potential actions that say where to perform them.
func (g *Graph) Actions(page Data) []string {
	var types []string
	for node := range page.All() {
		if node.Is("Action") && g.Resolve(node).Has("target") {
			types = append(types, node.Type())
		}
	}
	return types
}
