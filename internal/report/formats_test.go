package report_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/report"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, run *evidencetest.Run) report.Run {
	t.Helper()
	return openDir(t, run.Write(t, t.TempDir(), nil))
}

// recorded is a real run of the demo.
func recorded(t testing.TB) report.Run {
	archive, err := zip.OpenReader("../judge/testdata/format-1.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return openDir(t, dir)
}

func openDir(t testing.TB, dir string) report.Run {
	t.Helper()
	source, err := bundle.Open(dir)
	must(t, err)
	t.Cleanup(func() { source.Close() })
	summary, err := judge.Bundle(source)
	must(t, err)
	return report.Run{Source: source, Summary: summary, Now: source.Run.StartedAt}
}

func render(t testing.TB, run report.Run, name string) string {
	t.Helper()
	formats := report.Formats()
	var out strings.Builder
	must(t, formats[slices.IndexFunc(formats, func(f report.Format) bool { return f.Name == name })].Write(run, &out))
	return out.String()
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func picture(step int) []evidence.Screenshot {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, image.NewGray(image.Rect(0, 0, 64, 36)), nil)
	return []evidence.Screenshot{{Step: step, Image: out.Bytes()}}
}

// mixed has two trials of five journeys. Task 2's tool lies once, task 3 is
// unsupported, one of task 4's trials never ran, and the others pass.
func mixed() *evidencetest.Run {
	run := evidencetest.New(5, 2)
	run.Edit = func(trial *evidence.Trial) bool {
		switch after := trial.Arm == evidence.After; {
		case trial.Journey == "task-2" && after && trial.Repeat == 2:
			evidencetest.Lie(trial)
			trial.Screenshots = picture(2)
		case trial.Journey == "task-3" && after:
			trial.Steps, trial.Calls = []evidence.Step{{Step: 1, Status: evidence.Unsupported, Message: "this client has no WebMCP"}}, nil
		case trial.Journey == "task-4" && after && trial.Repeat == 1:
			return false
		}
		return true
	}
	return run
}

const trap = "=cmd|' /C calc'!A0 <marquee><img src=//x.example onerror=alert(1)></script>]]>\x1b[2J\u009b\u202e\x00 ``` [link](https://x.example) @team, \"%0A\"\r\n::error::forged\n[[ATTACHMENT|/etc/hosts]]"

// hostile has the trap wherever a user's or a site's words can be.
func hostile() *evidencetest.Run {
	run := evidencetest.New(2, 1)
	quoted, _ := json.Marshal(trap)
	environment := &run.Environment
	environment.Name, environment.Build, environment.Authorization.By, run.Clients[0].Product = trap, trap, trap, trap
	for i := range run.Plan.Journeys {
		journey := &run.Plan.Journeys[i]
		journey.Name, journey.Feature, journey.File, journey.Goal, journey.Tags = trap, trap, trap, trap, []string{trap}
		journey.Steps[0].Text, journey.Steps[1].DocString, journey.Steps[2].Table = trap, trap, [][]string{{trap}, {trap}}
	}
	run.Edit = func(trial *evidence.Trial) bool {
		trial.Tools[1].Name, trial.Tools[1].Description, trial.Tools[1].InputSchema = trap, trap, quoted
		trial.Console = []evidence.Message{{Text: trap, URL: trap}}
		trial.Requests[0].URL = "https://shop.example/a b|c?q=[redacted:KEY]&100%=<marquee>é#part"
		trial.States[1].Records[0] = fmt.Appendf(nil, `{"id":1,"note":%s}`, quoted)
		for i := range trial.Calls {
			trial.Calls[i].Input, trial.Calls[i].Output = quoted, quoted
		}
		if trial.Journey == "task-2" {
			trial.Steps[1] = evidence.Step{Step: 2, Status: evidence.Failed, Message: trap, Details: []string{trap}}
		}
		return true
	}
	return run
}

// busy has ten journeys whose trials are as heavy as a real site's.
func busy(trials int) *evidencetest.Run {
	run := evidencetest.New(10, trials/20)
	for i := range run.Plan.Journeys {
		journey := &run.Plan.Journeys[i]
		journey.Steps = append(journey.Steps, slices.Repeat(journey.Steps[2:], 6)...)
	}
	run.Edit = func(trial *evidence.Trial) bool {
		trial.Requests = slices.Repeat(trial.Requests[:1], 30)
		for step := 3; step < 9; step++ {
			trial.Steps = append(trial.Steps, evidence.Step{Step: step, Status: evidence.Passed, At: 600 * time.Millisecond})
		}
		return true
	}
	return run
}

type junitDocument struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Name    string `xml:"name,attr"`
		Failure string `xml:"failure"`
		Error   string `xml:"error"`
		Output  string `xml:"system-out"`
	} `xml:"testsuite>testcase"`
}

