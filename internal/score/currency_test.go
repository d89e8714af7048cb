package score

import (
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

func TestAContradictedCurrencyIsADifference(t *testing.T) {
	const pass, fail = method.Pass, method.Fail
	for _, c := range []struct {
		marked, written string
		want            method.State
	}{
		{"EUR", "$15.00", fail}, {"USD", "$15.00", pass}, {"CAD", "$15.00", pass}, {"MXN", "15,00 $", pass},
		{"USD", "€15.00", fail}, {"EUR", "15,00 €", pass}, {"USD", "£15", fail}, {"GBP", "£15", pass}, {"EGP", "£15", pass},
		{"USD", "¥15", fail}, {"CNY", "¥15", pass}, {"USD", "₹15", fail}, {"INR", "₹15", pass},
		{"EUR", "15 kr", fail}, {"NOK", "15 kr", pass}, {"EUR", "15 zł", fail}, {"PLN", "15 zł", pass}, {"CZK", "15 Kč", pass},
		{"USD", "CA$15.00", fail}, {"CAD", "CA$15.00", pass}, {"USD", "US$15.00", pass}, {"USD", "R$ 15,00", fail},
		{"USD", "$15.00 CAD", fail}, {"CAD", "$15.00 CAD", pass}, {"USD", "AUD $15.00", fail}, {"AUD", "AUD$15.00", pass},
	} {
		t.Run(c.marked+" "+c.written, func(t *testing.T) {
			for _, source := range []struct {
				change change
				ids    []string
			}{
				{edit("$15.00", c.written), []string{"seo.structured_data", "q5"}},
				{all(edit("$15.00", "15.00 "+c.marked), serve(evidence.ProductFeed, 200, "id\tprice\nM1\t"+c.written)), []string{"q5"}},
				{all(edit("$15.00", "15.00 "+c.marked), serve(evidence.ProductQuery, 200, `{"sku":"M1","price":"`+c.written+`"}`)), []string{"q5"}},
			} {
				site := soundSite()
				all(edit(`"USD"`, `"`+c.marked+`"`), serve(evidence.ProductFeed, 200, "id,price\nM1,15"), source.change)(site)
				for _, id := range source.ids {
					expect(t, Assess(Input{Site: site}, today), id, c.want, "")
				}
			}
		})
	}
	for _, written := range []string{"$15.00 TOP seller", "$15.00 CAD 20.00", "€14.00 or $15.00", "$15.00 USD $20.00 CAD"} {
		site := soundSite()
		edit("$15.00", written)(site)
		expect(t, Assess(Input{Site: site}, today), "seo.structured_data", pass, "")
	}
	site := soundSite()
	all(edit(`"USD"`, `"CAD"`), edit("$15.00", "$11.00 USD $15.00 CAD"))(site)
	expect(t, Assess(Input{Site: site}, today), "seo.structured_data", pass, "")
}
