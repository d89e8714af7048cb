package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Limits on a YAML document with its aliases written out.
const (
	maxNodes    = 1_000_000
	maxExpanded = 4 * MaxFileSize
	maxDepth    = 100
	maxProblems = 100
)

// ReadYAML reads a file with ReadText and decodes it with DecodeYAML.
func ReadYAML(fsys fs.FS, name string, into any) error {
	text, err := ReadText(fsys, name)
	if err != nil {
		return err
	}
	return DecodeYAML(name, text, into)
}

// DecodeYAML fills the value that into points to, and returns every mistake as
// a diag.List. Keys come from `yaml` tags; unknown and repeated ones are errors.
// A field of type diag.Pos receives its struct's position. One item may stand
// for a list of one. Fields that the text leaves out keep their value.
func DecodeYAML(name, text string, into any) error {
	d := &decoder{file: name}
	d.document(text, into)
	return d.err()
}

func (d *decoder) document(text string, into any) (root *yaml.Node) {
	if d.refusePastedSpaces(text); len(d.problems) > 0 {
		return nil
	}
	var document, extra yaml.Node
	parser := yaml.NewDecoder(strings.NewReader(text))
	err := parser.Decode(&document)
	for err == nil {
		if err = parser.Decode(&extra); err == nil && !isNull(extra.Content[0]) {
			d.fail(&extra, "a second YAML document starts here").hint("remove the --- line, or move the rest to its own file")
			return nil
		}
	}
	if !errors.Is(err, io.EOF) {
		d.problems = append(d.problems, syntaxError(d.file, text, err))
		return nil
	}
	root = &yaml.Node{Kind: yaml.MappingNode}
	if len(document.Content) > 0 && !isNull(document.Content[0]) {
		root = document.Content[0]
	} else if reflect.TypeOf(into).Elem().Kind() == reflect.Slice {
		root.Kind = yaml.SequenceNode
	}
	if !d.withinLimits(root, 0, &size{}) {
		return nil
	}
	d.decode(root, reflect.ValueOf(into).Elem())
	return root
}

// refusePastedSpaces finds no-break spaces, as copied from web pages, where YAML
// needs plain ones. It would read them as part of a key.
func (d *decoder) refusePastedSpaces(text string) {
	line := 0
	for content := range strings.Lines(text) {
		line++
		if end := strings.IndexAny(content, `"'#`); end >= 0 {
			content = content[:end]
		}
		if strings.HasPrefix(strings.TrimLeft(content, " -"), "\u00a0") || strings.Contains(content, ":\u00a0") {
			d.fail(&yaml.Node{Line: line}, "a no-break space (U+00A0) stands where YAML needs a plain one").hint("type the spaces of this line again")
		}
	}
}

func (d *decoder) err() error {
	slices.SortStableFunc(d.problems, func(a, b *diag.Error) int { return a.Line - b.Line })
	// An anchor's mistake is met once for each alias.
	d.problems = slices.CompactFunc(d.problems, func(a, b *diag.Error) bool { return *a == *b })
	if len(d.problems) > maxProblems {
		return append(d.problems[:maxProblems], diag.At(diag.Pos{File: d.file}, "there are more mistakes; these are the first %d", maxProblems))
	}
	return d.problems.Err()
}

type size struct{ nodes, bytes int }

func (d *decoder) withinLimits(node *yaml.Node, depth int, total *size) bool {
	target := resolved(node)
	total.nodes++
	total.bytes += len(target.Value)
	switch {
	case depth > maxDepth:
		d.fail(node, "values are nested more than %d deep, or an alias refers to itself", maxDepth)
		return false
	case total.nodes > maxNodes || total.bytes > maxExpanded:
		d.fail(node, "with its aliases written out, the file has over %d values or %d MB", maxNodes, maxExpanded>>20)
		return false
	}
	for _, child := range target.Content {
		if !d.withinLimits(child, depth+1, total) {
			return false
		}
	}
	return true
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// syntaxError points at the line at fault, and names the usual causes.
func syntaxError(file, text string, err error) *diag.Error {
	message, line := splitYAMLError(err)
	lines := slices.Collect(strings.Lines(text))
	line = faultyLine(lines, line, message)
	problem := diag.At(diag.Pos{File: file, Line: line}, "invalid YAML: %s", message)
	if line == 0 {
		return problem
	}
	content := lines[line-1]
	switch indent := content[:len(content)-len(strings.TrimLeft(content, " \t"))]; {
	case strings.Contains(indent, "\t"):
		problem.Message = "a tab indents this line"
		problem.Hint = "YAML is indented with spaces"
	case strings.HasPrefix(content, "```"):
		problem.Hint = "remove the Markdown fence"
	case (strings.Contains(message, "expected ','") || strings.Contains(message, "expected alphabetic")) && strings.ContainsAny(content, "$*?"):
		problem.Hint = `inside { } or [ ], put quotes around a value with brackets or ?, such as "${trial}" or "$.orders[*]"`
	case strings.Contains(message, "mapping values are not allowed"):
		problem.Hint = `check the indentation, and put quotes around a value that holds ": "`
	case strings.Contains(message, "escape") || strings.Contains(message, "hexdecimal"):
		problem.Hint = "use single quotes around a value that holds backslashes"
	case strings.Contains(message, "expected key"):
		problem.Hint = "check the indentation, and that quotes enclose the whole value"
	}
	return problem
}

func splitYAMLError(err error) (message string, line int) {
	message = strings.TrimPrefix(err.Error(), "yaml: ")
	if place, rest, found := strings.Cut(message, ": "); found && strings.HasPrefix(place, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(place, "line "))
		message = rest
	}
	return message, line
}

// faultyLine finds the first line with which the text gives this error. The
// parser itself often names the start of the enclosing block, or no line at all.
func faultyLine(lines []string, reported int, message string) int {
	low, high := max(min(reported, len(lines)), 1), len(lines)
	for low < high {
		middle := (low + high) / 2
		err := yaml.Unmarshal([]byte(strings.Join(lines[:middle], "")), new(yaml.Node))
		if err != nil && strings.HasSuffix(err.Error(), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return high
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys and values"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(node):
		return "nothing"
	}
	return fmt.Sprintf("%q", diag.Clip(node.Value, 40))
}
