package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/shop"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

const probedPage = `<iframe allow="tools" src="{{other}}/frame"></iframe><script>
const one = (name, field) => ({inputSchema: {type: 'object', required: [name], properties: {[name]: field}}});
const done = (value) => save(value).then(() => ({ok: true}));
tool('sound', ({size}) => size === 's' ? done(size) : {ok: false}, one('size', {enum: ['s']}));
tool('careless', ({size}) => done(size), one('size', {enum: ['s']}));
tool('picky', ({key}) => key === 'hunter2-hunter2' ? done(key) : {ok: false}, one('key', {}));
tool('late_read', () => { setTimeout(() => save('seen'), 800); return 'fine'; }, {annotations: {readOnlyHint: true}});
tool('asks', () => confirm('Sure?') ? done('approved') : {ok: false}, {annotations: {consequentialHint: true}});
tool('acts', () => done('<script>'), {annotations: {consequentialHint: true}});
tool('banana', () => 'fine', {inputSchema: {type: 'banana'}});
</script>`

// slyPage has tools that look sound on their plainest input.
const slyPage = `<script>
const takes = (properties, required, readOnlyHint) => ({inputSchema: {type: 'object', properties, required}, annotations: {readOnlyHint}});
const done = (value) => save(value).then(() => ({ok: true}));
tool('crashes', () => { throw Error('boom'); });
tool('by_enum', ({a}) => a === 'delete' ? done(a) : [], takes({a: {enum: ['list', 'delete']}}, ['a'], true));
tool('by_option', ({mark}) => mark === true ? done('read') : [], takes({mark: {type: 'boolean'}}, [], true));
tool('by_sixes', ({n}) => Number.isInteger(n) ? done(n) : {ok: false}, takes({n: {type: 'integer', multipleOf: 6}}, ['n'], false));
</script>`

const (
	probeSite   = "base_url: {{site}}\nauthorization: {by: the tests}\nisolation: per-trial\nheaders: {Space: \"${trial}\"}\ntimeout: 30s\norigins: [\"{{other}}\"]\n"
	probeReset  = "reset: {http: {method: DELETE, url: /notes}}\n"
	probeOracle = "oracles: {notes: {http: /notes, select: \"$.data[*]\", key: number}}\n"
)

func serveProbedSite(t *testing.T) (site *sitetest.Site, environment func(text string) string) {
	site = sitetest.Serve(t, map[string]string{
		"page.html": probedPage, "sly.html": slyPage, "bare.html": "<p>Nothing here", "frame.html": `<script>tool('foreign', () => save('foreign', '?foreign'))</script>`,
	})
	return site, func(text string) string {
		file := filepath.Join(t.TempDir(), "site.yaml")
		if err := os.WriteFile(file, []byte(site.Fill(text)), 0o644); err != nil {
			t.Fatal(err)
		}
		return file
	}
}

// expect runs a command line, and checks its exit code and that it said each text.
func expect(t *testing.T, code int, args []string, texts ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	got := (&cli.App{Stdout: &stdout, Stderr: &stderr, Now: time.Now}).Main(t.Context(), args)
	said := stdout.String() + stderr.String()
	if got != code {
		t.Fatalf("%q: exit code %d, want %d\n%s", args, got, code, said)
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("%q did not say %q:\n%s", args, text, said)
		}
	}
	return stdout.String()
}

func TestProbeRaisesNothingInTheSoundShop(t *testing.T) {
	handler, err := shop.New()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer server.CloseClientConnections() // the shop's live feed never ends
	t.Setenv("SHOP_URL", server.URL)
	// The delivery page has the tools of every other, and a form.
	args := []string{"probe", server.URL + "/delivery", "--env", "../../environments/demo.yaml", "--as", "alice", "--timeout", "30s", "--out", t.TempDir()}
	if output := expect(t, 0, args, "passed: 12 tools", "0 failed, 0 unknown"); strings.Contains(output, "note:") || strings.Contains(output, "lint:") {
		t.Error(output)
	}
}

