package score

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/score/review"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

const origin = "https://shop.test"

var today = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

const mugMarkup = `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Mug","sku":"M1","color":"Blue",
"potentialAction":{"@type":"BuyAction","target":"/buy"},
"offers":{"@type":"Offer","price":"15.00","priceCurrency":"USD","priceValidUntil":"2027-01-31","availability":"https://schema.org/InStock",
"hasMerchantReturnPolicy":{"applicableCountry":"US","returnPolicyCategory":"MerchantReturnFiniteReturnWindow","merchantReturnDays":30},
"shippingDetails":{"shippingRate":{"value":0,"currency":"USD"},"shippingDestination":{"addressCountry":"US"},"deliveryTime":{"transitTime":2}}}}</script>`

var buyTool = evidence.Tool{
	Name: "buy", Description: "Buy one product", Origin: evidence.Native,
	InputSchema: []byte(`{"type":"object","properties":{"sku":{"type":"string","description":"Which","maxLength":9,"examples":["M1"]}}}`),
}

// soundSite passes every measured criterion, and questions 1, 2, 3 and 5.
func soundSite() *evidence.Site {
	s := &evidence.Site{URL: origin + "/", GatheredAt: today}
	addPage(s, "/", evidence.ViaUser, `<h1>Mug shop</h1><p>We make stoneware in Leeds. Returns are free within 30 days.</p><a href="/mug">Mug</a>`)
	addPage(s, "/mug", evidence.ViaLink, mugMarkup+`<h1>Mug</h1><p>$15.00, in stock</p><dl><dt>Colour<dd>Blue</dl><a href="/">Home</a>`)
	s.Pages[0].Lab = &evidence.Lab{FCP: 900, LCP: 1000, Width: 412, Screen: 412}
	s.Pages[0].Rendering.Tools = []evidence.Tool{buyTool}
	for kind, body := range map[evidence.ResourceKind]string{
		evidence.RobotsFile:   "User-agent: *\nAllow: /",
		evidence.SitemapFile:  "<urlset><url><loc>" + origin + "/mug</loc></url></urlset>",
		evidence.ProductQuery: `{"sku":"M1","name":"Mug","price":15,"stock":3}`,
		evidence.ProductFeed:  "id\tprice\tavailability\tcolor\nM1\t15.00 USD\tin_stock\tblue",
	} {
		address := origin + "/" + string(kind)
		s.Resources = append(s.Resources, evidence.Resource{Kind: kind, Exchange: evidence.Exchange{URL: address, FinalURL: address, Status: 200, Body: body}})
	}
	return s
}

func addPage(s *evidence.Site, path string, via evidence.Via, body string) {
	source := `<!doctype html><title>Mugs</title><meta name="viewport" content="width=device-width">` + body
	text := webpage.Parse(source, origin).Words()
	s.Pages = append(s.Pages, evidence.Page{
		Via: via, Exchange: evidence.Exchange{URL: origin + path, FinalURL: origin + path, Status: 200, Body: source},
		Rendering: &evidence.Rendering{HTML: source, Text: text, OwnText: text, WebMCP: true},
	})
}

func resource(s *evidence.Site, kind evidence.ResourceKind) *evidence.Resource {
	for i := range s.Resources {
		if s.Resources[i].Kind == kind {
			return &s.Resources[i]
		}
	}
	s.Resources = append(s.Resources, evidence.Resource{Kind: kind, Exchange: evidence.Exchange{URL: origin + "/x", FinalURL: origin + "/x", Status: 200}})
	return &s.Resources[len(s.Resources)-1]
}

type change func(*evidence.Site)

// edit replaces text in every page, as served and as rendered.
func edit(old, replacement string) change {
	return func(s *evidence.Site) {
		for i := range s.Pages {
			page := &s.Pages[i]
			for _, text := range []*string{&page.Body, &page.Rendering.HTML, &page.Rendering.Text, &page.Rendering.OwnText} {
				*text = strings.ReplaceAll(*text, old, replacement)
			}
		}
	}
}

func serve(kind evidence.ResourceKind, status int, body string) change {
	return func(s *evidence.Site) { resource(s, kind).Status, resource(s, kind).Body = status, body }
}

func all(changes ...change) change {
	return func(s *evidence.Site) {
		for _, apply := range changes {
			apply(s)
		}
	}
}

func noTools(s *evidence.Site) { s.Pages[0].Rendering.Tools = nil }

func withSchema(schema string) change {
	return func(s *evidence.Site) { s.Pages[0].Rendering.Tools[0].InputSchema = []byte(schema) }
}

