package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/pretty"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// What the page shows of one trial; the bundle holds the rest.
const (
	shownRequests = 100
	shownMessages = 20
	shownRecords  = 5
	shownText     = 3000 // characters of one value
	shownLine     = 200
)

// Pairs are shown in this order until the page is full.
const (
	explainsFailure = iota
	firstOfJourney
	didNotPass
	passedAgain
)

// pairView is one repeat, with its arms side by side.
type pairView struct {
	Repeat int
	Open   bool
	Trials []trialView

	cell     *cellView
	interest int
}

type trialView struct {
	judge.Attempt
	Spent string
	// Lines explain a verdict that belongs to no step.
	Lines             []string
	Steps             []stepView
	Changes           []changeView
	OraclesRead       bool
	Requests, Console listing
}

type stepView struct {
	*evidence.PlannedStep
	Status evidence.Status
	Took   string
	// Bar places the step on the time axis that both arms share.
	Bar template.CSS
	// Lines say why it did not pass, and Notes what else happened in it.
	Lines, Notes []string
	Argument     string
	Calls        []callView
	Pictures     []picture
	Transcript   listing
}

type callView struct {
	Tool, Took, Input, Output string
	Outcome                   evidence.Outcome
}

type changeView struct {
	Title string
	Lines []diffLine
}

type diffLine struct{ Class, Text string }

// listing is lines of text under a count. One block of text keeps a large page quick to open.
type listing struct{ Title, Text string }

// picture is read only as it is written, so that one is in memory at a time.
type picture struct {
	File   evidence.Path
	source *bundle.Reader
}

// Embedded reports whether the page holds the picture itself.
func (p picture) Embedded() bool { return p.source != nil }

// Source is the attribute that holds the picture.
func (p picture) Source() (template.HTMLAttr, error) {
	image, err := p.source.ReadFile(string(p.File))
	return template.HTMLAttr(`src="data:image/jpeg;base64,` + base64.StdEncoding.EncodeToString(image) + `"`), err
}

// newPairView returns nil for a pair of which nothing was recorded.
func newPairView(cell *cellView, pair judge.Pair, position int) *pairView {
	if !slices.ContainsFunc(pair.Arms, func(a judge.Attempt) bool { return !a.Missing }) {
		return nil
	}
	view := &pairView{Repeat: pair.Repeat, cell: cell, interest: passedAgain}
	switch {
	case slices.ContainsFunc(cell.Failures, func(f judge.Failure) bool { return f.Repeat == pair.Repeat }):
		view.interest = explainsFailure
	case position == 0:
		view.interest = firstOfJourney
	case !pair.Passed():
		view.interest = didNotPass
	}
	for _, arm := range pair.Arms {
		view.Trials = append(view.Trials, trialView{Attempt: arm})
	}
	return view
}

// Anchor is the pair's id. No journey's id has a dot.
func (p *pairView) Anchor() string {
	return fmt.Sprintf("%s.%s.%d", p.cell.ID, p.cell.Client, p.Repeat)
}

// Time is how long the arm took on its own account.
func (t trialView) Time() string { return Duration(milliseconds(t.Cost.Time)) }

func (p *pairView) add(r Run, trial *evidence.Trial) {
	span := time.Millisecond
	for _, arm := range p.Trials {
		span = max(span, arm.Duration)
	}
	view := &p.Trials[slices.IndexFunc(p.Trials, func(t trialView) bool { return t.Arm == trial.Arm })]
	outcome := r.Summary.Outcome(trial)
	view.Spent = fmt.Sprintf("%s, %s, %s", state.Count(outcome.Cost.Actions, "action"), state.Count(outcome.Cost.Requests, "request"), size(float64(outcome.Cost.Bytes)))
	planned := r.Summary.Planned(trial.Journey, trial.Client)
	steps, rest := settle(outcome)
	view.Lines = rest
	for _, step := range steps {
		view.Steps = append(view.Steps, newStepView(&planned.Steps[step.Step], step, trial, span))
	}
	// A picture of a trial that broke outside its steps belongs to none of them.
	for _, shot := range trial.Screenshots {
		at := slices.IndexFunc(steps, func(s evidence.Step) bool { return s.Step == shot.Step })
		if at < 0 {
			at = len(steps) - 1
		}
		if at >= 0 {
			view.Steps[at].Pictures = append(view.Steps[at].Pictures, picture{File: shot.File})
		}
	}
	environment := r.Source.Run.Environment
	view.Requests, view.Console = requestsOf(trial, environment.BaseURL), consoleOf(trial)
	if view.OraclesRead = len(trial.Readings) > 1 && len(trial.States) > 0; view.OraclesRead {
		view.Changes = changesOf(trial, environment.Oracles)
	}
}

