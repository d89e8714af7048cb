package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// Limits on what is read. A bundle may come from anyone.
const (
	maxDocument = 256 << 20 // one trial, or any file that is read whole
	maxTotal    = 64 << 30
	maxFiles    = 500_000
	maxPairs    = 1_000_000
	// Three bytes of JSON can decode to a struct of hundreds, so values are
	// limited too. Oracle records stay as text, and cost less.
	maxValues       = 2_000_000
	maxRecordValues = 20_000_000
)

func decode(document []byte, into any) error {
	if err := checkSize(document); err != nil {
		return err
	}
	return json.Unmarshal(document, into)
}

func checkSize(document []byte) error {
	if len(document) > maxDocument {
		return fmt.Errorf("it is larger than %d MiB", maxDocument>>20)
	}
	if bytes.Count(document, []byte{','}) <= maxValues {
		return nil
	}
	text, inRecords := string(document), 0
	gjson.Get(text, "states").ForEach(func(_, state gjson.Result) bool {
		inRecords += countValues(state.Get("records").Raw)
		return true
	})
	if inRecords > maxRecordValues || countValues(text)-inRecords > maxValues {
		return fmt.Errorf("it has more than %d million values in oracle records, or %d million elsewhere", maxRecordValues/1_000_000, maxValues/1_000_000)
	}
	return nil
}

// countValues counts the commas outside strings.
func countValues(text string) (count int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == ',' && !quoted:
			count++
		}
	}
	return count
}
