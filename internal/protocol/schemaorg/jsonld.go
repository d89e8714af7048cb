package schemaorg

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

func isJSONLD(element *html.Node) bool {
	kind, _ := attribute(element, "type")
	kind, _, _ = strings.Cut(kind, ";")
	return element.Data == "script" && strings.EqualFold(strings.TrimSpace(kind), "application/ld+json")
}

func (d *Data) readJSONLD(script *html.Node, base *url.URL) {
	d.Blocks++
	decoder := json.NewDecoder(strings.NewReader(textContent(script)))
	decoder.UseNumber()
	var document any
	err := decoder.Decode(&document)
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = fmt.Errorf("text follows the value at byte %d", decoder.InputOffset())
		}
	}
	if err != nil {
		d.Problems = append(d.Problems, Problem{Kind: BadSyntax, Critical: true, Element: script, Message: "JSON-LD is not valid JSON: " + err.Error()})
		return
	}
	reader := jsonldReader{script, base}
	for _, member := range asList(document) {
		object, ok := member.(map[string]any)
		if !ok {
			d.Problems = append(d.Problems, Problem{Kind: BadSyntax, Critical: true, Element: script, Message: "JSON-LD holds something other than objects"})
			continue
		}
		if !namesSchemaOrg(object["@context"]) {
			d.Problems = append(d.Problems, Problem{Kind: BadContext, Critical: true, Element: script, Message: "JSON-LD has no @context that names schema.org"})
		}
		graph, wrapped := object["@graph"]
		delete(object, "@graph")
		if !wrapped || object["@type"] != nil {
			d.Nodes = append(d.Nodes, reader.node(object, 0))
		}
		for _, value := range reader.values(graph, 0) {
			if value.Node != nil {
				d.Nodes = append(d.Nodes, value.Node)
			}
		}
	}
}

func namesSchemaOrg(context any) bool {
	switch context := context.(type) {
	case string:
		address, err := url.Parse(context)
		return err == nil && strings.TrimPrefix(address.Host, "www.") == "schema.org"
	case []any:
		return slices.ContainsFunc(context, namesSchemaOrg)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(context)), namesSchemaOrg)
	}
	return false
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

type jsonldReader struct {
	script *html.Node
	base   *url.URL
}

func (r jsonldReader) node(object map[string]any, depth int) *Node {
	node := &Node{Properties: map[string][]Value{}, Syntax: JSONLD, Element: r.script}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		values := r.values(object[key], depth+1)
		switch key {
		case "@context":
		case "@type", "type": // schema.org's context makes type and id aliases
			for _, value := range values {
				node.Types = append(node.Types, shortName(value.Text))
			}
		case "@id", "id":
			if len(values) > 0 && node.ID == "" {
				node.ID = resolve(r.base, values[0].Text)
			}
		default:
			node.Properties[shortName(key)] = append(node.Properties[shortName(key)], values...)
		}
	}
	return node
}

func (r jsonldReader) values(value any, depth int) []Value {
	if depth > maxDepth {
		return nil
	}
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		var values []Value
		for _, member := range value {
			values = append(values, r.values(member, depth+1)...)
		}
		return values
	case map[string]any:
		for _, wrapper := range []string{"@value", "@list", "@set"} {
			if inner, ok := value[wrapper]; ok {
				return r.values(inner, depth+1)
			}
		}
		return []Value{{Node: r.node(value, depth)}}
	default:
		return []Value{{Text: strings.TrimSpace(fmt.Sprint(value))}}
	}
}
