//go:build conformance

package report_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/journeyproof/journeyproof/internal/report"
)

func published(path string) string { return filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), path) }

func TestFormatsMeetTheirPublishedSchemas(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	har, err := compiler.Compile(published("har/har.json"))
	must(t, err)
	envelope, err := compiler.Compile(published("cucumber-messages/messages.schema.json"))
	must(t, err)
	validate := func(schema *jsonschema.Schema, text string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		must(t, err)
		return schema.Validate(value)
	}
	lint := func(document string) error {
		command := exec.Command("xmllint", "--noout", "--schema", published("junit/junit-10.xsd"), "-")
		command.Stdin = strings.NewReader(document)
		output, err := command.CombinedOutput()
		t.Logf("%s", output)
		return err
	}
	if validate(har, `{"log":{}}`) == nil || validate(envelope, `{"pickle":{}}`) == nil || lint(`<testsuites><testsuite/></testsuites>`) == nil {
		t.Fatal("a validator accepts anything")
	}

	runs := map[string]report.Run{"mixed": open(t, mixed()), "hostile": open(t, hostile()), "recorded": recorded(t)}
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			must(t, lint(render(t, run, "junit")))
			must(t, validate(har, render(t, run, "har")))
			for line := range strings.Lines(render(t, run, "messages")) {
				must(t, validate(envelope, line))
			}
		})
	}
}
