//go:build conformance

package journey

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
)

// eachSample parses every file of one of Gherkin's own test folders, and reads
// the messages that Gherkin expects from it.
func eachSample(t *testing.T, folder, suffix string, check func(*testing.T, *document, diag.List, []messages.Envelope)) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), "gherkin", folder, "*.feature"))
	if len(files) == 0 {
		t.Fatal("no samples: set JOURNEYPROOF_TESTDATA")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := config.ReadText(config.Disk, file)
			if err != nil {
				t.Fatal(err)
			}
			data, err := os.ReadFile(file + suffix)
			if err != nil {
				t.Fatal(err)
			}
			var want []messages.Envelope
			for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
				want = append(want, messages.Envelope{})
				if err := decoder.Decode(&want[len(want)-1]); err != nil {
					t.Fatal(err)
				}
			}
			doc, problems := parse(file, text)
			check(t, doc, problems, want)
		})
	}
}

type pickle struct {
	Name  string
	Line  int
	Tags  []string
	Steps []pickleStep
}

type pickleStep struct {
	Text, DocString string
	Table           [][]string
}

func TestConformanceOfGoodFiles(t *testing.T) {
	eachSample(t, "good", ".pickles.ndjson", func(t *testing.T, doc *document, problems diag.List, envelopes []messages.Envelope) {
		if problems != nil {
			t.Fatal(problems)
		}
		var got, want []pickle
		var journeys []*Journey
		if doc.feature != nil {
			journeys, _ = doc.expand() // what it refuses is valid Gherkin
		}
		for _, j := range journeys {
			p := pickle{Name: j.Name, Line: j.Pos.Line, Tags: j.Tags}
			for _, step := range j.Steps {
				p.Steps = append(p.Steps, pickleStep{step.Text, step.DocString, step.Table})
			}
			got = append(got, p)
		}
		for _, envelope := range envelopes {
			want = append(want, fromMessage(envelope.Pickle))
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	})
}

func fromMessage(message *messages.Pickle) pickle {
	p := pickle{Name: message.Name, Line: int(message.Location.Line)}
	for _, tag := range message.Tags {
		p.Tags = append(p.Tags, tag.Name)
	}
	for _, step := range message.Steps {
		s := pickleStep{Text: step.Text}
		if step.Argument != nil && step.Argument.DocString != nil {
			s.DocString = step.Argument.DocString.Content
		}
		if step.Argument != nil && step.Argument.DataTable != nil {
			for _, row := range step.Argument.DataTable.Rows {
				values := []string{}
				for _, cell := range row.Cells {
					values = append(values, cell.Value)
				}
				s.Table = append(s.Table, values)
			}
		}
		p.Steps = append(p.Steps, s)
	}
	return p
}

func TestConformanceOfBadFiles(t *testing.T) {
	eachSample(t, "bad", ".errors.ndjson", func(t *testing.T, _ *document, problems diag.List, envelopes []messages.Envelope) {
		var got, want []int
		for _, problem := range problems {
			if got = append(got, problem.Line); problem.Hint == "" {
				t.Errorf("no hint: %v", problem)
			}
		}
		for _, envelope := range envelopes {
			want = append(want, int(envelope.ParseError.Source.Location.Line))
		}
		if !slices.Equal(got, want) {
			t.Errorf("errors on lines %v, want %v\n%v", got, want, problems)
		}
	})
}
