package journey

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
	"github.com/journeyproof/journeyproof/steps"
)

const environment = `base_url: http://127.0.0.1:1
authorization: {by: qa@example.com}
oracles:
  orders: {http: /orders, key: id}
  log: {http: /log}
routes: {place-order: POST /orders}
identities:
  alice: {cookies: {sid: a}}
  carol: {cookies: {sid: "${session}"}}
`

func lint(t testing.TB, feature, environment string, extra ...steps.Step) ([]*Journey, diag.List) {
	t.Helper()
	project := config.Project{FS: fstest.MapFS{
		"features/a.feature":   {Data: []byte(feature)},
		"fixtures/kettle.yaml": {Data: []byte("data: {sku: k-1}")},
		"fixtures/needy.yaml":  {Data: []byte(`data: {copy: "${sku}"}`)},
		"fixtures/receipt.pdf": {},
	}}
	env, err := project.ParseEnvironment("environments/local.yaml", environment)
	if err != nil {
		t.Fatal(err)
	}
	vocabulary, err := NewVocabulary(append(steps.Table(), extra...))
	if err != nil {
		t.Fatal(err)
	}
	checker, logins := NewChecker(vocabulary, project, env)
	journeys, problems := Read(project.FS, "features/a.feature", vocabulary)
	for i := range journeys {
		var mistakes diag.List
		journeys[i], mistakes = checker.Check(journeys[i])
		problems = append(problems, mistakes...)
	}
	return journeys, Sorted(append(problems, logins...))
}

// In these features, ; ends a line and ! starts the one line that is at fault.
const (
	feature  = "Feature: F;"
	scenario = feature + "Scenario: S;"
	check    = `;Then I see text "x"`
	goal     = `Given the goal is "g";`
	pair     = scenario + goal + `When before: I do nothing;And after: I call tool "t";`
	outline  = feature + "Scenario Outline: S;"
)

