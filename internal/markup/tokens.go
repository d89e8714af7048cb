package markup

import "strings"

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func skipSpace(s string, at int) int {
	for at < len(s) && isSpace(s[at]) {
		at++
	}
	return at
}

// readName reads a tag's or attribute's name, whose first byte may be anything.
func readName(s string, at int, stop byte) (name string, end int) {
	upper := false
	for end = at; end < len(s); end++ {
		c := s[end]
		if c >= 'a' {
			continue
		}
		if end > at && (isSpace(c) || c == '/' || c == '>' || c == stop) {
			break
		}
		upper = upper || 'A' <= c && c <= 'Z'
	}
	if upper {
		return strings.ToLower(s[at:end]), end
	}
	return s[at:end], end
}

// readAttrs appends attributes up to the end of the tag. It returns -1 if the source ends first.
func (d *Document) readAttrs(at int) (end int, selfClosing bool) {
	s := d.source
	for {
		if at = skipSpace(s, at); at >= len(s) {
			return -1, false
		}
		if s[at] == '>' {
			return at + 1, false
		}
		if s[at] == '/' {
			if at++; at < len(s) && s[at] == '>' {
				return at + 1, true
			}
			continue
		}
		var attr Attr
		attr.Name, at = readName(s, at, '=')
		if at = skipSpace(s, at); at < len(s) && s[at] == '=' {
			attr.Raw, at = readValue(s, skipSpace(s, at+1))
		}
		d.attrs = append(d.attrs, attr)
	}
}

func readValue(s string, at int) (value string, end int) {
	if at < len(s) && (s[at] == '"' || s[at] == '\'') {
		length := strings.IndexByte(s[at+1:], s[at])
		if length < 0 {
			return "", len(s)
		}
		return s[at+1 : at+1+length], at + length + 2
	}
	for end = at; end < len(s) && !isSpace(s[end]) && s[end] != '>'; {
		end++
	}
	return s[at:end], end
}

func (d *Document) startTag(start int) int {
	tag, at := readName(d.source, start+1, '>')
	first := len(d.attrs)
	at, selfClosing := d.readAttrs(at)
	if at < 0 {
		return len(d.source)
	}
	d.addElement(Node{Tag: tag, Attrs: d.attrs[first:], Raw: d.source[start:at], Offset: int32(start)}, selfClosing)
	if d.foreign > 0 && (selfClosing || tag == "title") {
		return at
	}
	switch tag {
	case "script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "noscript":
		end := rawTextEnd(d.source, at, tag)
		d.addText(at, end)
		return end
	}
	return at
}

func (d *Document) endTag(start int) int {
	tag, at := readName(d.source, start+2, '>')
	kept := len(d.attrs)
	at, _ = d.readAttrs(at)
	if d.attrs = d.attrs[:kept]; at < 0 {
		return len(d.source)
	}
	d.closeElement(tag)
	return at
}

// rawTextEnd finds the end tag of an element that holds no markup. In a script,
// "<!-- <script>" hides the next end tag, as old document.write calls rely on.
func rawTextEnd(s string, at int, tag string) int {
	comment, nested := -1, false // comment is where the search for "-->" resumes
	for ; ; at++ {
		next := strings.IndexByte(s[at:], '<')
		if next < 0 {
			return len(s)
		}
		if at += next; comment >= 0 {
			if strings.Contains(s[comment:max(at, comment)], "-->") {
				comment, nested = -1, false
			} else {
				comment = max(at, comment)
			}
		}
		switch rest := s[at+1:]; {
		case strings.HasPrefix(rest, "/") && startsWithName(rest[1:], tag):
			if !nested {
				return at
			}
			nested = false
		case tag == "script" && strings.HasPrefix(rest, "!--"):
			comment = at + 2
		case comment >= 0 && startsWithName(rest, tag):
			nested = true
		}
	}
}

func startsWithName(s, name string) bool {
	n := len(name)
	return len(s) > n && (s[n] == '>' || s[n] == '/' || isSpace(s[n])) && strings.EqualFold(s[:n], name)
}

// skipComment also skips doctypes and processing instructions.
func (d *Document) skipComment(start int) int {
	s := d.source
	isComment := strings.HasPrefix(s[start:], "<!--")
	for at := start + 2; ; {
		next := strings.IndexByte(s[at:], '>')
		if next < 0 {
			return len(s)
		}
		at += next + 1
		if !isComment || strings.HasSuffix(s[:at], "-->") || at-start >= len("<!----!>") && strings.HasSuffix(s[:at], "--!>") {
			return at
		}
	}
}
