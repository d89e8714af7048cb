package config

import (
	"encoding"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// decoder fills Go values from YAML nodes, and carries on past mistakes.
//
// Beside `yaml`, it reads the tag `config`, a list of: "short" (a lone value
// stands for a struct with just this field), "required", and the field's
// reach (see references.go).
type decoder struct {
	file     string
	problems diag.List

	key   string // of the value being decoded, for messages
	reach reach
	uses  []Use

	layouts map[reflect.Type]layout
}

// A type takes part in its own decoding through any of these.
type (
	selfDecoder interface{ decode(*decoder, *yaml.Node) }
	defaulter   interface{ setDefaults() }
	// check is called only if the value decoded without mistakes.
	checker interface{ check(*decoder, *yaml.Node) }
)

func (d *decoder) pos(node *yaml.Node) diag.Pos { return diag.Pos{File: d.file, Line: node.Line} }

// mistake is a problem that is already recorded, and may still get a hint.
type mistake struct{ problem *diag.Error }

func (m mistake) hint(format string, args ...any) { _ = m.problem.WithHint(format, args...) }

func (d *decoder) fail(node *yaml.Node, format string, args ...any) mistake {
	problem := diag.At(d.pos(node), format, args...)
	d.problems = append(d.problems, problem)
	return mistake{problem}
}

// report places an error from another package at node.
func (d *decoder) report(node *yaml.Node, err error) {
	d.problems = append(d.problems, diag.Placed(d.pos(node), err)...)
}

func (d *decoder) wrongType(node *yaml.Node, wanted string) mistake {
	subject := "the file"
	if d.key != "" {
		subject = strconv.Quote(d.key)
	}
	return d.fail(node, "%s needs %s, but has %s", subject, wanted, describe(node))
}

func (d *decoder) into(node *yaml.Node, pointer any) { d.decode(node, reflect.ValueOf(pointer).Elem()) }

func (d *decoder) decode(node *yaml.Node, target reflect.Value) {
	node = resolved(node)
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		d.fail(node, "%s is read as a YAML tag, and tags are not supported", diag.Clip(node.Tag, 20)).hint("put quotes around a value that starts with !")
		return
	}
	if target.Kind() == reflect.Pointer {
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		target = target.Elem()
	}
	switch value := target.Addr().Interface().(type) {
	case selfDecoder:
		value.decode(d, node)
	case *time.Duration:
		var err error
		if *value, err = time.ParseDuration(strings.ReplaceAll(node.Value, " ", "")); err != nil || *value < 0 {
			d.wrongType(node, "a duration such as 500ms, 5s or 2m")
		}
	case *time.Time:
		if stamp := (yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}); node.Value == "" || stamp.Decode(value) != nil {
			d.wrongType(node, "a date such as 2027-01-31")
		}
	case yaml.Unmarshaler:
		d.report(node, value.UnmarshalYAML(node))
	case encoding.TextUnmarshaler:
		if d.isText(node) {
			d.report(node, value.UnmarshalText([]byte(node.Value)))
		}
	default:
		d.decodeByKind(node, target)
	}
}

func (d *decoder) decodeByKind(node *yaml.Node, target reflect.Value) {
	switch target.Kind() {
	case reflect.Struct:
		d.decodeStruct(node, target)
	case reflect.Map:
		d.decodeMap(node, target)
	case reflect.Slice:
		items := itemsOf(node)
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, target.Index(i))
		}
	case reflect.String:
		// Taken as typed, so that 007 and 1.10 keep their zeros.
		if d.isText(node) {
			target.SetString(node.Value)
			d.noteReferences(node)
		}
	case reflect.Bool:
		word := strings.ToLower(node.Value)
		target.SetBool(word == "true" || word == "yes" || word == "on")
		if !target.Bool() && word != "false" && word != "no" && word != "off" {
			d.wrongType(node, "true or false")
		}
	case reflect.Int, reflect.Int32, reflect.Int64:
		number, err := strconv.ParseInt(node.Value, 10, target.Type().Bits())
		if target.SetInt(number); err != nil {
			d.wrongType(node, "a whole number")
		}
	case reflect.Float64:
		number, err := strconv.ParseFloat(node.Value, 64)
		if target.SetFloat(number); err != nil || strings.ContainsAny(node.Value, "nN") {
			d.wrongType(node, "a number")
		}
	default:
		d.report(node, node.Decode(target.Addr().Interface()))
	}
}

func itemsOf(node *yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == yaml.SequenceNode:
		return node.Content
	case isNull(node):
		return nil
	}
	return []*yaml.Node{node}
}

func (d *decoder) isText(node *yaml.Node) bool {
	if node.Kind == yaml.ScalarNode && !isNull(node) {
		return true
	}
	d.wrongType(node, "text").hint(`put quotes around text that starts with {, [ or #, or holds ": "`)
	return false
}

type entry struct{ key, value *yaml.Node }

// entries returns a mapping's keys and values, with those merged in by <<.
func (d *decoder) entries(node *yaml.Node) []entry {
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			problem := d.wrongType(node, "keys and values")
			if strings.Contains(node.Value, ":") || strings.Contains(node.Value, "=") {
				problem.hint("write key: value, with a space after the colon")
			}
		}
		return nil
	}
	var own, merged []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolved(pair[0]), resolved(pair[1])
		first, repeated := seen[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			d.fail(key, "a key must be text, but this is %s", describe(key)).hint("put quotes around a value that starts with {")
		case key.ShortTag() == "!!merge":
			for _, source := range itemsOf(value) {
				merged = append(merged, d.entries(resolved(source))...)
			}
		case repeated:
			d.fail(key, "key %q is repeated; it is first set on line %d", key.Value, first)
		default:
			seen[key.Value] = key.Line
			own = append(own, entry{key, value})
		}
	}
	merged = slices.DeleteFunc(merged, func(e entry) bool {
		_, overridden := seen[e.key.Value]
		seen[e.key.Value] = e.key.Line
		return overridden
	})
	return append(merged, own...)
}

// at returns the node under a path of keys, or the nearest one above it.
func at(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		for _, e := range new(decoder).entries(node) {
			if e.key.Value == key {
				node = e.value
			}
		}
	}
	return node
}

func has(node *yaml.Node, key string) bool { return at(node, key) != node }

func (d *decoder) decodeMap(node *yaml.Node, target reflect.Value) {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	defer func(key string) { d.key = key }(d.key)
	for _, e := range d.entries(node) {
		key, item := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		d.key = e.key.Value
		d.within(literal, func() { d.decode(e.key, key) })
		d.decode(e.value, item)
		target.SetMapIndex(key, item)
	}
}
