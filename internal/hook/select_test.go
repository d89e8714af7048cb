package hook

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
)

const shopState = `{"orders": [{"id": 9007199254740993, "total": 40.00, "state": "open", "items": []},
	{"id": 2, "total": 5, "state": "a,\"]}:\\", "items": []}], "empty": [], "nil": null, "by\u0049d": {"b": 2, "a": 1}, "count": 2}`

func TestSelect(t *testing.T) {
	const first = `{"id":9007199254740993,"total":40.00,"state":"open","items":[]}`
	for path, want := range map[string]string{
		"$.orders[*].id":       "[9007199254740993 2]",
		"$.orders[*].state":    `["open" "a,\"]}:\\"]`,
		"$.orders[0].total":    "[40.00]",
		"$..id":                "[9007199254740993 2]",
		"$.byId.*":             "[2 1]",
		"$.byId":               `[{"b":2,"a":1}]`,
		"$.count":              "[2]",
		"$.empty":              "[]",
		"$.empty[*].anything":  "[]",
		"$.empty[?@.x == 1]":   "[]",
		"$.nil[*]":             "[]",
		"$.orders[*].items[*]": "[]",
		"$.orders[5]":          "[]",

		"$.orders[?@.total > 10].id":             "[9007199254740993]",
		"$.orders[?@.id == $.count].total":       "[5]",
		"$.orders[?@.state == 'gone']":           "[]",
		"$.orders[?@.deleted]":                   "[]",
		"$.orders[?@.coupon && @.coupon == 'x']": "[]",
		"$.orders[?@.stat == 'open']":            `error: did you mean "state"`,
		"$.orders[?'open' == @.stat]":            `error: did you mean "state"`,
		"$.orders[?match(@.stat, 'o.*')]":        `error: did you mean "state"`,
		"$.orders[?@.id && @.totl > 1]":          `error: did you mean "total"`,

		"$.order[*]":           `error: did you mean "orders"`,
		"$.orders[*].itemz[*]": `error: did you mean "items"`,
		"$.empty.id":           "error: no field",
		"$.nil.orders[*]":      "error: no field",
		"$..nothing":           "error: no field",
		"$.count[*]":           "error: no list",
		"$.byId[0]":            "error: no list",
	} {
		t.Run(path, func(t *testing.T) {
			expect(t, outcome(Records(&config.Oracle{Select: must(config.ParsePath(path))}, []byte(shopState))), want)
		})
	}
	expect(t, outcome(Records(&config.Oracle{}, []byte("["+first+", null]"))), "["+first+" null]")
	expect(t, outcome(Records(&config.Oracle{Select: must(config.ParsePath("$.items"))}, []byte("null"))), "[]")
}

// The library, working on decoded values, is the reference for the walk over raw JSON.
func FuzzFind(f *testing.F) {
	for _, path := range []string{"$.*", "$.orders[*].state", "$..*", "$.orders[?@.id > 2]", "$.*[-1:]"} {
		f.Add(path, shopState)
	}
	f.Fuzz(func(t *testing.T, text, document string) {
		path, err := config.ParsePath(text)
		documents, _ := splitDocuments([]byte(document))
		if err != nil || len(documents) != 1 || len(text) > 40 {
			return
		}
		// Encoding again removes repeated keys, on which JSON has no ruling.
		root := decode(documents[0])
		values, _ := find(path, must(json.Marshal(root)))
		var got, want []string
		for _, value := range values {
			got = append(got, string(value))
		}
		for _, node := range path.Select(root) {
			want = append(want, string(must(json.Marshal(node))))
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
