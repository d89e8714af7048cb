//go:build unix

package run_test

import (
	"bufio"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

const pairedNote = `Feature: Notes
  Scenario: Write a note
    Given the goal is "Write down tea"
    And I am at "/desk"
    When before: I click button "Write"
    And after: I call tool "write"
    Then oracle "notes" gained 1 record
-- desk.html --
<button onclick="save('tea')">Write</button><script>tool("write", () => save("tea").then(() => "ok"))</script>
`

func TestAClientWithoutWebMCPLeavesToolTrialsUnsupported(t *testing.T) {
	suite := sitetest.Parse(t, pairedNote)
	suite.Plan.Clients = []string{"chromium-no-webmcp"}
	result := suite.Run()
	arms := result.Journeys[0].Arms
	if result.Verdict != judge.Inconclusive || arms[evidence.Before].Passed != 1 || arms[evidence.After].Unsupported != 1 {
		t.Errorf("got %s with %+v", result.Verdict, arms)
	}
}

func TestEvidenceSaysWhoseToolItWas(t *testing.T) {
	result := sitetest.Parse(t, pairedNote+`-- vendor.js --
document.modelContext.registerTool({name: "vendor", description: "Added by a vendor", execute: () => 1})
-- env.yaml --
arms: {after: {inject: vendor.js}}
`).Check()
	for _, trial := range result.Trials {
		origins := map[string]evidence.ToolOrigin{}
		for _, tool := range trial.Tools {
			origins[tool.Name] = tool.Origin
		}
		want := map[evidence.Arm]evidence.ToolOrigin{evidence.After: evidence.Injected}[trial.Arm]
		if origins["write"] != evidence.Native || origins["vendor"] != want {
			t.Errorf("%s arm: %v", trial.Arm, origins)
		}
	}
}

func TestArmsRunAgainstTheirOwnDeployments(t *testing.T) {
	suite := sitetest.Parse(t, pairedNote+`-- env.yaml --
arms: {before: {base_url: "{{second}}"}}
`)
	for _, trial := range suite.Check().Trials {
		want := map[evidence.Arm]string{evidence.Before: suite.Second, evidence.After: suite.URL}[trial.Arm]
		if !slices.ContainsFunc(trial.Requests, func(r evidence.Request) bool { return r.URL == want+"/notes" }) {
			t.Errorf("the %s arm did not write to %s: %v", trial.Arm, want, trial.Requests)
		}
	}
}

func TestArmsThatStartApartAreNotCompared(t *testing.T) {
	sitetest.Parse(t, strings.Replace(pairedNote, "  Scenario", "  # error: different states\n  Scenario", 1)+`-- env.yaml --
arms: {before: {reset: {http: {url: /notes, json: left over}}}}
`).Check()
}

func TestTrialsOnASharedBackendTakeTurns(t *testing.T) {
	suite := sitetest.Parse(t, pairedNote+"-- env.yaml --\nisolation: shared\n")
	suite.Plan.Trials, suite.Options.Workers = 2, 4
	trials := suite.Check().Trials
	for i := 1; i < len(trials); i++ {
		if previous := trials[i-1]; trials[i].StartedAt.Before(previous.StartedAt.Add(previous.Duration)) {
			t.Errorf("trial %d began before the one before it ended", i+1)
		}
	}
}

func TestClients(t *testing.T) {
	sitetest.Parse(t, `Feature: Clients
  Scenario: A German phone in Tokyo
    When I open "/device?x"
    Then I see text "de-DE 1.234,5 Asia/Tokyo 390 touch mobile"
    And I see text "slow"
-- device.html --
<meta name="viewport" content="width=device-width"><p></p><script>
const began = performance.now();
fetch("/say").then(() => $("p").textContent = [navigator.language, (1234.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone,
  innerWidth, navigator.maxTouchPoints && "touch", /Mobile/.test(navigator.userAgent) && "mobile", performance.now() - began >= 290 && "slow"].join(" "))
</script>
-- env.yaml --
clients: [{name: phone, mobile: true, viewport: 390x800, locale: de-DE, time_zone: Asia/Tokyo, throttle: {latency: 300ms}}]
`).Check()
}

func TestARemoteBrowser(t *testing.T) {
	binary, err := browser.Find("", false)
	if err != nil {
		t.Fatal(err)
	}
	remote := exec.CommandContext(t.Context(), binary, "--headless", "--no-sandbox", "--disable-background-networking", "--disable-component-update",
		"--enable-features=WebMCP", "--remote-debugging-port=0", "--user-data-dir="+t.TempDir())
	remote.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	remote.Cancel = func() error { return syscall.Kill(-remote.Process.Pid, syscall.SIGKILL) }
	log, err := remote.StderrPipe()
	if err != nil || remote.Start() != nil {
		t.Fatal("the browser did not start", err)
	}
	t.Cleanup(func() { _ = remote.Wait() })
	address := ""
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "ws://")
	}
	host, _, _ := strings.Cut(address, "/")
	result := sitetest.Parse(t, pairedNote+"-- env.yaml --\nclients: [{name: remote, endpoint: 'http://"+host+"'}]\n").Check()
	if client := result.Record.Clients[0]; !client.Remote || client.Product == "" {
		t.Errorf("recorded as %+v", client)
	}
}

