package trial

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var plainPunctuation = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "−", "-", "\u00ad", "", "\u200b", "")
})

// fold drops the differences that people do not type: case, spacing, curly quotes and Unicode forms.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(plainPunctuation().Replace(norm.NFKC.String(text)))), " ")
}

// shows reports whether a text includes a phrase, and not as part of a longer number.
func shows(text, phrase string) bool {
	text, phrase = fold(text), fold(phrase)
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; from <= len(text); from++ {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(phrase):])
		if continues := unicode.IsDigit(first) && unicode.IsDigit(before) || unicode.IsDigit(last) && unicode.IsDigit(after); !continues {
			return true
		}
	}
	return false
}

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\\u[0-9a-fA-F]{4}|\\["\\/nrt])+|(%[0-9a-fA-F]{2})+`)
})

// carries reports whether content includes a text, plainly or escaped for JSON,
// HTML or a URL. JSON within JSON or an attribute is escaped twice.
func carries(content, text string) bool {
	for range 3 {
		if strings.Contains(content, text) || strings.Contains(content, url.QueryEscape(text)) {
			return true
		}
		plainer := escapes().ReplaceAllStringFunc(html.UnescapeString(content), func(escaped string) (plain string) {
			if escaped[0] == '%' {
				plain, _ = url.PathUnescape(escaped)
			} else {
				_ = json.Unmarshal([]byte(`"`+escaped+`"`), &plain)
			}
			return plain
		})
		if len(plainer) == len(content) {
			break
		}
		content = plainer
	}
	return false
}