//nolint:misspell // The typos are the test.
func TestMistakes(t *testing.T) {
	for name, test := range map[string][2]string{
		"misspelt first keyword":    {scenario + `!Gven I am "alice"` + check, `did you mean "Given"?`},
		"lower-case keyword":        {scenario + `!given I am "alice"` + check, `did you mean "Given"?`},
		"keyword with a colon":      {scenario + `!Given: I am "alice"` + check, `did you mean "Given"?`},
		"keyword and step misspelt": {scenario + `!Wehn I clik link "a"` + check, `did you mean "When"?`},
		"colour codes":              {scenario + "!\x1b[32mGiven I am at \"/\"\x1b[0m" + check, "colour codes"},
		"no keyword":                {scenario + `!I am "alice"` + check, "start a step with Given, When, Then or And"},
		"swallowed in Background":   {feature + `Background:;!Gvien I am "alice";Scenario: S` + check, "would never run"},
		"swallowed in French":       {`# language: fr;Fonctionnalité: F;Scénario: S;!Given I am "alice";Alors I see text "x"`, "Alors"},
		"misspelt later keyword":    {scenario + `Given I am "alice";!Thn I see text "x"`, `did you mean "Then"`},
		"misspelt first heading":    {feature + "!Scenaro: lost" + check + ";Scenario: S" + check, `did you mean "Scenario:"?`},
		"misspelt later heading":    {scenario + `Then I see text "x";!Scenaro: lost` + check, `did you mean "Scenario:"?`},
		"heading without a colon":   {feature + `Scenario lost;!Then I see text "x";Scenario: S` + check, "belong under a heading"},
		"misspelt Background":       {feature + `!Backgroud:;Given I am "alice";Scenario: S` + check, `"Background:"`},
		"late Background":           {scenario + `Then I see text "x";!Background:`, "comes before the scenarios"},
		"no Feature":                {"!Scenario: S", `start the file with "Feature:"`},
		"no scenario":               {"!Feature: F", "no scenario"},
		"empty file":                {"!", "no scenario"},
		"no steps":                  {feature + "!Scenario: S", "no steps"},

		"Examples without rows":     {outline + `Then I see text "<a>";!Examples:;| a |`, "no rows"},
		"Examples without a table":  {outline + `Then I see text "<a>";!Examples:`, "no rows"},
		"outline without Examples":  {feature + `!Scenario Outline: S;Then I see text "<a>"`, "no Examples"},
		"unknown placeholder":       {outline + `!Then I do not see text "<nmae>";Examples:;| name |;| a |;| b |`, `did you mean "name"?`},
		"placeholder in a table":    {outline + `!Then oracle "orders" contains:;| id |;| <b> |;Examples:;| a |;| 1 |`, "<b> is not a column"},
		"placeholder in Background": {feature + `Background:;!Given I am at "/<a>";Scenario Outline: S` + check + ";Examples:;| a |;| 1 |", "not replaced"},
		"repeated column":           {outline + `Then I see text "<a>";Examples:;!| a | a |;| 1 | 2 |`, "two columns"},

		"undefined step":      {scenario + `!When I clik button "Buy"` + check, `the nearest is: I click ROLE "NAME"`},
		"role left out":       {scenario + `!When I click "Buy"` + check, `the nearest is: I click ROLE "NAME"`},
		"assertion reworded":  {scenario + `!Then oracle "orders" has gained 1 record`, `gained N record[s]`},
		"unlike any step":     {scenario + `!When pigs fly` + check, "journeyproof steps"},
		"sleep":               {scenario + `!When I wait 2 seconds` + check, "no sleep step"},
		"full stop":           {scenario + `!Then I see text "x".`, `remove the "."`},
		"open quote":          {scenario + `!Then I see text "x`, "not closed"},
		"misspelt prefix":     {scenario + `!When befor: I do nothing` + check, `did you mean "before:"?`},
		"unknown role":        {scenario + `!When I click buton "Buy"` + check, `did you mean "button"?`},
		"prefix on assertion": {pair + `!Then after: I see text "x"`, "only an action"},
		"prefix on setup":     {pair + `!And Before : I am "alice"` + check, "only an action"},
		"prefix on event":     {pair + `!And after: the user approves` + check, "only an action"},

		"no assertion":         {feature + `!Scenario: S;When I do nothing`, "no assertion"},
		"pair without a goal":  {feature + `!Scenario: S;When before: I do nothing;And after: I do nothing` + check, "needs a goal"},
		"agent without a goal": {feature + `!Scenario: S;When an agent pursues the goal` + check, "needs a goal"},
		"two goals":            {scenario + goal + `!And the goal is "h"` + check, "already has a goal"},
		"empty goal":           {scenario + `!Given the goal is ""` + check, "goal is empty"},
		"arm without action":   {feature + "!Scenario: S;" + goal + `When I reload the page;And after: I call tool "t"` + check, "before arm has no action"},
		"one-sided assertions": {strings.Replace(pair, "Scenario", "!Scenario", 1) + `Then the call succeeded;And tool "t" is available`, "applies to both"},
		"assertion, no call":   {scenario + "!Then the call succeeded", "none comes before it"},
		"call comes later":     {scenario + `!When I repeat the call;And I call tool "t"` + check, "none comes before it"},
		"shared call action":   {pair + "!And I cancel the call" + check, `start it with "after:"`},
		"misspelt path tag":    {feature + "!@stale_state;Scenario: S" + check, `did you mean "@stale-state"?`},
		"path tag's case":      {"!@Recovery;" + scenario + check[1:], `did you mean "@recovery"?`},
		"empty text":           {scenario + `!Then the URL contains ""`, "tests nothing"},

		"unknown oracle":        {scenario + `!Then oracle "order" is unchanged`, `did you mean "orders"?`},
		"oracle without a key":  {scenario + `!Then oracle "log" changed 1 record`, "has no key"},
		"unknown fixture":       {scenario + `!Given fixture "ketle" is loaded` + check, `did you mean "kettle"?`},
		"unknown identity":      {scenario + `!Given I am "alicia"` + check, `did you mean "alice"?`},
		"unknown route":         {scenario + `!Then "place_order" reached the server 1 time`, `did you mean "place-order"?`},
		"unknown file":          {scenario + `!When I upload "reciept.pdf" to "File"` + check, `did you mean "receipt.pdf"?`},
		"unknown variable":      {scenario + `Given fixture "kettle" is loaded;!Then I see text "${skus}"`, `did you mean "sku"?`},
		"variable too early":    {scenario + `!When I open "/${sku}";And fixture "kettle" is loaded` + check, "no value here"},
		"variable of one arm":   {pair + `And after: I read result "$.a" as "a";!Then "a" equals "1"`, "only the other arm"},
		"variable in braces":    {scenario + `Given fixture "kettle" is loaded;!Then "${sku}" equals "1"`, "name it without"},
		"identity's variable":   {scenario + `!Given I am "carol"` + check, `"session" has no value`},
		"reserved variable":     {scenario + `!When I read status "a" as "trial"` + check, "cannot name a variable"},
		"unclosed reference":    {scenario + `!Then I see text "${a"`, "not closed"},
		"invalid JSON":          {scenario + `!When I call tool "t" with {a: 1}` + check, "invalid JSON"},
		"curly JSON":            {scenario + `!When I call tool "t" with {“a”: 1}` + check, "straight double quotes"},
		"JSON list":             {scenario + `!When I call tool "t" with [1]` + check, "must be a JSON object"},
		"JSON missing":          {scenario + `!When I call tool "t" with:` + check, "JSON is missing"},
		"JSON twice":            {scenario + `!When I call tool "t" with {};""";{};"""` + check, "both on its line"},
		"empty doc string":      {scenario + `!When I call tool "t";""";"""` + check, "invalid JSON"},
		"invalid JSONPath":      {scenario + `When I call tool "t";!Then the result at "total" equals "1"`, "JSONPath"},
		"table missing":         {scenario + `!Then oracle "orders" gained 1 record matching:`, "needs a table"},
		"table without a colon": {scenario + `!Then oracle "orders" gained 1 record;| id |;| 1 |`, `end the step with "matching:"`},
		"table not wanted":      {scenario + `!Then I see text "x";| id |`, "would be ignored"},
		"doc string not wanted": {scenario + `!Then I see text "x";""";y;"""`, "would be ignored"},
		"table without values":  {scenario + `!Then oracle "orders" contains:;| id |`, "no values"},
		"table and count":       {scenario + `!Then oracle "orders" gained 3 records matching:;| id |;| 1 |;| 2 |`, "counts 3"},
		"last column left open": {scenario + `Then oracle "orders" contains:;!| id | total;| 1 | 40`, `"total" is after`},
	} {
		t.Run(name, func(t *testing.T) {
			before, after, _ := strings.Cut(strings.ReplaceAll(test[0], ";", "\n"), "!")
			_, problems := lint(t, before+after, environment)
			want := diag.Pos{File: "features/a.feature", Line: strings.Count(before, "\n") + 1}
			if len(problems) != 1 || problems[0].Pos != want || problems[0].Hint == "" || !strings.Contains(problems.Error(), test[1]) {
				t.Errorf("want one error at %s with a hint and %q, got:\n%v", want, test[1], problems)
			}
		})
	}
}

