package cli_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

func (d *desk) project(environment, feature string) {
	for _, dir := range []string{"environments", "features"} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			d.Fatal(err)
		}
	}
	d.write("environments/local.yaml", "authorization: {by: the tests}\ntimeout: 30s\n"+environment)
	d.write("features/a.feature", feature)
}

// indiscreet repeats whatever it is given, everywhere and in every spelling.
const indiscreet = `<input aria-label="Field"><button onclick="spill($('input').value)">Send</button><button>Twin</button><button>Twin</button>
<script>
const btoa = (text) => new TextEncoder().encode(text).toBase64();
const spellings = (text) => [text, encodeURIComponent(text), new URLSearchParams({q: text}) + '', JSON.stringify({text}),
  btoa(text), btoa('a' + text), btoa('ab' + text), encodeURIComponent(btoa('user:' + text)), btoa(JSON.stringify({text})), btoa(encodeURIComponent(text))];
async function spill(text) {
  for (const spelling of spellings(text)) {
    console.error(spelling);
    await fetch('/say?text=' + encodeURIComponent(spelling));
    await save(spelling);
  }
  return {ok: true, spellings: spellings(text)};
}
tool('echo', ({text}) => spill(text));
tool('session', () => spill(document.cookie + new URLSearchParams(location.search).get('key')));
tool('ask', ({text}) => { document.title = text; return confirm(text); }, {description: 'For ' + location.search});
</script>`

func TestSecretsAppearNowhere(t *testing.T) {
	d := newDesk(t)
	site := sitetest.Serve(t, map[string]string{"page.html": indiscreet})
	// Each has a core that no escaping changes, between characters that every escaping does.
	cores := []string{"PlainCookie7310", "PlainBearer4452"}
	for _, place := range []string{"URL", "HEADER", "COOKIE", "FIELD", "BODY", "RESULT"} {
		core := "Zq" + strings.ToLower(place) + "8841xw"
		value := `a"b/c+d &<` + core + `>é\?`
		if place == "COOKIE" || place == "HEADER" {
			value = "a/b+" + core + "=="
		}
		t.Setenv(place, value)
		cores = append(cores, core)
	}
	d.project(`base_url: `+site.URL+`
headers: {X-Key: "${secret:HEADER}", Authorization: Bearer PlainBearer4452}
reset:
  - http: {method: DELETE, url: /notes}
  - http: {url: /notes, json: {key: "${secret:BODY}", header: "${secret:HEADER}", bearer: PlainBearer4452}}
oracles: {notes: {http: /notes, select: "$.data[*]"}}
identities: {alice: {cookies: {sid: "${secret:COOKIE}", plain: PlainCookie7310}}}
`, `Feature: Secrets
  Scenario: Spill them
    Given I am "alice"
    And I am at "/page?key=${secret:URL}"
    When I fill "Field" with "${secret:FIELD}"
    And I click button "Send"
    And I call tool "session"
    And I call tool "echo" with {"text": "${secret:RESULT}"}
    Then oracle "notes" gained 30 records
    When I start tool "ask" with {"text": "${secret:BODY}"}
    And the user approves
    And I click button "Twin"
    Then I see text "done"
`)
	outputs := map[string]string{"run": d.expect(1, "run --out evidence", `I click button "Twin"`)}
	for _, format := range report.Formats() {
		outputs[format.Name] = d.expect(0, "report evidence --format "+format.Name)
	}
	_ = filepath.WalkDir("evidence", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			outputs[path] = string(d.read(path))
		}
		return nil
	})
	needles := cores
	for _, core := range cores {
		// Base64 of the core alone, at each of its three alignments.
		for skip := range 3 {
			needles = append(needles, base64.StdEncoding.EncodeToString([]byte(core[skip:skip+(len(core)-skip)/3*3])))
		}
	}
	for name, output := range outputs {
		for _, needle := range needles {
			if at := strings.Index(output, needle); at >= 0 {
				t.Errorf("%s holds %s: %s", name, needle, output[max(0, at-80):min(len(output), at+60)])
				break
			}
		}
	}
	for _, place := range []string{"URL", "HEADER", "COOKIE", "FIELD", "BODY", "RESULT"} {
		if !strings.Contains(outputs[filepath.Join("evidence", bundle.TrialsFile)], "[redacted:"+place+"]") {
			t.Errorf("the %s secret never reached the record, so its absence proves nothing", place)
		}
	}
}

// Two values of one length must give the same picture wherever they are masked.
func TestScreenshotsDoNotDependOnSecrets(t *testing.T) {
	places := map[string]string{
		"text":        `<p>Key: VALUE</p>`,
		"field":       `<input value="VALUE">`,
		"area":        `<textarea>VALUE</textarea>`,
		"placeholder": `<input placeholder="VALUE">`,
		"select":      `<select><option>VALUE</select>`,
		"split":       `<h1>Key</h1><div><b>HEAD</b><i>TAIL</i></div>`,
		"contents":    `<div><span style="display: contents">VALUE</span></div>`,
		"generated":   `<style>p::after { content: attr(title) }</style><p title="VALUE"></p>`,
		"alt":         `<img alt="VALUE">`,
		"drawing":     `<svg><text y="20">VALUE</text></svg>`,
		"shadow":      `<div><template shadowrootmode="closed">VALUE</template></div>`,
		"frame":       `<iframe srcdoc="<p style='font: 20px monospace'>VALUE</p>"></iframe>`,
		"card":        `<input autocomplete="cc-number" value="OPEN">`,
		"password":    `<input type="password" value="OPEN">`,
		"boxes":       `<div style="display: flex"><div>HEAD</div><div>TAIL</div></div>`,
		// A secret that is not shown masks nothing around it.
		"unmasked": `<div><p>OPEN</p><script>'VALUE'</script></div>`,
	}
	names, files := slices.Sorted(maps.Keys(places)), map[string]string{}
	feature := "Feature: Pictures\n"
	values := []string{"secret-111111", "secret-888888"}
	for n, value := range values {
		t.Setenv(fmt.Sprint("KEY", n), value)
		feature += fmt.Sprintf("Scenario: Value %d\nGiven I am at \"/unmasked0?${secret:KEY%d}\"\n", n, n)
		for _, name := range names {
			fill := strings.NewReplacer("VALUE", value, "HEAD", value[:8], "TAIL", value[8:], "OPEN", []string{"1234", "567890"}[n])
			files[fmt.Sprint(name, n, ".html")] = `<style>* { font: 20px monospace }</style>` + fill.Replace(places[name])
			feature += fmt.Sprintf("When I open \"/%s%d\"\n", name, n)
		}
		feature += "Then the URL contains \"unmasked\"\n"
	}
	d := newDesk(t)
	d.project("base_url: "+sitetest.Serve(t, files).URL+"\nclients: [{name: small, viewport: 400x300}]\n", feature)
	d.expect(0, "run --screenshots all --out evidence")

	source, err := bundle.Open("evidence")
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	pictures := map[int][][]byte{}
	for trial, err := range source.Trials() {
		if err != nil {
			t.Fatal(err)
		}
		for _, shot := range trial.Screenshots {
			pictures[shot.Step] = append(pictures[shot.Step], d.read(filepath.Join("evidence", string(shot.File))))
		}
	}
	for i, name := range names {
		if pair := pictures[i+1]; len(pair) != 2 {
			t.Errorf("%s has %d pictures", name, len(pair))
		} else if same := bytes.Equal(pair[0], pair[1]); same != (name != "unmasked") {
			t.Errorf("%s: the pictures are the same: %t", name, same)
		}
	}
}
