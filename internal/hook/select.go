package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
)

var everyCell = sync.OnceValue(func() *config.Path {
	return &config.Path{Path: jsonpath.MustParse("$[*].*"), Text: "the query"}
})

// Records applies a page oracle's select to the JSON that the browser gave.
// Null, as for a storage key that is not set, means no records.
func Records(oracle *config.Oracle, value []byte) ([]json.RawMessage, error) {
	documents, err := splitDocuments(value)
	var records []json.RawMessage
	if err == nil {
		records, err = selectRecords(oracle.Select, slices.DeleteFunc(documents, isNull))
	}
	if err != nil {
		return nil, fmt.Errorf("oracle %q (%s): %w", oracle.Name, oracle.Pos, err)
	}
	return records, nil
}

func selectRecords(path *config.Path, documents []json.RawMessage) ([]json.RawMessage, error) {
	records := []json.RawMessage{}
	for _, document := range documents {
		values := []json.RawMessage{document}
		if path != nil {
			var err error
			if values, err = find(path, document); err != nil {
				return nil, err
			}
		}
		// A path to one place names the list of records, as "$.orders" does.
		if len(values) == 1 && (path == nil || path.Query().Singular() != nil) && (values[0][0] == '[' || isNull(values[0])) {
			for _, record := range children(values[0]) {
				records = append(records, record)
			}
		} else {
			records = append(records, values...)
		}
	}
	return records, nil
}

// pick returns the one value at path, as text.
func (c call) pick(path *config.Path, answer []byte) (string, error) {
	documents, err := c.documents(answer)
	if err != nil {
		return "", err
	}
	var values []json.RawMessage
	for _, document := range documents {
		found, err := find(path, document)
		if err != nil {
			return "", err
		}
		values = append(values, found...)
	}
	// The answer is not shown: a fixture's often holds a new session's token.
	if len(values) != 1 {
		return "", fmt.Errorf("%s gives %d values, and one is needed", path.Text, len(values))
	}
	if isNull(values[0]) {
		return "", fmt.Errorf("%s is null", path.Text)
	}
	return plainText(values[0]), nil
}

// missingField is a path's step to a field that the answer does not have.
type missingField struct {
	path, name string
	known      []string
}

func (e *missingField) Error() string {
	hint := "there are no fields at that place"
	if len(e.known) > 0 {
		hint = diag.Suggest(e.name, e.known)
	}
	return fmt.Sprintf("%s does not fit the answer, which has no field %q there; %s", e.path, e.name, hint)
}

func newMissingField(path *config.Path, name string, values []json.RawMessage) error {
	known := map[string]bool{}
	for _, value := range values[:min(len(values), 100)] {
		for key := range children(value) {
			if key != nil && len(known) < 1000 {
				known[plainText(key)] = true
			}
		}
	}
	return &missingField{path.Text, name, slices.Collect(maps.Keys(known))}
}

// find follows a path one segment at a time, so that it can tell an empty list
// at the right place from a path that leads nowhere.
func find(path *config.Path, document json.RawMessage) ([]json.RawMessage, error) {
	values := []json.RawMessage{document}
	root := sync.OnceValue(func() any { return decode(document) })
	for _, segment := range path.Query().Segments() {
		var next []json.RawMessage
		for _, value := range values {
			next = step(next, segment, value, root)
		}
		if len(next) == 0 {
			return nil, explainEmpty(path, segment, values)
		}
		values = next
	}
	return values, nil
}

func step(found []json.RawMessage, segment *spec.Segment, value json.RawMessage, root func() any) []json.RawMessage {
	if selectors := segment.Selectors(); len(selectors) == 1 && !segment.IsDescendant() {
		switch selector := selectors[0].(type) {
		case spec.Name:
			if child := member(value, string(selector)); child != nil {
				found = append(found, child)
			}
			return found
		case spec.WildcardSelector:
			for _, child := range children(value) {
				found = append(found, child)
			}
			return found
		}
	}
	var whole any
	if strings.Contains(segment.String(), "$") {
		whole = root()
	}
	located := jsonpath.LocatedNodeList(segment.SelectLocated(decode(value), whole, nil))
	located.Sort() // Go's maps have no order
	for _, node := range located {
		encoded, _ := json.Marshal(node.Node) // it was decoded from JSON
		found = append(found, encoded)
	}
	return found
}

func decode(value json.RawMessage) (decoded any) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // valid already
	return decoded
}

// explainEmpty returns nil if segment rightly selects nothing from values.
func explainEmpty(path *config.Path, segment *spec.Segment, values []json.RawMessage) error {
	for _, selector := range segment.Selectors() {
		// Many servers write an empty list as null.
		fits := func(value json.RawMessage) bool { return isContainer(value) || isNull(value) }
		switch selector := selector.(type) {
		case spec.Name:
			return newMissingField(path, string(selector), values)
		case spec.Index, spec.SliceSelector:
			fits = func(value json.RawMessage) bool { return value[0] == '[' || isNull(value) }
		case *spec.FilterSelector:
			if !segment.IsDescendant() {
				if err := checkFilter(path, selector, values); err != nil {
					return err
				}
			}
		}
		if !slices.ContainsFunc(values, fits) {
			return fmt.Errorf("%s does not fit the answer, which has no list where %s applies", path.Text, segment)
		}
	}
	return nil
}

// The library keeps a filter's terms to itself, so they are read from its normal form.
var filterTerm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([=<>] |\w\()?@((?:\["[^"\\]*"\])+)( [=!<>])?`)
})

// checkFilter refuses a filter that compares a field which no candidate has,
// unless it also tests that the field exists.
func checkFilter(path *config.Path, filter *spec.FilterSelector, values []json.RawMessage) error {
	var candidates []json.RawMessage
	for _, value := range values {
		for _, child := range children(value) {
			candidates = append(candidates, child)
		}
	}
	terms := filterTerm().FindAllStringSubmatch(filter.String(), -1)
	for _, term := range terms {
		if slices.ContainsFunc(terms, func(other []string) bool { return other[1]+other[3] == "" && strings.HasPrefix(term[2], other[2]) }) {
			continue
		}
		level := candidates
		for name := range strings.SplitSeq(term[2][2:len(term[2])-2], `"]["`) {
			var next []json.RawMessage
			for _, value := range level {
				if child := member(value, name); child != nil {
					next = append(next, child)
				}
			}
			if len(level) > 0 && len(next) == 0 {
				return newMissingField(path, name, level)
			}
			level = slices.DeleteFunc(next, isNull)
		}
	}
	return nil
}
