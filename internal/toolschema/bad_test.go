package toolschema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

func spareNothing(string, any) bool { return false }

type fataler interface{ Fatalf(string, ...any) }

// badInputs returns "kind input" for each probe, having checked it against the schema.
func badInputs(t fataler, tool, text string, limit int) (lines, leftOut []string) {
	schema, err := toolschema.Parse([]byte(text))
	if err != nil {
		return nil, nil
	}
	valid := schema.Example(false)
	probes, leftOut, _ := schema.BadInputs(tool, valid, spareNothing, limit)
	for _, probe := range probes {
		input, err := toolschema.Spoil(valid, probe)
		if err != nil || probe.Kind != evidence.OffFormat && (schema.Validate(input) == nil) != (probe.Kind == evidence.UnknownID) {
			t.Fatalf("%s of %q gives %s (%v) under %s", probe.Kind, probe.Field, input, err, text)
		}
		lines = append(lines, fmt.Sprintf("%s %s", probe.Kind, input))
	}
	if len(lines) > limit {
		t.Fatalf("%d probes, over the limit of %d", len(lines), limit)
	}
	return lines, leftOut
}

func TestBadInputs(t *testing.T) {
	for _, test := range []struct{ schema, want string }{
		{`{"required":["n"],"properties":{"n":{"type":"integer","minimum":1,"maximum":5}}}`,
			`missing {}|outside_range {"n":6}|outside_range {"n":0}|wrong_type {"n":"wrong type"}|wrong_type {"n":1.5}`},
		{`{"properties":{"size":{"enum":["s","m"]},"stars":{"enum":[1,2]}}}`, `outside_enum {"size":"not-in-the-list"}|outside_enum {"stars":3}`},
		{`{"properties":{"price":{"exclusiveMinimum":0},"note":{"minLength":1,"maxLength":2}}}`, `outside_range {"note":"xxx"}|outside_range {"price":0}`},
		{`{"properties":{"orderId":{"type":"string","pattern":"^A-[0-9]{4}$"}}}`,
			`unknown_id {"orderId":"A-9876"}|wrong_type {"orderId":{"wrong":"type"}}|off_pattern {"orderId":"!!!"}`},
		{`{"properties":{"to":{"required":["zip"],"properties":{"zip":{"const":"1"}}}}}`, `missing {"to":{}}|outside_enum {"to":{"zip":"not-in-the-list"}}`},
		{`{"required":["tags"],"properties":{"tags":{"type":"array","maxItems":1,"items":{"enum":["a"]}}}}`,
			`missing {}|outside_enum {"tags":["not-in-the-list"]}|outside_range {"tags":["a","a"]}|wrong_type {"tags":{"wrong":"type"}}`},
		{`{"properties":{"q":{"type":"integer","multipleOf":6,"maximum":6,"minimum":1}}}`,
			`outside_range {"q":12}|outside_range {"q":-5}|wrong_type {"q":"wrong type"}|wrong_type {"q":6.5}|off_step {"q":5}`},
		{`{"properties":{"half":{"multipleOf":0.5},"one":{"type":"integer","multipleOf":1}}}`,
			`off_step {"half":1.25}|wrong_type {"one":"wrong type"}|wrong_type {"one":1.5}`},
		{`{"properties":{"tags":{"uniqueItems":true,"items":{"const":"a"}}}}`, `duplicate {"tags":["a","a"]}`},
		{`{"properties":{"on":{"type":"string","format":"date"},"pin":{"format":"password"}}}`, `wrong_type {"on":{"wrong":"type"}}|off_format {"on":"not valid!"}`},
		{`{"properties":{"word":{"pattern":"^\\S+$"}}}`, `off_pattern {"word":"   "}`},
		// What the schema allows after all is not bad input.
		{`{"properties":{"v":{"type":["string","object"]}}}`, ``},
	} {
		if lines, _ := badInputs(t, "tool", test.schema, 40); strings.Join(lines, "|") != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.schema, strings.Join(lines, "|"), test.want)
		}
	}
}

