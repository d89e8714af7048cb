package schemaorg

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
)

// Problem is one fault in a page's structured data.
type Problem struct {
	Kind ProblemKind
	// Critical is set when a consumer cannot use the item at all.
	Critical bool
	Message  string
	Element  *html.Node
}

// ProblemKind sorts problems.
type ProblemKind string

// The kinds of problem.
const (
	BadSyntax  ProblemKind = "syntax"
	BadContext ProblemKind = "context"
	BadType    ProblemKind = "type"
	Missing    ProblemKind = "missing"
	BadDate    ProblemKind = "date"
	BadValue   ProblemKind = "value" // includes a template's "undefined"
)

// requirement lists what a type must have; "a|b" is met by either.
type requirement struct {
	Type       string
	Properties []string
	// Subject limits it to top-level items: a nested one is often a mere mention.
	Subject  bool
	Critical bool
}

// schema.org itself requires nothing. These are the properties without which a consumer cannot use the type.
var requirements = []requirement{
	{"Product", []string{"name"}, true, true},
	{"Product", []string{"offers|review|aggregateRating|hasVariant|isVariantOf"}, true, false},
	{"Offer", []string{"price|priceSpecification|lowPrice"}, false, false},
	{"Offer", []string{"priceCurrency|priceSpecification"}, false, false},
	{"Organization", []string{"name|legalName"}, true, false},
	{"LocalBusiness", []string{"address"}, true, false},
	{"Person", []string{"name"}, true, true},
	{"WebSite", []string{"url"}, true, false},
	{"Article", []string{"headline|name"}, true, true},
	{"Article", []string{"author", "datePublished"}, true, false},
	{"Event", []string{"name", "startDate", "location"}, true, true},
	{"Recipe", []string{"name", "image"}, true, true},
	{"JobPosting", []string{"title", "description", "datePosted", "hiringOrganization"}, true, true},
	{"VideoObject", []string{"name", "thumbnailUrl", "uploadDate"}, true, true},
	{"SoftwareApplication", []string{"name"}, true, true},
	{"BreadcrumbList", []string{"itemListElement"}, false, true},
	{"ListItem", []string{"position", "name|item|url"}, false, false},
	{"FAQPage", []string{"mainEntity"}, true, true},
	{"Question", []string{"name", "acceptedAnswer|suggestedAnswer"}, false, false},
	{"AggregateRating", []string{"ratingValue", "ratingCount|reviewCount"}, false, false},
	{"Review", []string{"author"}, false, false},
	{"SearchAction", []string{"target", "query-input|query"}, false, false},
	{"MerchantReturnPolicy", []string{"applicableCountry", "returnPolicyCategory"}, false, false},
	{"OfferShippingDetails", []string{"deliveryTime|hasShippingService", "shippingDestination|hasShippingService", "shippingRate|hasShippingService"}, false, false},
}

func parentType(name string) string {
	switch name {
	case "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle":
		return "Product"
	case "Car":
		return "Vehicle"
	case "AggregateOffer":
		return "Offer"
	case "LocalBusiness", "OnlineBusiness", "Corporation", "NGO", "NewsMediaOrganization", "EducationalOrganization":
		return "Organization"
	case "OnlineStore":
		return "OnlineBusiness"
	case "Store", "Restaurant", "Hotel", "ProfessionalService", "Dentist", "FoodEstablishment":
		return "LocalBusiness"
	case "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle":
		return "Article"
	case "MusicEvent", "SportsEvent", "TheaterEvent", "BusinessEvent", "EducationEvent", "Festival":
		return "Event"
	case "WebApplication", "MobileApplication":
		return "SoftwareApplication"
	case "Action":
		return ""
	}
	if strings.HasSuffix(name, "Action") {
		return "Action"
	}
	return ""
}

var dateProperties = []string{
	"availabilityEnds", "availabilityStarts", "birthDate", "dateCreated", "dateModified", "datePosted", "datePublished",
	"endDate", "expires", "foundingDate", "priceValidUntil", "releaseDate", "startDate", "uploadDate", "validFrom", "validThrough",
}

// Validate returns every problem in the data, those found while reading it first.
func Validate(data Data) []Problem {
	problems := slices.Clone(data.Problems)
	graph := NewGraph(data)
	subjects := map[*Node]bool{}
	for _, node := range data.Nodes {
		subjects[node] = true
	}
	for node := range data.All() {
		report := func(kind ProblemKind, critical bool, format string, args ...any) {
			problems = append(problems, Problem{kind, critical, fmt.Sprintf(format, args...), node.Element})
		}
		whole := graph.Resolve(node)
		if subjects[node] && len(whole.Types) == 0 {
			report(BadType, true, "an item has no type")
		}
		for _, name := range node.Types {
			if !strings.Contains(name, ":") && (name == "" || name[0] >= 'a' || strings.ContainsAny(name, " /")) {
				report(BadType, true, "%q is not a schema.org type: types are written like Product or BreadcrumbList", name)
			}
		}
		isReference := node.ID != "" && len(node.Properties) == 0
		for _, rule := range requirements {
			if isReference || !node.Is(rule.Type) || rule.Subject && !subjects[node] {
				continue
			}
			for _, missing := range lacks(whole, rule.Properties...) {
				report(Missing, rule.Critical, "%s has no %s", node.Type(), missing)
			}
		}
		for _, property := range slices.Sorted(maps.Keys(node.Properties)) {
			if kind, fault := checkValue(node, property); fault != "" {
				report(kind, property == "price", "%s.%s is %q, %s", node.Type(), property, node.Text(property), fault)
			}
		}
	}
	return problems
}

func lacks(node *Node, properties ...string) []string {
	var missing []string
	for _, choice := range properties {
		if !slices.ContainsFunc(strings.Split(choice, "|"), node.Has) {
			missing = append(missing, strings.ReplaceAll(choice, "|", " or "))
		}
	}
	return missing
}

func checkValue(node *Node, property string) (ProblemKind, string) {
	text := node.Text(property)
	switch {
	case text == "":
	case text == "undefined" || text == "null" || text == "NaN" || text == "[object Object]":
		return BadValue, "which a template left behind"
	case slices.Contains(dateProperties, property):
		if _, ok := catalog.ParsePeriod(text); !ok {
			return BadDate, "not an ISO 8601 date"
		}
	case property == "price" || property == "lowPrice" || property == "highPrice":
		if _, ok := catalog.ParseAmount(text); !ok {
			return BadValue, "not a plain number such as 1299.00"
		}
	case property == "priceCurrency":
		if !catalog.IsCurrency(text) {
			return BadValue, "not an ISO 4217 code such as USD"
		}
	case property == "availability":
		if catalog.ParseAvailability(text) == "" {
			return BadValue, "not an ItemAvailability such as InStock"
		}
	}
	return "", ""
}

// HasDate reports whether the node has a property that Validate checks as a date.
func (n *Node) HasDate() bool { return slices.ContainsFunc(dateProperties, n.Has) }