// settle puts a trial's verdict on the step that it is about, since a finding
// can fail a step that was recorded as passed. What fits no step is returned apart.
func settle(outcome judge.Outcome) (steps []evidence.Step, rest []string) {
	if outcome.Verdict == judge.Passed {
		return outcome.Steps, nil
	}
	at := slices.IndexFunc(outcome.Steps, func(s evidence.Step) bool { return s.Step == outcome.Step })
	if at < 0 {
		return outcome.Steps, append([]string{outcome.Message}, outcome.Details...)
	}
	step := &outcome.Steps[at]
	step.Status, step.Message, step.Details = evidence.Status(outcome.Verdict), outcome.Message, outcome.Details
	return outcome.Steps, nil
}

func newStepView(planned *evidence.PlannedStep, step evidence.Step, trial *evidence.Trial, span time.Duration) stepView {
	view := stepView{PlannedStep: planned, Status: step.Status, Argument: diag.Clip(argumentOf(planned), shownText), Took: words(step.Status)}
	if step.Status != evidence.Skipped && step.Status != evidence.NotApplicable {
		share := func(d time.Duration) float64 { return min(max(100*float64(d)/float64(span), 0), 99.5) }
		view.Took = Duration(milliseconds(step.Duration))
		view.Bar = template.CSS(fmt.Sprintf("--at:%.1f%%;--for:%.1f%%", share(step.At), share(step.Duration)))
	}
	if step.Message != "" && step.Status != evidence.Passed {
		for _, line := range append([]string{step.Message}, step.Details...) {
			view.Lines = append(view.Lines, diag.Clip(line, shownText))
		}
	}
	view.Transcript = transcriptOf(trial, step.Step)
	for _, call := range trial.Calls {
		if call.Step == step.Step {
			view.Calls = append(view.Calls, callView{
				Tool: call.Tool, Took: Duration(milliseconds(call.Duration)), Outcome: call.Outcome,
				Input: shownJSON(call.Input), Output: strings.TrimSpace(shownJSON(call.Output) + "\n" + diag.Clip(call.Error, shownText)),
			})
		}
	}
	for _, asked := range trial.Confirmations {
		if asked.Asked == step.Step {
			view.Notes = append(view.Notes, fmt.Sprintf("Confirmation (%s), %s: %s", words(asked.Kind), cmp.Or(string(asked.Answer), "unanswered"), diag.Clip(asked.Text, 2*shownLine)))
		}
	}
	for _, fault := range trial.Faults {
		if fault.Step == step.Step && !fault.Fired {
			view.Notes = append(view.Notes, fmt.Sprintf("The fault (%s) never fired.", words(fault.Kind)))
		}
	}
	return view
}

