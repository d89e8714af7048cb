package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// documents returns the JSON values in an answer, compacted: one, several (as
// in JSON Lines), or none.
func (c call) documents(answer []byte) ([]json.RawMessage, error) {
	documents, err := splitDocuments(answer)
	switch {
	case err == nil:
		return documents, nil
	case bytes.HasPrefix(bytes.TrimSpace(answer), []byte("<")):
		return nil, fmt.Errorf("expected JSON, got HTML or XML; check the address and the hook's credentials: %s", c.excerpt(answer))
	}
	return nil, fmt.Errorf("expected JSON (%w), got: %s", err, c.excerpt(answer))
}

func splitDocuments(answer []byte) ([]json.RawMessage, error) {
	answer = bytes.TrimPrefix(answer, []byte(byteOrderMark))
	if !utf8.Valid(answer) {
		return nil, errors.New("the text is not UTF-8")
	}
	var whole bytes.Buffer
	if json.Compact(&whole, answer) == nil {
		return []json.RawMessage{whole.Bytes()}, nil
	}
	var documents []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(answer)); len(bytes.TrimSpace(answer[decoder.InputOffset():])) > 0; {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			return nil, err
		}
		// Otherwise a message such as "404 404" would pass for records.
		if !isContainer(document) {
			return nil, errors.New("each of several values must be an object or a list")
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, document) // just decoded
		documents = append(documents, compact.Bytes())
	}
	return documents, nil
}

func isContainer(value json.RawMessage) bool { return value[0] == '{' || value[0] == '[' }

func isNull(value json.RawMessage) bool { return value[0] == 'n' }

// children yields the members of a valid, compact object, or the items of such
// a list with nil keys. It copies nothing, which keeps large oracles fast.
func children(value json.RawMessage) iter.Seq2[json.RawMessage, json.RawMessage] {
	return func(yield func(key, child json.RawMessage) bool) {
		if !isContainer(value) || len(value) == len("[]") {
			return
		}
		var key json.RawMessage
		depth, start := 0, 1
		for i := 1; i < len(value); i++ {
			switch c := value[i]; {
			case c == '"':
				for i++; value[i] != '"'; i++ {
					if value[i] == '\\' {
						i++
					}
				}
			case c == '{' || c == '[':
				depth++
			case depth > 0:
				if c == '}' || c == ']' {
					depth--
				}
			case c == ':':
				key, start = value[start:i], i+1
			case c == ',' || c == '}' || c == ']':
				if !yield(key, value[start:i:i]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// member returns an object's member called name, or nil. The last one wins, as in JavaScript.
func member(value json.RawMessage, name string) (found json.RawMessage) {
	if value[0] == '{' {
		for key, child := range children(value) {
			if plainText(key) == name {
				found = child
			}
		}
	}
	return found
}

// plainText returns a string's content, and any other value as its JSON.
func plainText(value json.RawMessage) string {
	if value[0] != '"' {
		return string(value)
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	_ = json.Unmarshal(value, &text) // valid already
	return text
}