func TestSoundFeatures(t *testing.T) {
	for name, text := range map[string]string{
		"prose": "Feature: F;As a shopper;When I shop, I want \"speed\".;* a bullet;Role: admin;Features: many;" +
			`Scenario: S;The "Buy" button is new.;They said so.;when stock is low it hides` + check,
		"other tags":            "@callback @refund @discovery @configuration @recovery;" + scenario + check[1:],
		"call assertions":       pair + "Then the call succeeded" + check,
		"stars and case":        scenario + `* i AM  "alice";* I SEE Text “x”`,
		"byte-order mark":       "\ufeffFeature: F\r;\tScenario: S\r;\u00a0\u00a0Then I see text \"x\"\r;",
		"tab after keyword":     scenario + "Given\tI am \"alice\";Then\u00a0I see text \"x\"",
		"many tags and remarks": feature + strings.Repeat("@a;# b;;", 100) + "Scenario: S;" + strings.Repeat("prose;", 100) + check[1:],
		"long line":             scenario + `Then I see text "` + strings.Repeat("x", 100_000) + `"`,
		"markup":                scenario + `Then I see text "<b>"`,
		"comment after row":     scenario + `Then oracle "orders" contains:;| id | # the key;| a\| |`,
		"German":                `# language: de;Funktionalität: F;Regel: R;Szenariogrundriss: S;Dann I see text "<a>";Beispiele:;| a |;| <b> |`,
		"variables":             scenario + `Given fixture "kettle" is loaded;And fixture "needy" is loaded;Then I see text "${copy} ${trial} ${secret:S} $${x}"`,
		"agent and script":      scenario + goal + `When before: an agent pursues the goal;And after: I call tool "t"` + check,
	} {
		if journeys, problems := lint(t, strings.ReplaceAll(text, ";", "\n"), environment); len(journeys) != 1 || problems != nil {
			t.Errorf("%s: %d journeys, %.300v", name, len(journeys), problems)
		}
	}
}

func TestFixtureThatLacksAVariable(t *testing.T) {
	_, problems := lint(t, "Feature: F\nScenario: S\nGiven fixture \"needy\" is loaded\nThen I see text \"x\"", environment)
	if want := `fixtures/needy.yaml:1: variable "sku" has no value here, in the journey at features/a.feature:2`; !strings.HasPrefix(problems.Error(), want) {
		t.Errorf("got %v", problems)
	}
}

