package vars_test

import (
	"testing"

	"github.com/theory/jsonpath"
	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

func TestValueStaysAValueInCSS(t *testing.T) {
	for _, test := range [][3]string{
		{"#row-${v}", "a, body", `#row-a\2c \20 body`},
		{`[data-id="${v}"]`, `7"]`, `[data-id="\37 \22 \5d "]`},
		{"li:nth-child(${v})", "12", "li:nth-child(12)"},
	} {
		scope := vars.NewScope(secret.New(), "t")
		scope.Set("v", test[1])
		if got, err := scope.CSS(test[0]); got != test[2] || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, test[2])
		}
	}
}

func TestValueStaysAValueInJSONPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "x" + rapid.StringMatching(`("|'|\\|\]| \|\| 1==1|<|é|\n)*`).Draw(t, "value")
		scope := vars.NewScope(secret.New(), "t")
		scope.Set("v", value)
		for _, template := range []string{`$[?@=="${v}"]`, `$[?@=='${v}']`, `$[?@==${v}]`} {
			query, _ := scope.JSONPath(template)
			path, err := jsonpath.Parse(query)
			if err != nil {
				t.Fatalf("%s: %v", query, err)
			}
			if got := path.Select([]any{"other", value}); len(got) != 1 || got[0] != value {
				t.Fatalf("%s selects %q", query, got)
			}
		}
	})
}
