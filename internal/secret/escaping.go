package secret

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escaping is one way of spelling characters, each spelling starting with lead.
type escaping struct {
	lead byte
	// read decodes the escape at the start of text. Its size is 0 if there is none.
	read func(text string) (plain string, size int)
}

var escapings = []escaping{{'%', readPercent}, {'\\', readBackslash}, {'&', readEntity}}

func (e escaping) each(text string, visit func(at, size int, plain string)) {
	for at := 0; ; {
		skip := strings.IndexByte(text[at:], e.lead)
		if skip < 0 {
			return
		}
		at += skip
		plain, size := e.read(text[at:])
		if size > 0 {
			visit(at, size, plain)
		}
		at += max(size, 1)
	}
}

func (e escaping) undo(text string) (string, bool) {
	var out strings.Builder
	done := 0
	e.each(text, func(at, size int, plain string) {
		if done == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[done:at])
		out.WriteString(plain)
		done = at + size
	})
	if done == 0 {
		return text, false
	}
	out.WriteString(text[done:])
	return out.String(), true
}

// trace moves spans found in undo(text) to where they stand in text.
func (e escaping) trace(text string, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	edges, shift := edgesOf(spans), 0
	e.each(text, func(at, size int, plain string) {
		for len(edges) > 0 && *edges[0]+shift <= at {
			*edges[0] += shift
			edges = edges[1:]
		}
		shift += size - len(plain)
	})
	for _, edge := range edges {
		*edge += shift
	}
	return spans
}

// edgesOf returns the starts and ends of spans, in ascending order.
func edgesOf(spans []span) []*int {
	edges := make([]*int, 0, 2*len(spans))
	for i := range spans {
		edges = append(edges, &spans[i].start, &spans[i].end)
	}
	slices.SortFunc(edges, func(a, b *int) int { return *a - *b })
	return edges
}

func hexAt(text string, at, digits int) (rune, bool) {
	if len(text) < at+digits {
		return 0, false
	}
	value, err := strconv.ParseUint(text[at:at+digits], 16, 16)
	return rune(value), err == nil
}

func readPercent(text string) (string, int) {
	if value, ok := hexAt(text, 1, 2); ok {
		return string([]byte{byte(value)}), 3
	}
	return "", 0
}

// readBackslash reads the escapes of JSON, and those that Go's %q adds.
func readBackslash(text string) (string, int) {
	const letters, meanings = `"\/'abfnrtv`, "\"\\/'\a\b\f\n\r\t\v"
	if len(text) < 2 {
		return "", 0
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return meanings[i : i+1], 2
	}
	if strings.HasPrefix(text[1:], "u") {
		high, ok := hexAt(text, 2, 4)
		if !ok {
			return "", 0
		}
		if low, ok := hexAt(text, 8, 4); ok && text[6:8] == `\u` {
			if pair := utf16.DecodeRune(high, low); pair != utf8.RuneError {
				return string(pair), 12
			}
		}
		return string(high), 6
	}
	value, multibyte, tail, err := strconv.UnquoteChar(text, '"')
	switch {
	case err != nil:
		return "", 0
	case multibyte:
		return string(value), len(text) - len(tail)
	}
	return string([]byte{byte(value)}), len(text) - len(tail)
}

func readEntity(text string) (string, int) {
	const longest = 12
	size := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if size == 0 || strings.IndexByte(text[1:size], '&') >= 0 {
		return "", 0
	}
	if plain := html.UnescapeString(text[:size]); len(plain) < size {
		return plain, size
	}
	return "", 0
}