func TestLoginSteps(t *testing.T) {
	for step, want := range map[string]string{
		`I fill "Password" with "${secret:P}"`: "",
		`I clik button "Go"`:                   "undefined step",
		`I am "alice"`:                         "cannot be part of a login",
		`my session expires`:                   "cannot be part of a login",
		`before: I do nothing`:                 "cannot start with",
		`the call succeeded`:                   "none comes before it",
	} {
		_, problems := lint(t, "Feature: F\nScenario: S\nThen I see text \"x\"", fmt.Sprintf("%s  bob:\n    login:\n      - %q\n", environment, step))
		if want == "" && problems != nil || want != "" && (len(problems) != 1 || problems[0].Line != 12 || !strings.Contains(problems.Error(), want)) {
			t.Errorf("%s: got %v, want %q", step, problems, want)
		}
	}
}

func TestCustomSteps(t *testing.T) {
	const text = "Feature: F\nScenario: S\nThen I see text \"x\"\nAnd 2 mails were sent"
	mails := steps.Step{Kind: steps.Assertion, Pattern: "{count} mail[s] were sent"}
	if _, problems := lint(t, text, environment, mails); problems != nil {
		t.Error(problems)
	}
	_, problems := lint(t, text, environment, mails, steps.Step{Kind: steps.Assertion, Pattern: "I see text {string}"})
	if len(problems) != 1 || !strings.Contains(problems.Error(), "a.feature:3: ambiguous step") {
		t.Errorf("got %v", problems)
	}
	for _, broken := range []steps.Step{{Pattern: "no kind"}, {Kind: steps.Action, Pattern: "a {word}"}} {
		if _, err := NewVocabulary([]steps.Step{broken}); err == nil {
			t.Errorf("%+v is accepted", broken)
		}
	}
}

func TestExpandKeepsValuesAsValues(t *testing.T) {
	journeys, problems := lint(t, `Feature: F
Scenario: S
  Given fixture "kettle" is loaded
  When I fill "${sku}" within row "A" with "${sku}"
  And I call tool "t"
    """
    {"sku": "${sku}"}
    """
  And I call tool "t"
  And I open "/find?q=${sku}"
  And I upload "receipt.pdf" to "File"
  Then oracle "orders" gained 2 records matching:
    | sku    |
    | ${sku} |`, environment)
	if problems != nil {
		t.Fatal(problems)
	}
	for value, query := range map[string]string{`a" within dialog "b`: "a%22%20within%20dialog%20%22b", "${trial}": "%24%7Btrial%7D"} {
		scope := vars.NewScope(secret.New(), "t")
		scope.Set("sku", value)
		var args []steps.Args
		for _, step := range journeys[0].Steps {
			expanded, err := step.Expand(scope)
			if err != nil {
				t.Fatal(err)
			}
			args = append(args, expanded)
		}
		got := []any{args[1].Locator(0), args[1].String(1), string(args[2].JSON(1)), string(args[3].JSON(1)), args[3].Has(1),
			args[4].String(0), args[5].String(0), args[6].Int(1), args[6].Table[1][0]}
		want := []any{steps.Locator{Label: value, Within: &steps.Locator{Role: "row", Name: "A"}}, value, fmt.Sprintf(`{"sku": %q}`, value), "{}", false,
			"/find?q=" + query, "fixtures/receipt.pdf", 2, value}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	for name, text := range map[string]string{
		"values": outline + `Then I see text "` + strings.Repeat("<a>", 20_000) + `";Examples:;| a |;| ` + strings.Repeat("x", 20_000) + " |",
		"tags":   strings.Repeat("@t ", 2000) + ";" + feature + strings.Repeat("Scenario: S"+check+";", 2000),
	} {
		if _, problems := lint(t, strings.ReplaceAll(text, ";", "\n"), environment); !strings.Contains(problems.Error(), "expands to more than") {
			t.Errorf("%s: got %.200v", name, problems)
		}
	}
}

func TestFileThatIsNotGherkin(t *testing.T) {
	if _, problems := lint(t, strings.Repeat("junk\n\n", 1000), environment); len(problems) != maxSyntaxErrors || problems[maxSyntaxErrors-1].Line != 19 {
		t.Errorf("got %.2000v", problems)
	}
}

func FuzzLint(f *testing.F) {
	f.Add(strings.ReplaceAll(pair+`Then oracle "orders" gained 1 record matching:;| id |;| ${trial} |`, ";", "\n"))
	f.Add(strings.ReplaceAll(`# language: en;@a;Feature: F;text;Rule: R;Background:;* I am "alice";Scenario: <a>;* I call tool "<a>";""";{};""";Examples:;| a |;| 1 |`, ";", "\n"))
	f.Fuzz(func(t *testing.T, text string) {
		if journeys, problems := lint(t, text, environment); len(journeys)+len(problems) == 0 {
			t.Fatal("neither a journey nor a mistake")
		}
	})
}
