package toolschema

import (
	"slices"
	"strings"
	"unicode"
)

// Words splits a name such as orderID or order_id, or a sentence, into lower-case words.
func Words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var (
	idWords = []string{"id", "ids", "sku", "skus", "uuid", "slug"}
	// chosenWords mark an id that the caller makes up, or that belongs to another system.
	chosenWords = []string{"idempotency", "request", "correlation", "trace", "tracking", "client", "external", "new", "unique", "tax", "vat", "national"}
	makingWords = []string{"create", "add", "new", "register", "upsert", "save", "put", "set"}
)

// refersToRecord guesses whether a field must name something that exists. Where
// a site could fairly take a new id, it says no.
func (w *spoiler) refersToRecord(name string, f Field) bool {
	words, tool := Words(name), Words(w.tool)
	if !slices.Contains([]string{"string", "integer", "number"}, f.Type()) || len(words) == 0 {
		return false
	}
	sentence, _, _ := strings.Cut(f.text("description"), ". ")
	described := Words(sentence)
	among := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, word) }
	}
	if slices.ContainsFunc(slices.Concat(words, described), among(chosenWords)) {
		return false
	}
	if !slices.Contains(idWords, words[len(words)-1]) {
		return slices.Contains(described, "sku") && slices.Contains([]string{"product", "item", "variant"}, words[0])
	}
	// create_note may take the id or note_id of the note that it makes; add_to_cart makes no product.
	ownID := len(words) == 1 || slices.Contains(tool, words[len(words)-2])
	return !ownID || !slices.ContainsFunc(tool, among(makingWords)) || slices.Contains(tool, "to")
}

// unknownIDs are ids that no site is likely to have, in the shapes that a schema may ask for.
func (f Field) unknownIDs(name string) []any {
	const digits = "987654321"
	if f.Type() != "string" {
		return []any{987654321, 987654}
	}
	const uuid = "98765432-1987-4654-8321-987654321987"
	example, _ := new(builder).value(f, name, 1).(string)
	if f.text("format") == "uuid" || len(example) == len(uuid) && strings.Count(example, "-") == 4 {
		return []any{uuid}
	}
	ids := []any{"no-such-" + digits, example + digits, digits}
	changed := 0
	sameShape := strings.Map(func(r rune) rune {
		if !unicode.IsDigit(r) {
			return r
		}
		changed++
		return rune(digits[(changed-1)%len(digits)])
	}, example)
	// With fewer digits than this, it may well exist.
	if changed >= 4 && sameShape != example {
		ids = append(ids, sameShape)
	}
	return ids
}