func TestStateInTheBrowser(t *testing.T) {
	result := sitetest.Parse(t, `Feature: State in the browser
  Scenario: Add to a stored list
    Given the goal is "Add jam"
    And fixture "tea" is loaded
    And I am "ada"
    And I am at "/list"
    When I click button "Add"
    Then oracle "list" gained 1 record matching:
      | item | by  | id                  |
      | jam  | ada | 9007199254740993001 |
    And oracle "count" matches:
      | items |
      | 2     |

  Scenario: Credentials go when the session expires
    Given I am "ada"
    And I am at "/list"
    When my session expires
    And I click button "Add"
    Then oracle "list" contains:
      | by     |
      | nobody |
-- list.html --
<button onclick="localStorage.list = JSON.stringify([...JSON.parse(localStorage.list ?? '[]'), {item: 'jam', by: sessionStorage.user ?? 'nobody', id: 0}]).replace(':0', ':9007199254740993001')">Add</button>
-- fixtures/tea.yaml --
storage: {list: [{item: tea}]}
-- env.yaml --
identities: {ada: {session_storage: {user: ada}}}
oracles:
  list: {page: {storage: list}}
  count: {page: "later(5).then(() => ({items: JSON.parse(localStorage.list ?? '[]').length}))"}
`).Check()
	if got := result.Journeys[0].Evidence; got != judge.Page {
		t.Errorf("evidence is %q", got)
	}
}

const loginSite = `Feature: Logins
  Scenario: Greeted by name
    Given I am "ada"
    And I am at "/home"
    When I click button "Write"
    Then oracle "notes" gained 1 record matching:
      | text |
      | ada  |
-- login.html --
<input aria-label="User"><button onclick="document.cookie = 'who=' + $('input').value; location = '/home'">Log in</button>
-- home.html --
<h1>Hello {{who}}</h1><button onclick="save('{{who}}')">Write</button>
-- env.yaml --
identities:
  ada:
    login: [I open "/login", I fill "User" with "ada", I click button "Log in", I see heading "Hello ada"]
`

func TestLoginsAreReusedOnlyWhereThatIsSafe(t *testing.T) {
	for name, c := range map[string]struct {
		suite  string
		logins int
	}{
		"shared backend":  {loginSite + "isolation: shared\n", 1},
		"not allowed":     {loginSite + "    reuse: false\nisolation: shared\n", 2},
		"backend a trial": {loginSite, 2},
		"no way to tell":  {strings.Replace(loginSite, `, I see heading "Hello ada"`, "", 1) + "isolation: shared\n", 2},
		"no longer holds": {strings.Replace(loginSite, "</h1>", "</h1><script>document.referrer || $('h1').remove()</script>", 1) + "isolation: shared\n", 2},
	} {
		t.Run(name, func(t *testing.T) {
			suite := sitetest.Parse(t, c.suite)
			suite.Plan.Trials = 2
			for _, trial := range suite.Check().Trials {
				if login := trial.Steps[0]; login.Timed != 0 || login.Actions != 0 {
					t.Errorf("the login counts against the arm: %+v", login)
				}
			}
			if got := suite.Hits("GET /login"); got != c.logins {
				t.Errorf("logged in %d times, want %d", got, c.logins)
			}
		})
	}
}

func TestATokenThatALoginStoresIsRedacted(t *testing.T) {
	site := strings.Replace(loginSite, "location = '/home'", "localStorage.accessToken = 'granted-' + 6 * 7; location = '/home'", 1)
	site = strings.Replace(site, "save('{{who}}')", "save('{{who}}', '?as=' + localStorage.accessToken)", 1)
	for _, trial := range sitetest.Parse(t, site).Check().Trials {
		if last := trial.Requests[len(trial.Requests)-1].URL; !strings.HasSuffix(last, "?as=[redacted]") {
			t.Errorf("recorded %s", last)
		}
	}
}

func TestNothingCarriesOverBetweenTrials(t *testing.T) {
	suite := sitetest.Parse(t, `Feature: Fresh contexts
  Scenario: A first visit
    When I open "/mark"
    Then I see heading "never seen"
-- mark.html --
<h1></h1><script>
caches.keys().then(async (cached) => {
  const seen = document.cookie || localStorage.seen || sessionStorage.seen || cached.length || (await indexedDB.databases()).length;
  document.cookie = "seen=1"; localStorage.seen = sessionStorage.seen = 1; indexedDB.open("seen"); await caches.open("seen");
  $("h1").textContent = seen ? "known" : "never seen";
})
</script>
`)
	suite.Plan.Trials, suite.Options.Workers = 3, 1
	suite.Check()
}
