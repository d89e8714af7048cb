package agent_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/agent"
	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/model/modeltest"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

const testSecret = "swordfish-4f9a1c"

func TestMain(m *testing.M) {
	if os.Getenv("JOURNEYPROOF_MCP_URL") != "" {
		externalAgent()
		return
	}
	os.Setenv("AGENT_TEST_SECRET", testSecret)
	os.Exit(m.Run())
}

// obedient stands in for a model: it performs the lines that the journey's doc string gives it.
func obedient(t *testing.T) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Body.Raw, testSecret) || strings.Contains(r.Body.Raw, "gained") {
			t.Errorf("the agent was shown a secret or an assertion: %s", r.Body.Raw)
		}
		_, script, _ := strings.Cut(r.Task, "The user adds:\n")
		script, page, _ := strings.Cut(script, "\n\n")
		other := map[bool]string{true: "before: ", false: "after: "}[slices.Contains(r.Tools, "call_tool")]
		seen, done := append([]string{page}, r.Results...), 0
		for line := range strings.SplitSeq(script, "\n") {
			if strings.HasPrefix(line, other) {
				continue
			}
			name, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(line, "before: "), "after: "), " ")
			switch {
			case name == "?" || name == "!":
				if done == len(r.Results) && strings.Contains(seen[done], rest) != (name == "?") {
					t.Errorf("%s does not hold of:\n%s", line, seen[done])
				}
			case done < len(r.Results):
				done++
			case name == "429":
				return modeltest.Reply{Status: http.StatusTooManyRequests, Text: "slow down"}
			default:
				return modeltest.Reply{Calls: []modeltest.Call{{Name: name, Arguments: rest}}, Cut: rest == `{"cut": true}`}
			}
		}
		return modeltest.Reply{Text: "All done."}
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// suite gives a suite an agent, and runs only the named arms, if any are.
func suite(t *testing.T, text, settings string, arms ...evidence.Arm) *sitetest.Suite {
	s := sitetest.Parse(t, text+"-- env.yaml --\nagent: {"+settings+"}\n")
	s.Planned = func(options *run.Options) error {
		for i := 0; arms != nil && i < len(options.Plan.Journeys); i++ {
			options.Plan.Journeys[i].Cells[0].Arms = arms
		}
		_, err := agent.Attach(options)
		return err
	}
	return s
}

func driven(t *testing.T, driver string) string {
	return fmt.Sprintf("driver: %s, model: stand-in, base_url: %q", driver, modeltest.Serve(t, driver, obedient(t)))
}

