package trial

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

var plainPunctuation = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "−", "-", "\u00ad", "", "\u200b", "")
})

// fold drops the differences that people do not type: case, spacing, curly quotes and Unicode forms.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(plainPunctuation().Replace(norm.NFKC.String(text)))), " ")
}

// shows reports whether a text includes a phrase, and not as part of another number.
func shows(text, phrase string) bool {
	// A digit put behind the minus sign keeps 40 from being found in -40.
	signed := func(text string) string { return minusSign().ReplaceAllString(fold(text), "${1}0$2") }
	phrase = signed(phrase)
	pattern := regexp.QuoteMeta(phrase)
	if strings.TrimLeft(phrase, digits) != phrase {
		pattern = `(^[.,]?|[^0-9.,]|[^0-9][.,])` + pattern
	}
	if strings.TrimRight(phrase, digits) != phrase {
		pattern += `([.,]00?)?([.,]?$|[^0-9.,]|[.,][^0-9])` // 40 is 40.00, but not 40.99 or 40,000
	}
	found, _ := regexp.MatchString(pattern, signed(text))
	return found
}

const digits = "0123456789"

var minusSign = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`((?:^|[\s:(\p{Sc}])-\p{Sc}?)(\d)`) })

var unescapers = sync.OnceValue(func() []func(string) string {
	inJSON, inURL := regexp.MustCompile(`(\\u[0-9a-fA-F]{4}|\\["\\/nrt])+`), regexp.MustCompile(`(%[0-9a-fA-F]{2})+`)
	fromJSON := func(content string) string {
		return inJSON.ReplaceAllStringFunc(content, func(escaped string) (plain string) {
			_ = json.Unmarshal([]byte(`"`+escaped+`"`), &plain)
			return plain
		})
	}
	fromURL := func(content string) string {
		return inURL.ReplaceAllStringFunc(content, func(escaped string) string {
			plain, _ := url.PathUnescape(escaped)
			return plain
		})
	}
	fromForm := func(content string) string { return fromURL(strings.ReplaceAll(content, "+", " ")) }
	return []func(string) string{fromJSON, html.UnescapeString, fromURL, fromForm}
})

// carries reports whether content includes a text, plainly or escaped for JSON,
// HTML or a URL. JSON within JSON or an attribute is escaped twice.
func carries(content, text string) bool { return carriesWithin(content, text, 2) }

func carriesWithin(content, text string, layers int) bool {
	if strings.Contains(content, text) {
		return true
	}
	return layers > 0 && slices.ContainsFunc(unescapers(), func(unescape func(string) string) bool {
		plainer := unescape(content)
		return plainer != content && carriesWithin(plainer, text, layers-1)
	})
}
