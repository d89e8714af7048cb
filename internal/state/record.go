package state

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// segments splits a field path such as "items[0].sku" or "$.owner.name".
func segments(path string) []string {
	if path == "$" || strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[") {
		path = path[1:]
	}
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// field is a path into a record. A member whose whole name is the path wins,
// because SQL columns and flat APIs have dots in their names.
type field struct {
	name  string
	steps []string
}

func fieldsOf(paths []string) []field {
	fields := make([]field, len(paths))
	for i, path := range paths {
		fields[i] = field{path, segments(path)}
	}
	return fields
}

func (f field) in(record gjson.Result) gjson.Result {
	if record.Type != gjson.JSON && f.name == "value" {
		return record
	}
	if found := member(record, f.name); found.Exists() {
		return found
	}
	for _, step := range f.steps {
		record = member(record, step)
	}
	return record
}

func member(parent gjson.Result, name string) gjson.Result {
	if parent.Type != gjson.JSON {
		return gjson.Result{}
	}
	return parent.Get(gjson.Escape(name))
}

// mask is a tree of the fields to leave out. A name applies to every element
// of an array that its path crosses.
type mask struct {
	drop     bool
	children map[string]*mask
}

func maskOf(paths ...string) *mask {
	root := &mask{}
	for _, path := range paths {
		root.add([]string{path})
		if steps := slices.DeleteFunc(segments(path), func(s string) bool { return s == "*" }); len(steps) > 0 {
			root.add(steps)
		}
	}
	return root
}

func (m *mask) add(steps []string) {
	for _, step := range steps {
		if m.children == nil {
			m.children = map[string]*mask{}
		}
		if m.children[step] == nil {
			m.children[step] = &mask{}
		}
		m = m.children[step]
	}
	m.drop = true
}

func (m *mask) child(name string) *mask {
	if m == nil {
		return nil
	}
	return m.children[name]
}

// canonical spells equal values alike: members sorted, numbers and escapes normal.
func canonical(value gjson.Result, leaveOut *mask) string {
	return string(appendCanonical(make([]byte, 0, len(value.Raw)), value, leaveOut))
}

func appendCanonical(out []byte, value gjson.Result, leaveOut *mask) []byte {
	switch {
	case value.IsObject():
		return appendObject(out, value, leaveOut)
	case value.IsArray():
		out = append(out, '[')
		start := len(out)
		for i, element := range value.Array() {
			inner := cmp.Or(leaveOut.child(strconv.Itoa(i)), leaveOut)
			if inner != leaveOut && inner.drop {
				continue
			}
			if len(out) > start {
				out = append(out, ',')
			}
			out = appendCanonical(out, element, inner)
		}
		return append(out, ']')
	case value.Type == gjson.String:
		return appendString(out, value.Raw, value.Str)
	case value.Type == gjson.Number:
		return append(out, normalNumber(value.Raw)...)
	case value.Type == gjson.Null:
		return append(out, "null"...)
	default:
		return append(out, value.Raw...)
	}
}

func appendObject(out []byte, object gjson.Result, leaveOut *mask) []byte {
	type entry struct{ name, rawName, rawValue string }
	entries := make([]entry, 0, 12)
	object.ForEach(func(name, value gjson.Result) bool {
		if inner := leaveOut.child(name.Str); inner == nil || !inner.drop {
			entries = append(entries, entry{name.Str, name.Raw, value.Raw})
		}
		return true
	})
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	out = append(out, '{')
	for i, e := range entries {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, e.rawName, e.name), ':')
		out = appendCanonical(out, gjson.Parse(e.rawValue), leaveOut.child(e.name))
	}
	return append(out, '}')
}

// appendString escapes only what JSON requires, so that a string that arrived
// without escapes is already in its canonical form.
func appendString(out []byte, raw, text string) []byte {
	if !strings.Contains(raw, `\`) {
		return append(out, raw...)
	}
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\':
			out = append(out, '\\', b)
		case b < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			out = append(out, b)
		}
	}
	return append(out, '"')
}

// Canonical returns a document with its members sorted and its numbers and
// escapes in one form, so that equal documents have equal text.
func Canonical(document json.RawMessage) string { return canonical(gjson.ParseBytes(document), nil) }

// leaves lists a value's scalars, one "path: value" line each.
func leaves(path string, value gjson.Result, lines []string) []string {
	before := len(lines)
	if value.Type == gjson.JSON {
		value.ForEach(func(name, inner gjson.Result) bool {
			lines = leaves(strings.TrimPrefix(path+"."+name.String(), "."), inner, lines)
			return true
		})
	}
	if len(lines) == before {
		lines = append(lines, cmp.Or(path, "value")+": "+Brief(value.Raw))
	}
	return lines
}
