package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
	"github.com/tidwall/gjson"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Delta is the exact difference between two states of one oracle.
type Delta struct {
	Oracle       string
	Gained, Lost []Record
	// Changed is filled only where the oracle has a key; without one, a change
	// is a loss and a gain.
	Changed []Change
}

// Record is one of an oracle's records.
type Record struct {
	JSON json.RawMessage
	// Content is its canonical text without the ignored fields.
	Content string
	key     string
}

// Change is one record, before and after.
type Change struct{ From, To Record }

// Empty reports whether nothing differs.
func (d Delta) Empty() bool { return len(d.Gained)+len(d.Lost)+len(d.Changed) == 0 }

// String says how much differs: "gained 1 record and lost 2 records".
func (d Delta) String() string {
	var parts []string
	for i, n := range []int{len(d.Gained), len(d.Lost), len(d.Changed)} {
		if n > 0 {
			parts = append(parts, []string{"gained ", "lost ", "changed "}[i]+Count(n, "record"))
		}
	}
	if parts == nil {
		return "did not change"
	}
	return strings.Join(parts, " and ")
}

// shown bounds each list in a failure's details.
const shown = 5

// Lines shows the first few differences.
func (d Delta) Lines() []string {
	lines := listed(d.Lost, func(r Record) []string { return []string{"- " + briefRecord(r.Content)} })
	lines = append(lines, listed(d.Gained, func(r Record) []string { return []string{"+ " + briefRecord(r.Content)} })...)
	return append(lines, listed(d.Changed, func(c Change) []string {
		lines := []string{"~ record " + Brief(c.To.key)}
		for _, line := range Diff([]byte(c.From.Content), []byte(c.To.Content)) {
			lines = append(lines, "  "+line)
		}
		return lines
	})...)
}

// briefRecord shortens a long record by folding what is nested in it, so that
// a list of lines does not push the record's own fields out of sight.
func briefRecord(content string) string {
	record := gjson.Parse(content)
	if Brief(content) == content || !record.IsObject() {
		return Brief(content)
	}
	var fields []string
	for name, value := range record.ForEach {
		text := value.Raw
		if value.Type == gjson.JSON && len(text) > len("[]") {
			text = text[:1] + "…" + text[len(text)-1:]
		}
		fields = append(fields, name.Raw+":"+text)
	}
	return diag.Clip("{"+strings.Join(fields, ",")+"}", 400)
}

func listed[T any](items []T, describe func(T) []string) []string {
	var lines []string
	for _, item := range items[:min(len(items), shown)] {
		lines = append(lines, describe(item)...)
	}
	if len(items) > shown {
		lines = append(lines, fmt.Sprintf("… and %d more", len(items)-shown))
	}
	return lines
}

// Diff shows the fields in which two JSON documents differ, as - and + lines.
func Diff(from, to json.RawMessage) []string {
	const maxFields, maxLines = 2000, 20
	a, b := leaves("", gjson.Parse(Canonical(from)), nil), leaves("", gjson.Parse(Canonical(to)), nil)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	text := func(fields []string) string { return strings.Join(fields[:min(len(fields), maxFields)], "\n") + "\n" }
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // else the output depends on timing
	left, right, fields := differ.DiffLinesToChars(text(a), text(b))
	var lines []string
	for _, part := range differ.DiffCharsToLines(differ.DiffMain(left, right, false), fields) {
		sign := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "- ", diffmatchpatch.DiffInsert: "+ "}[part.Type]
		for line := range strings.SplitSeq(part.Text, "\n") {
			if sign != "" && line != "" {
				lines = append(lines, sign+line)
			}
		}
	}
	if len(lines) > maxLines {
		return append(lines[:maxLines], "…")
	}
	return lines
}

// ledger adds up the differences over several spans of a trial.
type ledger struct {
	key          []field
	ignored      *mask
	gained, lost []Record
}

func newLedger(oracle evidence.Oracle) *ledger {
	return &ledger{key: fieldsOf(oracle.Key), ignored: maskOf(oracle.Ignore...)}
}

// add enters one span. Records that are the same byte for byte are never parsed.
func (l *ledger) add(from, to []json.RawMessage) {
	for len(from) > 0 && len(to) > 0 && bytes.Equal(from[0], to[0]) {
		from, to = from[1:], to[1:]
	}
	for len(from) > 0 && len(to) > 0 && bytes.Equal(from[len(from)-1], to[len(to)-1]) {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	from, to = cancel(from, to, func(raw json.RawMessage) string { return string(raw) })
	lost, gained := cancel(l.parse(from), l.parse(to), contentOf)
	// A record that an earlier span produced may have been edited in between.
	l.gained, lost = cancel(l.gained, lost, identityOf)
	l.lost, l.gained = cancel(append(l.lost, lost...), append(l.gained, gained...), contentOf)
}

func contentOf(r Record) string { return r.key + "\x00" + r.Content }

func identityOf(r Record) string {
	if r.key == "" {
		return "\x00" + r.Content
	}
	return r.key
}

func (l *ledger) parse(raws []json.RawMessage) []Record {
	records := make([]Record, len(raws))
	for i, raw := range raws {
		value := gjson.ParseBytes(raw)
		records[i] = Record{JSON: raw, Content: canonical(value, l.ignored), key: keyOf(value, l.key)}
	}
	return records
}

// keyOf is empty for a record that lacks a key field.
func keyOf(record gjson.Result, key []field) string {
	parts := make([]string, len(key))
	for i, f := range key {
		value := f.in(record)
		if !value.Exists() {
			return ""
		}
		parts[i] = f.name + "=" + canonical(value, nil)
	}
	return strings.Join(parts, " ")
}

func (l *ledger) delta(oracle string) Delta {
	delta := Delta{Oracle: oracle}
	waiting := map[string][]int{}
	for i, record := range l.lost {
		if record.key != "" {
			waiting[record.key] = append(waiting[record.key], i)
		}
	}
	paired := make([]bool, len(l.lost))
	for _, record := range l.gained {
		if earlier := waiting[record.key]; len(earlier) > 0 {
			delta.Changed = append(delta.Changed, Change{l.lost[earlier[0]], record})
			paired[earlier[0]], waiting[record.key] = true, earlier[1:]
		} else {
			delta.Gained = append(delta.Gained, record)
		}
	}
	for i, record := range l.lost {
		if !paired[i] {
			delta.Lost = append(delta.Lost, record)
		}
	}
	return delta
}

// cancel returns what is left of two multisets once their common part is removed.
func cancel[T any](a, b []T, identity func(T) string) (onlyA, onlyB []T) {
	if len(a) == 0 || len(b) == 0 {
		return slices.Clip(a), slices.Clip(b)
	}
	spare := make(map[string]int, len(a))
	identities := make([]string, len(a))
	for i, item := range a {
		identities[i] = identity(item)
		spare[identities[i]]++
	}
	for _, item := range b {
		if id := identity(item); spare[id] > 0 {
			spare[id]--
		} else {
			onlyB = append(onlyB, item)
		}
	}
	for i, item := range a {
		if spare[identities[i]] > 0 {
			spare[identities[i]]--
			onlyA = append(onlyA, item)
		}
	}
	return onlyA, onlyB
}
