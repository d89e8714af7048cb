package hook

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/journeyproof/journeyproof/internal/vars"
)

// hole stands for a reference while a script is scanned.
const hole = "\x00"

// script is SQL split into statements, with its references as parameters.
type script struct {
	text       string // whole; only for a script without parameters
	statements []statement
}

type statement struct {
	text      string
	arguments []any
	words     []string // in lower case, outside strings and comments
}

type tokenKind int

const (
	otherToken tokenKind = iota
	wordToken
	stringToken
	opaqueToken // quoted in a way that cannot become a parameter
	blankToken  // space or a comment
)

func parseScript(kind dialect, query string, scope *vars.Scope) (*script, error) {
	if strings.Contains(query, hole) {
		return nil, errors.New("the query holds a NUL character")
	}
	parts, err := vars.Parse(query)
	if err != nil {
		return nil, err
	}
	var refs []vars.Ref
	var marked strings.Builder
	for _, part := range parts {
		if marked.WriteString(part.Text); part.Ref != nil {
			marked.WriteString(hole)
			refs = append(refs, *part.Ref)
		}
	}
	parsed := &script{text: strings.ReplaceAll(marked.String(), hole, "")}
	var current statement
	var text strings.Builder
	finish := func() {
		if current.text = strings.TrimSpace(text.String()); len(current.words) > 0 {
			parsed.statements = append(parsed.statements, current)
		}
		current = statement{}
		text.Reset()
	}
	for rest := marked.String(); rest != ""; {
		class, size := scanToken(kind, rest)
		token := rest[:size]
		own := refs[:strings.Count(token, hole)]
		rest, refs = rest[size:], refs[len(own):]
		switch {
		case token == ";":
			finish()
			continue
		case len(own) > 0 && class != blankToken:
			argument, err := bind(kind, class, token, own, scope)
			if err != nil {
				return nil, err
			}
			current.arguments, token = append(current.arguments, argument), "?"
			if kind == postgres {
				token = "$" + strconv.Itoa(len(current.arguments))
			}
			token = " " + token + " "
		case class == wordToken:
			current.words = append(current.words, strings.ToLower(token))
		}
		text.WriteString(strings.ReplaceAll(token, hole, ""))
	}
	finish()
	return parsed, nil
}

// bind returns the parameter for a bare reference, or for a whole string that holds some.
func bind(kind dialect, class tokenKind, token string, refs []vars.Ref, scope *vars.Scope) (any, error) {
	bare := token == hole
	if !bare && class != stringToken {
		return nil, errors.New(refs[0].String() + " is a value, and can only stand alone or within a plain '…' string: never in a name or a body")
	}
	if !bare {
		quote := token[:1]
		escapes := []string{quote + quote, quote}
		if kind == mySQL {
			escapes = append(escapes, `\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
		}
		token = strings.NewReplacer(escapes...).Replace(token[1 : len(token)-1])
	}
	var text strings.Builder
	for i, piece := range strings.Split(token, hole) {
		if text.WriteString(piece); i < len(refs) {
			value, err := scope.Value(refs[i])
			if err != nil {
				return nil, err
			}
			text.WriteString(value)
		}
	}
	// The servers convert text to the type needed. SQLite does so only beside a typed column.
	if number, err := strconv.ParseInt(text.String(), 10, 64); err == nil && bare && kind == sqlite && strconv.FormatInt(number, 10) == text.String() {
		return number, nil
	}
	return text.String(), nil
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c == hole[0] || c >= 0x80 || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}

// scanToken measures the token at the start of text. One left open runs to the
// end, and the database says what is wrong with it.
func scanToken(kind dialect, text string) (tokenKind, int) {
	through := func(from int, closer string) int {
		if end := strings.Index(text[from:], closer); end >= 0 {
			return from + end + len(closer)
		}
		return len(text)
	}
	c := text[0]
	switch {
	case strings.HasPrefix(text, "--") && (kind != mySQL || len(text) == 2 || (text[2] <= ' ' && text[2] != hole[0])), c == '#' && kind == mySQL:
		return blankToken, through(1, "\n")
	case kind == mySQL && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return otherToken, strings.IndexByte(text, '!') + 1 // MySQL runs what is in such a comment
	case strings.HasPrefix(text, "/*"):
		return blankToken, commentSize(text, kind == postgres)
	case c == '\'' || (c == '"' && kind == mySQL):
		if size, closed := quotedSize(text, kind == mySQL); closed {
			return stringToken, size
		}
		return opaqueToken, len(text)
	case c == '"' || (c == '`' && kind != postgres):
		size, _ := quotedSize(text, false)
		return opaqueToken, size
	case c == '[' && kind == sqlite:
		return opaqueToken, through(1, "]")
	case kind == postgres && (strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")):
		size, _ := quotedSize(text[1:], true)
		return opaqueToken, size + 1
	case !isWordByte(c):
		return otherToken, 1
	}
	size := 1
	for ; size < len(text) && isWordByte(text[size]); size++ {
		if kind == postgres && c == '$' && text[size] == '$' {
			return opaqueToken, through(size+1, text[:size+1])
		}
	}
	return wordToken, size
}

func quotedSize(text string, backslashEscapes bool) (size int, closed bool) {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashEscapes, text[i] == text[0] && i+1 < len(text) && text[i+1] == text[0]:
			i++
		case text[i] == text[0]:
			return i + 1, true
		}
	}
	return len(text), false
}

func commentSize(text string, nests bool) int {
	depth := 1
	for i := 2; i+1 < len(text); i++ {
		switch pair := text[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + 2
		case pair == "*/":
			depth, i = depth-1, i+1
		case pair == "/*" && nests:
			depth, i = depth+1, i+1
		}
	}
	return len(text)
}

// check covers what a read-only transaction does not: statements that end it,
// and those that write to files.
func (s *script) check(why purpose) error {
	if len(s.statements) == 0 {
		return errors.New("the query has no statement")
	}
	words := s.statements[0].words
	reads := slices.Contains([]string{"select", "with", "values", "table", "show"}, words[0]) && !slices.Contains(words, "into")
	if why == toRead && (len(s.statements) > 1 || !reads) {
		return errors.New("this hook is read-only: its query must be a single SELECT, without INTO")
	}
	open := false
	for _, statement := range s.statements {
		switch statement.words[0] {
		case "begin", "start":
			open = true
		case "commit", "end", "rollback":
			open = false
		}
	}
	if open {
		return errors.New("the query begins a transaction and never commits it")
	}
	return nil
}
