package journey

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/steps"
)

func (s *Step) checkTable() *diag.Error {
	wanted := s.Def.Has(steps.TakesTable)
	optional := wanted && strings.HasSuffix(s.Def.Pattern, ":]")
	if optional {
		wanted = strings.HasSuffix(s.Text, ":")
	}
	switch {
	case wanted && s.Table == nil:
		return diag.At(s.Pos, "this step needs a table below it").WithHint("add a row of field names, such as | id | total |, and then rows of values")
	case !wanted && s.Table != nil && optional:
		words := s.Def.Pattern[strings.LastIndexByte(s.Def.Pattern, '[')+1 : len(s.Def.Pattern)-1]
		return diag.At(s.Pos, "the table below this step would be ignored").WithHint("end the step with %q", words)
	case !wanted && s.Table != nil:
		return diag.At(s.Pos, "the table below this step would be ignored").
			WithHint("this step takes none; if it holds an outline's values, put \"Examples:\" above it")
	case wanted && s.Names(pattern.Oracle) != nil:
		return s.checkRecords()
	}
	return nil
}

// checkRecords checks a table that describes an oracle's records.
func (s *Step) checkRecords() *diag.Error {
	header, rows := s.Table[0], len(s.Table)-1
	if len(header) == 0 || slices.Contains(header, "") {
		return diag.At(s.Pos, "a column of the table has no name").WithHint("the first row names the records' fields")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(header)))) < len(header) {
		return diag.At(s.Pos, "two columns of the table have the same name").WithHint("name each field once")
	}
	if rows == 0 {
		return diag.At(s.Pos, "the table has field names but no values").WithHint(`add a row for each record; for none, write: oracle "…" has 0 records`)
	}
	for _, value := range s.Args.Values {
		if value.Type == pattern.Count && (value.Number == 0 || rows != 1 && int64(rows) != value.Number) {
			return diag.At(s.Pos, "the step counts %d, but its table describes %d", value.Number, rows).
				WithHint("give a row for each record, or one row that fits them all")
		}
	}
	return nil
}

// takeDocString lets a doc string stand in for {json}.
func (s *Step) takeDocString() *diag.Error {
	if s.hasDocString && !s.Def.Has(steps.TakesDocString) {
		return diag.At(s.Pos, "the doc string below this step would be ignored").WithHint("this step takes none; start a remark with #")
	}
	i := slices.IndexFunc(s.Args.Values, func(v pattern.Value) bool { return v.Type == pattern.JSON })
	switch {
	case i < 0:
	case s.hasDocString && s.Args.Values[i].Text != "":
		return diag.At(s.Pos, "this step has JSON both on its line and in a doc string").WithHint("keep one of them")
	case s.hasDocString:
		s.Args.Values = slices.Clone(s.Args.Values) // steps with the same text share them
		s.Args.Values[i] = pattern.Value{Type: pattern.JSON, Given: true, Text: s.DocString}
		s.Args.DocString = ""
	case s.Args.Values[i].Given && s.Args.Values[i].Text == "":
		return diag.At(s.Pos, "the JSON is missing").WithHint(`write it on this line, or below it between lines of """`)
	}
	return nil
}
