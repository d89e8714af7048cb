package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func holding(values ...string) *Vault {
	vault := New()
	for _, value := range values {
		vault.remember(value, Mark)
	}
	return vault
}

var percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

var encoders = []func(string) string{
	func(s string) string { return s },
	url.QueryEscape,
	url.PathEscape,
	func(s string) string { return percentEscape.ReplaceAllStringFunc(url.QueryEscape(s), strings.ToLower) },
	func(s string) string { return unquoted(quote(s)) },
	func(s string) string { return strings.ReplaceAll(unquoted(quote(s)), "/", `\/`) },
	func(s string) string { return unquoted(strconv.Quote(s)) },
	func(s string) (out string) {
		for _, unit := range utf16.Encode([]rune(s)) {
			out += fmt.Sprintf(`\u%04X`, unit)
		}
		return out
	},
	html.EscapeString,
	strings.NewReplacer("&", "&amp;", `"`, "&quot;", "'", "&#x27;").Replace,
}

func unquoted(s string) string { return s[1 : len(s)-1] }

var secrets = rapid.StringOfN(rapid.RuneFrom([]rune("abcXYZ019 +/=&<>\"'\\%;é😀\n\x01")), 8, 30, -1)

func TestRedactsThroughTwoLayersOfEscaping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := secrets.Draw(t, "secret")
		inner, outer := rapid.SampledFrom(encoders).Draw(t, "inner"), rapid.SampledFrom(encoders).Draw(t, "outer")
		const before, after = `~%20\n&amp;~`, `~%2f~`
		text := outer(inner(value))
		if got := holding(value).Redact(before + text + after); got != before+Mark+after {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestRedactsInsideBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := secrets.Draw(t, "secret")
		whole := rapid.String().Draw(t, "before") + value + rapid.String().Draw(t, "after")
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		text := encoding.EncodeToString([]byte(whole))
		got := holding(value).Redact(text)
		if removed := len(text) - len(strings.ReplaceAll(got, Mark, "")); removed < len(value)*8/6-1 {
			t.Fatalf("%q became %q", text, got)
		}
		if !strings.Contains(holding(value).Redact(url.QueryEscape(text)), Mark) {
			t.Fatalf("%q was missed in a URL", text)
		}
	})
}

func TestOverlappingSecretsLeaveNoRemainder(t *testing.T) {
	if got := holding("abcdef", "defghi", "cd").Redact("<abcdefghi>"); got != "<"+Mark+">" {
		t.Errorf("got %q", got)
	}
}

func TestLookup(t *testing.T) {
	t.Setenv("PIN", "42\n")
	t.Setenv("BLANK", "")
	vault := New()
	if value, err := vault.Lookup("PIN"); value != "42\n" || err != nil {
		t.Errorf("got %q, %v", value, err)
	}
	if got := vault.Redact("pin=42"); got != "pin=[redacted:PIN]" {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"BLANK", "NEVER_SET_ANYWHERE"} {
		if _, err := vault.Lookup(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAddTakesTokensAndIgnoresShortValues(t *testing.T) {
	vault := New()
	vault.Add("en", "", "Bearer abcdefgh12")
	if got := vault.Redact("en abcdefgh12"); got != "en "+Mark {
		t.Errorf("got %q", got)
	}
}

func TestScrub(t *testing.T) {
	type word string
	type embedded struct{ Inner string }
	type record struct {
		embedded
		Text    string
		Word    word
		Table   [][]string
		Map     map[string]any
		Pointer *string
		Raw     []json.RawMessage
		Bytes   []byte
		At      time.Time
	}
	const value = "12345678"
	text, shared := value, [][]string{{"a", value}}
	got := record{embedded{value}, value, value, shared, map[string]any{value: []any{value, 1, nil}}, &text,
		[]json.RawMessage{[]byte(`{"n": 12345678, "s": "x\u003123456789", "keep": 1.10, "12345678": [912345678.5]}`), nil}, []byte(value), time.Time{}}
	holding(value).Scrub(&got)
	encoded, err := json.Marshal(got)
	want := strings.ReplaceAll(`{"Inner":"#","Text":"#","Word":"12345678","Table":[["a","#"]],"Map":{"#":["#",1,null]},"Pointer":"#",`+
		`"Raw":[{"n":"#","s":"x#9","keep":1.10,"#":["9#.5"]},null],"Bytes":"MTIzNDU2Nzg=","At":"0001-01-01T00:00:00Z"}`, "#", Mark)
	if string(encoded) != want || err != nil {
		t.Errorf("got  %s (%v)\nwant %s", encoded, err, want)
	}
	if text != value || shared[0][1] != value {
		t.Error("data shared with the record was changed")
	}
}

func TestScrubASecretThatIsItselfJSON(t *testing.T) {
	raw := json.RawMessage(`{"account":{"key":"k3y"},"n":1}`)
	holding(`{"key":"k3y"}`).Scrub(&raw)
	if !json.Valid(raw) || strings.Contains(string(raw), "k3y") || !strings.Contains(string(raw), `"n":1`) {
		t.Errorf("got %s", raw)
	}
}

func TestConcurrentUse(t *testing.T) {
	vault := New()
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for i := range 100 {
				value := fmt.Sprintf("session-%d-%03d", worker, i)
				if vault.Add(value); vault.Redact(value) != Mark {
					t.Errorf("%s was missed", value)
				}
			}
		})
	}
	workers.Wait()
}

func FuzzRedact(f *testing.F) {
	f.Add("p&ss word", `{"a":"p\u0026ss+word %zz &#x; \ud83d"}`)
	f.Add("\xa9", `["\u00e9&eacute;", 1e5, true]`)
	f.Fuzz(func(t *testing.T, value, text string) {
		if value == "" {
			return
		}
		vault := holding(value)
		for piece := range strings.SplitSeq(vault.Redact(text+value+text), Mark) {
			if strings.Contains(piece, value) {
				t.Errorf("%q remains in %q", value, piece)
			}
		}
		raw := json.RawMessage(text)
		if vault.Scrub(&raw); json.Valid([]byte(text)) && !json.Valid(raw) {
			t.Errorf("%s became %s", text, raw)
		}
	})
}

func BenchmarkRedact10MB(b *testing.B) {
	vault := New()
	for i := range 1000 {
		vault.Add(fmt.Sprintf("eyJhbGciOiJIUzI1NiJ9.%x", i*2654435761))
	}
	for name, line := range map[string]string{
		"plain":   `{"id":12345,"product":"Blue kettle","total":40.00,"owner":"alice"},`,
		"escaped": `<a href=\"/search?q=blue%20kettle&amp;page=2\">Blue kettle</a>\n`,
	} {
		text := strings.Repeat(line, 10<<20/len(line))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				vault.Redact(text)
			}
		})
	}
}