// findingOf returns a criterion's finding, or with "q3" a question's.
func findingOf(a *Assessment, id string) Finding {
	if name, _, isCriterion := strings.Cut(id, "."); isCriterion {
		return a.Scores[name].Criteria[id].Finding
	}
	return a.Decision.Questions[id[1]-'1'].Finding
}

func expect(t *testing.T, a *Assessment, id string, want method.State, mention string) {
	t.Helper()
	if got := findingOf(a, id); got.State != want || !strings.Contains(fmt.Sprint(got), mention) {
		t.Errorf("%s: want %s mentioning %q, got %+v", id, want, mention, got)
	}
}

func TestMeasuredChecks(t *testing.T) {
	const pass, partial, fail, unknown = method.Pass, method.Partial, method.Fail, method.Unknown
	sound := Assess(Input{Site: soundSite()}, today)
	for _, id := range []string{"agent.discovery", "seo.indexability", "seo.structure", "seo.delivery", "seo.structured_data", "geo.accessibility", "q1", "q2", "q3", "q5"} {
		expect(t, sound, id, pass, "")
	}
	unsupported := func(s *evidence.Site) { s.Pages[0].Rendering.WebMCP = false }
	card := serve(evidence.AgentCard, 200, `{"name":"A","url":"u","skills":[{"name":"Buy"}]}`)
	for _, c := range []struct {
		name    string
		change  change
		id      string
		want    method.State
		mention string
	}{
		{"no tools", noTools, "agent.discovery", fail, ""},
		{"no WebMCP in the browser", all(noTools, unsupported), "agent.discovery", unknown, "not tested"},
		{"nonsense schema", withSchema(`{"type":"banana"}`), "agent.discovery", fail, "not valid"},
		{"undescribed input", withSchema(`{"properties":{"a":{"type":"string"}}}`), "agent.discovery", partial, "no description"},
		{"MCP server down", func(s *evidence.Site) { s.MCP = []evidence.MCPServer{{Failure: "401"}} }, "agent.discovery", unknown, "401"},

		{"noindex", edit("<h1>Mug</h1>", `<meta name=ROBOTS content="NoIndex, follow">`), "seo.indexability", fail, "noindex"},
		{"noindex header", func(s *evidence.Site) { s.Pages[1].Headers = map[string]string{"x-robots-tag": "googlebot: noindex"} }, "seo.indexability", fail, "noindex"},
		{"noindex for another crawler", func(s *evidence.Site) { s.Pages[1].Headers = map[string]string{"x-robots-tag": "gptbot: noindex"} }, "seo.indexability", pass, ""},
		{"no image preview", edit("<h1>Mug</h1>", `<meta name=robots content="max-image-preview: none">`), "seo.indexability", pass, ""},
		{"a cart opts out", func(s *evidence.Site) { addPage(s, "/cart", evidence.ViaLink, "<meta name=robots content=noindex>") }, "seo.indexability", pass, "/cart"},
		{"foreign canonical", edit("<h1>Mug</h1>", `<link rel=canonical href="https://other.test/">`), "seo.indexability", partial, "other.test"},
		{"robots.txt is down", serve(evidence.RobotsFile, 503, ""), "seo.indexability", fail, "503"},
		{"kept out", func(s *evidence.Site) { s.Pages[1].Status = 403 }, "seo.indexability", unknown, "403"},

		{"orphan in the sitemap", func(s *evidence.Site) { addPage(s, "/lost", evidence.ViaSitemap, "<h1>Lost</h1>") }, "seo.structure", partial, "/lost"},
		{"broken link", func(s *evidence.Site) { s.Pages[1].Status = 404 }, "seo.structure", fail, "broken link"},
		{"sitemap entry redirects", func(s *evidence.Site) { s.Pages[1].FinalURL += "/" }, "seo.structure", partial, "redirects"},

		{"slow", func(s *evidence.Site) { s.Pages[0].Lab.LCP = 2501 }, "seo.delivery", partial, "LCP"},
		{"very slow", func(s *evidence.Site) { s.Pages[0].Lab.TBT = 601 }, "seo.delivery", fail, "TBT"},
		{"too wide", func(s *evidence.Site) { s.Pages[0].Lab.Width = 900 }, "seo.delivery", partial, "900 px"},
		{"not measured", func(s *evidence.Site) { s.Pages[0].Lab = nil }, "seo.delivery", unknown, ""},

		{"no markup", edit(mugMarkup, ""), "seo.structured_data", fail, "no sampled page"},
		{"bad date", edit("2027-01-31", "31/01/2027"), "seo.structured_data", partial, "ISO 8601"},
		{"markup contradicts the page", edit("$15.00", "$18.00"), "seo.structured_data", fail, "18.00"},

		{"empty shell", func(s *evidence.Site) { s.Pages[0].Body = "<div id=app></div>" }, "geo.accessibility", fail, "0%"},
		{"training opt-out", serve(evidence.RobotsFile, 200, "User-agent: GPTBot\nDisallow: /"), "geo.accessibility", pass, "GPTBot"},
		{"search opt-out", serve(evidence.RobotsFile, 200, "User-agent: OAI-SearchBot\nDisallow: /"), "geo.accessibility", partial, "OAI-SearchBot"},
		{"not rendered", func(s *evidence.Site) { s.Pages[1].Rendering = nil }, "geo.accessibility", unknown, "not rendered"},

		{"nothing declared", noTools, "q1", fail, ""},
		{"manifest behind a login", all(noTools, serve(evidence.UCPProfile, 401, "")), "q1", unknown, "401"},
		{"only llms.txt", all(noTools, serve(evidence.LLMsText, 200, "# Shop")), "q1", pass, "llms.txt"},
		{"only a card", all(noTools, card), "q2", fail, "agent cards"},
		{"no example", withSchema(`{"properties":{"a":{"type":"string","maxLength":3}}}`), "q2", fail, "no example"},

		{"lapsed price", edit("2027-01-31", "2027-01-01"), "q3", fail, "valid until"},
		{"last day of the price", edit("2027-01-31", "2027-01-02"), "q3", pass, ""},
		{"price range", edit(`"price":`, `"lowPrice":`), "q3", fail, "range"},
		{"vague price", edit("$15.00", "Starting from $15.00"), "q3", fail, "Starting from"},
		{"price on request", edit("in Leeds.", "in Leeds. Price upon request."), "q3", fail, "upon request"},
		{"no live stock", serve(evidence.ProductQuery, 404, ""), "q3", fail, "stock"},
		{"stock is down", serve(evidence.ProductQuery, 503, ""), "q3", unknown, "503"},
		{"cached stock", func(s *evidence.Site) {
			resource(s, evidence.ProductQuery).Headers = map[string]string{"cache-control": "public, max-age=7200"}
		}, "q3", fail, "2h"},
		{"open-ended returns", edit(`,"merchantReturnDays":30`, ""), "q3", fail, "merchantReturnDays"},
		{"prose shipping", edit("shippingDetails", "description"), "q3", fail, "shipping"},
		{"action with no target", edit(`,"target":"/buy"`, ""), "q3", fail, "Action"},
		{"nothing for sale", all(edit(mugMarkup, ""), edit("$15.00, in stock", "We raised $5 million")), "q3", unknown, ""},

		{"feed price", serve(evidence.ProductFeed, 200, "id,price\nm1,14.99 USD"), "q5", fail, "feed 14.99 USD"},
		{"feed currency", serve(evidence.ProductFeed, 200, "id,price\nM1,15 EUR"), "q5", fail, "15.00 EUR"},
		{"feed with ids of its own", serve(evidence.ProductFeed, 200, "id,link,price\n77,"+origin+"/mug,14 USD"), "q5", fail, "14.00"},
		{"API stock", serve(evidence.ProductQuery, 200, `{"sku":"M1","stock":0}`), "q5", fail, "API none on hand"},
		{"UCP price", serve(evidence.UCPCatalog, 200, `{"products":[{"variants":[{"sku":"M1","price":{"amount":1600,"currency":"USD"}}]}]}`), "q5", fail, "UCP catalogue 16.00"},
		{"visible colour", edit("<dd>Blue", "<dd>Red"), "q5", fail, "visible page Red"},
		{"visible stock", edit(", in stock", ", sold out"), "q5", fail, "availability"},
		{"terms page", edit("within 30 days", "within 14 days"), "q5", fail, "return days"},
		{"other prices on the page", edit("$15.00", "Was $20, now 15,00 USD; buy 2 $28"), "q5", pass, ""},
		{"feed is down", serve(evidence.ProductFeed, 500, ""), "q5", unknown, "500"},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := soundSite()
			c.change(site)
			expect(t, Assess(Input{Site: site}, today), c.id, c.want, c.mention)
		})
	}
}

