package secret

import (
	"cmp"
	"slices"
	"strings"
)

// maxLayers is how many escapings deep a secret is still found, as in a URL
// within a URL, or JSON within an HTML attribute.
const maxLayers = 2

const ellipsis = "…"

// Redact replaces each secret in text, whether it stands plain, URL-encoded,
// JSON-escaped, HTML-escaped or inside base64, and however it is spaced.
func (v *Vault) Redact(text string) string {
	spans := v.locate(text)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(s.mark)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// locate returns where secrets stand in text, in order and without overlaps.
func (v *Vault) locate(text string) []span {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if len(v.known) == 0 {
		return nil
	}
	spans := v.search(text, maxLayers)
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(a.start-b.start, b.end-a.end, strings.Compare(a.mark, b.mark))
	})
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// clipped finds what is left of a secret where a message was shortened with an ellipsis.
func clipped(text string, values map[string]bool) (spans []span) {
	const telling = 4
	for end := 0; ; end += len(ellipsis) {
		skip := strings.Index(text[end:], ellipsis)
		if skip < 0 {
			return spans
		}
		end += skip
		for value := range values {
			for start := max(0, end-len(value)+1); start <= end-telling; start++ {
				if text[start] == value[0] && strings.HasPrefix(value, text[start:end]) {
					spans = append(spans, span{start, end, Mark})
					break
				}
			}
		}
	}
}

// search unescapes the text rather than escaping the secrets, because no two
// encoders agree on which characters to escape, or how.
func (v *Vault) search(text string, layers int) []span {
	spans := slices.Concat(v.needles.find(text), clipped(text, v.known), v.searchFolded(text))
	if v.escapable {
		spans = append(spans, v.escapedInBase64(text)...)
	}
	if layers == 0 {
		return spans
	}
	for _, e := range escapings {
		if plain, changed := e.undo(text); changed {
			spans = append(spans, e.trace(text, v.search(plain, layers-1))...)
		}
	}
	return spans
}