// argumentOf writes a step's table or doc string as a feature file would.
func argumentOf(step *evidence.PlannedStep) string {
	if len(step.Table) == 0 {
		return step.DocString
	}
	widths := map[int]int{}
	for _, row := range step.Table {
		for i, cell := range row {
			widths[i] = max(widths[i], min(len([]rune(cell)), 40))
		}
	}
	var text strings.Builder
	for _, row := range step.Table {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	return strings.TrimSpace(text.String())
}

func shownJSON(value json.RawMessage) string {
	if len(value) < 4*shownText {
		value = bytes.TrimSpace(pretty.PrettyOptions(value, &pretty.Options{Width: 60, Indent: "  "}))
	}
	return diag.Clip(string(value[:min(len(value), 4*shownText+1)]), shownText)
}

func changesOf(trial *evidence.Trial, oracles []evidence.Oracle) (changes []changeView) {
	for _, oracle := range oracles {
		// An oracle that this trial did not read has no difference to show.
		delta, err := state.Of(trial, oracles).Between(oracle, 0, len(trial.Readings)-1)
		if err != nil || delta.Empty() {
			continue
		}
		change := changeView{Title: fmt.Sprintf("oracle %q %s", oracle.Name, delta)}
		change.addRecords("lost", "- ", delta.Lost)
		change.addRecords("gained", "+ ", delta.Gained)
		for _, line := range (state.Delta{Changed: delta.Changed}).Lines() {
			sign, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			change.Lines = append(change.Lines, diffLine{map[string]string{"+": "gained", "-": "lost"}[sign], line})
		}
		changes = append(changes, change)
	}
	return changes
}

func (c *changeView) addRecords(class, sign string, records []state.Record) {
	for _, record := range records[:min(len(records), shownRecords)] {
		c.Lines = append(c.Lines, diffLine{class, sign + strings.ReplaceAll(shownJSON(record.JSON), "\n", "\n  ")})
	}
	if more := len(records) - shownRecords; more > 0 {
		c.Lines = append(c.Lines, diffLine{Text: fmt.Sprintf("… and %d more", more)})
	}
}

func requestsOf(trial *evidence.Trial, baseURL string) listing {
	var lines []string
	troubled := 0
	for i, request := range trial.Requests {
		trouble := troubleWith(request)
		bad := trouble != "" || request.Status >= 400
		if bad {
			troubled++
		}
		if i >= shownRequests && (!bad || troubled > shownMessages) {
			continue
		}
		status, address := "---", request.URL
		if request.Status > 0 {
			status = fmt.Sprint(request.Status)
		}
		if path, own := strings.CutPrefix(address, strings.TrimSuffix(baseURL, "/")+"/"); own {
			address = "/" + path
		}
		if request.Cached {
			trouble = cmp.Or(trouble, "cached")
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%7s  %s %s %s  %s  %s",
			Duration(milliseconds(request.At)), status, request.Method, diag.Clip(address, shownLine), Duration(milliseconds(request.Duration)), trouble), " "))
	}
	title := state.Count(len(trial.Requests), "request") + " with set-up"
	if troubled > 0 {
		title += fmt.Sprintf(", %d unsuccessful", troubled)
	}
	if trial.Omitted > 0 {
		title += fmt.Sprintf("; %d more requests and errors were not recorded", trial.Omitted)
	}
	return listingOf(title, lines, len(trial.Requests))
}

// troubleWith says what kept a request from its ordinary answer.
func troubleWith(request evidence.Request) string {
	switch {
	case request.Blocked:
		return "blocked: its origin is not allowed"
	case request.Fault != "":
		return "planned fault: " + words(request.Fault)
	}
	return request.Failure
}

func consoleOf(trial *evidence.Trial) listing {
	var lines []string
	for _, message := range trial.Console[:min(len(trial.Console), shownMessages)] {
		lines = append(lines, fmt.Sprintf("%7s  %s  %s", Duration(milliseconds(message.At)), diag.Clip(message.Text, 2*shownLine), diag.Clip(message.URL, shownLine)))
	}
	return listingOf(state.Count(len(trial.Console), "console error"), lines, len(trial.Console))
}

func listingOf(title string, lines []string, total int) listing {
	if more := total - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more in %s", more, bundle.TrialsFile))
	}
	return listing{title, strings.Join(lines, "\n")}
}

// embedPictures embeds the pair's pictures while there is room, and returns the room that is left.
func (p *pairView) embedPictures(source *bundle.Reader, room int) int {
	for _, trial := range p.Trials {
		for _, step := range trial.Steps {
			for i := range step.Pictures[:min(len(step.Pictures), room)] {
				step.Pictures[i].source = source
				room--
			}
		}
	}
	return room
}
