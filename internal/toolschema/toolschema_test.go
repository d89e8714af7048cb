package toolschema

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLint(t *testing.T) {
	field := func(schema string) string { return `{"type":"object","properties":{"a":` + schema + `}}` }
	for name, c := range map[string]struct {
		schema string
		want   []Rule
	}{
		"no inputs":        {``, nil},
		"complete":         {field(`{"type":"string","description":"A name","maxLength":9,"examples":["x"]}`), nil},
		"enum":             {field(`{"enum":["x"],"description":"A name"}`), nil},
		"prose example":    {field(`{"type":"number","minimum":1,"description":"How many, e.g. 2"}`), nil},
		"bare":             {field(`{"type":"string"}`), []Rule{NoDescription, NoConstraint, NoExample}},
		"untyped":          {field(`{"description":"A name"}`), []Rule{NoType}},
		"untyped members":  {field(`{"type":"array","description":"Names"}`), []Rule{NoType}},
		"nonsense type":    {`{"type":"banana"}`, []Rule{InvalidSchema}},
		"not an object":    {`{"type":"string"}`, []Rule{InvalidSchema}},
		"not JSON":         {`{`, []Rule{InvalidSchema}},
		"unknown required": {`{"type":"object","required":["a"]}`, []Rule{UnknownRequired}},
		"lookahead":        {field(`{"type":"string","description":"e.g. a1","pattern":"^(?=.*\\d).+$"}`), nil},
		"broken pattern":   {field(`{"type":"string","pattern":"("}`), []Rule{InvalidSchema}},
		"nullable":         {field(`{"description":"e.g. 3","anyOf":[{"type":"integer","minimum":0},{"type":"null"}]}`), nil},
		"example on the whole": {
			`{"type":"object","examples":[{"a":[{"b":1}]}],"properties":{"a":{"type":"array","description":"Lines","items":{"$ref":"#/$defs/line"}}},
			"$defs":{"line":{"type":"object","properties":{"b":{"type":"integer","description":"Count","minimum":1}}}}}`, nil,
		},
		"recursive": {field(`{"description":"A tree","$ref":"#"}`), nil},
	} {
		var got []Rule
		for _, problem := range Lint("Does a thing", json.RawMessage(c.schema)) {
			got = append(got, problem.Rule)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, Lint("Does a thing", json.RawMessage(c.schema)), c.want)
		}
	}
	if len(Lint("buy", nil)) != 1 || LintName("buy now") == nil || LintName("cart.add_item-2") != nil {
		t.Error("a one-word description and a name with a space are problems; a usual name is not")
	}
}

func TestSchemasCannotReadFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte(`{"type":"object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	raw, _ := json.Marshal(map[string]string{"$ref": "file://" + filepath.ToSlash(path)})
	if problems := Lint("Does a thing", raw); len(problems) != 1 || problems[0].Rule != InvalidSchema {
		t.Errorf("got %v", problems)
	}
}

func TestExample(t *testing.T) {
	schema, err := Parse(json.RawMessage(`{"required":["sku","n"],"properties":{"sku":{"type":"string","pattern":"^[A-Z]{3}-\\d+$"},
		"n":{"type":"integer","minimum":2},"size":{"enum":["","S"]},"note":{"type":"string","examples":["Gift"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(schema.Example(false)); got != `{"n":2,"sku":"AAA-1"}` {
		t.Errorf("required: %s", got)
	}
	if got := string(schema.Example(true)); got != `{"n":2,"note":"Gift","size":"S","sku":"AAA-1"}` {
		t.Errorf("all: %s", got)
	}
	if schema.Validate(json.RawMessage(`{"n":1,"sku":"AAA-1"}`)) == nil {
		t.Error("a value under the minimum passed")
	}
}

func drawSchema(t *rapid.T, depth int) map[string]any {
	low := rapid.IntRange(-20, 20).Draw(t, "low")
	span := rapid.IntRange(3, 30).Draw(t, "span")
	switch rapid.IntRange(0, 7-2*min(depth/2, 1)).Draw(t, "kind") {
	case 0:
		return map[string]any{"type": "integer", "exclusiveMinimum": low, "maximum": low + span, "multipleOf": 3}
	case 1:
		return map[string]any{"type": "number", "exclusiveMinimum": low, "exclusiveMaximum": float64(low) + 0.5}
	case 2:
		return map[string]any{"type": "string", "minLength": span - 3, "maxLength": span}
	case 3:
		return map[string]any{"type": "string", "minLength": 4, "pattern": rapid.SampledFrom([]string{`^\d{5}(-\d{4})?$`, `^(ab|cd)+$`, `^[^a-z]*$`, `^\+?\w{2,8}$`}).Draw(t, "pattern")}
	case 4:
		return map[string]any{"enum": []any{low, "x"}}
	case 5:
		return map[string]any{"type": []string{"null", "boolean"}}
	case 6:
		return map[string]any{"type": "array", "minItems": span % 3, "items": drawSchema(t, depth+1)}
	}
	return map[string]any{"type": "object", "required": []string{"a"}, "properties": map[string]any{"a": drawSchema(t, depth+1), "b": drawSchema(t, depth+1)}}
}

func TestExamplesMeetTheirSchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw, _ := json.Marshal(map[string]any{"required": []string{"v"}, "properties": map[string]any{"v": drawSchema(t, 0)}})
		schema, err := Parse(raw)
		if err != nil {
			t.Fatal(err)
		}
		input := schema.Example(rapid.Bool().Draw(t, "optional"))
		if err := schema.Validate(input); err != nil {
			t.Fatalf("%s for %s: %v", input, raw, err)
		}
	})
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"type":"array","minItems":1e9,"items":{"pattern":"(a{9})+"}}}}`)
	f.Add(`{"properties":{"a":{"type":"number","minimum":1e308,"multipleOf":1e-300}},"allOf":[{"$ref":"#"}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		Lint("", json.RawMessage(raw))
		if schema, err := Parse(json.RawMessage(raw)); err == nil && !json.Valid(schema.Example(true)) {
			t.Error("the example is not JSON")
		}
	})
}
