package report

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

const (
	messagesVersion = "34.2.1"
	runID           = "run"
	// verdictHook carries a verdict that belongs to no step.
	verdictHook = "verdict"
)

// Messages writes Cucumber Messages. Each trial is a scenario of its own: as
// attempts of one, a later pass would hide an earlier failure.
func (r Run) Messages(w io.Writer) error {
	return buffered(w, func(w io.Writer) error {
		out := &cucumber{Run: r, stream: jsonStream{w: w}}
		// A bundle does not say which machine ran it.
		unknown := &messages.Product{Name: "not recorded"}
		out.send(messages.Envelope{Meta: &messages.Meta{
			ProtocolVersion: messagesVersion, Implementation: &messages.Product{Name: "journeyproof", Version: r.Source.Run.Version},
			Runtime: &messages.Product{Name: "go"}, Os: unknown, Cpu: unknown,
		}})
		for _, document := range r.gherkinDocuments() {
			out.send(messages.Envelope{GherkinDocument: document})
		}
		out.send(messages.Envelope{Hook: &messages.Hook{
			Id: verdictHook, Name: "the trial's verdict", Type: messages.HookType_AFTER_TEST_CASE, SourceReference: &messages.SourceReference{},
		}})
		out.send(messages.Envelope{TestRunStarted: &messages.TestRunStarted{Id: runID, Timestamp: timestamp(r.Summary.ObservedFrom)}})
		for trial, err := range r.Source.Trials() {
			if err == nil {
				err = out.trial(trial, r.Summary.Outcome(trial))
			}
			if err != nil {
				return err
			}
		}
		for journey, pair := range r.missing {
			trial := &evidence.Trial{Journey: journey.ID, Client: journey.Client, Repeat: pair.Repeat, Arm: pair.Arms[0].Arm, StartedAt: r.Summary.ObservedTo, Broken: missingTrial}
			if err := out.trial(trial, r.Summary.Outcome(trial)); err != nil {
				return err
			}
		}
		out.send(messages.Envelope{TestRunFinished: &messages.TestRunFinished{
			TestRunStartedId: runID, Success: r.Summary.Verdict == judge.Passed, Timestamp: timestamp(r.Summary.ObservedTo),
			Message: fmt.Sprintf("%s: %s", r.Summary.Verdict, Tally(r.Summary)),
		}})
		return out.stream.err
	})
}

type cucumber struct {
	Run
	stream jsonStream
}

func (c *cucumber) send(envelope messages.Envelope) { c.stream.put("", envelope) }

func timestamp(t time.Time) *messages.Timestamp { return new(messages.GoTimeToTimestamp(t)) }

func (r Run) gherkinDocuments() (documents []*messages.GherkinDocument) {
	features := map[string]*messages.Feature{}
	for i := range r.Summary.Journeys {
		judged := &r.Summary.Journeys[i]
		journey := r.Summary.Planned(judged.ID, judged.Client)
		feature := features[journey.File]
		if feature == nil {
			feature = &messages.Feature{Location: &messages.Location{Line: 1}, Tags: []*messages.Tag{}, Language: "en", Keyword: "Feature", Name: journey.Feature}
			features[journey.File] = feature
			documents = append(documents, &messages.GherkinDocument{Uri: journey.File, Feature: feature, Comments: []*messages.Comment{}})
		}
		for _, pair := range r.Summary.Pairs(judged) {
			for _, arm := range pair.Arms {
				feature.Children = append(feature.Children, &messages.FeatureChild{Scenario: scenarioOf(journey, judged.Client, pair.Repeat, arm.Arm)})
			}
		}
	}
	return documents
}

func scenarioOf(journey *evidence.Journey, client string, repeat int, arm evidence.Arm) *messages.Scenario {
	scenario := &messages.Scenario{
		Id: trialID(journey.ID, client, repeat, arm) + ".scenario", Location: &messages.Location{Line: int64(journey.Line)}, Keyword: "Scenario",
		Name: trialName(journey, arm, client, repeat), Tags: []*messages.Tag{}, Steps: []*messages.Step{}, Examples: []*messages.Examples{},
	}
	for i, tag := range journey.Tags {
		scenario.Tags = append(scenario.Tags, &messages.Tag{Id: fmt.Sprint(scenario.Id, ".tag", i), Name: tag, Location: scenario.Location})
	}
	for i, planned := range journey.Steps {
		if !planned.RunsIn(arm) {
			continue
		}
		at := &messages.Location{Line: int64(planned.Line)}
		step := &messages.Step{Id: fmt.Sprint(scenario.Id, ".", i), Location: at, Keyword: strings.TrimSpace(planned.Keyword) + " ", Text: planned.Text}
		if planned.DocString != "" {
			step.DocString = &messages.DocString{Location: at, Content: planned.DocString, Delimiter: `"""`}
		}
		for n, cells := range planned.Table {
			row := &messages.TableRow{Id: fmt.Sprint(step.Id, ".row", n), Location: at}
			for _, cell := range cells {
				row.Cells = append(row.Cells, &messages.TableCell{Location: at, Value: cell})
			}
			step.DataTable = cmp.Or(step.DataTable, &messages.DataTable{Location: at})
			step.DataTable.Rows = append(step.DataTable.Rows, row)
		}
		scenario.Steps = append(scenario.Steps, step)
	}
	return scenario
}

