// Package vars replaces ${…} references with values, escaped for the place
// they land in. A value is never searched for further references.
package vars

import (
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Kind says where a reference's value comes from.
type Kind string

// The kinds of reference.
const (
	Trial  Kind = "trial"  // ${trial}
	Env    Kind = "env"    // ${env:NAME} or ${env:NAME:-default}
	Secret Kind = "secret" // ${secret:NAME}
	Named  Kind = "named"  // ${name}: fixture data, a capture, or a value that a step read
)

// Ref is one ${…}.
type Ref struct {
	Kind       Kind
	Name       string
	Default    string
	HasDefault bool
}

func (r Ref) String() string {
	switch {
	case r.HasDefault:
		return "${env:" + r.Name + ":-" + r.Default + "}"
	case r.Kind == Env || r.Kind == Secret:
		return "${" + string(r.Kind) + ":" + r.Name + "}"
	}
	return "${" + r.Name + "}"
}

// Part is a stretch of literal text, or else a reference.
type Part struct {
	Text string
	Ref  *Ref
}

const literalHint = "write $${ for a literal ${"

// Parse splits text into literal parts and references. Its errors are *diag.Error.
func Parse(text string) ([]Part, error) {
	var parts []Part
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, Part{Text: literal.String()})
			literal.Reset()
		}
	}
	for {
		before, rest, found := strings.Cut(text, "${")
		literal.WriteString(before)
		if !found {
			flush()
			return parts, nil
		}
		if strings.HasSuffix(before, "$") {
			literal.WriteByte('{')
			text = rest
			continue
		}
		body, after, closed := strings.Cut(rest, "}")
		if !closed {
			return nil, diag.New("${%s is not closed by }", diag.Clip(rest, 20)).WithHint(literalHint)
		}
		ref, err := parseRef(body)
		if err != nil {
			return nil, err
		}
		flush()
		parts = append(parts, Part{Ref: &ref})
		text = after
	}
}

func parseRef(body string) (Ref, error) {
	ref := Ref{Kind: Named, Name: body}
	if prefix, name, found := strings.Cut(body, ":"); found {
		ref = Ref{Kind: Kind(prefix), Name: name}
		if ref.Kind != Env && ref.Kind != Secret {
			return ref, diag.New("unknown kind of reference %q", diag.Clip(prefix, 40)).
				WithHint("use ${env:NAME}, ${secret:NAME}, ${trial} or ${name}; %s", literalHint)
		}
		if ref.Kind == Env {
			ref.Name, ref.Default, ref.HasDefault = strings.Cut(name, ":-")
		}
	} else if body == "trial" {
		ref.Kind = Trial
	}
	if !wellFormed(ref.Name) || strings.Contains(ref.Default, "${") {
		return ref, diag.New("${%s} is not a valid reference", diag.Clip(body, 40)).
			WithHint("a name has no quotes, braces, colons or outer spaces; %s", literalHint)
	}
	return ref, nil
}

func wellFormed(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && !strings.ContainsAny(name, "${}:\"'\\\n")
}

// ValidName reports whether ${name} would refer to a value set under name.
func ValidName(name string) bool { return wellFormed(name) && name != "trial" }

// References lists the references in text, in order.
func References(text string) ([]Ref, error) {
	parts, err := Parse(text)
	var refs []Ref
	for _, part := range parts {
		if part.Ref != nil {
			refs = append(refs, *part.Ref)
		}
	}
	return refs, err
}
