package vars

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/secret"
)

func TestExpansion(t *testing.T) {
	t.Setenv("BASE", "http://h:1/app")
	t.Setenv("HOST", "h:81")
	t.Setenv("TOKEN", "a:b@c/d")
	t.Setenv("EMPTY", "")
	scope := NewScope(secret.New(), "t1")
	for name, value := range map[string]string{"odd": `a b&"/?`, "n": "9007199254740993", "zip": "01234", "again": "${trial}", "up": "..", "order id": "7"} {
		scope.Set(name, value)
	}
	asJSON := func(text string) (string, error) {
		raw, err := scope.JSON(text)
		return string(raw), err
	}
	for _, c := range []struct {
		expand           func(string) (string, error)
		text, want, fail string
	}{
		{scope.Text, "${trial}/${order id} $5 $${trial} ${again}", "t1/7 $5 ${trial} ${trial}", ""},
		{scope.Text, "${env:EMPTY}|${env:EMPTY:-x}|${env:NOT_SET_HERE:-http://y}", "|x|http://y", ""},
		{scope.Text, "${zipp}", "", `did you mean "zip"`},
		{scope.Text, "${BASE}", "", "${env:BASE}"},
		{scope.Text, "${env:NOT_SET_HERE}", "", "is not set"},
		{scope.Text, "${secret:EMPTY}", "", "is empty"},
		{scope.Text, "${secrets:X}", "", "unknown kind"},
		{scope.Text, "${open", "", "not closed"},
		{scope.Text, "${}", "", "not a valid reference"},
		{scope.URL, "${env:BASE}/${odd}?q=${odd}#${odd}", "http://h:1/app/a%20b&%22%2F%3F?q=a%20b%26%22%2F%3F#a%20b%26%22%2F%3F", ""},
		{scope.URL, "mysql://u:${secret:TOKEN}@${env:HOST}/db", "mysql://u:a%3Ab%40c%2Fd@h:81/db", ""},
		{scope.URL, "http://${secret:TOKEN}.test/", "http://a:b%40c%2Fd.test/", ""},
		{scope.URL, "/items/${up}/x", "", "cannot be part"},
		{asJSON, `{"a": ${n}, "b": "${n}", "c": ${zip}, "d": "\"${odd}", "e": ${again}}`, `{"a": 9007199254740993, "b": "9007199254740993", "c": "01234", "d": "\"a b\u0026\"/?", "e": "${trial}"}`, ""},
		{asJSON, `{"a": "\${odd}"}`, "", "backslash"},
		{asJSON, `{a: 1}`, "", "invalid JSON"},
	} {
		got, err := c.expand(c.text)
		if got != c.want || (err == nil) != (c.fail == "") || !strings.Contains(fmt.Sprint(err), c.fail) {
			t.Errorf("%s: got %s, %v; want %s%s", c.text, got, err, c.want, c.fail)
		}
	}
	if got := scope.Vault().Redact("a:b@c/d"); got != "[redacted:TOKEN]" {
		t.Errorf("a secret that was used is not redacted: %s", got)
	}
}

func TestValuesStayValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, scope := rapid.String().Draw(t, "value"), NewScope(secret.New(), "")
		scope.Set("v", value)
		expanded, _ := scope.URL("http://u:${v}@h/x${v}/y?q=${v}&r=1#${v}")
		address, err := url.Parse(expanded)
		if err != nil {
			t.Fatal(err)
		}
		password, _ := address.User.Password()
		if password != value || address.Host != "h" || address.Path != "/x"+value+"/y" || address.Query().Get("q") != value || address.Fragment != value {
			t.Fatalf("got %s", expanded)
		}
		raw, _ := scope.JSON(`["<${v}>", ${v}]`)
		var items []json.RawMessage
		var first string
		if json.Unmarshal(raw, &items) != nil || len(items) != 2 || json.Unmarshal(items[0], &first) != nil || first != "<"+value+">" {
			t.Fatalf("got %s", raw)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("a ${b} $${c} ${env:D:-e} ${secret:F} ${trial}")
	f.Fuzz(func(t *testing.T, text string) {
		parts, err := Parse(text)
		_ = CheckJSON(text)
		var again strings.Builder
		for _, part := range parts {
			if again.WriteString(strings.ReplaceAll(part.Text, "${", "$${")); part.Ref != nil {
				again.WriteString(part.Ref.String())
			}
		}
		if err == nil && again.String() != text {
			t.Errorf("%q reads back as %q", text, again.String())
		}
	})
}
