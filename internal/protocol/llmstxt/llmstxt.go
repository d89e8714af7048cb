// Package llmstxt reads llms.txt files (llmstxt.org).
package llmstxt

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// File is a site's summary for language models.
type File struct {
	Title   string
	Summary string
	Links   []Link
}

// Link is one entry of a file list.
type Link struct {
	Section, Title, URL, Notes string
}

var listedLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-*+]|\d+\.)\s+\**\[([^\]]*)\]\(\s*<?((?:[^()\s>]|\([^()\s]*\))+)>?[^)]*\)\**\s*:?\s*(.*)`)
})

// Parse fails unless the file starts with an H1, which is all that the format requires.
func Parse(body []byte) (File, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(body), "\ufeff"))
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	var file File
	switch {
	case strings.HasPrefix(text, "# "), strings.HasPrefix(text, "#\t"):
		file.Title = strings.TrimSpace(lines[0][1:])
	case len(lines) > 1 && strings.HasPrefix(lines[1], "=") && strings.Trim(lines[1], "= ") == "":
		file.Title = strings.TrimSpace(lines[0])
	}
	if file.Title == "" {
		return File{}, errors.New("it does not start with a Markdown H1")
	}
	section, fenced := "", false
	var summary []string
	for _, line := range lines[1:] {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
		case strings.HasPrefix(line, "## "):
			section = strings.TrimSpace(line[2:])
		case strings.HasPrefix(line, ">") && section == "":
			summary = append(summary, strings.TrimSpace(line[1:]))
		default:
			if match := listedLink().FindStringSubmatch(line); match != nil {
				file.Links = append(file.Links, Link{section, match[1], match[2], match[3]})
			}
		}
	}
	file.Summary = strings.Join(summary, " ")
	return file, nil
}
