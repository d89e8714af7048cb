package journey

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/steps"
)

// Vocabulary is a step table, ready for matching. It is not safe for concurrent use.
type Vocabulary struct {
	entries []entry
	// seen spares Background steps and Examples rows from being matched again.
	seen map[string]lookup
}

type entry struct {
	def     *steps.Step
	pattern *pattern.Pattern
}

type lookup struct {
	// recognised is set if the sentence has a step's shape, whatever else is wrong.
	recognised bool
	def        *steps.Step
	values     []pattern.Value
	problem    *diag.Error
}

// NewVocabulary checks a step table.
func NewVocabulary(table []steps.Step) (*Vocabulary, error) {
	vocabulary := &Vocabulary{seen: map[string]lookup{}}
	var problems diag.List
	for i := range table {
		def := &table[i]
		parsed, err := pattern.Parse(def.Pattern)
		switch {
		case err != nil:
			problems = append(problems, diag.New("step pattern %q: %v", def.Pattern, err).
				WithHint(`a pattern is words, {placeholders} and [optional parts]; put \ before a bracket that is text`))
		case !slices.Contains(kinds, def.Kind):
			problems = append(problems, diag.New("step %q has no kind", def.Pattern).
				WithHint("set Kind to steps.Setup, steps.Action, steps.Event or steps.Assertion"))
		case def.Has(steps.StatesGoal) && len(parsed.Types) == 0:
			problems = append(problems, diag.New("step %q states the goal but takes no argument", def.Pattern).WithHint("add {string}"))
		}
		vocabulary.entries = append(vocabulary.entries, entry{def, parsed})
	}
	return vocabulary, problems.Err()
}

func cutArm(text string) (evidence.Arm, string) {
	prefix, rest, _ := strings.Cut(text, ":")
	for _, arm := range []evidence.Arm{evidence.Before, evidence.After} {
		if rest != "" && strings.EqualFold(strings.TrimSpace(prefix), string(arm)) {
			return arm, strings.TrimSpace(rest)
		}
	}
	return "", text
}

func (v *Vocabulary) lookUp(text string) lookup {
	found, ok := v.seen[text]
	if ok {
		return found
	}
	sentence := pattern.NewSentence(text)
	var matched []string
	for _, entry := range v.entries {
		values, ok, err := entry.pattern.Match(sentence)
		found.recognised = found.recognised || ok
		if problem, malformed := errors.AsType[*diag.Error](err); malformed {
			found.problem = problem
		} else if ok {
			found.def, found.values = entry.def, values
			matched = append(matched, entry.def.Pattern)
		}
	}
	if len(matched) == 1 {
		// `I read result "…"` is also a locator with an unknown role.
		found.problem = nil
	} else if len(matched) > 1 {
		found.problem = diag.New("ambiguous step: %s", diag.Clip(text, maxQuoted)).
			WithHint("it matches %s; reword a custom pattern", strings.Join(matched, " and "))
	}
	v.seen[text] = found
	return found
}

// match finds the table's entry for a step, and fills in all that follows from it.
func (v *Vocabulary) match(step *Step) *diag.Error {
	step.Arm, step.Text = cutArm(step.Text)
	found := v.lookUp(step.Text)
	if !found.recognised && found.problem == nil {
		found.problem = diag.New("undefined step: %s", diag.Clip(step.Text, maxQuoted)).WithHint("%s", v.hint(step.Text))
		v.seen[step.Text] = found
	}
	if found.problem != nil {
		problem := *found.problem
		problem.Pos = step.Pos
		return &problem
	}
	step.Def = found.def
	step.Kind = evidence.StepKind(found.def.Kind)
	step.Tool = found.def.Has(steps.CallsTool | steps.NeedsWebMCP)
	step.AboutCall, step.Passive = found.def.Has(steps.AboutCall), found.def.Has(steps.Passive)
	step.Args = pattern.Args{Values: found.values, Table: step.Table, DocString: step.DocString}
	if step.Arm != "" && found.def.Kind != steps.Action {
		return diag.At(step.Pos, "only an action can start with %q, and this is %s", step.Arm+":", kindNames[found.def.Kind]).
			WithHint("remove the prefix: both arms share their setup, events and assertions")
	}
	if problem := step.checkTable(); problem != nil {
		return problem
	}
	return step.takeDocString()
}

var kindNames = map[steps.Kind]string{steps.Setup: "setup", steps.Event: "an event", steps.Assertion: "an assertion"}

var (
	sleepExpression    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(I )?(sleep|pause|wait (for )?\d)`) })
	argumentExpression = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`["“][^"”]*["”]|\{.*\}|\[[^\]]*\]|\b[A-Z]{3,}\b`)
	})
)

func (v *Vocabulary) hint(text string) string {
	if prefix, rest, ok := strings.Cut(text, " "); ok && v.lookUp(strings.TrimSpace(rest)).recognised {
		for _, arm := range []string{"before:", "after:"} {
			if isTypo(prefix, arm, 2) {
				return fmt.Sprintf("did you mean %q?", arm)
			}
		}
	}
	if sleepExpression().MatchString(text) {
		return "there is no sleep step: actions and assertions wait for what they need"
	}
	if trimmed := strings.TrimRight(text, ".,;:"); v.lookUp(trimmed).recognised {
		return fmt.Sprintf("remove the %q at the end", text[len(trimmed):])
	}
	if strings.Count(strings.ReplaceAll(text, `\"`, ""), `"`)%2 == 1 {
		return `a quote is not closed; inside quotes, write one as \"`
	}
	written := sentenceWords(diag.Clip(text, 1000))
	best, bestScore := "", 0.4
	for _, entry := range v.entries {
		if score := likeness(written, sentenceWords(entry.pattern.String())); score > bestScore {
			best, bestScore = entry.pattern.String(), score
		}
	}
	if best == "" {
		return "`journeyproof steps` lists the steps"
	}
	return "the nearest is: " + best
}

// sentenceWords leaves out arguments, optional parts and words that most steps have.
func sentenceWords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(argumentExpression().ReplaceAllString(text, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) == 1 || word == "the" || word == "an" })
}

// likeness is from 0 to 1. Long words count for more than short ones, and having
// the step's words for more than having no others.
func likeness(written, known []string) float64 {
	shared := 0
	for _, word := range known {
		if slices.ContainsFunc(written, func(other string) bool { return isTypo(other, word, min(2, len(word)/3)) }) {
			shared += len(word)
		}
	}
	return 3 * float64(shared) / float64(2*len(strings.Join(known, ""))+len(strings.Join(written, ""))+1)
}
