// Package secret remembers the values that must never reach disk or output,
// and removes them from text and records.
package secret

import (
	"encoding/base64"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Mark replaces a value given to Add. A named secret becomes [redacted:NAME],
// so that records which held different secrets still differ.
const Mark = "[redacted]"

const markStart = "[redacted:"

// MinFound is the length below which Add ignores a value. Cookies such as "1"
// or "en" guard nothing, and removing them would garble all evidence.
const MinFound = 8

// Vault holds one run's secrets. It is safe for concurrent use, and its zero
// value is ready.
type Vault struct {
	mu      sync.RWMutex
	known   map[string]bool
	needles needleSet
	// folded are the known values, folded. Short ones are left out: they would match ordinary words.
	folded        map[string]bool
	foldedNeedles needleSet
	// escapable is set once a secret has a character that some escaping changes.
	escapable bool
}

// New returns an empty vault.
func New() *Vault { return &Vault{} }

// Lookup reads the environment variable behind ${secret:name} and remembers its value.
func (v *Vault) Lookup(name string) (string, error) {
	value := os.Getenv(name)
	if strings.TrimSpace(value) == "" {
		return "", diag.New("secret %s is not set, or is empty", name).WithHint("set the environment variable %s", name)
	}
	mark := markStart + name + "]"
	if strings.Contains(mark, value) {
		mark = Mark
	}
	v.learn(value, mark)
	// Even a short value, pasted with its newline, comes back from the site without it.
	v.remember(strings.TrimSpace(value), mark)
	return value, nil
}

// Add remembers credentials found at run time, such as a session cookie. Of
// "Bearer TOKEN" it also remembers the token alone.
func (v *Vault) Add(values ...string) {
	for _, value := range values {
		if len(value) >= MinFound {
			v.learn(value, Mark)
		}
		scheme, token, _ := strings.Cut(value, " ")
		if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
			v.Add(token)
		}
	}
}

// learn remembers a value, what browsers make of its white space, and each of its long lines.
func (v *Vault) learn(value, mark string) {
	v.remember(value, mark)
	if !strings.ContainsFunc(value, unicode.IsSpace) {
		return
	}
	trimmed := strings.TrimSpace(value)
	text := strings.ReplaceAll(strings.ReplaceAll(trimmed, "\r\n", "\n"), "\r", "\n")
	joined := strings.ReplaceAll(text, "\n", "")
	for _, spelling := range []string{
		trimmed, text,
		strings.ReplaceAll(text, "\n", "\r\n"),      // sent by a form
		strings.ReplaceAll(text, "\n", " "), joined, // in a field of one line
		strings.ReplaceAll(joined, "\t", ""),    // in a URL
		strings.Join(strings.Fields(text), " "), // on a page
	} {
		if len(spelling) >= tailSize {
			v.remember(spelling, mark)
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		// The first and last lines of PEM are the same in every key.
		if len(line) >= MinFound && (!strings.HasPrefix(line, "-----") || !strings.HasSuffix(line, "-----")) {
			v.remember(line, mark)
		}
	}
}

func (v *Vault) remember(value, mark string) {
	v.mu.RLock()
	known := v.known[value]
	v.mu.RUnlock()
	if known {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.known == nil {
		v.known, v.folded = map[string]bool{}, map[string]bool{}
	}
	v.known[value] = true
	v.escapable = v.escapable || url.QueryEscape(value) != value
	for _, form := range forms(value) {
		v.needles.add(needle{form, mark})
	}
	if folded := strings.TrimSpace(fold(value)); len(folded) >= MinFound && !isWord(value) && !v.folded[folded] {
		v.folded[folded] = true
		v.foldedNeedles.add(needle{folded, mark})
	}
}

// isWord spots a secret such as "password", whose other spellings are a page's own labels.
func isWord(value string) bool {
	const longestWord = 15
	return len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) })
}

// forms lists the spellings of value that unescaping a text does not undo.
func forms(value string) []string {
	all := []string{value, strings.ReplaceAll(value, " ", "+")}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			// Only these characters do not depend on the bytes around the value.
			first, last := (offset*8+5)/6, (offset+len(value))*8/6
			if last-first >= tailSize {
				all = append(all, encoded[first:last])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
