package journeyproof_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof"
	"github.com/journeyproof/journeyproof/internal/sitetest"
	"github.com/journeyproof/journeyproof/steps"
)

const notebook = `Feature: Custom steps
  Scenario: Write a note
    Given the goal is "Note down tea"
    And I am at "/book"
    When I write the note "tea"
    Then the title is "Saved"
    And oracle "notes" gained 1 record

  @red
  Scenario: Wrong title
    When I open "/book"
    Then the title is "Saved"

  @red
  Scenario: Mail is down
    When I open "/book"
    Then the mail server is "down"

  @red
  Scenario: A bug in a step
    When I open "/book"
    Then the mail server is "nil"
-- book.html --
<title>Book</title><input aria-label="Note"><button onclick="save($('input').value).then(() => later(100)).then(() => document.title = 'Saved')">Save</button>
`

var mailServer = steps.Step{
	Kind: steps.Assertion, Pattern: "the mail server is {string}",
	Run: func(_ context.Context, _ *steps.Trial, args steps.Args) error {
		if args.String(0) == "nil" {
			panic("no client")
		}
		return steps.Inconclusive("the mail server did not answer")
	},
}

// TestNotebook runs the green journey, or the red ones for the test below.
func TestNotebook(t *testing.T) {
	t.Chdir(sitetest.Parse(t, notebook).Dir)
	flags := []string{"--tags=not @red", "--timeout=20s"}
	if os.Getenv("RED") != "" {
		flags = []string{"--tags=@red"}
	}
	journeyproof.Test(t, journeyproof.Options{Flags: flags, Steps: []steps.Step{writeNote, titleIs, mailServer}})
}

func TestJourneysThatDoNotPassFailTheTest(t *testing.T) {
	command := exec.Command(os.Args[0], "-test.run=^TestNotebook$")
	command.Env = append(os.Environ(), "RED=1")
	output, err := command.CombinedOutput()
	for _, want := range []string{
		"Wrong title: failed", `the title is "Book"`, "Mail is down: inconclusive", "the mail server did not answer",
		"A bug in a step: inconclusive", "the step panicked: no client",
	} {
		if err == nil || !strings.Contains(string(output), want) {
			t.Fatalf("want %q in a failure, got %v:\n%s", want, err, output)
		}
	}
}
