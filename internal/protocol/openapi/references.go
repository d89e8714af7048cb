package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxSchemaNodes bounds one operation's input: references can multiply a small document.
const maxSchemaNodes = 5_000

// Elsewhere is the keyword that replaces a reference which was not written out:
// one to another file, one that is recursive, or one past the size limit.
const Elsewhere = "x-defined-elsewhere"

type resolver struct {
	root   object
	budget int
}

// follow returns the object that value is or refers to, or nil.
func (r *resolver) follow(value any) object {
	current, _ := value.(object)
	for range 16 {
		reference := text(current, "$ref")
		if reference == "" {
			return current
		}
		current = r.lookUp(reference)
	}
	return nil
}

func (r *resolver) lookUp(reference string) object {
	pointer, local := strings.CutPrefix(reference, "#/")
	if !local {
		return nil
	}
	current := r.root
	for token := range strings.SplitSeq(pointer, "/") {
		current = child(current, strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~"))
	}
	return current
}

// inline copies a schema with its references written out. open holds those being written.
func (r *resolver) inline(value any, open []string) any {
	r.budget--
	switch value := value.(type) {
	case []any:
		members := make([]any, len(value))
		for i, member := range value {
			members[i] = r.inline(member, open)
		}
		return members
	case object:
		copied := object{}
		reference := text(value, "$ref")
		if reference != "" {
			if target := r.lookUp(reference); target == nil || r.budget < 0 || slices.Contains(open, reference) {
				copied[Elsewhere] = reference
			} else {
				copied, _ = r.inline(target, append(open, reference)).(object)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "$ref" || reference == "" {
				copied[key] = r.inline(value[key], open)
			}
		}
		// OpenAPI 3.0 writes exclusive bounds as flags, which later JSON Schema rejects.
		for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
			if exclusive, isFlag := copied[flag].(bool); isFlag {
				if delete(copied, flag); exclusive && copied[bound] != nil {
					copied[flag] = copied[bound]
				}
			}
		}
		return copied
	}
	return value
}

// withTextKeys makes YAML's maps JSON's: response codes are integer keys there.
func withTextKeys(value any) any {
	switch value := value.(type) {
	case map[any]any:
		converted := object{}
		for key, member := range value {
			converted[fmt.Sprint(key)] = withTextKeys(member)
		}
		return converted
	case object:
		for key, member := range value {
			value[key] = withTextKeys(member)
		}
	case []any:
		for i, member := range value {
			value[i] = withTextKeys(member)
		}
	}
	return value
}
