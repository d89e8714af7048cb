package diag

import (
	"fmt"
	"strings"
	"unicode"
)

// Printable spells out control and direction-changing characters, so that text
// from a user or a site cannot drive a terminal. Newlines and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Clip shortens text to at most limit characters and marks the cut.
func Clip(text string, limit int) string {
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}
