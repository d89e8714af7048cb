package journey

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTagExpressions(t *testing.T) {
	for expression, want := range map[string]bool{
		"": true, "@a": true, "@A": false, "not @a": false, "@a and not @b": true, "NOT not @a": true,
		"@a or @b and @c": true, "(@a or @b) and @c": false, "not @a or @a": true, "not(@b or @c)": true, `@bug\(12\)`: true,
	} {
		filter, _, err := ParseTags(expression)
		if err != nil || filter([]string{"@a", "@bug(12)"}) != want {
			t.Errorf("%q: error %v, want %t", expression, err, want)
		}
	}
}

func TestMalformedTagExpressions(t *testing.T) {
	for _, expression := range []string{
		"a", "@", "@a @b", "@a,@b", "@a, @b", "@a,", "~@a", "@a && @b", "@a and", "or @a", "(@a", "@a)", "()", "not", strings.Repeat("(", 1<<20),
	} {
		if _, _, err := ParseTags(expression); err == nil {
			t.Errorf("%.20q is accepted", expression)
		}
	}
}

func TestTagExpressionsFollowLogic(t *testing.T) {
	all := []string{"@a", "@b", "@c"}
	rapid.Check(t, func(t *rapid.T) {
		tags := rapid.SliceOf(rapid.SampledFrom(all)).Draw(t, "tags")
		var draw func(depth int) (string, bool)
		draw = func(depth int) (string, bool) {
			if depth == 0 {
				tag := rapid.SampledFrom(all).Draw(t, "tag")
				return tag, slices.Contains(tags, tag)
			}
			a, x := draw(depth - 1)
			b, y := draw(depth - 1)
			c, z := draw(0)
			if rapid.Bool().Draw(t, "shape") {
				return "(" + a + " or not " + b + " and " + c + ")", x || !y && z
			}
			return "(not " + a + " and " + b + " or " + c + ")", !x && y || z
		}
		expression, want := draw(rapid.IntRange(0, 3).Draw(t, "depth"))
		if filter, _, err := ParseTags(expression); err != nil || filter(tags) != want {
			t.Fatalf("%s: error %v, want %t", expression, err, want)
		}
	})
}

func FuzzParseTags(f *testing.F) {
	f.Add(`@a and not (@b or @c\ d)`)
	f.Fuzz(func(t *testing.T, expression string) {
		if filter, named, err := ParseTags(expression); err == nil && len(named) == 0 != (len(tagTokens(expression)) == 0) {
			t.Fatalf("%q names no tag", expression)
		} else if err == nil {
			filter(named)
		}
	})
}
