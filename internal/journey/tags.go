package journey

import (
	"slices"
	"strings"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/diag"
)

const maxTagExpression = 10_000 // bytes, which also bounds nesting

// TagFilter reports whether a journey with these tags is selected.
type TagFilter func(tags []string) bool

// ParseTags reads a Cucumber tag expression, such as "@smoke and not (@slow or @wip)".
// It also returns the tags that the expression names. An empty one selects everything.
func ParseTags(expression string) (TagFilter, []string, error) {
	if len(expression) > maxTagExpression {
		return nil, nil, diag.New("the tag expression is longer than %d bytes", maxTagExpression).WithHint("give the journeys one tag in common")
	}
	p := &tagParser{expression: expression, tokens: tagTokens(expression)}
	if len(p.tokens) == 0 {
		return func([]string) bool { return true }, nil, nil
	}
	filter := p.or()
	if len(p.tokens) > 0 {
		p.fail(`expected "and" or "or"`)
	}
	if p.problem != nil {
		return nil, nil, p.problem
	}
	return filter, p.named, nil
}

func tagTokens(expression string) []string {
	var tokens []string
	var word strings.Builder
	endWord := func() {
		if word.Len() > 0 {
			tokens = append(tokens, word.String())
			word.Reset()
		}
	}
	escaped := false
	for _, r := range expression {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case unicode.IsSpace(r):
			endWord()
		case r == '(' || r == ')':
			endWord()
			tokens = append(tokens, string(r))
		default:
			word.WriteRune(r)
		}
	}
	endWord()
	return tokens
}

type tagParser struct {
	expression string
	tokens     []string
	named      []string
	problem    *diag.Error
}

func (p *tagParser) take(token string) bool {
	if len(p.tokens) == 0 || !strings.EqualFold(p.tokens[0], token) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *tagParser) fail(expected string) {
	if p.problem == nil {
		where := "at the end"
		if len(p.tokens) > 0 {
			where = `at "` + p.tokens[0] + `"`
		}
		p.problem = diag.New("tag expression %q: %s %s", p.expression, expected, where).
			WithHint(`write tags with their @ and join them with and, or, not and brackets: "@smoke and not (@slow or @wip)"`)
	}
	p.tokens = nil
}

func (p *tagParser) or() TagFilter {
	left := p.and()
	if !p.take("or") {
		return left
	}
	right := p.or()
	return func(tags []string) bool { return left(tags) || right(tags) }
}

func (p *tagParser) and() TagFilter {
	left := p.operand()
	if !p.take("and") {
		return left
	}
	right := p.and()
	return func(tags []string) bool { return left(tags) && right(tags) }
}

func (p *tagParser) operand() TagFilter {
	switch {
	case p.take("not"):
		inner := p.operand()
		return func(tags []string) bool { return !inner(tags) }
	case p.take("("):
		inner := p.or()
		if !p.take(")") {
			p.fail(`expected ")"`)
		}
		return inner
	case len(p.tokens) == 0 || len(p.tokens[0]) < 2 || strings.LastIndexByte(p.tokens[0], '@') != 0 || strings.HasSuffix(p.tokens[0], ","):
		// This also refuses the older "@a,@b" and "~@a", which would quietly match nothing.
		p.fail("expected one tag")
		return nil
	}
	tag := p.tokens[0]
	p.tokens, p.named = p.tokens[1:], append(p.named, tag)
	return func(tags []string) bool { return slices.Contains(tags, tag) }
}
