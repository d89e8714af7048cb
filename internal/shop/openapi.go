package shop

import (
	"net/http"
	"slices"
	"strings"
)

func writeOpenAPI(w http.ResponseWriter, v *visit) {
	paths := map[string]object{}
	for _, a := range v.shop.actions {
		if paths[a.Path] == nil {
			paths[a.Path] = object{}
		}
		paths[a.Path][strings.ToLower(a.Method)] = v.shop.operation(a)
	}
	text := object{"type": "string"}
	writeJSON(w, http.StatusOK, object{
		"openapi": "3.1.0",
		"info":    object{"title": shopName, "version": "1", "description": shopSummary},
		"servers": []object{{"url": v.url("")}},
		"paths":   paths,
		"components": object{
			"securitySchemes": object{"session": object{"type": "apiKey", "in": "cookie", "name": sessionCookie}},
			"schemas": object{"Refusal": object{
				"type": "object", "required": []string{"ok", "error"},
				"properties": object{"ok": object{"const": false}, "error": object{
					"type": "object", "required": []string{"code", "message"},
					"properties": object{"code": text, "message": text, "field": text, "hint": text, "retryable": object{"type": "boolean"}},
				}},
			}},
		},
	})
}

func (s *shop) operation(a action) object {
	asJSON := func(schema object) object { return object{"application/json": object{"schema": schema}} }
	result := object{"type": "object"}
	if slices.Contains([]string{"products", "orders", "slots"}, a.Returns) {
		result = object{"type": "array", "items": result}
	}
	operation := object{
		"operationId": a.Name, "summary": a.Title, "description": a.Description,
		"responses": object{
			"200": object{"description": "Done.", "content": asJSON(object{
				"type": "object", "required": []string{"ok"}, "properties": object{"ok": object{"const": true}, a.Returns: result},
			})},
			"4XX": object{"description": "Refused; nothing changed.", "content": asJSON(object{"$ref": "#/components/schemas/Refusal"})},
		},
	}
	var parameters []object
	var body []field
	for _, f := range a.Fields {
		parameter := object{"name": f.Name, "in": "query", "required": f.Required, "description": f.Description, "schema": s.fieldSchema(f)}
		switch {
		case strings.Contains(a.Path, "{"+f.Name+"}"):
			parameter["in"] = "path"
		case f.Name == "idempotency_key":
			parameter["name"], parameter["in"] = "Idempotency-Key", "header"
		case !a.readOnly():
			body = append(body, f)
			continue
		}
		parameters = append(parameters, parameter)
	}
	if parameters != nil {
		operation["parameters"] = parameters
	}
	if body != nil {
		operation["requestBody"] = object{"required": true, "content": asJSON(s.inputSchema(body))}
	}
	if a.Private {
		operation["security"] = []object{{"session": []string{}}}
	}
	return operation
}