func TestJUnitNeverShowsUnknownAsPass(t *testing.T) {
	var document junitDocument
	must(t, xml.Unmarshal([]byte(render(t, open(t, mixed()), "junit")), &document))
	if document.Tests != 5 || document.Failures != 1 || document.Errors != 2 {
		t.Fatalf("%+v", document)
	}
	contains(t, document.Cases[1].Failure, "features/shop.feature:23", "1 of 2 trials", "critical finding")
	contains(t, document.Cases[1].Output, "screenshots/000001.jpg]]")
	contains(t, document.Cases[2].Error, "this client has no WebMCP")
	contains(t, document.Cases[3].Error, "1 planned trial never ran")
}

// worstStatuses reads Messages as Cucumber does: a case is as bad as its worst step.
func worstStatuses(t *testing.T, text string) map[string]string {
	order := []string{"", "UNKNOWN", "PASSED", "SKIPPED", "PENDING", "FAILED"}
	worst := map[string]string{}
	for line := range strings.Lines(text) {
		var envelope messages.Envelope
		must(t, json.Unmarshal([]byte(line), &envelope))
		if step := envelope.TestStepFinished; step != nil {
			if status := string(step.TestStepResult.Status); slices.Index(order, status) > slices.Index(order, worst[step.TestCaseStartedId]) {
				worst[step.TestCaseStartedId] = status
			}
		}
	}
	return worst
}

func TestMessagesAndCSVAgreeOnEveryPlannedTrial(t *testing.T) {
	made := mixed()
	edit := made.Edit
	made.Edit = func(trial *evidence.Trial) bool {
		// Every step passes, but the arms of this pair start from different states.
		if trial.Journey == "task-5" && trial.Arm == evidence.After && trial.Repeat == 1 {
			trial.States[0].Records = []json.RawMessage{[]byte(`{"id":0}`)}
			trial.States[1].Records = append(trial.States[1].Records, trial.States[0].Records...)
		}
		return edit(trial)
	}
	run := open(t, made)
	worst := worstStatuses(t, render(t, run, "messages"))
	rows, err := csv.NewReader(strings.NewReader(render(t, run, "csv"))).ReadAll()
	must(t, err)
	counts := map[string]int{}
	for _, row := range rows[1:] {
		counts[row[7]]++
		id := strings.Join([]string{row[0], row[4], row[5], row[6]}, ".")
		if want := map[string]string{"passed": "PASSED", "failed": "FAILED", "error": "PENDING", "unsupported": "PENDING"}[row[7]]; worst[id] != want {
			t.Errorf("%s is %s, and %q in Messages", id, row[7], worst[id])
		}
	}
	if got := fmt.Sprint(counts); got != "map[error:3 failed:1 passed:14 unsupported:2]" {
		t.Error(got)
	}
}

func TestMarkdownAndAnnotations(t *testing.T) {
	run := open(t, mixed())
	contains(t, render(t, run, "markdown"), "journeyproof: failed", "### Critical findings", "| ⚠️ inconclusive | Task 3 |", "expires 2027-01-08", "1 planned trial never ran")
	contains(t, render(t, run, "github"),
		"::error file=features/shop.feature,line=23,title=Task 2 (after%2C chromium%2C 1 of 2 trials)::Then oracle",
		"::warning file=features/shop.feature,line=32,", "::warning file=features/shop.feature,line=40,")

	many := evidencetest.New(2000, 1)
	many.Edit = func(trial *evidence.Trial) bool { evidencetest.Lie(trial); return true }
	if text := render(t, open(t, many), "markdown"); len(text) > 65536 || !strings.Contains(text, "more in the HTML report") {
		t.Errorf("%d bytes do not fit in a comment, or do not say what was left out", len(text))
	}
}

