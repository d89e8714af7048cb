// Package robots reads robots.txt as RFC 9309 defines it. It does no fetching.
package robots

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
)

// MaxBytes is how much of a file is read; the RFC asks for at least 500 KiB.
const MaxBytes = 512 << 10

// File is a parsed robots.txt. The zero value allows everything.
type File struct {
	Sitemaps []string
	groups   []group
}

type group struct {
	agents []string
	rules  []rule
}

type rule struct {
	allow   bool
	pattern string
}

// FromResponse applies the RFC to the final answer for /robots.txt: a success is
// parsed, a 4xx allows everything, and anything else, such as status 0 for no
// answer, allows nothing.
func FromResponse(status int, body []byte) *File {
	switch status / 100 {
	case 2:
		return Parse(body)
	case 4:
		return &File{}
	}
	return &File{groups: []group{{agents: []string{"*"}, rules: []rule{{pattern: "/"}}}}}
}

// Parse never fails: a line that it cannot read is skipped. A body of MaxBytes or
// more is taken to be cut, and loses its last line, since half a rule is another rule.
func Parse(body []byte) *File {
	if len(body) >= MaxBytes {
		body = body[:bytes.LastIndexAny(body[:MaxBytes], "\r\n")+1]
	}
	for _, mark := range []byte("\ufeff") { // also what is left of a damaged mark
		body = bytes.TrimPrefix(body, []byte{mark})
	}
	file, namingAgents := &File{}, false
	for line := range strings.FieldsFuncSeq(string(body), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, found := strings.Cut(line, ":")
		if !found {
			continue
		}
		value = strings.Trim(value, " \t")
		switch key = strings.ToLower(strings.Trim(key, " \t")); key {
		case "user-agent":
			if !namingAgents {
				file.groups, namingAgents = append(file.groups, group{}), true
			}
			last := &file.groups[len(file.groups)-1]
			last.agents = append(last.agents, productToken(value))
		case "allow", "disallow":
			namingAgents = false
			if len(file.groups) > 0 && value != "" {
				last := &file.groups[len(file.groups)-1]
				last.rules = append(last.rules, rule{key == "allow", normalize(value, true)})
			}
		case "sitemap":
			if value != "" {
				file.Sitemaps = append(file.Sitemaps, value)
			}
		}
	}
	return file
}

// Allows reports whether agent, a product token such as "GPTBot", may fetch target.
func (f *File) Allows(agent string, target *url.URL) bool {
	path := normalize(target.RequestURI(), false)
	if path == "/robots.txt" {
		return true
	}
	if agent = productToken(agent); !f.Names(agent) {
		agent = "*"
	}
	allowed, longest := true, -1
	for _, group := range f.groups {
		if !slices.Contains(group.agents, agent) {
			continue
		}
		for _, rule := range group.rules {
			if n := len(rule.pattern); (n > longest || n == longest && rule.allow) && matches(rule.pattern, path) {
				allowed, longest = rule.allow, n
			}
		}
	}
	return allowed
}

// Names reports whether the file has a group of agent's own.
func (f *File) Names(agent string) bool {
	agent = productToken(agent)
	return agent != "" && slices.ContainsFunc(f.groups, func(g group) bool { return slices.Contains(g.agents, agent) })
}

// productToken reduces "FooBot/1.2" to "foobot". The RFC has no digits in tokens,
// but real crawlers do, and "MJ12bot" is not "MJ".
func productToken(text string) string {
	if text == "*" || strings.HasPrefix(text, "* ") {
		return "*"
	}
	text = strings.ToLower(text)
	return text[:len(text)-len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz0123456789_-"))]
}

// matches takes the earliest place for each literal piece, so it never backtracks.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	piece, pattern, wild := strings.Cut(pattern, "*")
	path, found := strings.CutPrefix(path, piece)
	for found && wild {
		if piece, pattern, wild = strings.Cut(pattern, "*"); !wild && anchored {
			return strings.HasSuffix(path, piece)
		}
		_, path, found = strings.Cut(path, piece)
	}
	return found && (!anchored || path == "")
}

// normalize gives a path one spelling (section 2.2.2): unreserved characters bare,
// reserved ones as written, all else escaped. A literal * or $ is escaped too, which
// is how a pattern names one (section 2.2.3).
func normalize(text string, isPattern bool) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c, escaped := text[i], false
		if c == '%' && i+2 < len(text) {
			if decoded, err := url.PathUnescape(text[i : i+3]); err == nil {
				c, escaped, i = decoded[0], true, i+2
			}
		}
		unreserved := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
		special := isPattern && (c == '*' || c == '$' && i == len(text)-1)
		if unreserved || !escaped && (special || strings.IndexByte(":/?[]@!&'()+,;=", c) >= 0) {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}