func TestWalk(t *testing.T) {
	states := map[rune]method.State{'p': method.Pass, 'f': method.Fail, 'u': method.Unknown}
	for answers, want := range map[string]string{
		"pppppp": "proceed, 0 advice", "pfpfpp": "excluded at question 2, 4 advice", "pppupu": "unknown at question 4, 2 advice", "pppufu": "excluded at question 5, 1 advice",
	} {
		var findings []Finding
		for _, letter := range answers {
			findings = append(findings, Finding{State: states[letter]})
		}
		decision, advice := walk(findings), 0
		for _, question := range decision.Questions {
			if question.Advice {
				advice++
			}
		}
		if got := fmt.Sprintf("%s, %d advice", decision, advice); got != want {
			t.Errorf("%s: got %s", answers, got)
		}
	}
}

func TestPagesExpireAfterThirtyDays(t *testing.T) {
	in := Input{Site: soundSite()}
	expect(t, Assess(in, today.AddDate(0, 0, 29)), "seo.structure", method.Pass, "")
	late := Assess(in, today.AddDate(0, 0, 30))
	for name, score := range late.Scores {
		if score.Label != method.NotAssessed {
			t.Errorf("%s is %s", name, score.Label)
		}
	}
	expect(t, late, "q1", method.Unknown, "30 days")
}

