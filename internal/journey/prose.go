package journey

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	gherkin "github.com/cucumber/gherkin/go/v42"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// swallowed finds steps and scenarios that a typo turned into description.
// Gherkin accepts them, and they would never run.
func (d *document) swallowed(vocabulary *Vocabulary) diag.List {
	var problems diag.List
	dialect := gherkin.DialectsBuiltin().GetDialect(d.feature.Language)
	for _, description := range d.descriptions {
		takesSteps := description.under == gherkin.TokenTypeScenarioLine || description.under == gherkin.TokenTypeBackgroundLine
		for _, number := range description.lines {
			text := d.line(number)
			problem := diag.At(diag.Pos{File: d.file, Line: number}, "this line is read as description, so it would never run: %s", diag.Clip(text, maxQuoted))
			if heading, ok := misspeltHeading(text, dialect); ok {
				problems = append(problems, problem.WithHint("did you mean %q? If it is a remark, start it with #", heading+":"))
				break // its steps follow, and are not at fault
			}
			keyword, misspelt := misspeltStepKeyword(text, dialect)
			isStep := vocabulary.endsWithStep(text)
			switch {
			case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
				problem = problem.WithHint("remove its control characters, such as a terminal's colour codes")
			case takesSteps && misspelt && (isStep || readsLikeStep(text)):
				problem = problem.WithHint("did you mean %q? If it is a remark, start it with #", keyword)
			case takesSteps && isStep:
				problem = problem.WithHint("start a step with %s, and a remark with #", stepKeywordList(dialect))
			case isStep:
				problem = problem.WithHint("steps belong under a heading such as %q; start a remark with #", scenarioKeyword(dialect)+":")
			default:
				continue
			}
			if problems = append(problems, problem); !takesSteps {
				break
			}
		}
	}
	return problems
}

func scenarioKeyword(dialect *gherkin.Dialect) string {
	keywords := dialect.ScenarioKeywords()
	return keywords[len(keywords)-1]
}

// endsWithStep reports whether text is a step, but for a keyword of up to three words.
func (v *Vocabulary) endsWithStep(text string) bool {
	for range 4 {
		if _, sentence := cutArm(text); v.lookUp(sentence).recognised {
			return true
		}
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 {
			break
		}
		text = strings.TrimSpace(text[end:])
	}
	return false
}

// readsLikeStep tells a step with two mistakes from prose that starts with "They" or "when".
func readsLikeStep(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	if len(words) < 2 || slices.Contains([]string{"the", "they", "an", "any", "than", "give"}, words[0]) {
		return false
	}
	return words[1] == "i" || words[1] == "before:" || words[1] == "after:" || strings.ContainsAny(text, `"“`)
}

func keywordHint(text string, dialect *gherkin.Dialect) string {
	if heading, ok := misspeltHeading(text, dialect); ok && !strings.HasPrefix(text, heading+":") {
		return fmt.Sprintf("did you mean %q?", heading+":")
	}
	if keyword, ok := misspeltStepKeyword(text, dialect); ok && !strings.HasPrefix(text, keyword+" ") {
		return fmt.Sprintf("did you mean %q, followed by a space?", keyword)
	}
	return ""
}

func misspeltHeading(text string, dialect *gherkin.Dialect) (string, bool) {
	word, _, ok := strings.Cut(strings.ReplaceAll(text, "：", ":"), ":")
	if !ok {
		return "", false
	}
	word = strings.TrimSpace(word)
	keywords := slices.Concat(dialect.ExamplesKeywords(), dialect.ScenarioKeywords(), dialect.ScenarioOutlineKeywords(),
		dialect.BackgroundKeywords(), dialect.RuleKeywords(), dialect.FeatureKeywords())
	if slices.Contains(keywords, word) && strings.HasPrefix(text, word+":") {
		return "", false // spelt right, so its place is what makes it prose
	}
	for allowed := range 3 {
		for _, keyword := range keywords {
			// "Role:" and "Features:" are prose, though near "Rule:" and "Feature:".
			if allowed > 0 && (utf8.RuneCountInString(keyword) < 4+2*allowed || word == keyword+"s") {
				continue
			}
			if isTypo(word, keyword, allowed) {
				return keyword, true
			}
		}
	}
	return "", false
}

func misspeltStepKeyword(text string, dialect *gherkin.Dialect) (string, bool) {
	words := strings.Fields(text)
	for allowed := range 2 {
		for _, keyword := range dialect.StepKeywords() {
			keyword = strings.TrimSpace(keyword)
			length := strings.Count(keyword, " ") + 1
			if utf8.RuneCountInString(keyword) > 2*allowed && len(words) >= length &&
				isTypo(strings.Join(words[:length], " "), keyword, allowed) {
				return keyword, true
			}
		}
	}
	return "", false
}

// isTypo reports whether, letter case aside, word is at most allowed slips from
// meant. Unlike diag.Closest, which only words a hint, it decides whether input
// is refused, so it counts exactly. Swapping two neighbours is one slip.
func isTypo(word, meant string, allowed int) bool {
	return len(word) <= len(meant)+utf8.UTFMax*allowed &&
		withinSlips([]rune(strings.ToLower(word)), []rune(strings.ToLower(meant)), allowed)
}

func withinSlips(a, b []rune, allowed int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= allowed
	}
	if allowed--; allowed < 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinSlips(a[1:], b[1:], allowed) || withinSlips(a[1:], b, allowed) || withinSlips(a, b[1:], allowed) ||
		swapped && withinSlips(a[2:], b[2:], allowed)
}
