package plan

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/steps"
)

const (
	environmentFile = "environments/local.yaml"
	fixtureFile     = "fixtures/stock.yaml"
	shopFile        = "features/shop.feature"
)

type files map[string]string

func project() files {
	return files{
		environmentFile: `base_url: http://127.0.0.1:1
authorization: {by: qa@example.com}
isolation: per-trial
oracles:
  orders: {http: /orders, select: "$.orders[*]", key: id}
routes: {pay: POST /pay}
identities: {alice: {login: [I am at "/login"]}}
`,
		fixtureFile: `load: [{http: {url: /stock, json: {name: Blue kettle, token: "${secret:TOKEN}"}}}]`,
		shopFile: `Feature: Shop
  Background:
    Given fixture "stock" is loaded
    And I am "alice"

  @fallback
  Scenario: Buy a kettle
    Given the goal is "Buy one kettle"
    And the first response to "pay" is lost
    When I open "/shop"
    And before: I click button "Buy now"
    And after: I call tool "buy" with {"product": "blue kettle", "quantity": 1}
    Then oracle "orders" gained 1 record matching:
      | total |
      | 40.00 |

  @slow
  Scenario Outline: Search
    When I fill "Search" with "<query>"
    Then I see text "${env:FOUND}"

    Examples:
      | query |
      | mug   |
      | pot   |

  Scenario: List
    When I call tool "list"
    Then the call succeeded
`,
	}
}

func (f files) with(name, old, text string) files {
	if !strings.Contains(f[name], old) {
		panic(name + " lacks " + old)
	}
	changed := maps.Clone(f)
	changed[name] = strings.Replace(f[name], old, text, 1)
	return changed
}

func (f files) project() config.Project {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return config.Project{FS: fsys}
}

func (f files) build(options Options) (_ *Plan, err error) {
	options.Project, options.Steps = f.project(), steps.Table()
	if options.Trials == 0 {
		options.Trials = 1
	}
	if options.Environment, err = options.Project.Environment(""); err != nil {
		return nil, err
	}
	return Build(options)
}

