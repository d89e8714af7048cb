// Package pattern matches the sentences of journeys against step patterns.
package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Pattern is a sentence with {placeholders} and [optional parts].
type Pattern struct {
	// Types has the type of each placeholder, in order.
	Types []Type

	tokens []token
	// words must all be in a sentence for it to match. Most patterns are ruled
	// out by them, and so are never compiled.
	words []string
	loose func() *regexp.Regexp
}

type tokenKind int

const (
	literal tokenKind = iota
	space
	placeholder
	openOptional
	closeOptional
)

type token struct {
	kind tokenKind
	text string
}

// Word processors and web pages leave no-break spaces in pasted text.
const blank = `[\s\p{Zs}]`

// Parse reads a pattern. A backslash makes the next character ordinary.
func Parse(source string) (*Pattern, error) {
	tokens, err := tokenize(strings.Join(strings.Fields(source), " "))
	if err != nil {
		return nil, err
	}
	p, depth := &Pattern{tokens: tokens}, 0
	for _, t := range tokens {
		switch t.kind {
		case placeholder:
			p.Types = append(p.Types, Type(t.text))
		case openOptional:
			depth++
		case closeOptional:
			if depth--; depth < 0 {
				return nil, fmt.Errorf("a ] has no [")
			}
		case literal:
			if depth == 0 {
				p.words = append(p.words, fold(t.text))
			}
		}
	}
	if depth > 0 {
		return nil, fmt.Errorf("a [ has no ]")
	}
	if len(p.words) == 0 {
		return nil, fmt.Errorf("it needs a word outside placeholders and optional parts")
	}
	p.loose = sync.OnceValue(func() *regexp.Regexp { return p.compile(anyWord) })
	return p, nil
}

func tokenize(source string) ([]token, error) {
	var tokens []token
	last := func(kind tokenKind) bool { return len(tokens) > 0 && tokens[len(tokens)-1].kind == kind }
	runes := []rune(source)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == ' ' && last(closeOptional) && onlyOptional(tokens):
			// With nothing before it, an optional part owns the space that follows.
			tokens = append(tokens[:len(tokens)-1], token{kind: space}, token{kind: closeOptional})
		case r == ' ':
			tokens = append(tokens, token{kind: space})
		case r == '[' && last(space):
			tokens = append(tokens[:len(tokens)-1], token{kind: openOptional}, token{kind: space})
		case r == '[':
			tokens = append(tokens, token{kind: openOptional})
		case r == ']':
			tokens = append(tokens, token{kind: closeOptional})
		case r == '{':
			name, _, closed := strings.Cut(string(runes[i+1:]), "}")
			if !closed {
				return nil, fmt.Errorf("a { has no }")
			}
			if err := checkType(name); err != nil {
				return nil, err
			}
			tokens = append(tokens, token{placeholder, name})
			i += len(name) + 1
		default:
			if r == '\\' && i+1 < len(runes) {
				i++
			}
			if !last(literal) {
				tokens = append(tokens, token{kind: literal})
			}
			tokens[len(tokens)-1].text += string(runes[i])
		}
	}
	return tokens, nil
}

// onlyOptional reports whether tokens are whole optional parts and nothing else.
func onlyOptional(tokens []token) bool {
	depth := 0
	for _, t := range tokens {
		switch {
		case t.kind == openOptional:
			depth++
		case t.kind == closeOptional:
			depth--
		case depth == 0:
			return false
		}
	}
	return depth == 0
}

// Regexp compiles an anchored expression with one group for each placeholder.
// Unlike Match, it takes only known roles.
func (p *Pattern) Regexp() *regexp.Regexp { return p.compile(knownRole()) }

func (p *Pattern) compile(role string) *regexp.Regexp {
	var expr strings.Builder
	for i, t := range p.tokens {
		switch t.kind {
		case literal:
			expr.WriteString(regexp.QuoteMeta(t.text))
		case space:
			if i+1 < len(p.tokens) && p.tokens[i+1] == (token{placeholder, string(JSON)}) {
				// "with:" and a bare "with" lead to a doc string.
				expr.WriteString(`(?:` + blank + `*:` + blank + `*|` + blank + `+|\b|$)`)
			} else {
				expr.WriteString(blank + "+")
			}
		case placeholder:
			expr.WriteString("(" + Type(t.text).expression(role) + ")")
		case openOptional:
			expr.WriteString("(?:")
		case closeOptional:
			expr.WriteString(")?")
		}
	}
	return regexp.MustCompile(`(?is)^` + blank + `*` + expr.String() + blank + `*$`)
}

// Sentence is a step's text, prepared for matching against many patterns.
type Sentence struct{ text, folded string }

// NewSentence prepares text.
func NewSentence(text string) Sentence { return Sentence{text, fold(text)} }

func fold(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// Match reports whether the sentence has the pattern's shape, and returns a
// value for each placeholder. An error says that one of them is malformed.
func (p *Pattern) Match(sentence Sentence) ([]Value, bool, error) {
	for _, word := range p.words {
		if !strings.Contains(sentence.folded, word) {
			return nil, false, nil
		}
	}
	groups := p.loose().FindStringSubmatchIndex(sentence.text)
	if groups == nil {
		return nil, false, nil
	}
	values := make([]Value, len(p.Types))
	for i, kind := range p.Types {
		values[i].Type = kind
		if from, to := groups[2*i+2], groups[2*i+3]; from >= 0 {
			if err := values[i].read(sentence.text[from:to]); err != nil {
				return nil, true, err
			}
		}
	}
	return values, true, nil
}

// String spells the pattern as the reference does: I click ROLE "NAME".
func (p *Pattern) String() string {
	var out strings.Builder
	for _, t := range p.tokens {
		switch t.kind {
		case literal:
			out.WriteString(t.text)
		case space:
			out.WriteString(" ")
		case placeholder:
			out.WriteString(spellings[Type(t.text)])
		case openOptional:
			out.WriteString("[")
		case closeOptional:
			out.WriteString("]")
		}
	}
	return strings.NewReplacer("[ ", " [", " ]", "] ").Replace(out.String())
}
