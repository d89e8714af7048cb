package state

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Start is an oracle's start state, small enough to keep until the other arm has run.
type Start struct {
	// Digest covers the unordered records without their key, ignored fields and trial token.
	Digest  evidence.Digest
	records int
	// sample is the first records in that same form, to show what differs.
	sample []string
}

const sampleBytes = 16 << 10

// Starts returns the start state of each oracle that the trial read.
func (h History) Starts() map[string]Start {
	starts := map[string]Start{}
	token := []byte(h.trial.Token)
	for _, oracle := range h.oracles {
		records, err := h.Records(oracle.Name, 0)
		if err != nil {
			continue
		}
		start, size := Start{records: len(records)}, 0
		leaveOut := maskOf(slices.Concat(oracle.Key, oracle.Ignore)...)
		hashes := make([][sha256.Size]byte, len(records))
		var content []byte
		for i, record := range records {
			content = appendCanonical(content[:0], gjson.ParseBytes(record), leaveOut)
			if len(token) > 0 && bytes.Contains(content, token) {
				// Members are sorted again, since the token may be in their names.
				content = appendCanonical(nil, gjson.ParseBytes(bytes.ReplaceAll(content, token, []byte("${trial}"))), nil)
			}
			hashes[i] = sha256.Sum256(content)
			if size += len(content); size <= sampleBytes {
				start.sample = append(start.sample, string(content))
			}
		}
		slices.SortFunc(hashes, func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) })
		whole := sha256.New()
		for i := range hashes {
			whole.Write(hashes[i][:])
		}
		start.Digest = evidence.DigestFrom(whole.Sum(nil))
		starts[oracle.Name] = start
	}
	return starts
}

// Diff shows how the before arm's start, s, differs from the after arm's.
func (s Start) Diff(after Start) []string {
	lines := []string{fmt.Sprintf("before (-) had %s, and after (+) had %d", Count(s.records, "record"), after.records)}
	lost, gained := cancel(s.sample, after.sample, func(content string) string { return content })
	// In a sample, a record with no match may only have come later in the other.
	whole := len(s.sample) == s.records && len(after.sample) == after.records
	switch {
	case !whole && len(lost) < len(s.sample):
		return lines
	case len(lost) > 0 && len(gained) > 0:
		return append(lines, Diff([]byte(lost[0]), []byte(gained[0]))...)
	case len(lost) > 0:
		return append(lines, "- "+Brief(lost[0]))
	case len(gained) > 0:
		return append(lines, "+ "+Brief(gained[0]))
	}
	return lines
}
