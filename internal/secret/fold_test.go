package secret

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func named(t *testing.T, value string) *Vault {
	t.Setenv("S", value)
	vault := New()
	if _, err := vault.Lookup("S"); err != nil {
		t.Fatal(err)
	}
	return vault
}

const pemKey = "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEINTuctv5E1hK1bbY8fdp+K06/nwoy/HU\nXqI9EdVhC0aa+b==\n-----END PRIVATE KEY-----\n"

func TestRedactsWhatPagesAndFormsRespell(t *testing.T) {
	respellings := map[string]func(string) string{
		"page text":   func(s string) string { return strings.Join(strings.Fields(s), " ") },
		"form":        strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace,
		"text area":   strings.NewReplacer("\r\n", "\n").Replace,
		"input":       strings.NewReplacer("\r", "", "\n", "").Replace,
		"pasted":      strings.NewReplacer("\r\n", " ", "\n", " ").Replace,
		"address":     strings.NewReplacer("\r", "", "\n", "", "\t", "").Replace,
		"indented":    strings.NewReplacer("\n", "\n    ").Replace,
		"unbreakable": strings.NewReplacer(" ", "\u00a0").Replace,
		"upper":       func(s string) string { return strings.ReplaceAll(strings.ToUpper(s), "ß", "SS") },
		"hint":        func(s string) string { return strings.ToLower(strings.ReplaceAll(norm.NFKC.String(s), "’", "'")) },
		"decomposed":  norm.NFD.String,
	}
	for _, value := range []string{pemKey, "one1\ntwo2", "one1\r\ntwo2\r\n", "Correct  horse\tbattery", " Straße  d’été ﬁné\n", "비밀  번호"} {
		found := New()
		found.Add(value)
		for vault, mark := range map[*Vault]string{named(t, value): "[redacted:S]", found: Mark} {
			for name, respell := range respellings {
				for _, encode := range encoders {
					text := encode(respell(strings.TrimSpace(value)))
					if got := vault.Redact("<é " + text + " É>"); got != "<é "+mark+" É>" {
						t.Errorf("%s: %q became %q", name, text, got)
					}
				}
			}
		}
	}
}

func TestRedactsPartsOfASecretWithWhiteSpace(t *testing.T) {
	for _, c := range []struct{ value, text, want string }{
		{pemKey, "<td>XqI9EdVhC0aa+b==</td>", "<td>[redacted:S]</td>"},
		{pemKey, url.QueryEscape("line XqI9EdVhC0aa+b=="), "line+[redacted:S]"},
		{pemKey, "starts with -----BEGIN PRIVATE KEY-----", "starts with -----BEGIN PRIVATE KEY-----"},
		{"Correct  horse battery", "saw correct horse b…", "saw " + Mark + "…"},
		{"one1\ntwo2", base64.StdEncoding.EncodeToString([]byte("one1\r\ntwo2!!"))[:13], "[redacted:S]"},
		{"ab\ncd", "ab cd, abcd, ab%0D%0Acd, ab", "[redacted:S], [redacted:S], [redacted:S], ab"},
		{"test", "Test", "Test"},
		{"bluekettle", "Blue kettle", "Blue kettle"},
		{"password", "$.PasswordHint", "$.PasswordHint"},
		{"password", "[redacted:DB_PASSWORD_2]", "[redacted:DB_PASSWORD_2]"},
	} {
		if got := named(t, c.value).Redact(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}