func pickleArgument(planned *evidence.PlannedStep) *messages.PickleStepArgument {
	if planned.DocString != "" {
		return &messages.PickleStepArgument{DocString: &messages.PickleDocString{Content: planned.DocString}}
	} else if len(planned.Table) == 0 {
		return nil
	}
	table := &messages.PickleTable{}
	for _, cells := range planned.Table {
		row := &messages.PickleTableRow{}
		for _, cell := range cells {
			row.Cells = append(row.Cells, &messages.PickleTableCell{Value: cell})
		}
		table.Rows = append(table.Rows, row)
	}
	return &messages.PickleStepArgument{DataTable: table}
}

func (c *cucumber) trial(trial *evidence.Trial, outcome judge.Outcome) error {
	journey := c.Summary.Planned(trial.Journey, trial.Client)
	id := trialID(trial.Journey, trial.Client, trial.Repeat, trial.Arm)
	scenario := id + ".scenario"
	steps, rest := settle(outcome)
	// Cucumber would call a whole case skipped for one skipped step.
	steps = slices.DeleteFunc(steps, func(s evidence.Step) bool { return s.Status == evidence.NotApplicable })

	pickle := &messages.Pickle{
		Id: id + ".pickle", Uri: journey.File, Location: &messages.Location{Line: int64(journey.Line)}, Language: "en", AstNodeIds: []string{scenario},
		Name: trialName(journey, trial.Arm, trial.Client, trial.Repeat), Steps: []*messages.PickleStep{}, Tags: []*messages.PickleTag{},
	}
	for i, tag := range journey.Tags {
		pickle.Tags = append(pickle.Tags, &messages.PickleTag{Name: tag, AstNodeId: fmt.Sprint(scenario, ".tag", i)})
	}
	test := &messages.TestCase{Id: id + ".case", PickleId: pickle.Id, TestRunStartedId: runID, TestSteps: []*messages.TestStep{}}
	for _, step := range steps {
		planned, stepID := &journey.Steps[step.Step], fmt.Sprint(pickle.Id, ".", step.Step)
		pickle.Steps = append(pickle.Steps, &messages.PickleStep{Id: stepID, Text: planned.Text, Argument: pickleArgument(planned), AstNodeIds: []string{fmt.Sprint(scenario, ".", step.Step)}})
		test.TestSteps = append(test.TestSteps, &messages.TestStep{Id: fmt.Sprint(test.Id, ".", step.Step), PickleStepId: stepID})
	}
	if rest != nil {
		steps = append(steps, evidence.Step{Step: -1, Status: evidence.Status(outcome.Verdict), At: trial.Duration, Message: rest[0], Details: rest[1:]})
		test.TestSteps = append(test.TestSteps, &messages.TestStep{Id: test.Id + "." + verdictHook, HookId: verdictHook})
	}
	c.send(messages.Envelope{Pickle: pickle})
	c.send(messages.Envelope{TestCase: test})
	c.send(messages.Envelope{TestCaseStarted: &messages.TestCaseStarted{Id: id, TestCaseId: test.Id, Timestamp: timestamp(trial.StartedAt)}})
	at := time.Duration(0)
	for i, step := range steps {
		at = max(at, step.At)
		stepID := test.TestSteps[i].Id
		c.send(messages.Envelope{TestStepStarted: &messages.TestStepStarted{TestCaseStartedId: id, TestStepId: stepID, Timestamp: timestamp(trial.StartedAt.Add(at))}})
		if err := c.attach(trial, step.Step, id, stepID); err != nil {
			return err
		}
		at += max(step.Duration, 0)
		c.send(messages.Envelope{TestStepFinished: &messages.TestStepFinished{
			TestCaseStartedId: id, TestStepId: stepID, TestStepResult: resultOf(step), Timestamp: timestamp(trial.StartedAt.Add(at)),
		}})
	}
	c.send(messages.Envelope{TestCaseFinished: &messages.TestCaseFinished{TestCaseStartedId: id, Timestamp: timestamp(trial.StartedAt.Add(max(at, trial.Duration)))}})
	return c.stream.err
}

func (c *cucumber) attach(trial *evidence.Trial, step int, caseID, stepID string) error {
	send := func(mediaType string, encoding messages.AttachmentContentEncoding, body string) {
		c.send(messages.Envelope{Attachment: &messages.Attachment{TestCaseStartedId: caseID, TestStepId: stepID, MediaType: mediaType, ContentEncoding: encoding, Body: body}})
	}
	for _, call := range trial.Calls {
		if call.Step == step {
			send("text/plain", messages.AttachmentContentEncoding_IDENTITY,
				Line("%s %s", call.Tool, shownJSON(call.Input))+Line("%s: %s%s", call.Outcome, shownJSON(call.Output), call.Error))
		}
	}
	for _, shot := range trial.Screenshots {
		if shot.Step == step {
			image, err := c.Source.ReadFile(string(shot.File))
			if err != nil {
				return err
			}
			send("image/jpeg", messages.AttachmentContentEncoding_BASE64, base64.StdEncoding.EncodeToString(image))
		}
	}
	return nil
}

// resultOf makes an unknown step PENDING. Cucumber ranks UNKNOWN below PASSED, which would hide it.
func resultOf(step evidence.Step) *messages.TestStepResult {
	result := &messages.TestStepResult{Duration: new(messages.GoDurationToDuration(max(step.Duration, 0)))}
	switch step.Status {
	case evidence.Passed:
		result.Status = messages.TestStepResultStatus_PASSED
		return result
	case evidence.Skipped:
		result.Status = messages.TestStepResultStatus_SKIPPED
		return result
	case evidence.Failed:
		result.Status = messages.TestStepResultStatus_FAILED
	default:
		result.Status = messages.TestStepResultStatus_PENDING
	}
	result.Message = Line("%s: %s", step.Status, strings.Join(append([]string{step.Message}, step.Details...), "\n"))
	return result
}