func TestReview(t *testing.T) {
	found, invented := review.Quote{Page: "/", Text: "we make  STONEWARE in Leeds"}, review.Quote{Page: "/", Text: "we make porcelain in York"}
	answered := []review.Question{{Question: "Where?", Answer: found}}
	for _, c := range []struct {
		name, id     string
		graded, want method.State
		quote        review.Quote
		date         review.Date
		questions    []review.Question
		change       change
	}{
		{name: "anchored", id: "geo.identity", graded: method.Partial, want: method.Partial, quote: found},
		{name: "invented quotation", id: "geo.identity", graded: method.Pass, want: method.Unknown, quote: invented},
		{name: "wrong page", id: "geo.identity", graded: method.Pass, want: method.Unknown, quote: review.Quote{Page: "/mug", Text: found.Text}},
		{name: "one word", id: "geo.identity", graded: method.Pass, want: method.Unknown, quote: review.Quote{Page: "/", Text: "We"}},
		{name: "old", id: "geo.identity", graded: method.Pass, want: method.Unknown, quote: found, date: "2026-12-02"},
		{name: "future", id: "geo.identity", graded: method.Pass, want: method.Unknown, quote: found, date: "2027-01-05"},
		{name: "no questions", id: "aeo.clarity", graded: method.Pass, want: method.Unknown, quote: found},
		{name: "answered", id: "aeo.coverage", graded: method.Pass, want: method.Pass, quote: found, questions: answered},
		{name: "unanswered", id: "aeo.coverage", graded: method.Pass, want: method.Unknown, quote: found, questions: append(answered, review.Question{Question: "When?"})},
		{name: "excluded", id: "seo.structured_data", graded: method.NotApplicable, want: method.NotApplicable, quote: found, change: all(edit(mugMarkup, ""), edit("$15.00", ""))},
		{name: "excluded without evidence", id: "seo.structured_data", graded: method.NotApplicable, want: method.Fail, quote: invented, change: all(edit(mugMarkup, ""), edit("$15.00", ""))},
		{name: "excluded against evidence", id: "seo.structured_data", graded: method.NotApplicable, want: method.Fail, quote: found, change: edit(mugMarkup, "")},
		{name: "a site with tools has tasks", id: "agent.completion", graded: method.NotApplicable, want: method.Unknown, quote: found},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := Input{Site: soundSite()}
			if c.change != nil {
				c.change(in.Site)
			}
			in.Review = &review.Review{
				Grader: "a model", Labelled: review.ByModel, Date: cmp.Or(c.date, "2027-01-02"), Questions: c.questions,
				Criteria: map[string]review.Grade{c.id: {State: c.graded, Reason: "because", Quotes: []review.Quote{c.quote}}},
			}
			expect(t, Assess(in, today), c.id, c.want, "")
		})
	}
}

func TestOwnerStatementsChangeNothing(t *testing.T) {
	in := Input{Site: soundSite()}
	noTools(in.Site)
	plain := Assess(in, today)
	in.Review = &review.Review{Declarations: []review.Statement{{About: "google_channel", Text: "Approved"}}, Appeals: []review.Statement{{About: "agent.discovery", Text: "It passes"}}}
	appealed := Assess(in, today)
	if string(plain.claims()) != string(appealed.claims()) || len(appealed.About("agent.discovery")) != 1 {
		t.Errorf("got %s", appealed.claims())
	}
}

func FuzzAssess(f *testing.F) {
	f.Add(mugMarkup+"<p>From $1.299,00 or 5 €; 30-day returns<table><tr><th>Size<td>2 l", "googlebot: none", `</a>; rel=canonical`)
	f.Fuzz(func(t *testing.T, body, directives, link string) {
		site := soundSite()
		addPage(site, "/fuzzed", evidence.ViaUser, body)
		site.Pages[2].Headers = map[string]string{"x-robots-tag": directives, "link": link}
		if first, second := Assess(Input{Site: site}, today), Assess(Input{Site: site}, today); string(first.claims()) != string(second.claims()) {
			t.Error("the same records gave two results")
		}
	})
}
