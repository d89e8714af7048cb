package index

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/journeyproof/journeyproof/internal/diag"
)

const (
	maxPreamble = 10 // lines of title and header
	maxProblems = 10
	noRank      = -1
)

// line is one entry as written.
type line struct {
	number, rank int
	host         string
	otherHosts   []string
}

// columns are those that a header names, or -1.
type columns struct {
	named      bool
	rank, host int
}

func parseLines(name, text string) (lines []line, skipped []string, err error) {
	var problems diag.List
	header, number := columns{rank: -1, host: -1}, 0
	lines = make([]line, 0, min(strings.Count(text, "."), strings.Count(text, "\n")+1))
	for raw := range strings.Lines(text) {
		number++
		cells := splitCells(raw)
		if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			continue
		}
		found := readHeader(cells)
		if isComment(cells[0]) && (cells[0] != "#" || !found.named) {
			continue
		}
		l := header.read(cells)
		switch l.number = number; {
		case l.host != "":
			lines = append(lines, l)
		case found.named && (len(lines) == 0 || found == header): // joined files repeat it
			header = found
		case len(lines) == 0 && len(skipped) < maxPreamble && l.rank == noRank && !looksMeant(cells):
			skipped = append(skipped, strings.TrimSpace(raw))
		case len(problems) == maxProblems:
			return nil, nil, problems
		default:
			shown := strings.TrimSpace(raw[strings.LastIndexByte(raw, '@')+1:]) // leaves out a password
			if strings.Contains(raw, "@") {
				shown = "…@" + shown
			}
			problems = append(problems, diag.At(diag.Pos{File: name, Line: number}, "no host in %q", diag.Clip(shown, 80)).
				WithHint("write example.com or example.com:8443, or start the line with # to leave it out"))
		}
	}
	return lines, skipped, problems.Err()
}

// isComment leaves out a spreadsheet's error values, which stand where a rank or host was.
func isComment(cell string) bool {
	return strings.HasPrefix(cell, "#") && !slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#ERROR!"}, cell)
}

// looksMeant tells a mistyped first entry, which must not be dropped, from a title.
func looksMeant(cells []string) bool {
	return strings.ContainsAny(cells[0], ".@#") && !strings.Contains(cells[0], " ")
}

// splitCells splits at any usual separator outside quotes, or else between a rank and a host.
func splitCells(raw string) []string {
	if comment := strings.Index(raw, " #"); comment > 0 {
		raw = raw[:comment]
	}
	trim := func(cell string) string {
		return strings.TrimFunc(cell, func(r rune) bool { return r == '"' || r == '\'' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	}
	cells := make([]string, 0, 2)
	start, quoted := 0, false
	for i := range len(raw) {
		if c := raw[i]; c == '"' {
			quoted = !quoted
		} else if !quoted && (c == ',' || c == ';' || c == '\t' || c == '|') {
			cells, start = append(cells, trim(raw[start:i])), i+1
		}
	}
	if words := strings.Fields(raw[start:]); start == 0 && len(words) == 2 && strings.Contains(words[1], ".") && parseRank(words[0]) != noRank {
		return words
	}
	return append(cells, trim(raw[start:]))
}

func readHeader(cells []string) columns {
	found := columns{rank: -1, host: -1}
	for i, cell := range slices.Backward(cells) {
		switch cell = strings.ToLower(cell); {
		case strings.Contains(cell, "rank") && !strings.Contains(cell, "."), cell == "position", cell == "#", cell == "no.":
			found.rank = i
		case slices.Contains([]string{"domain", "domain name", "domains", "host", "hostname", "hosts", "site", "sites", "website", "url", "origin"}, cell):
			found.host, found.named = i, true
		}
	}
	return found
}

func (c columns) read(cells []string) line {
	l := line{rank: noRank}
	for i, cell := range cells {
		if rank := parseRank(cell); rank != noRank {
			if l.rank == noRank && (i == c.rank || !c.named) {
				l.rank = rank
			}
			continue
		}
		host, ok := NormalHost(cell)
		// Tranco ranks a few bare names. Without a rank, a bare word is more likely a mistake.
		qualified := strings.ContainsAny(host, ".:") || host == "localhost" || l.rank != noRank && len(cells) == 2
		switch {
		case !ok || !qualified || c.named && i != c.host:
		case l.host == "":
			l.host = host
		default:
			l.otherHosts = append(l.otherHosts, host)
		}
	}
	return l
}

// parseRank reads a whole number as spreadsheets write one: 1000, 1,000, 1.000, 1 000, 1000.0 or 1000.
func parseRank(cell string) int {
	if cell == "" || cell[0] < '0' || cell[0] > '9' {
		return noRank
	}
	groups := strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == '.' || r == '\'' || unicode.IsSpace(r) })
	if last := groups[len(groups)-1]; len(groups) > 1 && (last == "0" || last == "00") {
		groups = groups[:len(groups)-1]
	}
	if len(groups) > 3 || slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 }) {
		return noRank
	}
	rank, err := strconv.ParseUint(strings.Join(groups, ""), 10, 30)
	if _, notAddress := netip.ParseAddr(cell); err != nil || notAddress == nil {
		return noRank
	}
	return int(rank)
}

// NormalHost returns the host, and the port if it is not a default one, of a name,
// address or http(s) URL, in the one spelling that rows use.
func NormalHost(text string) (string, bool) {
	if address, err := netip.ParseAddr(text); err == nil && address.Is6() {
		text = "[" + text + "]"
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", false
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	if address, err := netip.ParseAddr(host); address.Zone() != "" {
		return "", false
	} else if err != nil {
		if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
			if host, err = idna.Lookup.ToASCII(host); err != nil {
				return "", false
			}
		}
		if !isName(host) {
			return "", false
		}
	}
	port, err := strconv.ParseUint(parsed.Port(), 10, 16)
	if parsed.Port() != "" && (err != nil || port == 0) {
		return "", false
	}
	hostPort := net.JoinHostPort(host, strconv.Itoa(int(port)))
	if port == 0 || port == 80 || port == 443 {
		return hostPort[:strings.LastIndexByte(hostPort, ':')], true
	}
	return hostPort, true
}

func isName(host string) bool {
	last := ""
	for last = range strings.SplitSeq(host, ".") {
		if last == "" || len(last) > 63 || strings.Trim(last, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(host) <= 253 && strings.ContainsFunc(last, unicode.IsLetter)
}
