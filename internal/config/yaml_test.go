package config

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/journeyproof/journeyproof/internal/diag"
)

func TestReadText(t *testing.T) {
	const clean = "a: Zoë\nb: 2\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows))
	}
	for saved, want := range map[string]string{
		clean: clean, "\uFEFF" + windows: clean, utf16(unicode.LittleEndian): clean, utf16(unicode.BigEndian): clean,
		"a: 1\nb: Zo\xeb\n":                "f:2: the file is not UTF-8",
		utf16(unicode.LittleEndian)[2:]:    "f:1: the file is not UTF-8",
		strings.Repeat("#", MaxFileSize+1): "f: the file is larger than 16 MB",
	} {
		got, err := ReadText(fstest.MapFS{"f": {Data: []byte(saved)}}, "f")
		if got != want && !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestDecodeYAMLForOtherFiles(t *testing.T) {
	var policy struct {
		Kept  int `yaml:"kept"`
		Rules []struct {
			Pos   diag.Pos
			Text  string    `yaml:"text" config:"required"`
			Least *float64  `yaml:"least"`
			On    time.Time `yaml:"on"`
		} `yaml:"rules"`
	}
	policy.Kept = 3
	err := DecodeYAML("p.yaml", "---\nrules:\n  - {text: '${', least: 0.5, on: 2027-01-31}\n---\n", &policy)
	rule := policy.Rules[0]
	expect(t, "<nil> 3 p.yaml:3 ${ 0.5 31", err, policy.Kept, rule.Pos, rule.Text, *rule.Least, rule.On.Day())
	expect(t, "4", len(diag.All(DecodeYAML("p.yaml", "kept: 1.5\nrules: {least: NaN, on: soon}", &policy))))
}

func TestHostileDocumentsAreRefused(t *testing.T) {
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for text, want := range map[string]string{
		bomb: "aliases written out",
		"x-a: &a " + strings.Repeat("x", 1<<20) + "\nx-b: [" + strings.Repeat("*a, ", 100) + "]": "aliases written out",
		"data: &a {<<: *a}": "refers to itself",
		"data: " + strings.Repeat("[", 500) + strings.Repeat("]", 500): "nested",
	} {
		if _, err := ParseFixture("f", "f.yaml", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkLargeFixture(b *testing.B) {
	var text strings.Builder
	text.WriteString("load:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "  - http: {url: /products, json: {sku: s%d, price: 1.50, tenant: '${trial}'}}\n", i)
	}
	for b.Loop() {
		must(ParseFixture("f", "f.yaml", text.String()))
	}
}
