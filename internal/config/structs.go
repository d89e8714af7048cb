package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// field is a struct field that a key can set.
type field struct {
	reflect.StructField
	options []string
}

func (f field) is(option string) bool { return slices.Contains(f.options, option) }

func fieldsOf(structType reflect.Type) map[string]field {
	fields := map[string]field{}
	for f := range structType.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case !f.IsExported() || name == "-" || f.Type == reflect.TypeFor[diag.Pos]():
		case options == "inline":
			for name, inner := range fieldsOf(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields[name] = inner
			}
		case name == "":
			fields[strings.ToLower(f.Name)] = field{StructField: f}
		default:
			fields[name] = field{f, strings.Split(f.Tag.Get("config"), ",")}
		}
	}
	return fields
}

// layout is what decoding needs to know of a struct type.
type layout struct {
	fields    map[string]field
	names     []string // sorted
	positions [][]int  // indexes of the diag.Pos fields
}

func (d *decoder) layoutOf(structType reflect.Type) layout {
	if d.layouts == nil {
		d.layouts = map[reflect.Type]layout{}
	}
	l, known := d.layouts[structType]
	if !known {
		fields := fieldsOf(structType)
		l = layout{fields, slices.Sorted(maps.Keys(fields)), positionsOf(structType)}
		d.layouts[structType] = l
	}
	return l
}

func positionsOf(structType reflect.Type) (indexes [][]int) {
	for f := range structType.Fields() {
		if f.Type == reflect.TypeFor[diag.Pos]() && f.IsExported() {
			indexes = append(indexes, f.Index)
		} else if f.Tag.Get("yaml") == ",inline" {
			for _, inner := range positionsOf(f.Type) {
				indexes = append(indexes, slices.Concat(f.Index, inner))
			}
		}
	}
	return indexes
}

func (d *decoder) decodeStruct(node *yaml.Node, target reflect.Value) {
	self, l, mistakes := target.Addr().Interface(), d.layoutOf(target.Type()), len(d.problems)
	fields, names := l.fields, l.names
	for _, index := range l.positions {
		target.FieldByIndex(index).Set(reflect.ValueOf(d.pos(node)))
	}
	if value, ok := self.(defaulter); ok {
		value.setDefaults()
	}
	outer := d.key
	var entries []entry
	if short := slices.IndexFunc(names, func(name string) bool { return fields[name].is("short") }); short >= 0 && node.Kind == yaml.ScalarNode && !isNull(node) {
		entries = []entry{{&yaml.Node{Value: names[short]}, node}}
	} else if entries = d.entries(node); entries == nil && len(d.problems) > mistakes {
		return
	}
	given := map[string]bool{}
	for _, e := range entries {
		d.key = e.key.Value
		f, known := fields[d.key]
		switch {
		case known:
			given[d.key] = e.value.Kind != yaml.ScalarNode || (!isNull(e.value) && strings.TrimSpace(e.value.Value) != "")
			if given[d.key] || !f.is("required") {
				d.within(d.reachOf(f), func() { d.decode(e.value, target.FieldByIndex(f.Index)) })
			}
		case outer == "" && strings.HasPrefix(d.key, "x-"): // a place for anchors
		case len(d.problems) <= maxProblems:
			d.fail(e.key, "unknown key %q", diag.Clip(d.key, 60)).hint("%s", diag.Suggest(d.key, names))
			if meant, ok := diag.Closest(d.key, names); ok {
				given[meant] = true
			}
		}
	}
	d.key = outer
	for _, name := range names {
		if fields[name].is("required") && !given[name] {
			d.fail(at(node, name), "%q is required", strings.TrimPrefix(outer+"."+name, "."))
		}
	}
	if value, ok := self.(checker); ok && len(d.problems) == mistakes {
		value.check(d, node)
	}
}
