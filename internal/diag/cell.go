package diag

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cell returns text that a spreadsheet will show and not evaluate, by putting an
// apostrophe wherever a formula could start. That includes the place after a
// semicolon, tab or line break, where some locales begin a new cell whatever the
// file's separator is. Pass text through it, but not numbers: "-1" gains an apostrophe.
func Cell(text string) string {
	text = Printable(text)
	var out strings.Builder
	for text != "" {
		end := strings.IndexAny(text, ";\t\n") + 1
		if end == 0 {
			end = len(text)
		}
		first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[:end], func(r rune) bool {
			return r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r)
		}))
		if strings.ContainsRune("=+-@＝＋－＠", first) {
			out.WriteByte('\'')
		}
		out.WriteString(text[:end])
		text = text[end:]
	}
	return out.String()
}
