// Package openapi reads the operations of an OpenAPI 3 or Swagger 2 document, in JSON or YAML.
package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

type object = map[string]any

// Document is an API's description.
type Document struct {
	Title string
	// Server is the base of the paths; it may be relative to the document's address.
	Server     string
	Operations []Operation
}

// Operation is one method on one path.
type Operation struct {
	ID, Method, Path, Description string
	// Input is a JSON Schema with a property for each parameter and for each field
	// of the body. References within the document are written out.
	Input json.RawMessage
	// Needs names the required inputs.
	Needs []string
}

// Writes reports whether HTTP lets the operation change state.
func (o Operation) Writes() bool { return !slices.Contains([]string{"GET", "HEAD"}, o.Method) }

// Parse fails unless the body declares its version and has paths.
func Parse(body []byte) (Document, error) {
	var root object
	if json.Unmarshal(body, &root) != nil {
		var tree any
		if yaml.Unmarshal(body, &tree) != nil {
			return Document{}, errors.New("neither JSON nor YAML")
		}
		root, _ = withTextKeys(tree).(object)
	}
	paths, ok := root["paths"].(object)
	if !ok || root["openapi"] == nil && root["swagger"] == nil {
		return Document{}, errors.New(`not an OpenAPI document: it needs "openapi" and "paths"`)
	}
	references := resolver{root: root}
	document := Document{Title: text(child(root, "info"), "title"), Server: text(root, "basePath")}
	if servers := list(root, "servers"); len(servers) > 0 {
		document.Server = text(references.follow(servers[0]), "url")
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		item := references.follow(paths[path])
		for _, method := range []string{"get", "head", "post", "put", "patch", "delete"} {
			if declared := child(item, method); declared != nil {
				operation := Operation{
					ID: text(declared, "operationId"), Method: strings.ToUpper(method), Path: path,
					Description: cmp.Or(text(declared, "description"), text(declared, "summary")),
				}
				operation.Input, operation.Needs = references.input(item, declared)
				document.Operations = append(document.Operations, operation)
			}
		}
	}
	return document, nil
}

func (r *resolver) input(item, operation object) (json.RawMessage, []string) {
	r.budget = maxSchemaNodes
	schema, properties, required := object{"type": "object"}, object{}, []string{}
	body := r.follow(operation["requestBody"])
	for _, declared := range slices.Concat(list(item, "parameters"), list(operation, "parameters")) {
		parameter := r.follow(declared)
		name := text(parameter, "name")
		if text(parameter, "in") == "body" {
			body = object{"content": object{"application/json": parameter}}
		} else if name != "" {
			properties[name] = r.described(parameter)
			if parameter["required"] == true && !slices.Contains(required, name) {
				required = append(required, name)
			}
		}
	}
	if content := child(body, "content"); len(content) > 0 {
		media := child(content, "application/json")
		if media == nil {
			media = child(content, slices.Min(slices.Collect(maps.Keys(content))))
		}
		fields := r.described(media)
		if own := child(fields, "properties"); own != nil {
			maps.Copy(properties, own)
			for _, name := range list(fields, "required") {
				if name, ok := name.(string); ok && !slices.Contains(required, name) {
					required = append(required, name)
				}
			}
			if examples := list(fields, "examples"); examples != nil {
				schema["examples"] = examples
			}
		} else {
			fields["description"] = cmp.Or(text(fields, "description"), text(body, "description"))
			properties["body"] = fields
		}
	}
	schema["properties"], schema["required"] = properties, required
	encoded, _ := json.Marshal(schema) // YAML's .nan has no JSON form; the operation then has no schema
	return encoded, required
}

// described returns the schema of a parameter or media type, with the description and examples that stand beside it.
func (r *resolver) described(holder object) object {
	declared, ok := holder["schema"]
	if !ok { // Swagger 2 writes the schema's keywords on the parameter
		own := maps.Clone(holder)
		delete(own, "required")
		declared = own
	}
	schema, _ := r.inline(declared, nil).(object)
	if schema == nil {
		schema = object{}
	}
	if description := text(holder, "description"); description != "" {
		schema["description"] = description
	}
	examples := list(schema, "examples")
	for _, example := range []any{holder["example"], holder["x-example"], schema["example"]} {
		if example != nil {
			examples = append(examples, example)
		}
	}
	named := child(holder, "examples")
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if value := r.follow(named[name])["value"]; value != nil {
			examples = append(examples, value)
		}
	}
	if delete(schema, "examples"); examples != nil {
		schema["examples"] = examples
	}
	return schema
}

func child(parent object, key string) object {
	value, _ := parent[key].(object)
	return value
}

func list(parent object, key string) []any {
	value, _ := parent[key].([]any)
	return value
}

func text(parent object, key string) string {
	value, _ := parent[key].(string)
	return value
}
