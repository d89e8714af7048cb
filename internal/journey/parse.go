package journey

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// maxSyntaxErrors stops a file that is not Gherkin from filling the terminal.
const maxSyntaxErrors = 10

// document is a feature file at the parsing stage.
type document struct {
	file  string
	lines []string
	// feature is nil for a file of nothing but comments.
	feature *messages.Feature
	// descriptions are the runs of lines that Gherkin took for free text.
	descriptions []description
}

type description struct {
	under gherkin.TokenType // the heading above it
	lines []int
}

func (d *document) at(location *messages.Location) diag.Pos {
	return diag.Pos{File: d.file, Line: int(location.Line)}
}

func (d *document) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return strings.TrimSpace(d.lines[number-1])
}

func parse(file, text string) (*document, diag.List) {
	doc := &document{file: file}
	for line := range strings.Lines(text) {
		doc.lines = append(doc.lines, strings.TrimRight(line, "\r\n"))
	}
	build := &builder{
		AstBuilder: gherkin.NewAstBuilder(func() string { return "" }),
		doc:        doc, scanner: &scanner{lines: doc.lines}, language: gherkin.DefaultDialect,
	}
	err := gherkin.NewParser(build).Parse(build.scanner, gherkin.NewMatcher(gherkin.DialectsBuiltin()))
	if err != nil {
		return nil, doc.syntaxErrors(err, gherkin.DialectsBuiltin().GetDialect(build.language))
	}
	doc.feature = build.GetGherkinDocument().Feature
	return doc, nil
}

// scanner replaces the library's, which panics on a line over 64 KB.
type scanner struct {
	lines []string
	read  int
	// unbuilt counts lines that the parser has refused, and the one or two in
	// hand. It lets a large file that is not Gherkin be given up on.
	unbuilt int
}

func (s *scanner) Scan() (*gherkin.Line, bool, error) {
	if s.read++; s.read > len(s.lines) || s.unbuilt > 2*maxSyntaxErrors {
		return &gherkin.Line{LineNumber: len(s.lines) + 1, AtEof: true}, true, nil
	}
	text := s.lines[s.read-1]
	trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
	if endsLookahead(text) {
		s.unbuilt++
		// A tab or no-break space after a keyword looks like a space, and is meant as one.
		if i := strings.IndexFunc(trimmed, unicode.IsSpace); i >= 0 && trimmed[i] != ' ' && unicode.IsLetter([]rune(trimmed)[0]) {
			trimmed = trimmed[:i] + " " + strings.TrimLeftFunc(trimmed[i:], unicode.IsSpace)
		}
	}
	return &gherkin.Line{LineText: text, LineNumber: s.read, TrimmedLineText: trimmed}, false, nil
}

// endsLookahead is false for tags, comments and empty lines, any number of which the parser may hold.
func endsLookahead(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '@' && line[0] != '#'
}

// builder notes where descriptions are, which the syntax tree does not say. It
// also joins a doc string's lines, which the library does in quadratic time.
type builder struct {
	gherkin.AstBuilder
	doc         *document
	scanner     *scanner
	language    string
	heading     gherkin.TokenType
	inDocString bool
	docString   []string
}

func (b *builder) StartRule(rule gherkin.RuleType) (bool, error) {
	if rule == gherkin.RuleTypeDescription {
		b.doc.descriptions = append(b.doc.descriptions, description{under: b.heading})
	}
	return b.AstBuilder.StartRule(rule)
}

