package secret

import (
	"encoding/base64"
	"strings"
)

// shortestRun is the least base64 that is worth decoding.
const shortestRun = 12

func isBase64(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '-' || c == '_'
}

// escapedInBase64 finds secrets that were escaped and then encoded, as in a
// token whose payload is JSON. No needle can foresee those spellings.
func (v *Vault) escapedInBase64(text string) (spans []span) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isBase64(text[end]) {
			end++
		}
		if end-start >= shortestRun {
			spans = append(spans, v.escapedInRun(text[start:end], start)...)
		}
		start = end
	}
	return spans
}

func (v *Vault) escapedInRun(run string, offset int) (spans []span) {
	run = strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/")
	// Other letters may come before the encoding starts.
	for skip := range 4 {
		// A stray last character is an error, and what precedes it is still decoded.
		bytes, _ := base64.RawStdEncoding.DecodeString(run[skip:])
		decoded, at := string(bytes), offset+skip
		for _, e := range escapings {
			if plain, changed := e.undo(decoded); changed {
				for _, s := range e.trace(decoded, v.needles.find(plain)) {
					spans = append(spans, span{at + s.start*8/6, min(at+(s.end*8+5)/6, offset+len(run)), s.mark})
				}
			}
		}
	}
	return spans
}
