package pattern

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Type is a placeholder's name.
type Type string

// The placeholders.
const (
	String   Type = "string"
	URL      Type = "url"
	Int      Type = "int"
	Count    Type = "count"
	Status   Type = "status"
	Duration Type = "duration"
	JSON     Type = "json"
	Locator  Type = "locator"
	Field    Type = "field"
	Role     Type = "role"
	State    Type = "state"
	Oracle   Type = "oracle"
	Fixture  Type = "fixture"
	Identity Type = "identity"
	Route    Type = "route"
	File     Type = "file"
	JSONPath Type = "jsonpath"
	Var      Type = "var"
	NewVar   Type = "newvar"
)

var spellings = map[Type]string{
	String: `"…"`, URL: `"PATH"`, Int: "N", Count: "N", Status: "STATUS", Duration: "DURATION",
	JSON: "{JSON}", Locator: `ROLE "NAME"`, Field: `"LABEL"`, Role: "ROLE",
	State: states, Oracle: `"ORACLE"`, Fixture: `"FIXTURE"`, Identity: `"IDENTITY"`,
	Route: `"ROUTE"`, File: `"FILE"`, JSONPath: `"JSONPATH"`, Var: `"VAR"`, NewVar: `"VAR"`,
}

const (
	states  = "enabled|disabled|checked|unchecked"
	anyWord = `[a-z][a-z-]*`
	quoted  = `(?:"(?:[^"\\]|\\.)*"|[“„](?:[^“”"\\]|\\.)*[”“"]|'(?:[^'\\]|\\.)*')`
)

func checkType(name string) error {
	if _, ok := spellings[Type(name)]; ok {
		return nil
	}
	var names []string
	for kind := range maps.Keys(spellings) {
		names = append(names, string(kind))
	}
	return fmt.Errorf("unknown placeholder {%s}: %s", name, diag.Suggest(name, names))
}

func (t Type) expression(role string) string {
	target := `(?:` + role + `|css|text)` + blank + `+`
	within := `(?:` + blank + `+within` + blank + `+` + target + quoted + `)*`
	switch t {
	case Int, Count, Status:
		return `-?[0-9]+`
	case Duration:
		return `[0-9][0-9a-zµ.]*(?: [a-z]+)??`
	case JSON:
		return `.*?`
	case Role:
		return role
	case State:
		return states
	case Locator:
		return target + quoted + within
	case Field:
		return `(?:` + target + `)?` + quoted + within
	default:
		return quoted
	}
}

// Value is what a sentence gave for one placeholder.
type Value struct {
	Type Type `json:"type"`
	// Given is false for a placeholder in an optional part that was left out.
	Given bool `json:"given,omitempty"`
	// Text is a string without its quotes, a lower-case role or state, or JSON.
	Text string `json:"text,omitempty"`
	// Number is an integer, or a duration in nanoseconds.
	Number int64 `json:"number,omitempty"`
	// Targets are a locator's element and then what it is within, innermost first.
	Targets []Target `json:"targets,omitempty"`
}

// Target is one element of a locator.
type Target struct {
	// By is a role, ByCSS, ByText or ByLabel.
	By   string `json:"by"`
	Text string `json:"text"`
}

// The ways to find an element other than by role.
const (
	ByCSS   = "css"
	ByText  = "text"
	ByLabel = "label"
)

func (v *Value) read(text string) (err error) {
	v.Given = true
	switch v.Type {
	case Int, Count, Status:
		v.Number, err = readNumber(v.Type, text)
	case Duration:
		duration, err := time.ParseDuration(strings.ToLower(text))
		if err != nil {
			return diag.New("%q is not a duration", text).WithHint("write it like 500ms, 2s or 1m30s")
		}
		v.Number = int64(duration)
	case JSON:
		v.Text = strings.TrimSpace(text)
	case Role:
		v.Text = fold(text)
		err = checkRole(v.Text)
	case State:
		v.Text = fold(text)
	case Locator, Field:
		v.Targets, err = readTargets(text)
	default:
		v.Text = unquote(text)
	}
	return err
}

func readNumber(kind Type, text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, strconv.IntSize)
	switch {
	case err != nil:
		return 0, diag.New("the number %s is too large", diag.Clip(text, 40)).WithHint("check it for a typo")
	case kind == Count && number < 0:
		return 0, diag.New("a count cannot be %d", number).WithHint("use 0 or more")
	case kind == Status && (number < 400 || number > 599):
		return 0, diag.New("%d is not an HTTP error status", number).WithHint("use 400 to 599")
	}
	return number, nil
}

var targetExpression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(?:(` + anyWord + `)` + blank + `+)?(` + quoted + `)`)
})

func readTargets(text string) ([]Target, error) {
	var targets []Target
	for _, groups := range targetExpression().FindAllStringSubmatch(text, -1) {
		target := Target{By: fold(groups[1]), Text: unquote(groups[2])}
		switch target.By {
		case "", ByCSS, ByText:
			target.By = cmp.Or(target.By, ByLabel)
			if strings.TrimSpace(target.Text) == "" {
				return nil, diag.New("an empty %s finds nothing in particular", target.By).
					WithHint("say between the quotes what to look for")
			}
		default:
			if err := checkRole(target.By); err != nil {
				return nil, err
			}
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// unquote drops a backslash only before a quote or a backslash, so that CSS
// escapes and Windows paths can be written as they are.
func unquote(text string) string {
	opening, first := utf8.DecodeRuneInString(text)
	_, last := utf8.DecodeLastRuneInString(text)
	text = text[first : len(text)-last]
	if !strings.Contains(text, `\`) {
		return text
	}
	escapable := []rune{'\\', '"', '“', '”', opening}
	var out strings.Builder
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		if runes[i] == '\\' && i+1 < len(runes) && slices.Contains(escapable, runes[i+1]) {
			i++
		}
		out.WriteRune(runes[i])
	}
	return out.String()
}

// Quote writes text as a quoted string that reads back as text.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