func TestVariants(t *testing.T) {
	for _, test := range []struct{ schema, want string }{
		{`{"required":["a"],"properties":{"a":{"enum":["list","delete"]}}}`, `{"a":"delete"}`},
		{`{"required":["a"],"properties":{"a":{"oneOf":[{"const":1},{"const":2}]}}}`, `{"a":2}`},
		{`{"required":["a"],"properties":{"a":{"type":"array","items":{"enum":[1,2]}}}}`, `{"a":[2]}`},
		{`{"properties":{"mark":{"type":"boolean"},"note":{"type":"string"}}}`, `{"mark":true} {"note":"example"} {"mark":false}`},
		{`{"properties":{"o":{"type":"object","properties":{"mark":{"anyOf":[{"type":"boolean"},{"type":"null"}]}}}}}`, `{"o":{}} {"o":{"mark":true}} {"o":{"mark":false}}`},
		{`{"properties":{"a":{"enum":[1,2,3,4]},"b":{"const":0}}}`, `{"a":1} {"b":0} {"a":2} and more`},
		{`{"required":["a"],"maxProperties":1,"properties":{"a":{"type":"string"},"b":{}}}`, ``},
	} {
		schema, err := toolschema.Parse([]byte(test.schema))
		if err != nil {
			t.Fatal(err)
		}
		var inputs []string
		probes, more := schema.Variants(schema.Example(false), spareNothing, 3)
		for _, probe := range probes {
			input, _ := toolschema.Spoil(schema.Example(false), probe)
			inputs = append(inputs, string(input))
		}
		if more {
			inputs = append(inputs, "and more")
		}
		if got := strings.Join(inputs, " "); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.schema, got, test.want)
		}
	}
}

func TestOnlyAReferenceGetsAnUnknownID(t *testing.T) {
	for call, want := range map[string]bool{
		"cancel_order order_id": true, "create_order product_id": true, "add_to_cart id": true, "get_page slug": true, "remove itemID": true,
		"create_note id": false, "create_note note_id": false, "pay request_id": false, "pay paid": false, "pay tax_id": false,
	} {
		tool, field, _ := strings.Cut(call, " ")
		lines, _ := badInputs(t, tool, fmt.Sprintf(`{"properties":{%q:{"type":"string"}}}`, field), 40)
		if got := strings.HasPrefix(lines[0], "unknown_id"); got != want {
			t.Errorf("%s: %q", call, lines)
		}
	}
}

func TestAHugeSchemaIsBoundedAndSpreadOverItsFields(t *testing.T) {
	properties := map[string]json.RawMessage{}
	for i := range 3000 {
		properties[fmt.Sprintf("f%04d", i)] = []byte(`{"type":"number","maximum":5}`)
	}
	text, _ := json.Marshal(map[string]any{"properties": properties})
	lines, leftOut := badInputs(t, "tool", string(text), 3)
	want := []string{`outside_range {"f0000":6}`, `outside_range {"f0001":6}`, `outside_range {"f0002":6}`}
	if !slices.Equal(lines, want) || len(leftOut) != 6000-3 {
		t.Errorf("got %q, with %d left out", lines, len(leftOut))
	}
}

func TestEveryBadInputIsAsBadAsItSays(t *testing.T) {
	var field func(t *rapid.T, depth int) string
	field = func(t *rapid.T, depth int) string {
		low := rapid.IntRange(0, 5).Draw(t, "low")
		switch rapid.IntRange(0, 5-2*(depth/3)).Draw(t, "kind") {
		case 0:
			return fmt.Sprintf(`{"type":"integer","minimum":%d,"maximum":%d}`, low, 2*low)
		case 1:
			return fmt.Sprintf(`{"type":"string","minLength":%d,"maxLength":%d}`, low, 4*low)
		case 2:
			return `{"enum":["a",1,null]}`
		case 3:
			return `{"anyOf":[{"type":"string"},{"type":"object"}]}`
		case 4:
			return fmt.Sprintf(`{"type":"array","minItems":%d,"items":%s}`, low%3, field(t, depth+1))
		}
		return fmt.Sprintf(`{"type":"object","required":["a"],"properties":{"a":%s,"user_id":%s}}`, field(t, depth+1), field(t, depth+1))
	}
	rapid.Check(t, func(t *rapid.T) {
		text := fmt.Sprintf(`{"required":["a"],"properties":{"a":%s,"b":%s}}`, field(t, 0), field(t, 0))
		if lines, _ := badInputs(t, "tool", text, 20); len(lines) == 0 {
			t.Fatalf("nothing was derived from %s", text)
		}
	})
}

func FuzzBadInputs(f *testing.F) {
	f.Add(`{"required":["a"],"properties":{"a":{"$ref":"#"},"id":{"type":"integer","maximum":1e308}}}`)
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"type":"array","items":{"$ref":"#"},"maxItems":200}}}`)
	f.Fuzz(func(t *testing.T, text string) { badInputs(t, "tool", text, 10) })
}
