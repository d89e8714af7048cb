package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// table is the records that a step expects, in the columns that it cares about.
type table struct {
	columns []field
	rows    [][]string
}

func tableOf(cells [][]string) (table, error) {
	if len(cells) == 0 {
		return table{}, nil
	}
	for _, row := range cells[1:] {
		if len(row) != len(cells[0]) {
			return table{}, errors.New("the table's rows differ in length")
		}
	}
	return table{fieldsOf(cells[0]), cells[1:]}, nil
}

// cellMatches lets an empty cell stand for null, and null for an absent field.
func cellMatches(cell string, value gjson.Result) bool {
	if value.Type == gjson.Null {
		return cell == "" || strings.EqualFold(cell, "null")
	}
	return Equal(cell, textOf(value))
}

func (t table) rowMatches(row []string, record gjson.Result) bool {
	for i, column := range t.columns {
		if !cellMatches(row[i], column.in(record)) {
			return false
		}
	}
	return true
}

// exactly decides that there are count records and that the table describes them.
func (t table) exactly(records []json.RawMessage, count int) Decision {
	if len(records) == count {
		return t.describes(records, "record")
	}
	return refuted(listed(records, func(r json.RawMessage) []string { return []string{"found " + Brief(Canonical(r))} }),
		"expected %s, found %d", Count(count, "record"), len(records))
}

// describes decides that every row has its own record, and every record fits
// some row: one row may describe several records.
func (t table) describes(records []json.RawMessage, noun string) Decision {
	decision := t.within(records, noun)
	if !decision.Holds || len(t.rows) == 0 || len(t.rows) == len(records) {
		return decision
	}
	for _, raw := range records {
		record := gjson.ParseBytes(raw)
		if !slices.ContainsFunc(t.rows, func(row []string) bool { return t.rowMatches(row, record) }) {
			return refuted([]string{"found " + Brief(Canonical(raw))}, "a %s matches no row of the table", noun)
		}
	}
	return holds
}

// within decides that every row has a record of its own.
func (t table) within(raws []json.RawMessage, noun string) Decision {
	if len(t.rows) == 0 {
		return holds
	}
	records := make([]gjson.Result, len(raws))
	for i, raw := range raws {
		records[i] = gjson.ParseBytes(raw)
	}
	for _, column := range t.columns {
		if len(records) > 0 && !slices.ContainsFunc(records, func(r gjson.Result) bool { return column.in(r).Exists() }) {
			return refuted([]string{"the first has " + Brief(strings.Join(fieldNames(records[0]), ", "))},
				"no %s has a field %q", noun, column.name)
		}
	}
	owners, unmatched := t.assign(records)
	if len(unmatched) == 0 {
		return holds
	}
	details := listed(unmatched, func(row int) []string { return t.nearest(row, records, owners) })
	if len(unmatched) == 1 {
		return refuted(details[1:], "no %s matches %s", noun, t.rowText(unmatched[0]))
	}
	return refuted(details, "no %s matches %d of the table's %d rows", noun, len(unmatched), len(t.rows))
}

func fieldNames(record gjson.Result) []string {
	names := leaves("", record, nil)
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], ": ")
	}
	return names
}

func (t table) rowText(row int) string {
	return Brief("| " + strings.Join(t.rows[row], " | ") + " |")
}

// bucket is coarser than cellMatches: cells that match always share one.
func bucket(text string) string {
	if text = strings.ToLower(normalText(text)); text == "null" {
		return "\x00"
	}
	return text + "\x00"
}

// assign pairs rows with records one to one, as many as possible. It returns
// the row of each record that was taken, and the rows left over.
func (t table) assign(records []gjson.Result) (owners map[int]int, unmatched []int) {
	rowBuckets := make([]string, len(t.rows))
	candidates := map[string][]int{}
	for i, row := range t.rows {
		for _, cell := range row {
			rowBuckets[i] += bucket(cell)
		}
		candidates[rowBuckets[i]] = nil
	}
	var key []byte
	for i, record := range records {
		key = key[:0]
		for _, column := range t.columns {
			key = append(key, bucket(textOf(column.in(record)))...)
		}
		if others, wanted := candidates[string(key)]; wanted {
			candidates[string(key)] = append(others, i)
		}
	}

	owners = map[int]int{}
	var place func(row int, tried map[int]bool) bool
	place = func(row int, tried map[int]bool) bool {
		for _, displace := range []bool{false, true} {
			for _, record := range candidates[rowBuckets[row]] {
				owner, taken := owners[record]
				if taken != displace || tried[record] || taken && slices.Equal(t.rows[owner], t.rows[row]) ||
					!t.rowMatches(t.rows[row], records[record]) {
					continue
				}
				if tried[record] = true; !taken || place(owner, tried) {
					owners[record] = row
					return true
				}
			}
		}
		return false
	}
	for row := range t.rows {
		if !place(row, map[int]bool{}) {
			unmatched = append(unmatched, row)
		}
	}
	return owners, unmatched
}

// nearest names a row, then the cells in which the closest free record differs from it.
func (t table) nearest(row int, records []gjson.Result, owners map[int]int) []string {
	best, fewest := -1, len(t.columns)+1
	for i, record := range records {
		if _, taken := owners[i]; taken {
			continue
		}
		differing := 0
		for c, column := range t.columns {
			if differing < fewest && !cellMatches(t.rows[row][c], column.in(record)) {
				differing++
			}
		}
		if differing < fewest {
			best, fewest = i, differing
		}
	}
	lines := []string{"row " + t.rowText(row)}
	if best < 0 {
		return append(lines, fmt.Sprintf("found %s for %s", Count(len(records), "record"), Count(len(t.rows), "row")))
	}
	lines = append(lines, "nearest: "+Brief(canonical(records[best], nil)))
	for c, column := range t.columns {
		value := column.in(records[best])
		if cellMatches(t.rows[row][c], value) {
			continue
		}
		found := "no such field"
		if value.Exists() {
			found = Brief(value.Raw)
		}
		lines = append(lines, fmt.Sprintf("  %s: expected %q, found %s", column.name, Brief(t.rows[row][c]), found))
	}
	return lines
}