func rendered(t *testing.T, result sitetest.Result, format func(report.Run, io.Writer) error) string {
	t.Helper()
	source, err := bundle.Open(result.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var text strings.Builder
	if err := format(report.Run{Source: source, Summary: result.Summary}, &text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// replay runs the scripts that a run's transcripts export as.
func replay(t *testing.T, result sitetest.Result, original string) sitetest.Result {
	t.Helper()
	exported := rendered(t, result, report.Run.Feature)
	s := sitetest.Parse(t, exported+original[strings.Index(original, "-- page.html --"):])
	s.Plan.Tags = "not @answer"
	again := s.Check()
	if t.Failed() || slices.ContainsFunc(again.Journeys, func(j judge.Journey) bool { return j.Agent }) {
		t.Errorf("the export was:\n%s", exported)
	}
	return again
}

func TestSurface(t *testing.T) {
	t.Parallel()
	text := read(t, "testdata/surface.txtar")
	result := suite(t, text, driven(t, "openai")+", prices: {input: 1000, output: 2000}").Check()
	lift, use := result.Lift[0], result.Agent
	if !strings.Contains(lift.Sentence, `driven by "stand-in" at http://127.0.0.1`) || lift.Tokens == nil || lift.Money == nil {
		t.Errorf("%+v", lift)
	}
	if after := use.Arms[evidence.After]; use.Prompt == "" || after.Pursuits != 7 || after.Usage.Input != 10*after.Usage.Output || after.Cost != use.Prices.Of(after.Usage) || after.Cost == 0 {
		t.Errorf("%+v", use)
	}
	if html := rendered(t, result, report.Run.HTML); !strings.Contains(html, "I fill textbox &#34;Note&#34; with &#34;milk&#34;") || !strings.Contains(html, string(use.Prompt)) {
		t.Error("the report lacks the transcript or the prompt's digest")
	}
	files, _ := filepath.Glob(filepath.Join(result.Dir, "*.json*"))
	for _, file := range files {
		if bytes.Contains([]byte(read(t, file)), []byte(testSecret)) {
			t.Errorf("%s holds the secret", file)
		}
	}
	if again := replay(t, result, text); len(again.Journeys) != 4 || again.Lift[0].Driver != judge.Scripted {
		t.Errorf("%d journeys were exported, with lift %+v", len(again.Journeys), again.Lift)
	}
}

func TestConfirmations(t *testing.T) {
	t.Parallel()
	text := read(t, "testdata/confirmations.txtar")
	result := suite(t, text, driven(t, "anthropic"), evidence.After).Check()
	for _, journey := range result.Journeys {
		if len(journey.Findings) > 1 {
			t.Errorf("%s has findings besides its own: %+v", journey.Name, journey.Findings)
		}
	}
	if again := replay(t, result, text); len(again.Journeys) != 3 {
		t.Errorf("%d journeys were exported", len(again.Journeys))
	}
}

func scenario(expected string, script ...string) string {
	return fmt.Sprintf(`# %s
Scenario: %[1]s
  Given the goal is "Save a note"
  And I am at "/page"
  When an agent pursues the goal
  """
  %s
  """
  Then oracle "notes" gained 1 record
`, expected, strings.Join(script, "\n  "))
}

const (
	save = `click {"target": "button \"Save\""}`
	look = `snapshot {}`
	page = "-- page.html --\n<button onclick=\"save('x')\">Save</button>\n"
)

func TestBudgetsFailAndOutagesDoNot(t *testing.T) {
	t.Parallel()
	for _, driver := range modeltest.Drivers {
		suite(t, "Feature: F\n"+
			scenario("within the budget", look, save)+
			scenario("failed: used up its 2 turns", save, look, look)+
			scenario("failed: cut off", `click {"cut": true}`)+
			scenario("error: 429 Too Many Requests", save, "429 now")+page,
			driven(t, driver)+", budget: {turns: 2}", evidence.After).Check()
	}
	for settings, expected := range map[string]string{
		"budget: {tokens: 200}":                             "failed: used up its 200 tokens",
		"budget: {time: 1ns}":                               "failed: used up its time",
		"prices: {input: 1, output: 1}, spend_limit: 0.001": "error: reached its spend_limit",
	} {
		suite(t, "Feature: F\n"+scenario(expected, look, save)+page, driven(t, "openai")+", "+settings, evidence.After).Check()
	}
}

func TestAClientWithoutWebMCPIsUnsupportedInTheAfterArm(t *testing.T) {
	t.Parallel()
	s := suite(t, "Feature: F\n"+scenario("unsupported: no WebMCP", save)+"@fallback\n"+scenario("falls back", save)+page, driven(t, "openai"), evidence.After)
	s.Plan.Clients = []string{"chromium-no-webmcp"}
	s.Check()
}

func TestAScriptsUserCanApproveOnlyIfAsked(t *testing.T) {
	t.Parallel()
	sitetest.Parse(t, `Feature: F
  Scenario Outline: <button>
    Given I am at "/page"
    When I click button "<button>"
    And the user approves if asked
    Then oracle "notes" gained 1 record
    Examples:
      | button |
      | Asks   |
      | Acts   |
-- page.html --
<button onclick="confirm('Sure?') && save('x')">Asks</button> <button onclick="save('x')">Acts</button>
`).Check()
}
