package journey

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/steps"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/steps.md")

func TestEachExampleMatchesOnlyItsOwnStep(t *testing.T) {
	table := steps.Table()
	vocabulary, err := NewVocabulary(table)
	if err != nil {
		t.Fatal(err)
	}
	for i := range table {
		sentence, _, _ := strings.Cut(table[i].Example, "\n")
		if found := vocabulary.lookUp(sentence); found.def != &table[i] || found.problem != nil || table[i].Doc == "" {
			t.Errorf("%s: undocumented, or its example does not match: %v", table[i].Pattern, found.problem)
		}
		expression, err := table[i].Regexp()
		if err != nil {
			t.Fatal(err)
		}
		for j := range table {
			if other, _, _ := strings.Cut(table[j].Example, "\n"); expression.MatchString(other) != (i == j) {
				t.Errorf("the regexp of %s is wrong about: %s", table[i].Pattern, other)
			}
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	const (
		file = "../../docs/steps.md"
		mark = "<!-- The rest is written by: go test ./internal/journey -run Reference -update -->\n"
	)
	written, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	vocabulary, err := NewVocabulary(steps.Table())
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(written), mark)
	want := introduction + mark
	for _, kind := range kinds {
		want += fmt.Sprintf("\n## %s\n\n| Step | Meaning | Example |\n|---|---|---|\n", KindHeading(kind))
		for _, usage := range slices.DeleteFunc(vocabulary.Reference(), func(u Usage) bool { return u.Kind != kind }) {
			example, _, hasTable := strings.Cut(usage.Example, "\n")
			if example = "`" + example + "`"; hasTable {
				example += " and a table"
			}
			escape := strings.NewReplacer("|", `\|`).Replace
			want += fmt.Sprintf("| `%s` | %s | %s |\n", escape(usage.Sentence), escape(usage.Doc), escape(example))
		}
	}
	if *update {
		err = os.WriteFile(file, []byte(want), 0o644)
	} else if string(written) != want {
		err = fmt.Errorf("%s is out of date: run go test ./internal/journey -run Reference -update", file)
	}
	if err != nil {
		t.Fatal(err)
	}
}