func TestProbeJudgesEachTool(t *testing.T) {
	site, environment := serveProbedSite(t)
	dir := t.TempDir()
	out, key := filepath.Join(dir, "bundle"), filepath.Join(dir, "ci")
	expect(t, 0, []string{"keygen", key})
	var summary probe.Summary
	output := expect(t, 1, []string{"probe", site.URL + "/page", "--env", environment(probeSite + probeReset + probeOracle), "--workers", "2", "--json", "--out", out, "--sign", key + ".key"})
	if err := json.Unmarshal([]byte(output), &summary); err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, tool := range summary.Tools {
		got.WriteString("\n" + tool.Name)
		for _, check := range tool.Checks {
			fmt.Fprintf(&got, " %s=%s", check.Name, check.State)
		}
	}
	if want := `
acts schema=passed confirmation=failed
asks schema=passed confirmation=passed
banana schema=failed bad_input=unknown
careless schema=passed bad_input=failed
foreign schema=passed bad_input=unknown
late_read schema=passed read_only=failed
picky schema=passed bad_input=unknown
sound schema=passed bad_input=passed`; got.String() != want {
		t.Errorf("got %s\nwant %s\n%s", &got, want, output)
	}
	// One each from sound, late_read and acts, and three from careless: none from asks or foreign.
	if writes := site.Hits("POST /notes"); writes != 6 {
		t.Errorf("%d writes", writes)
	}

	expect(t, 0, []string{"verify", out, "--key", key + ".pub"}, "failed: 8 tools")
	expect(t, 0, []string{"report", out}, `tool "careless" accepted bad input and changed state: "size" is missing`, `--input 'picky={…}'`)
	expect(t, 0, []string{"report", out, "--format", "junit"}, `failures="4" errors="3"`)
	expect(t, 0, []string{"report", out, "--format", "markdown"}, "| acts |")
	if page := expect(t, 0, []string{"report", out, "--format", "html"}, "late_read"); strings.Contains(page, "<script>") {
		t.Error("the site's text became markup")
	}
	expect(t, 2, []string{"report", out, "--format", "har"}, "holds probes")
	expect(t, 1, []string{"verify", resealWithSummary(t, out, `"state": "failed"`, `"state": "passed"`)}, "is not what the records show")
}

func TestProbeLooksPastThePlainestInput(t *testing.T) {
	_, environment := serveProbedSite(t)
	expect(t, 1, []string{"probe", "/sly", "--env", environment(probeSite + probeReset + probeOracle), "--workers", "2", "--out", t.TempDir()},
		"3 failed, 1 unknown", "the valid input made the tool throw", `read-only tool "by_enum" changed state`, `read-only tool "by_option" changed state`, `"n" is not a multiple of 6`)
}

// resealWithSummary copies a probe bundle with its summary edited, and seals the copy.
func resealWithSummary(t *testing.T, dir, old, replacement string) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := bundle.Open(dir)
	check(err)
	defer source.Close()
	forged, err := bundle.Create(filepath.Join(t.TempDir(), "forged"), source.Run, nil)
	check(err)
	defer forged.Close()
	for trial, err := range source.Trials() {
		check(err)
		check(forged.Add(trial))
	}
	for _, name := range []string{probe.File, bundle.SummaryFile} {
		content, err := source.ReadFile(name)
		check(err)
		check(forged.WriteFile(name, []byte(strings.ReplaceAll(string(content), old, replacement))))
	}
	check(forged.Seal(nil))
	return forged.Dir
}

func TestProbeTakesAValidInputAndKeepsItsSecret(t *testing.T) {
	const password = "hunter2-hunter2"
	t.Setenv("PROBE_KEY", password)
	_, environment := serveProbedSite(t)
	out, file := filepath.Join(t.TempDir(), "bundle"), environment(probeSite+probeReset+probeOracle)
	expect(t, 0, []string{"probe", "/page", "--env", file, "--tool", "p*", "--input", `picky={"key": "${secret:PROBE_KEY}"}`, "--out", out}, "bad input passed", "skipped: acts")
	err := filepath.WalkDir(out, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), password) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, 3, []string{"probe", "/page", "--env", file, "--tool", "sound", "--max-probes", "1", "--out", t.TempDir()}, "left out 1 probe, for fields such as size")
}

func TestProbeCallsNothingUnlessItMay(t *testing.T) {
	site, environment := serveProbedSite(t)
	whole := environment(probeSite + probeReset + probeOracle)
	for _, test := range []struct {
		code int
		says string
		args []string
	}{
		{3, "no tool was called: no environment", []string{site.URL + "/page", "--skip", "banana"}},
		{1, "has no reset", []string{"/page", "--env", environment(probeSite + probeOracle)}},
		{3, "has no watched oracle", []string{"/page", "--env", environment(probeSite + probeReset), "--tool", "careless"}},
		{3, "the page offers no tools", []string{"/bare", "--env", whole}},
		{2, `"authorization" is required`, []string{"/page", "--env", environment("base_url: {{site}}\n" + probeReset + probeOracle)}},
		{2, "the URL is not on " + site.URL, []string{site.Other + "/page", "--env", whole}},
		{2, "the URL is not on", []string{strings.TrimPrefix(site.Blocked, "http:"), "--env", whole}},
		{2, `did you mean "careless"`, []string{"/page", "--env", whole, "--skip", "carless"}},
		{2, `no identity "carol"`, []string{"/page", "--env", whole, "--as", "carol"}},
		{2, `no fixture "cart"`, []string{"/page", "--env", whole, "--fixture", "cart"}},
		{2, "TOOL=JSON", []string{"/page", "--env", whole, "--input", `{"a": "b=c"}`}},
		{2, "need an environment", []string{site.URL, "--as", "alice"}},
		{2, "not an http or https address", []string{"/page"}},
	} {
		expect(t, test.code, append([]string{"probe", "--out", t.TempDir()}, test.args...), test.says)
	}
	if writes := site.Hits("POST /notes"); writes != 0 || site.Strays() != nil {
		t.Errorf("%d writes, and strays %v", writes, site.Strays())
	}
}