func (b *builder) Build(token *gherkin.Token) (bool, error) {
	if endsLookahead(b.doc.line(token.Location.Line)) {
		b.scanner.unbuilt--
	}
	switch token.Type {
	case gherkin.TokenTypeLanguage:
		if gherkin.DialectsBuiltin().GetDialect(token.Text) != nil {
			b.language = token.Text
		}
	case gherkin.TokenTypeFeatureLine, gherkin.TokenTypeRuleLine, gherkin.TokenTypeBackgroundLine,
		gherkin.TokenTypeScenarioLine, gherkin.TokenTypeExamplesLine:
		b.heading = token.Type
	case gherkin.TokenTypeDocStringSeparator:
		if b.inDocString = !b.inDocString; !b.inDocString {
			content := &gherkin.Token{Type: gherkin.TokenTypeOther, Text: strings.Join(b.docString, "\n")}
			b.docString = nil
			if ok, err := b.AstBuilder.Build(content); err != nil {
				return ok, err
			}
		}
	case gherkin.TokenTypeOther:
		if b.inDocString {
			b.docString = append(b.docString, token.Text)
			return true, nil
		}
		last := &b.doc.descriptions[len(b.doc.descriptions)-1]
		last.lines = append(last.lines, token.Location.Line)
	}
	return b.AstBuilder.Build(token)
}

// The library's error type is private, so positions come from its text.
var syntaxErrorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\((\d+):\d+\): (.*)`) })

func (d *document) syntaxErrors(err error, dialect *gherkin.Dialect) diag.List {
	var problems diag.List
	for text := range strings.Lines(err.Error()) {
		groups := syntaxErrorLine().FindStringSubmatch(text)
		if groups == nil {
			continue
		}
		line, _ := strconv.Atoi(groups[1])
		if problems = append(problems, d.syntaxError(line, groups[2], dialect)); len(problems) == maxSyntaxErrors {
			break
		}
	}
	if problems == nil {
		return diag.List{diag.At(diag.Pos{File: d.file}, "%v", err)}
	}
	return problems
}

func (d *document) syntaxError(line int, message string, dialect *gherkin.Dialect) *diag.Error {
	pos := diag.Pos{File: d.file, Line: line}
	switch {
	case strings.HasPrefix(message, "inconsistent cell count"):
		return diag.At(pos, "this row and the table's first row have different numbers of cells").
			WithHint(`end every row with |, and write a | inside a cell as \|`)
	case strings.HasPrefix(message, "Language not supported"):
		return diag.At(pos, "Gherkin has no language %q", strings.TrimPrefix(message, "Language not supported: ")).
			WithHint("use a code such as en, de, fr or zh-CN")
	case strings.HasPrefix(message, "A tag may not"):
		return diag.At(pos, "a tag cannot contain a space").WithHint("start each tag with @, as in @smoke @stale-state")
	case strings.HasPrefix(message, "unexpected end of file") && strings.Contains(message, "#DocStringSeparator, #Other"):
		return diag.At(pos, "the file ends inside a doc string").WithHint(`close it with """ on a line of its own`)
	case strings.HasPrefix(message, "unexpected end of file"):
		return diag.At(pos, "the file ends after a tag").WithHint("put tags above the scenario that they belong to")
	}
	text := d.line(line)
	problem := diag.At(pos, "this is not a step, heading or table row that can come here: %s", diag.Clip(text, maxQuoted))
	expected, _, _ := strings.Cut(message, ", got '")
	if hint := keywordHint(text, dialect); hint != "" {
		return problem.WithHint("%s", hint)
	}
	switch {
	case strings.Contains(expected, "#FeatureLine"):
		return problem.WithHint("start the file with %q and a name; for another language, put \"# language: fr\" above it", dialect.FeatureKeywords()[0]+":")
	case !strings.Contains(expected, "#StepLine"):
		return problem.WithHint("expected one of%s", strings.ToLower(strings.NewReplacer("expected:", "", "#", "", "Line", "", "EOF", "the end").Replace(expected)))
	}
	return problem.WithHint("start a step with %s, and a comment with #; a Background comes before the scenarios", stepKeywordList(dialect))
}

func stepKeywordList(dialect *gherkin.Dialect) string {
	usual := func(kind string) string {
		keywords := dialect.Keywords[kind]
		return strings.TrimSpace(keywords[min(1, len(keywords)-1)]) // the first is *
	}
	return fmt.Sprintf("%s, %s, %s or %s", usual("given"), usual("when"), usual("then"), usual("and"))
}
