package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// literalFinder finds values that give one arm a head start, such as an id that
// the other must search for. It remembers its searches of fixtures, which can be
// large and serve many journeys.
type literalFinder struct {
	fixtureWords map[*config.Fixture]string
	inFixture    map[search]bool
}

type search struct {
	fixture *config.Fixture
	words   string
}

func newLiteralFinder() *literalFinder {
	return &literalFinder{map[*config.Fixture]string{}, map[search]bool{}}
}

func (f *literalFinder) unshared(j *journey.Journey) []evidence.Literal {
	var found []evidence.Literal
	for _, arm := range bothArms() {
		var elsewhere strings.Builder
		for _, step := range j.Steps {
			if step.Arm != arm {
				elsewhere.WriteString(words(step.Text + " " + step.DocString + " " + strings.Join(slices.Concat(step.Table...), " ")))
			}
		}
		seen := map[string]bool{}
		for _, step := range j.Steps {
			if step.Arm != arm {
				continue
			}
			for _, value := range handed(step) {
				sought := words(value)
				// Nobody has to search for nothing, or for one.
				if seen[sought] || slices.Contains([]string{"  ", " 0 ", " 1 "}, sought) {
					continue
				}
				if seen[sought] = true; !strings.Contains(elsewhere.String(), sought) && !f.inFixtures(j, sought) {
					found = append(found, evidence.Literal{Arm: arm, Value: value, Line: step.Line})
				}
			}
		}
	}
	return found
}

func (f *literalFinder) inFixtures(j *journey.Journey, sought string) bool {
	for _, fixture := range j.Fixtures {
		if f.fixtureWords[fixture] == "" {
			f.fixtureWords[fixture] = words(fixture.Text)
		}
		key := search{fixture, sought}
		if _, searched := f.inFixture[key]; !searched {
			f.inFixture[key] = strings.Contains(f.fixtureWords[fixture], sought)
		}
		if f.inFixture[key] {
			return true
		}
	}
	return false
}

// words spells text so that a search finds only whole words, in any letter case.
func words(text string) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), separates), " ") + " "
}

// referenceMark stands in for ${…}. As a number it is valid both inside and outside a JSON string.
const referenceMark = "7070707070707070707"

// handed lists the values that a step passes to the site. The names of tools
// and controls are the interface, not data.
func handed(step journey.Step) []string {
	var values []string
	fills := slices.ContainsFunc(step.Args.Values, func(v pattern.Value) bool { return v.Type == pattern.Field })
	for _, value := range step.Args.Values {
		text := markReferences(value.Text)
		switch {
		case value.Type == pattern.String && fills:
			values = append(values, text)
		case value.Type == pattern.URL:
			values = append(values, addressValues(text)...)
		case value.Type == pattern.JSON && value.Given:
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			var input any
			_ = decoder.Decode(&input) // lint has checked it
			values = appendLeaves(values, input)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return strings.Contains(value, referenceMark) })
}

func markReferences(text string) string {
	parts, _ := vars.Parse(text) // lint has checked it
	var out strings.Builder
	for _, part := range parts {
		if out.WriteString(part.Text); part.Ref != nil {
			out.WriteString(referenceMark)
		}
	}
	return out.String()
}

// addressValues returns a query's values, and the path segments that look like ids.
func addressValues(address string) []string {
	var values []string
	path, query, _ := strings.Cut(address, "?")
	if _, rest, absolute := strings.Cut(path, "://"); absolute {
		_, path, _ = strings.Cut(rest, "/")
	}
	for segment := range strings.SplitSeq(path, "/") {
		if strings.ContainsFunc(segment, unicode.IsDigit) {
			values = append(values, segment)
		}
	}
	for parameter := range strings.SplitSeq(query, "&") {
		_, value, _ := strings.Cut(parameter, "=")
		values = append(values, strings.ReplaceAll(value, "%20", " "))
	}
	return values
}

func appendLeaves(values []string, input any) []string {
	switch input := input.(type) {
	case string:
		return append(values, input)
	case json.Number:
		return append(values, input.String())
	case []any:
		for _, item := range input {
			values = appendLeaves(values, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(input)) {
			values = appendLeaves(values, input[key])
		}
	}
	return values
}
