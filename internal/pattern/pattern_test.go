package pattern

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustParse(t testing.TB, source string) *Pattern {
	t.Helper()
	p, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMatch(t *testing.T) {
	for _, test := range []struct {
		pattern, sentence string
		want              Value
	}{
		{`I say {string}`, "i  SAY\u00a0\"Two  Spaces\" ", Value{Text: "Two  Spaces"}},
		{`I say {string}`, `I say "a \"b\" \\ \: c"`, Value{Text: `a "b" \ \: c`}},
		{`I say {string}`, `I say “it’s curly”`, Value{Text: "it’s curly"}},
		{`I say {string}`, `I say „deutsch“`, Value{Text: "deutsch"}},
		{`I say {string}`, `I say "keeps “inner” ones"`, Value{Text: "keeps “inner” ones"}},
		{`I say {string}`, `I say 'a 5" nail\'s'`, Value{Text: `a 5" nail's`}},
		{`[I] add {int} item[s]`, `add -2 items`, Value{Number: -2}},
		{`[I] add {int} item[s]`, `I add 1 item`, Value{Number: 1}},
		{`wait {duration} more`, `wait 1.5s more`, Value{Number: int64(1500 * time.Millisecond)}},
		{`call [with {json}]`, `call with {"a": "with }"}`, Value{Text: `{"a": "with }"}`}},
		{`call [with {json}]`, `call with:`, Value{}},
		{`call [with {json}]`, `call with`, Value{}},
		{`it is {state}`, `it is Unchecked`, Value{Text: "unchecked"}},
		{`a \[{role}\] (x)`, `a [Button] (x)`, Value{Text: "button"}},
		{`click {locator}`, `click Button "a within row \"b\"" within ROW "c" within css "#d"`,
			Value{Targets: []Target{{"button", `a within row "b"`}, {"row", "c"}, {ByCSS, "#d"}}}},
		{`fill {field}`, `fill "Email" within form "Sign in"`, Value{Targets: []Target{{ByLabel, "Email"}, {"form", "Sign in"}}}},
	} {
		p := mustParse(t, test.pattern)
		test.want.Type, test.want.Given = p.Types[0], true
		got, ok, err := p.Match(NewSentence(test.sentence))
		if !ok || err != nil || !reflect.DeepEqual(got, []Value{test.want}) {
			t.Errorf("%s: got %+v, %t, %v; want %+v", test.sentence, got, ok, err, test.want)
		}
		if !p.Regexp().MatchString(test.sentence) {
			t.Errorf("Regexp does not match %s", test.sentence)
		}
	}
}

func TestNoMatch(t *testing.T) {
	for _, test := range [][2]string{
		{`I say {string}`, `I say "a" and "b"`},
		{`I say {string}`, `then I say "a"`},
		{`I say {string}`, `I say "a\"`},
		{`call [with {json}]`, `call without {}`},
		{`click {locator}`, `click "Buy"`},
	} {
		if _, ok, _ := mustParse(t, test[0]).Match(NewSentence(test[1])); ok {
			t.Errorf("%s matches %s", test[0], test[1])
		}
	}
}

func TestMalformedValues(t *testing.T) {
	for _, test := range [][3]string{
		{`click {locator}`, `click buton "Buy"`, `did you mean "button"?`},
		{`click {locator}`, `click link "Buy" within modal "Cart"`, `did you mean "dialog"?`},
		{`see {locator}`, `see text " "`, `an empty text`},
		{`has {count}`, `has -1`, `cannot be -1`},
		{`has {count}`, `has 99999999999999999999`, `too large`},
		{`fails {status}`, `fails 200`, `not an HTTP error status`},
		{`wait {duration}`, `wait 2 seconds`, `write it like 500ms`},
		{`wait {duration}`, `wait 2`, `not a duration`},
	} {
		if _, ok, err := mustParse(t, test[0]).Match(NewSentence(test[1])); !ok || err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s: got %t, %v; want %s", test[1], ok, err, test[2])
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	for source, want := range map[string]string{
		"a [b": "no ]", "a b]": "no [", "a {string": "no }", "a {strng}": `did you mean "string"?`, "{string} [a]": "needs a word",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestQuotedTextReadsBack(t *testing.T) {
	p := mustParse(t, "I fill {field} with {string}")
	tricky := rapid.OneOf(rapid.String(), rapid.StringMatching(`("|\\|“|”|'| with | within row |a)*`))
	rapid.Check(t, func(t *rapid.T) {
		name, text := tricky.Draw(t, "name"), tricky.Draw(t, "text")
		got, ok, err := p.Match(NewSentence("I fill textbox " + Quote(name) + " with " + Quote(text)))
		if !ok || err != nil || !reflect.DeepEqual(got[0].Targets, []Target{{"textbox", name}}) || got[1].Text != text {
			t.Fatalf("got %+v, %t, %v", got, ok, err)
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add(`[I] click {locator} [with {json}]`, `I click link "a" within row “b” with {}`)
	f.Add(`a\[ {duration}[ {count}]`, `a[ 2s 3`)
	f.Fuzz(func(t *testing.T, source, sentence string) {
		p, err := Parse(source)
		if err != nil {
			return
		}
		if values, ok, err := p.Match(NewSentence(sentence)); ok && err == nil && len(values) != len(p.Types) {
			t.Fatalf("%d values for %s", len(values), p)
		}
	})
}