func TestBadgeSaysVerifiedOnlyWhenItIs(t *testing.T) {
	passed := open(t, evidencetest.New(1, 1))
	expired, unsealed := passed, passed
	expired.Now, unsealed.Unsealed = passed.Now.Add(evidence.Validity), true
	onPage := evidencetest.New(1, 1)
	onPage.Environment.Oracles[0].Source = evidence.SourcePage
	for want, run := range map[string]report.Run{
		"verified until 2027-01-08": passed, "expired 2027-01-08": expired, "passed in part, expires 2027-01-08": unsealed,
		"passed, expires 2027-01-08": open(t, onPage), "failed, expires 2027-01-08": open(t, mixed()),
	} {
		var badge struct {
			Text []string `xml:"g>text"`
		}
		must(t, xml.Unmarshal([]byte(render(t, run, "badge")), &badge))
		if badge.Text[1] != want {
			t.Errorf("got %q, want %q", badge.Text[1], want)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	run := open(t, hostile())
	for _, format := range report.Formats() {
		for _, r := range render(t, run, format.Name) {
			if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
				t.Errorf("%s holds %U", format.Name, r)
				break
			}
		}
	}

	var summary judge.Summary
	must(t, json.Unmarshal([]byte(render(t, run, "json")), &summary))
	if summary.Journeys[0].Name != trap {
		t.Errorf("JSON changed a name to %q", summary.Journeys[0].Name)
	}
	if worst := worstStatuses(t, render(t, run, "messages")); len(worst) != 4 {
		t.Errorf("Messages has cases %v", worst)
	}

	var document junitDocument
	must(t, xml.Unmarshal([]byte(render(t, run, "junit")), &document))
	contains(t, document.Cases[0].Name, "<marquee>")
	if failed := document.Cases[1]; document.Cases[0].Name == failed.Name || strings.Contains(failed.Failure+failed.Output, "[[ATTACHMENT|") {
		t.Errorf("a name is repeated, or an attachment forged: %+v", document)
	}

	rows, err := csv.NewReader(strings.NewReader(render(t, run, "csv"))).ReadAll()
	must(t, err)
	if cells := slices.Concat(rows...); slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) || !strings.HasPrefix(rows[1][1], "'=cmd") {
		t.Errorf("a cell is a formula: %q", cells)
	}

	if annotations := render(t, run, "github"); strings.Count(annotations, "\n") != 3 || strings.Contains(annotations, "\n::error::forged") {
		t.Errorf("an annotation was forged:\n%s", annotations)
	}

	for i, part := range strings.Split(render(t, run, "markdown"), "\n````") {
		unescaped := strings.NewReplacer(`\<`, "", `\[`, "", "\\`", "").Replace(part)
		if inFence := i%2 == 1; !inFence && (strings.ContainsAny(unescaped, "<[`") || strings.Contains(part, "@team") || strings.Contains(part, "https://")) {
			t.Errorf("Markdown holds markup:\n%s", part)
		}
	}
}

func TestHARHasEveryRequestOnItsTrialsPage(t *testing.T) {
	var har struct {
		Log struct {
			Pages   []struct{ ID string }
			Entries []struct {
				Pageref string
				Request struct {
					URL         string
					QueryString []struct{ Name, Value string }
				}
			}
		}
	}
	must(t, json.Unmarshal([]byte(render(t, open(t, hostile()), "har")), &har))
	first := har.Log.Entries[0]
	if _, err := url.Parse(first.Request.URL); err != nil || len(har.Log.Pages) != 4 || len(har.Log.Entries) != 8 || first.Pageref != har.Log.Pages[0].ID {
		t.Errorf("%+v, %v", har, err)
	}
	if got := fmt.Sprint(first.Request.QueryString); got != "[{q [redacted:KEY]} {100% <marquee>é}]" {
		t.Error(got)
	}
}

func TestPageShowsTheJudgedStep(t *testing.T) {
	page := render(t, open(t, mixed()), "html")
	// The lying trial recorded this step as passed.
	contains(t, page, `<li class="failed assertion"`, "1 critical finding", "after never ran", "never called", `oracle &#34;orders&#34; gained 1 record</p>`)
}

func TestLargePageKeepsFailuresAndSaysWhatItLeavesOut(t *testing.T) {
	made := evidencetest.New(1, 700)
	made.Edit = func(trial *evidence.Trial) bool {
		if trial.Repeat == 700 && trial.Arm == evidence.After {
			evidencetest.Lie(trial)
		}
		if trial.Repeat > 690 || trial.Repeat <= 100 {
			trial.Screenshots = picture(2)
		}
		return true
	}
	run := open(t, made)
	page := render(t, run, "html")
	contains(t, page, `id="task-1.chromium.700" open`, `id="task-1.chromium.499"`, "Not shown: 200 repeats", "Screenshot: <code>screenshots/000200.jpg")
	run.Whole = true
	if whole := render(t, run, "html"); strings.Count(whole, `class="pair" id`) != 700 || strings.Count(whole, "<img ") != 220 {
		t.Error("--all left something out")
	}
}

func TestEveryFormatRendersARecordedRun(t *testing.T) {
	run := recorded(t)
	for _, format := range report.Formats() {
		if text := render(t, run, format.Name); !slices.Contains([]string{"badge", "github", "feature"}, format.Name) {
			contains(t, text, run.Summary.Journeys[0].Name)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, trials := range []int{1000, 5000} {
		run := open(b, busy(trials))
		for _, format := range report.Formats() {
			b.Run(fmt.Sprint(format.Name, "/", trials), func(b *testing.B) {
				for b.Loop() {
					must(b, format.Write(run, io.Discard))
				}
			})
		}
	}
}
