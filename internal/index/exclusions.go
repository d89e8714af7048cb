package index

import (
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Exclusions are hosts that must not be visited. A name covers its subdomains,
// and every port unless it has one.
type Exclusions map[string]bool

// ReadExclusions reads a file in any form that ReadList takes. It also returns the lines it took for a header.
func ReadExclusions(name string) (Exclusions, []string, error) {
	text, _, err := readText(name)
	if err != nil {
		return nil, nil, err
	}
	lines, skipped, err := parseLines(name, strings.ReplaceAll(text, "*.", ""))
	for _, title := range skipped { // a host that was missed here would be visited
		if slices.ContainsFunc(strings.Fields(title), func(word string) bool {
			host, ok := NormalHost(word)
			return ok && strings.Contains(host, ".")
		}) {
			return nil, nil, diag.At(diag.Pos{File: name}, "%q mixes a host with other words", diag.Clip(title, 80)).WithHint("put each host on its own line, and start a remark with #")
		}
	}
	excluded := Exclusions{}
	for _, l := range lines {
		excluded[l.host] = true
		for _, other := range l.otherHosts {
			excluded[other] = true
		}
	}
	return excluded, skipped, err
}

// Covers reports whether a host, with or without a port, is excluded.
func (e Exclusions) Covers(host string) bool {
	if len(e) == 0 {
		return false
	}
	if normal, ok := NormalHost(host); ok {
		host = normal
	}
	for found := true; found; _, host, found = strings.Cut(host, ".") {
		if colon := strings.LastIndexByte(host, ':'); e[host] || colon > 0 && e[host[:colon]] {
			return true
		}
	}
	return false
}
