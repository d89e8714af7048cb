package browser

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	options := Options{BaseURL: "http://Shop.test/app", Origins: []string{"https://*.cdn.test", "http://[::1]:8080"}}
	for address, want := range map[string]bool{
		"http://shop.test:80/100%":      true,
		"ws://shop.test/live":           true,
		"https://a.cdn.test/x.js":       true,
		"http://[::1]:8080/":            true,
		"data:text/plain,hello":         true,
		"https://shop.test/":            false,
		"http://shop.test:81/":          false,
		"http://shop.test.evil.test/":   false,
		"http://shop.test@evil.test/":   false,
		"https://a.cdn.test.evil.test/": false,
		"http://evil.test/100%":         false,
		"https://a.b.cdn.test/":         true,
		"https://xcdn.test/":            false,
		"https://evil.test/.cdn.test":   false,
		"https://a.cdn.test:8443/":      false,
	} {
		if got := options.Allows(address); got != want {
			t.Errorf("Allows(%q) = %v", address, got)
		}
	}
}

func TestAUsersFlagsDoNotTurnWebMCPOff(t *testing.T) {
	flags := Config{WebMCP: true, Flags: []string{"--enable-features=BackForwardCache", "--lang=de"}}.flags()
	with := func(prefix string) []string {
		return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !strings.HasPrefix(flag, prefix) })
	}
	enabled, disabled := with("--enable-features="), with("--disable-features=")
	if len(enabled) != 1 || !strings.Contains(enabled[0], "WebMCP") || !strings.Contains(enabled[0], "BackForwardCache") ||
		len(disabled) != 1 || strings.Contains(disabled[0], "BackForwardCache") || !slices.Contains(flags, "--lang=de") {
		t.Errorf("got %q", flags)
	}
	if slices.Contains(flags, "--no-sandbox") != (os.Geteuid() == 0) {
		t.Error("the sandbox must be off for root alone")
	}
}

func TestChords(t *testing.T) {
	for text, want := range map[string]string{
		"enter": "Enter", "Ctrl + a": "Control a", "Control++": "Control +", "+": "+", "Arrow Down": "ArrowDown", "f5": "F5",
		"Entr": "", "F13": "", "": "", "Control+": "",
	} {
		keys, _ := chord(text)
		var names []string
		for _, k := range keys {
			names = append(names, k.name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("chord(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzChord(f *testing.F) {
	f.Add("Control+Shift+a")
	f.Add(" +")
	f.Fuzz(func(t *testing.T, text string) {
		if keys, err := chord(text); (err == nil) == (len(keys) == 0) {
			t.Errorf("chord(%q) = %v, %v", text, keys, err)
		}
	})
}