func (f files) plan(t rapid.TB, options Options) *Plan {
	t.Helper()
	p, err := f.build(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ids(p *Plan) string {
	var all []string
	for _, j := range p.Journeys {
		all = append(all, string(j.ID))
	}
	return strings.Join(all, " ")
}

func TestPlanHoldsWhatARunNeeds(t *testing.T) {
	p := project().plan(t, Options{})
	buy, row := p.Journeys[0], p.Journeys[2]
	call := evidence.PlannedStep{
		Keyword: "And", Text: `I call tool "buy" with {"product": "blue kettle", "quantity": 1}`, Line: 12,
		Kind: evidence.Action, Arm: evidence.After, Tool: true,
	}
	got := []any{buy.Goal, buy.Line, buy.Task, buy.Steps[6], p.Script(buy.ID).Steps[6].Pos, p.Script(buy.ID).Fixtures["stock"].File,
		row.Name, row.Line, row.Task, p.Logins["alice"][0].Kind, p.Uses[0].String(), p.Uses[1].String(), p.Clients, p.Shard}
	want := []any{"Buy one kettle", 7, buy.ID, call, diag.Pos{File: shopFile, Line: 12}, fixtureFile,
		"Search (pot)", 25, evidence.JourneyID("search"), evidence.Setup, "${secret:TOKEN}", "${env:FOUND}", []string{"chromium"}, evidence.Shard{Index: 1, Count: 1}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSelection(t *testing.T) {
	const all = "buy-a-kettle search-mug search-pot list"
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{}, all},
		{Options{Paths: []string{"./features/", shopFile, shopFile + ":7"}, Tags: "not @wip", Clients: []string{"chromium"}}, all},
		{Options{Paths: []string{shopFile + ":12"}}, "buy-a-kettle"},
		{Options{Paths: []string{shopFile + ":18"}}, "search-mug search-pot"},
		{Options{Paths: []string{shopFile + ":25:27", shopFile + ":6"}}, "buy-a-kettle search-pot list"},
		{Options{Tags: "not @slow"}, "buy-a-kettle list"},
		{Options{Only: []evidence.JourneyID{"list", "search-mug"}}, "search-mug list"},
	} {
		if p := project().plan(t, test.options); ids(p) != test.want || (p.Filters == nil) != (test.want == all) {
			t.Errorf("%+v: got %s with filters %q, want %s", test.options, ids(p), p.Filters, test.want)
		}
	}
}

func TestUnselectedJourneysMayBeUnfinished(t *testing.T) {
	f := project().with(shopFile, `I fill "Search"`, "I will think of something")
	if p := f.plan(t, Options{Tags: "not @slow"}); len(p.Journeys) != 2 {
		t.Errorf("got %s", ids(p))
	}
	if _, err := f.build(Options{}); len(diag.All(err)) != 2 {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	shared := project().with(environmentFile, "isolation: per-trial", "")
	half := evidence.Shard{Index: 1, Count: 2}
	for want, test := range map[string]struct {
		files   files
		options Options
	}{
		`did you mean "@slow"?`:                  {project(), Options{Tags: "@slwo"}},
		"that combination":                       {project(), Options{Tags: "@slow and @fallback"}},
		"expected one tag":                       {project(), Options{Tags: "~@slow"}},
		"the nearest is \"List\"":                {project(), Options{Paths: []string{shopFile + ":99"}}},
		`did you mean "features/shop.feature"?`:  {project(), Options{Paths: []string{"features/shp.feature"}}},
		"no .feature file":                       {project(), Options{Paths: []string{"fixtures"}}},
		"would be left out":                      {project().with("features/more.feature.txt", "", ""), Options{}},
		`did you mean "list"?`:                   {project(), Options{Only: []evidence.JourneyID{"lst"}}},
		`did you mean "chromium"?`:               {project(), Options{Clients: []string{"chromum"}}},
		"cannot run -1 trials":                   {project(), Options{Trials: -1}},
		"the limit is 1000000":                   {project().with(environmentFile, "", "clients: [chromium, chromium-mobile, {name: third}]\n"), Options{Trials: MaxTrials}},
		"no shard 3/2":                           {project(), Options{Shard: evidence.Shard{Index: 3, Count: 2}}},
		"use at most 4":                          {project(), Options{Shard: evidence.Shard{Index: 1, Count: 5}}},
		"share one backend":                      {shared, Options{Shard: half}},
		"reset it under each other":              {shared.with(environmentFile, "", "serve: {command: [site], reuse: true}\n"), Options{Shard: half}},
		"without WebMCP runs only @fallback jou": {project().with(environmentFile, "", "clients: [chromium-no-webmcp]\n"), Options{Tags: "@slow"}},
	} {
		if _, err := test.files.build(test.options); diag.All(err) == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	shared.with(environmentFile, "", "serve: {command: [site]}\n").plan(t, Options{Shard: half})
}

func TestCells(t *testing.T) {
	twoClients := project().with(environmentFile, "", "clients: [chromium, chromium-no-webmcp]\n")
	for name, test := range map[string]struct {
		files   files
		clients []string
		want    string
		partial bool
	}{
		"default":            {project(), nil, "[{chromium [before after]}] [{chromium [after]}] [{chromium [after]}]", false},
		"deployments differ": {project().with(environmentFile, "", "arms: {before: {base_url: 'http://127.0.0.1:2'}}\n"), nil, "[{chromium [before after]}] [{chromium [before after]}] [{chromium [after]}]", false},
		"agent":              {project().with(shopFile, `I call tool "list"`+"\n    Then the call succeeded", "the goal is \"g\"\n* an agent pursues the goal\n* I see text \"x\""), nil, "[{chromium [before after]}] [{chromium [after]}] [{chromium [before after]}]", false},
		"fallback":           {twoClients, nil, "[{chromium [before after]} {chromium-no-webmcp [before]}] [{chromium [after]}] [{chromium [after]}]", false},
		"only fallback":      {twoClients.with(environmentFile, "chromium, ", ""), nil, "[{chromium-no-webmcp [before]}]", true},
		"named":              {twoClients, []string{"chromium-no-webmcp"}, "[{chromium-no-webmcp [before after]}] [{chromium-no-webmcp [after]}] [{chromium-no-webmcp [after]}]", true},
	} {
		p := test.files.with(shopFile, "      | pot   |\n", "").plan(t, Options{Clients: test.clients})
		var got []string
		for _, j := range p.Journeys {
			got = append(got, fmt.Sprint(j.Cells))
		}
		if strings.Join(got, " ") != test.want || (p.Filters != nil) != test.partial {
			t.Errorf("%s: got %s with filters %q", name, got, p.Filters)
		}
	}
}

func TestContract(t *testing.T) {
	original := project().plan(t, Options{}).Journeys[0].Contract
	for _, test := range []struct {
		changes         bool
		file, old, text string
	}{
		{false, shopFile, project()[shopFile], strings.ReplaceAll(project()[shopFile], "\n", "\r\n")},
		{false, shopFile, "  @fallback", "  # a remark\n\n  @fallback"},
		{false, shopFile, `And I am "alice"`, "* i  AM “alice”"},
		{false, shopFile, "Buy a kettle", "Get a kettle"},
		{false, shopFile, `"Buy now"`, "\"Add\"\n And before: I press \"Enter\""},
		{false, shopFile, `tool "buy"`, `tool "order"`},
		{false, fixtureFile, "load: ", "# a remark\nload:\n  "},
		{false, environmentFile, "oracles:", "timeout: 9s\noracles:\n  other: {http: /other}"},
		{true, shopFile, "one kettle", "two kettles"},
		{true, shopFile, `And I am "alice"`, ""},
		{true, shopFile, `"/shop"`, `"/kettle"`},
		{true, shopFile, `response to "pay" is lost`, `request to "pay" fails with 503`},
		{true, shopFile, "40.00", "41.00"},
		{true, shopFile, "gained", "lost"},
		{true, fixtureFile, "Blue", "Red"},
		{true, environmentFile, "/orders", "/carts"},
		{true, environmentFile, "$.orders[*]", "$.orders[0]"},
		{true, environmentFile, "key: id", "key: id, ignore: [total]"},
		{true, environmentFile, "POST /pay", "PUT /pay"},
	} {
		if got := project().with(test.file, test.old, test.text).plan(t, Options{}).Journeys[0].Contract; (got != original) != test.changes {
			t.Errorf("%.40q to %.40q: changes the contract: %t", test.old, test.text, !test.changes)
		}
	}
}

func TestPlanDigest(t *testing.T) {
	original := project().plan(t, Options{}).Digest
	if project().plan(t, Options{Shard: evidence.Shard{Index: 2, Count: 3}}).Digest != original {
		t.Error("the shard changes the digest")
	}
	for i, p := range []*Plan{
		project().plan(t, Options{Seed: 2}),
		project().plan(t, Options{Trials: 2}),
		project().plan(t, Options{Tags: "@slow"}),
		project().plan(t, Options{Clients: []string{"chromium", "chromium-mobile"}}),
		project().with(shopFile, "Buy now", "Add").plan(t, Options{}),
		project().with(fixtureFile, "Blue", "Red").plan(t, Options{}),
	} {
		if p.Digest == original {
			t.Errorf("change %d leaves the digest as it was", i)
		}
	}
}

func TestUnshared(t *testing.T) {
	if got := project().plan(t, Options{}).Journeys[0].Unshared; got != nil {
		t.Errorf("got %v", got)
	}
	f := project().with(shopFile, `"quantity": 1`, `"ids": ["sku-77", 4, "sku-77"], "note": "gift", "key": "k-${trial}", "n": ${trial}`).
		with(shopFile, `I click button "Buy now"`, "I open \"/item/912?tab=kettle\"\n And before: I fill \"Note\" with \"Gift\"")
	want := []evidence.Literal{{Arm: "before", Value: "912", Line: 11}, {Arm: "after", Value: "sku-77", Line: 13}, {Arm: "after", Value: "4", Line: 13}}
	if got := f.plan(t, Options{}).Journeys[0].Unshared; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIDsDoNotDependOnTheSelection(t *testing.T) {
	f := project().with("features/admin/users.feature", "", "Feature: Users\nScenario: List\nThen I see text \"x\"")
	if got := ids(f.plan(t, Options{Tags: "not @slow"})); got != "users-list buy-a-kettle shop-list" {
		t.Errorf("got %s", got)
	}
	if p := f.plan(t, Options{Paths: []string{"features/admin"}}); ids(p) != "users-list" || p.Filters == nil {
		t.Errorf("got %s with filters %q", ids(p), p.Filters)
	}
}

func TestIDsAreUniqueAndSafe(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	names := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"a", "A!", "a 2", "a-a", "b a", "", "../é", "買う", strings.Repeat("long ", 99)}))
	rapid.Check(t, func(t *rapid.T) {
		var journeys []*journey.Journey
		for i, title := range rapid.SliceOf(names).Draw(t, "names") {
			file := rapid.SampledFrom([]string{"a.feature", "b.feature", "c/a.feature"}).Draw(t, "file")
			journeys = append(journeys, &journey.Journey{Name: title, Pos: diag.Pos{File: file}, ScenarioLine: i})
		}
		seen := map[evidence.JourneyID]bool{}
		for _, j := range name(journeys) {
			if seen[j.id] || !safe.MatchString(string(j.id)) || len(j.id) > 150 {
				t.Fatalf("id %q", j.id)
			}
			seen[j.id] = true
		}
	})
}

func TestOrderIsBalancedAndIgnoresShards(t *testing.T) {
	f := project().with(environmentFile, "", "clients: [chromium, chromium-no-webmcp, chromium-mobile, {name: fourth}]\n")
	firsts := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		options := Options{Tags: "@fallback", Seed: rapid.Int64().Draw(t, "seed"), Trials: rapid.IntRange(1, 9).Draw(t, "trials")}
		whole, lead := f.plan(t, options), map[string]int{}
		orders := map[string][]evidence.Arm{}
		for pair := range whole.Pairs() {
			order := whole.Order(pair)
			if orders[fmt.Sprint(pair.Client, pair.Repeat)] = order; len(order) == 2 {
				step := map[evidence.Arm]int{evidence.Before: 1, evidence.After: -1}[order[0]]
				lead[pair.Client], lead["all"] = lead[pair.Client]+step, lead["all"]+step
			}
		}
		for group, difference := range lead {
			if difference < -1 || difference > 1 {
				t.Fatalf("in %s, one arm is first %d times more", group, difference)
			}
		}
		firsts[fmt.Sprint(orders["chromium1"])] = true
		for index := range 3 {
			options.Shard = evidence.Shard{Index: index + 1, Count: 3}
			shard := f.plan(t, options)
			for pair := range shard.Pairs() {
				if !slices.Equal(shard.Order(pair), orders[fmt.Sprint(pair.Client, pair.Repeat)]) {
					t.Fatalf("shard %d orders %+v differently", index+1, pair)
				}
			}
		}
	})
	if len(firsts) != 2 {
		t.Errorf("whatever the seed, the order is %v", firsts)
	}
}

// thousandScenarios has no two steps alike, so that nothing is saved by remembering matches.
func thousandScenarios() files {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, `  Scenario: Buy %d
    Given the goal is "Buy item %[1]d"
    And I am at "/items/%[1]d"
    When before: I fill "Quantity" with "%[1]d"
    And before: I click button "Buy" within row "Item %[1]d"
    And after: I call tool "buy" with {"item": %[1]d}
    Then I see heading "Order %[1]d"
    And oracle "orders" gained 1 record matching:
      | item |
      | %[1]d |
`, i)
	}
	return project().with("features/many.feature", "", "Feature: Many\n"+text.String())
}

func BenchmarkLintThousandScenarios(b *testing.B) {
	options := LintOptions{Project: thousandScenarios().project(), Steps: steps.Table()}
	for b.Loop() {
		if checked, err := Lint(options); err != nil || checked.Journeys < 1000 {
			b.Fatal(checked, err)
		}
	}
}

func BenchmarkPlanThousandScenarios(b *testing.B) {
	f := thousandScenarios()
	for b.Loop() {
		f.plan(b, Options{})
	}
}
