package review

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

func read(text string) (*Review, error) {
	return Read(fstest.MapFS{"review.yaml": {Data: []byte(text)}}, "review.yaml")
}

func TestWorksheetIsAValidReviewThatGradesNothing(t *testing.T) {
	const address = "https://shop.test/\n grader: x \u2028"
	r, err := read(Worksheet(&evidence.Site{URL: address, Pages: []evidence.Page{{Exchange: evidence.Exchange{FinalURL: address, Status: 200, Body: "x"}}}}))
	if err != nil || len(r.Criteria) != 10 || len(r.Questions) != 0 || r.Grader != "" {
		t.Fatalf("got %+v, %v", r, err)
	}
	for id, grade := range r.Criteria {
		if grade.State != "" || len(grade.Quotes) != 0 {
			t.Errorf("%s: %+v", id, grade)
		}
	}
}

func TestRead(t *testing.T) {
	const head = "grader: A\nlabelled: Human\ndate: 2027-01-02\n"
	grade := func(id, state string) string {
		return "criteria:\n  " + id + ":\n    state: " + state + "\n    reason: R\n    quotes: {page: /, text: \"costs ${price} today\"}\n"
	}
	if r, err := read(head + grade("geo.identity", "Not applicable")); err != nil || r.Criteria["geo.identity"].State != method.NotApplicable {
		t.Errorf("got %+v, %v", r, err)
	}
	for text, want := range map[string]string{
		head + grade("geo.identiy", "pass"):              "review.yaml:6: unknown id \"geo.identiy\"\nhint: did you mean \"geo.identity\"?",
		head + grade("geo.identity", "passed"):           `did you mean "pass"?`,
		head + grade("agent.completion", "pass"):         "a review cannot grade agent.completion",
		head + "criteria: {geo.identity: {state: pass}}": "needs a reason and at least one quotation",
		grade("geo.identity", "pass"):                    "grades need a grader",
		"":                                               "has no criteria",
		"grader: A\nlabelled: model\ndate: 02/01/2027\n" + grade("geo.identity", "pass"): `date is "02/01/2027"`,
		head + "integrations: {ucp: {state: verified}}":                                  "a review cannot grade ucp",
		head + "appeals: [{about: seo, by: A, date: 2027-01-02, text: T}]":               "is not a criterion",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
