package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/shop"
)

// shopDesk is a desk with the demo shop running, the demo project and the example review.
type shopDesk struct {
	*desk
	url string
}

func newShopDesk(t *testing.T) shopDesk {
	project, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	d.now = time.Now()
	for _, folder := range []string{"features", "fixtures", "environments"} {
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(project, folder))); err != nil {
			t.Fatal(err)
		}
	}
	example := d.read(filepath.Join(project, "docs/examples/shop-review.yaml"))
	d.write("review.yaml", regexp.MustCompile(`(?m)^date: .*`).ReplaceAllString(string(example), "date: "+d.now.Format(time.DateOnly)))
	handler, err := shop.New()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	t.Setenv("SHOP_URL", server.URL)
	return shopDesk{d, server.URL}
}

// run runs the demo's journeys with these names into the folder "journeys".
func (d shopDesk) run(code int, flags string, names ...string) {
	d.Helper()
	files, _ := filepath.Glob("features/*.feature")
	for _, name := range names {
		for _, file := range files {
			if before, _, found := strings.Cut(string(d.read(file)), "Scenario: "+name+"\n"); found {
				flags += fmt.Sprintf(" %s:%d", file, strings.Count(before, "\n")+1)
			}
		}
	}
	d.expect(code, "run --env demo --workers 2 --screenshots none --out journeys "+flags)
	d.now = time.Now()
}

func (d *desk) assessment(dir string) (a score.Assessment) {
	d.Helper()
	if err := json.Unmarshal(d.read(dir+"/summary.json"), &a); err != nil {
		d.Fatal(err)
	}
	return a
}

func TestAssessTheSoundShop(t *testing.T) {
	d := newShopDesk(t)
	d.expect(0, "keygen ci")
	d.run(0, "--sign ci.key", "Put mugs in the cart", "Withhold the token for a new address", "Sign in and buy by hand", "Bob's order list holds nothing of Alice's",
		"The response to an order is lost", "Every other write can be repeated", "The session expires")
	d.expect(0, "assess --env demo --lab 0 --evidence journeys --key ci.pub --review review.yaml --sign ci.key --out now",
		"Agent readiness: 100 of 100, with 100% coverage", "Six questions: proceed", "model-labelled by Claude", "is a partial run")
	for name, s := range d.assessment("now").Scores {
		for id, criterion := range s.Criteria {
			if criterion.State == method.Unknown && id != "seo.delivery" {
				t.Errorf("%s of %s: %+v", id, name, criterion.Finding)
			}
		}
	}
	d.expect(0, "verify now --key ci.pub", "recomputed: the assessment", "Agent readiness: 100")
	d.expect(0, "assess --from now --review now/worksheet.yaml --out ungraded", "Agent readiness: 80–100", "AEO readiness: Not assessed")

	d.now = d.now.AddDate(0, 0, 8)
	d.expect(0, "assess --from now --out later", "Agent readiness: 40–100 of 100, with 40% coverage", "unknown at question 4", "it expired on")
	d.expect(0, "verify now")

	d.write("journeys/trials.ndjson", "")
	d.expect(1, "assess --from now --evidence journeys --out damaged", "it is not intact")
	d.write("now/pages/1.json", "{}")
	d.expect(1, "verify now", "pages/1.json was changed")
	d.expect(1, "assess --from now", "does not verify")
}

func TestGateBoundsAScore(t *testing.T) {
	d := newShopDesk(t)
	if err := os.RemoveAll("features"); err != nil || os.Mkdir("features", 0o755) != nil {
		t.Fatal(err)
	}
	d.write("features/cart.feature", `Feature: Cart
  Scenario: Add
    Given the goal is "Add a caddy"
    And I am "alice"
    And I am at "/"
    When I call tool "add_to_cart" with {"product": "Tea caddy", "quantity": 2}
    Then oracle "cart" gained 1 record
`)
	d.expect(0, "keygen ci")
	d.run(0, "--sign ci.key")
	const gate = "gate --key ci.pub --build demo --policy policy.yaml journeys "
	d.write("policy.yaml", "scores: {Agent: 55}")
	d.expect(1, gate, "no bundle holds an assessment", "rerun: journeyproof assess --env demo")
	d.expect(0, "assess "+d.url+" --pages 1 --lab 0 --evidence journeys --out unsigned")
	d.expect(1, gate+"unsigned", "no trusted key signed this assessment")
	d.expect(0, "assess --from unsigned --sign ci.key --out signed")
	d.expect(0, gate+"signed", "Agent readiness is 55–100, with 55 required")
	d.expect(1, gate+"signed --valid-for 8d")
	d.write("policy.yaml", "scores: {agent: 56}")
	d.expect(1, gate+"signed", "its lower bound must be at least 56")
	d.write("policy.yaml", "scores: {agnet: 0.8}")
	d.expect(2, gate+"signed", `did you mean "agent"?`, "from 1 to 100")
}

func TestAssessTreatsTheSiteAndTheUserWithCare(t *testing.T) {
	const password = "correct-horse-battery"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><p>`+password+`</p><script type="application/ld+json">
			{"@type":"Product","name":"<img src=x onerror=alert(1)>\u001b[2J","offers":{"price":"1"}}</script>`)
	}))
	defer server.Close()
	d := newDesk(t)
	host := strings.TrimPrefix(server.URL, "http://")
	d.expect(3, "assess --no-browser --out closed "+host, "answered 401", "SEO readiness: Not assessed")
	printed := d.expect(0, "assess --no-browser --out open http://me:"+password+"@"+host)
	if page := string(d.read("open/report.html")); strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") || strings.Contains(printed, "\x1b") {
		t.Error("the site's text did not stay text")
	}
	files, _ := filepath.Glob("open/*.*")
	more, _ := filepath.Glob("open/*/*.*")
	for _, file := range append(files, more...) {
		if strings.Contains(string(d.read(file))+printed, password) {
			t.Errorf("the password is in %s or the output", file)
		}
	}

	d.write("review.yaml", "criteria:\n  geo.identiy: {state: pass}")
	for line, message := range map[string]string{
		"":                              "no site was named",
		"ftp://shop.test":               "not an http or https address",
		host + " https://other.test/":   "an assessment is of one site",
		host + " --pages 0":             "1 to 500 pages",
		host + " --out open":            "never overwrites",
		host + " --from open":           "takes no URL",
		host + " --evidence nowhere":    "no such folder",
		host + " --evidence open":       "holds no journeys",
		host + " --review review.yaml":  "review.yaml:2",
		host + " --review nothing.yaml": "cannot read the file",
	} {
		d.expect(2, "assess --no-browser "+line, message)
	}
	server.Close()
	d.expect(3, "assess --no-browser "+host, "gave no answer")
}
