package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

const minimal = "base_url: http://127.0.0.1:1\nauthorization: qa\n"

var sample = Project{FS: Disk, Dir: "testdata"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func resolvedSample(t *testing.T, vault *secret.Vault) *Environment {
	for name, value := range map[string]string{"SITE": "http://u:long-password@shop.test/app", "ADMIN": "adm", "DSN": "sqlite:x", "BOB": "b0b"} {
		t.Setenv(name, value)
	}
	e := must(sample.Environment("full"))
	if err := e.Resolve(vault); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestEnvironmentLoadsWithoutItsVariables(t *testing.T) {
	e := must(sample.Environment("full"))
	before, after := e.Deployment(evidence.Before), e.Deployment(evidence.After)
	expect(t, "full 8s 250ms true", e.Name, e.Timeout, e.Settle, e.ArmsDiffer())
	expect(t, "[Ja] Cancel", e.Confirmations.Approve, e.Confirmations.Decline[0])
	expect(t, "map[X-Tenant:${trial}] map[X-Tenant:${trial} X-Tools:on]", before.Headers, after.Headers)
	expect(t, "POST map[X-Admin:${secret:ADMIN}] [session]", after.Reset[0].HTTP.Method, after.Reset[0].HTTP.Headers, after.Captures())
	expect(t, "/old/orders [id] /test/orders", before.Oracles["orders"].HTTP.URL, before.Oracles["orders"].Key, after.Oracles["orders"].HTTP.URL)
	expect(t, "0 document.title = `${1}`;", len(before.Inject), after.Inject[0].Content)
	login := e.Identities["bob"].Login[1]
	expect(t, `I fill "Password" with "${secret:BOB}" 27 false true`, login.Text, login.Pos.Line, e.Identities["bob"].Reuse, e.Identities["guest"].Reuse)
	phone := must(e.Client("phone"))
	expect(t, "412x915 de-DE true latency 150ms, 1600 kbit/s down, 750 kbit/s up, CPU 4× slower", phone.Viewport, phone.Locale, phone.WebMCP, phone.Throttle)
	expect(t, "false true", e.Clients[0].WebMCP, must(e.Client(ChromiumMobile)).Mobile)
}

func TestDefaults(t *testing.T) {
	e := must(sample.ParseEnvironment("e.yaml", minimal+"arms: {before: {base_url: 'http://127.0.0.1:1'}}"))
	expect(t, "5s 0s shared chromium false", e.Timeout, e.Settle, e.Isolation, e.Clients[0].Name, e.ArmsDiffer())
}

func TestResolveReportsAllThatIsMissing(t *testing.T) {
	for _, name := range []string{"SITE", "ADMIN", "DSN", "BOB", "STEP"} {
		t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	err := must(sample.Environment("full")).Resolve(secret.New(), Use{vars.Ref{Kind: vars.Secret, Name: "STEP"}, diag.Pos{File: "f", Line: 99}})
	var lines []int
	for _, problem := range diag.All(err) {
		lines = append(lines, problem.Line)
	}
	expect(t, "[3 2 19 27 99]", lines)
}

func TestResolveChecksWhatVariablesHold(t *testing.T) {
	t.Setenv("SITE", "shop.test")
	err := must(sample.ParseEnvironment("e.yaml", "authorization: qa\nbase_url: ${env:SITE}")).Resolve(secret.New())
	if problems := diag.All(err); len(problems) != 1 || problems[0].Line != 2 {
		t.Errorf("got %v", err)
	}
}

func TestEvidence(t *testing.T) {
	vault := secret.New()
	record := must(resolvedSample(t, vault).Evidence(vault, map[evidence.Arm]string{evidence.Before: "old", evidence.After: "new"}))
	expect(t, "http://shop.test/app new true [https://cdn.example.com https://*.fonts.example]", record.BaseURL, record.Build, record.HasReset, record.Origins)
	expect(t, "[{cart page [] [] false} {orders http [id] [created_at] false} {stock sql [shop sku] [] true}]", record.Oracles)
	before, after := record.Deployments[0], record.Deployments[1]
	expect(t, "old [] [X-Tools] true false", before.Build, before.Headers, after.Headers, after.Injected[0].Polyfill, after.Injected[1].Polyfill)
	expect(t, "[redacted:BOB] [redacted]", vault.Redact("b0b long-password"))
}

func TestSiteAddresses(t *testing.T) {
	scope := vars.NewScope(secret.New(), "t 1")
	e := resolvedSample(t, scope.Vault())
	site := must(e.Deployment(evidence.After).Site(scope))
	for address, want := range map[string]string{"": "/app", "/cart": "/cart", "cart/${trial}?q=a b": "/app/cart/t%201?q=a%20b"} {
		expect(t, want, must(site.URL(scope, address)).RequestURI())
	}
}

func TestCredentialsBecomeSecrets(t *testing.T) {
	scope := vars.NewScope(secret.New(), "trial-0001")
	scope.Set("session", "0123456789")
	credentials := must(must(sample.Environment("full")).Identities["alice"].Credentials(scope))
	expect(t, `map[sid:[redacted] tenant:for-trial-0001] {"theme":"dark"}`, scope.Vault().Redact(fmt.Sprint(credentials.Cookies)), credentials.Storage.Local["prefs"])
}

func TestFindingFiles(t *testing.T) {
	here := Project{FS: Disk}
	for _, e := range []*Environment{
		must(Project{FS: os.DirFS("testdata")}.Environment("")),
		must(here.Environment("testdata/environments/full.yaml")),
		must(here.Environment(must(filepath.Abs("testdata/environments/full.yaml")))),
	} {
		expect(t, "full 1", e.Name, len(e.Shared.Polyfill))
	}
	files := Project{FS: fstest.MapFS{"fixtures/a.yaml": {}, "fixtures/a.yml": {}, "fixtures/shop/kettle.yml": {Data: []byte("data: {a: 1}")}, "outside.yaml": {}}}
	expect(t, "[a]", must(files.Fixture("shop/kettle")).Defines())
	for name, want := range map[string]string{"a": "is both", "shop/ketle": `did you mean "shop/kettle"`, "../outside": "there is no fixture"} {
		if _, err := files.Fixture(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFixture(t *testing.T) {
	f, scope := must(sample.Fixture("kettle")), vars.NewScope(secret.New(), "t")
	for name, value := range map[string]string{"count": "2", "zip": f.Data[0].Text, "product": "7"} {
		scope.Set(name, value)
	}
	expect(t, `POST {"price":40.10,"id":12345678901234567890123,"zip":"01234","count":2,"label":"2","note":"say \"01234\" ${x}","tags":[true,null,"2027-01-01"]}`,
		f.Load[0].HTTP.Method, string(must(scope.JSON(string(f.Load[0].HTTP.JSON)))))
	expect(t, `[zip email product] {map[cart:["7"]] map[seen:yes]}`, f.Defines(), must(f.Items(scope)))
	digest := func(text string) evidence.Digest { return must(ParseFixture("f", "f.yaml", text)).Digest }
	expect(t, "true false false", digest("# note\n\n"+f.Text) == f.Digest,
		digest(strings.Replace(f.Text, "40.10", "41", 1)) == f.Digest, digest(strings.Replace(f.Text, "$.id", "$.sku", 1)) == f.Digest)
}

// Each mistake is on the last line of its text, and must be the only one reported.
var mistakes = map[string]string{
	"oracle: {}":                                         `did you mean "oracles"`,
	"base_url: http://x":                                 "first set on line 1",
	"oracles:\n\torders: {}":                             "a tab indents",
	"headers:\n  A: b\n\tC: d":                           "a tab indents",
	"headers:\n  A: b\n  B: c\n C: d":                    "check the indentation",
	"headers: {A: ${trial}}":                             "put quotes around",
	"oracles:\n  o: {select: $.a[*]}":                    "put quotes around",
	"headers: *nowhere":                                  "unknown anchor",
	"headers: {A: b, a: c}":                              "set twice",
	"headers: {A: '${tenant}'}":                          "has no value when",
	"headers: {A: '${vault:x}'}":                         "unknown kind of reference",
	"headers:\n  A: !secret x":                           "tags are not supported",
	"headers:\n  A: #fff":                                "needs text",
	"headers: {A:\u00a0b}":                               "no-break space",
	"headers:\n\u00a0\u00a0A: b":                         "no-break space",
	"```":                                                "Markdown fence",
	"timeout: 5":                                         "a duration such as",
	"timeout: 0s":                                        "more than 0",
	"isolation: pertrial":                                `did you mean "per-trial"`,
	"origins: cdn.example.com":                           "starts with http",
	"origins: [https://a.test/lib.js]":                   "write https://a.test",
	"reset: {command: npm run reset}":                    "no shell is used",
	"reset: {http: /a, command: [b]}":                    "exactly one of",
	"reset: {http: POST /reset}":                         "method does not belong",
	"reset: {http: {method: POST}}":                      `"http.url" is required`,
	"reset: {http: {uri: /x}}":                           `did you mean "url"`,
	"reset: {http: {url: /, method: PSOT}}":              "unknown HTTP method",
	"reset: {http: {url: /, json: '{a: 1}'}}":            "invalid JSON",
	"reset: {http: /, capture: {trial: $.a}}":            "cannot name a value",
	"oracles: {o: {http: /, select: orders}}":            "starts with $",
	"oracles: {o: {http: /, select: '$.${trial}'}}":      "never replaced",
	"oracles: {o: {http: /, watch: maybe}}":              "true or false",
	"oracles: {o: {command: [a], paging: {link: true}}}": "only an http oracle",
	"oracles: {o: {http: /, paging: {cursor: $.a}}}":     "go together",
	"oracles: {o: }":                                     "exactly one of",
	"routes: {r: api/orders}":                            "is not a route",
	"clients: [chromium-mobil]":                          `did you mean "chromium-mobile"`,
	"clients: [chromium, chromium]":                      "listed twice",
	"clients: []":                                        "clients is empty",
	"clients: {name: a, viewport: big}":                  "1280x720",
	"clients: {name: a, throttle: 5g-ultra}":             "unknown network",
	"identities: {a: {storage: {local: {k: v}}}}":        "directly under storage",
	"identities: {a: {cookies: sid=1}}":                  "key: value",
	"inject: missing.js":                                 "cannot read",
	"arms: {befor: {}}":                                  `did you mean "before"`,
	"arms: {after: {oracles: {o: {http: /}}}}":           "only one arm has oracle",
	"arms: {after: {reset: {http: /}}}":                  "only one arm has a reset",
	"oracles: {o: {http: /}}\narms: {after: {oracles: {o: {http: /, ignore: total}}}}": "differently",
	"--- {a: b}": "second YAML document",
}

func TestMistakesNameLineAndCause(t *testing.T) {
	for text, want := range mistakes {
		_, err := sample.ParseEnvironment("e.yaml", minimal+text+"\n# end\n")
		line := strings.Count(minimal+text, "\n") + 1
		if problems := diag.All(err); len(problems) != 1 || problems[0].Pos != (diag.Pos{File: "e.yaml", Line: line}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant line %d: %s", text, err, line, want)
		}
	}
}

func TestAllMistakesAtOnce(t *testing.T) {
	_, err := sample.ParseEnvironment("e.yaml", "base_url: localhost:3000\ntimout: 1s\nisolation: none\nroutes: {a: b}")
	expect(t, "5", len(diag.All(err)))
	_, err = sample.ParseEnvironment("e.yaml", "")
	expect(t, "2", len(diag.All(err)))
}

func FuzzFiles(f *testing.F) {
	f.Add(must(ReadText(Disk, "testdata/environments/full.yaml")))
	f.Add(must(sample.Fixture("kettle")).Text)
	for text := range mistakes {
		f.Add(minimal + text)
	}
	project := Project{FS: fstest.MapFS{"tools.js": {}}}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := project.ParseEnvironment("e.yaml", text)
		if err == nil {
			e.ArmsDiffer()
		}
		_, fixtureErr := ParseFixture("f", "f.yaml", text)
		for _, err := range []error{err, fixtureErr} {
			if err != nil && diag.All(err)[0].File == "" {
				t.Errorf("no file is named: %v", err)
			}
		}
	})
}
