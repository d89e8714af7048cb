package config

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

var update = flag.Bool("update", false, "rewrite the JSON Schemas from the structs")

type object = map[string]any

// schemaWriter derives a JSON Schema from the structs, and its descriptions from their comments.
type schemaWriter struct {
	comments    map[string]string // by Type.Field
	definitions object
}

func fieldComments() map[string]string {
	comments := map[string]string{}
	for _, file := range must(filepath.Glob("*.go")) {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments))) {
			if declared, ok := node.(*ast.TypeSpec); ok {
				if structure, ok := declared.Type.(*ast.StructType); ok {
					for _, f := range structure.Fields.List {
						for _, name := range f.Names {
							comments[declared.Name.Name+"."+name.Name] = strings.Join(strings.Fields(f.Doc.Text()), " ")
						}
					}
				}
			}
		}
	}
	return comments
}

func (w schemaWriter) of(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	text := object{"type": []string{"string", "number", "boolean"}}
	switch reflect.Zero(t).Interface().(type) {
	case time.Duration:
		return object{"type": []string{"string", "integer"}, "pattern": `^(0|([0-9.]+ ?(ns|us|µs|ms|s|m|h) ?)+)$`, "minimum": 0, "maximum": 0}
	case evidence.Isolation:
		return object{"enum": []evidence.Isolation{evidence.IsolationShared, evidence.IsolationPerTrial}}
	case Viewport:
		return object{"type": "string", "pattern": `^[0-9]+ ?[xX×] ?[0-9]+$`}
	case Path:
		return object{"type": "string", "pattern": `^\$`}
	case Route, Sentence:
		return object{"type": "string"}
	case Command:
		return object{"type": "array", "items": text, "minItems": 1}
	case JSON, Value:
		return object{}
	case Data:
		return object{"type": []string{"object", "null"}}
	}
	switch t.Kind() {
	case reflect.Struct:
		w.definitions[t.Name()] = w.ofStruct(t)
		return object{"allOf": []object{{"$ref": "#/definitions/" + t.Name()}}}
	case reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": w.of(t.Elem())}
	case reflect.Slice:
		return object{"anyOf": []object{{"type": []string{"array", "null"}, "items": w.of(t.Elem())}, w.of(t.Elem())}}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer"}
	case reflect.Float64:
		return object{"type": "number"}
	}
	return text
}

func (w schemaWriter) ofStruct(t reflect.Type) object {
	properties, fields := object{}, fieldsOf(t)
	schema := object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	var short object
	var required []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f, owner := fields[name], t
		if len(f.Index) > 1 {
			owner = t.FieldByIndex(f.Index[:len(f.Index)-1]).Type
		}
		property := w.of(f.Type)
		property["description"] = w.comments[owner.Name()+"."+f.Name]
		properties[name] = property
		if f.is("required") {
			required = append(required, name)
			schema["type"], schema["required"] = "object", required
		}
		if f.is("short") {
			short = w.of(f.Type)
		}
	}
	if t == reflect.TypeFor[Client]() {
		short = object{"enum": builtInClients}
	}
	if short != nil {
		return object{"anyOf": []object{schema, short}}
	}
	return schema
}

func TestSchemasFollowTheStructs(t *testing.T) {
	manual := must(ReadText(Disk, "../../docs/configuration.md"))
	for name, root := range map[string]reflect.Type{"environment": reflect.TypeFor[Environment](), "fixture": reflect.TypeFor[Fixture]()} {
		w := schemaWriter{fieldComments(), object{}}
		schema := w.ofStruct(root)
		maps.Copy(schema, object{"$schema": "http://json-schema.org/draft-07/schema#", "title": "journeyproof " + name,
			"definitions": w.definitions, "patternProperties": object{"^x-": object{}}})
		file, want := "../../schemas/"+name+".schema.json", string(must(json.MarshalIndent(schema, "", "  ")))+"\n"
		if *update {
			expect(t, "<nil>", os.WriteFile(file, []byte(want), 0o644))
		}
		if must(ReadText(Disk, file)) != want {
			t.Errorf("%s is out of date: run go test ./internal/config -update", file)
		}
		if strings.Contains(want, `"description": ""`) {
			t.Errorf("a field of the %s has no comment", name)
		}
		for _, key := range keysOf(root) {
			if !strings.Contains(manual, "`"+key+"`") && !strings.Contains(manual, key+":") {
				t.Errorf("the manual does not mention %s", key)
			}
		}

		compiled := must(jsonschema.NewCompiler().Compile(file))
		for _, example := range slices.Concat(must(filepath.Glob("testdata/"+name+"s/*.yaml")), must(filepath.Glob("../../"+name+"s/*.yaml"))) {
			var document object
			expect(t, "<nil>", yaml.Unmarshal(must(os.ReadFile(example)), &document))
			validate := func() error {
				return compiled.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(string(must(json.Marshal(document)))))))
			}
			expect(t, "<nil>", validate())
			if document["misspelt"] = 1; validate() == nil {
				t.Errorf("the schema accepts an unknown key in %s", example)
			}
		}
	}
}

func keysOf(t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return keysOf(t.Elem())
	case reflect.Struct:
		for name, f := range fieldsOf(t) {
			if f.Tag.Get("yaml") != "" {
				keys = append(append(keys, name), keysOf(f.Type)...)
			}
		}
	}
	return keys
}

func TestManualsExamplesLoad(t *testing.T) {
	blocks := strings.Split(must(ReadText(Disk, "../../docs/configuration.md")), "```yaml\n")[1:]
	expect(t, "true", len(blocks) > 5)
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		var err error
		switch {
		case strings.HasPrefix(text, "# fixtures/"):
			_, err = ParseFixture("f", "manual", text)
		case strings.HasPrefix(text, "# environments/"):
			_, err = sample.ParseEnvironment("manual", text)
		default:
			_, err = sample.ParseEnvironment("manual", minimal+text)
		}
		if err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}
