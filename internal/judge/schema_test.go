package judge_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/probe"
)

var update = flag.Bool("update", false, "rewrite docs/evidence.schema.json from the record types")

const schemaFile = "../../docs/evidence.schema.json"

type object = map[string]any

// schemaWriter describes Go types as encoding/json writes them.
type schemaWriter struct {
	definitions object
	// words are the constants of each named string type.
	words map[string][]string
}

func (w schemaWriter) readConstants(t *testing.T, dir string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, _ := node.(*ast.ValueSpec)
			if spec == nil || len(spec.Values) != 1 {
				continue
			}
			kind, _ := spec.Type.(*ast.Ident)
			if literal, _ := spec.Values[0].(*ast.BasicLit); kind != nil && literal != nil && literal.Kind == token.STRING {
				word, _ := strconv.Unquote(literal.Value)
				name := file.Name.Name + "." + kind.Name
				w.words[name] = append(w.words[name], word)
			}
		}
	}
}

func (w schemaWriter) describe(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return object{}
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case w.words[t.String()] != nil:
		w.definitions[t.String()] = object{"enum": w.words[t.String()]}
		return object{"$ref": "#/$defs/" + t.String()}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return w.describe(t.Elem())
	case reflect.Slice:
		return object{"type": []string{"array", "null"}, "items": w.describe(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "propertyNames": w.describe(t.Key()), "additionalProperties": w.describe(t.Elem())}
	case reflect.Struct:
		w.definitions[t.String()] = w.describeStruct(t)
		return object{"$ref": "#/$defs/" + t.String()}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Float64:
		return object{"type": "number"}
	default:
		return object{"type": "integer"}
	}
}

func (w schemaWriter) describeStruct(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if option == "string" {
			field.Type = reflect.TypeFor[string]()
		}
		properties[name] = w.describe(field.Type)
		if !strings.HasPrefix(option, "omit") {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func TestSchemaDescribesTheRecords(t *testing.T) {
	w := schemaWriter{object{}, map[string][]string{}}
	w.readConstants(t, "../evidence")
	w.readConstants(t, ".")
	w.readConstants(t, "../probe")
	want, _ := json.MarshalIndent(object{
		"$schema":     "https://json-schema.org/draft/2020-12/schema",
		"title":       "journeyproof bundle, format 1",
		"description": "run.json is an evidence.Run, each line of trials.ndjson an evidence.Trial, and summary.json a judge.Summary. A probe bundle's probe.json is an evidence.Probing, and its summary.json a probe.Summary. See evidence.md.",
		"anyOf": []object{
			w.describe(reflect.TypeFor[evidence.Run]()), w.describe(reflect.TypeFor[evidence.Trial]()), w.describe(reflect.TypeFor[judge.Summary]()),
			w.describe(reflect.TypeFor[evidence.Probing]()), w.describe(reflect.TypeFor[probe.Summary]()),
		},
		"$defs": w.definitions,
	}, "", "  ")
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(schemaFile); !bytes.Equal(got, want) {
		t.Error("docs/evidence.schema.json is out of date: go test ./internal/judge -run Schema -update")
	}
}
