package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold drops what pages, forms and our own hints change in a text that a person
// could still read: case, accents, Unicode form, typography and the kind and
// amount of white space. A plus is a space, as in a form's encoding.
func fold(text string) string { return foldTracing(text, nil) }

// foldTracing also moves edges, which are places in the result in ascending
// order, to where they stand in text.
func foldTracing(text string, edges []*int) string {
	out := make([]byte, 0, len(text))
	var parts []byte
	for at, size := 0, 0; at < len(text); at += size {
		before := len(out)
		var r rune
		if r, size = utf8.DecodeRuneInString(text[at:]); size == 1 {
			out = appendByte(out, text[at])
		} else {
			parts = norm.NFKD.AppendString(parts[:0], text[at:at+size])
			if r == '…' {
				parts = append(parts[:0], ellipsis...) // it marks a clipped secret
			}
			for _, part := range string(parts) {
				out = appendRune(out, part)
			}
		}
		for len(edges) > 0 && *edges[0] <= before && len(out) > before {
			*edges[0], edges = at, edges[1:]
		}
	}
	for _, edge := range edges {
		*edge = len(text)
	}
	return string(out)
}

func appendByte(out []byte, c byte) []byte {
	switch {
	case 'A' <= c && c <= 'Z':
		return append(out, c-'A'+'a')
	case c != ' ' && c != '+' && (c < '\t' || c > '\r'):
		return append(out, c)
	case len(out) > 0 && out[len(out)-1] == ' ':
		return out
	}
	return append(out, ' ')
}

func appendRune(out []byte, r rune) []byte {
	switch {
	case r < utf8.RuneSelf:
		return appendByte(out, byte(r))
	case unicode.IsSpace(r):
		return appendByte(out, ' ')
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return out
	case strings.ContainsRune("‘’‚‛ʼ", r):
		return append(out, '\'')
	case strings.ContainsRune("“”„‟", r):
		return append(out, '"')
	case '‐' <= r && r <= '―' || r == '−':
		return append(out, '-')
	case r == 'ß' || r == 'ẞ':
		return append(out, "ss"...)
	}
	return utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(r)))
}

// searchFolded finds the secrets that text spells once both are folded.
func (v *Vault) searchFolded(text string) []span {
	if len(v.folded) == 0 {
		return nil
	}
	plain := fold(text)
	spans := append(v.foldedNeedles.find(plain), clipped(plain, v.folded)...)
	if len(spans) == 0 {
		return nil
	}
	foldTracing(text, edgesOf(spans))
	kept := spans[:0]
	for _, s := range spans {
		if !namesSecret(text, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// namesSecret reports whether s lies in the name of an earlier mark, as the
// secret "password" does in [redacted:DB_PASSWORD]. Text is often redacted twice.
func namesSecret(text string, s span) bool {
	const longestName = 100
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	return strings.HasSuffix(strings.TrimRightFunc(text[max(0, s.start-longestName):s.start], inName), markStart) &&
		strings.HasPrefix(strings.TrimLeftFunc(text[s.start:min(len(text), s.end+longestName)], inName), "]")
}
