package config

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/vars"
)

// JSON is a template for Scope.JSON. It is written as YAML, or as a string that holds JSON.
type JSON string

func (j *JSON) decode(d *decoder, node *yaml.Node) {
	if text := strings.TrimSpace(node.Value); node.Kind == yaml.ScalarNode && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) {
		mistakes := len(d.problems)
		if d.noteReferences(node); len(d.problems) == mistakes {
			d.report(node, vars.CheckJSON(text))
		}
		*j = JSON(text)
		return
	}
	var out strings.Builder
	d.writeJSON(&out, node)
	*j = JSON(out.String())
}

func (d *decoder) writeJSON(out *strings.Builder, node *yaml.Node) {
	switch node = resolved(node); node.Kind {
	case yaml.MappingNode:
		out.WriteByte('{')
		for i, e := range d.entries(node) {
			if i > 0 {
				out.WriteByte(',')
			}
			d.writeString(out, e.key, false)
			out.WriteByte(':')
			d.writeJSON(out, e.value)
		}
		out.WriteByte('}')
	case yaml.SequenceNode:
		out.WriteByte('[')
		for i, item := range node.Content {
			if i > 0 {
				out.WriteByte(',')
			}
			d.writeJSON(out, item)
		}
		out.WriteByte(']')
	default:
		unquoted := node.Style == 0
		switch {
		case isNull(node):
			out.WriteString("null")
		case node.ShortTag() == "!!bool":
			out.WriteString(strings.ToLower(node.Value))
		case unquoted && vars.IsNumber(node.Value):
			out.WriteString(node.Value)
		default:
			d.writeString(out, node, unquoted)
		}
	}
}

// writeString leaves a lone reference bare if it may be, so that a number stays a number.
func (d *decoder) writeString(out *strings.Builder, node *yaml.Node, mayBeBare bool) {
	d.into(node, new(string))
	parts, _ := vars.Parse(node.Value) // reported just above
	if mayBeBare && len(parts) == 1 && parts[0].Ref != nil {
		out.WriteString(node.Value)
		return
	}
	out.WriteByte('"')
	for _, part := range parts {
		if part.Ref != nil {
			out.WriteString(part.Ref.String())
			continue
		}
		quoted, _ := json.Marshal(part.Text) // a string always encodes
		out.WriteString(strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "${", "$${"))
	}
	out.WriteByte('"')
}

// Value is text, or a structure that becomes JSON text.
type Value struct {
	Text string `json:"text,omitempty"`
	JSON JSON   `json:"json,omitempty"`
}

func (v *Value) decode(d *decoder, node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		d.into(node, &v.Text)
	} else {
		d.into(node, &v.JSON)
	}
}

// Expand returns the value with its references replaced.
func (v Value) Expand(scope *vars.Scope) (string, error) {
	if v.JSON == "" {
		return scope.Text(v.Text)
	}
	raw, err := scope.JSON(string(v.JSON))
	return string(raw), err
}
