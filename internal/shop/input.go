package shop

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// field is one input of an action.
type field struct {
	Name, Description, Example string
	Integer, Required          bool
	// PageOnly fields are supplied by the page, so the tool does not take them.
	PageOnly bool
	// Min and Max bound an integer's value or a string's length.
	Min, Max int
	Pattern  string
	Enum     []string
}

func (f field) fromPage(required bool) field {
	f.PageOnly, f.Required = true, required
	return f
}

// input holds the fields of every action, after validation.
type input struct {
	Query             string `json:"query"`
	Product           string `json:"product"`
	Quantity          int    `json:"quantity"`
	OrderID           string `json:"order_id"`
	IdempotencyKey    string `json:"idempotency_key"`
	ExpectedTotal     *money `json:"expected_total"`
	CartVersion       int    `json:"cart_version"`
	Name              string `json:"name"`
	Street            string `json:"street"`
	PostalCode        string `json:"postal_code"`
	Slot              string `json:"slot"`
	ConfirmationToken string `json:"confirmation_token"`
}

// values is input as it arrived.
type values map[string]json.RawMessage

func fromForm(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
}

// valuesOf gathers input from the JSON body, or the form or query, and from the path.
func valuesOf(r *http.Request, a action) (values, error) {
	given := values{}
	if a.readOnly() || fromForm(r) {
		if err := r.ParseForm(); err != nil {
			return nil, err
		}
	} else if body, err := io.ReadAll(r.Body); err != nil {
		return nil, err
	} else if len(body) > 0 && (json.Unmarshal(body, &given) != nil || given == nil) {
		return nil, fmt.Errorf("the body is not a JSON object")
	}
	for _, f := range a.Fields {
		text := r.Form.Get(f.Name)
		if inPath := r.PathValue(f.Name); inPath != "" {
			text = inPath
		}
		if f.Name == "idempotency_key" && text == "" {
			text = strings.Trim(r.Header.Get("Idempotency-Key"), `"`)
		}
		if text != "" {
			given[f.Name] = f.typed(text)
		}
	}
	return given, nil
}

// typed gives text from a form or a URL the field's JSON type, where it can.
func (f field) typed(text string) json.RawMessage {
	if n, err := strconv.Atoi(text); err == nil && f.Integer {
		return json.RawMessage(strconv.Itoa(n))
	}
	quoted, _ := json.Marshal(text)
	return quoted
}

// validate checks given against the fields. The browser checks nothing, so this is the only guard.
func (s *shop) validate(a action, given values) (input, *refusal) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(a.Fields, func(f field) bool { return f.Name == name }) {
			return input{}, badField(name, "is not an input of "+a.Name)
		}
	}
	for _, f := range a.Fields {
		if f.Integer && s.has("bad-input") {
			f.Min, f.Max = -1<<30, 1<<30
		}
		if problem := f.check(given[f.Name]); problem != "" {
			return input{}, badField(f.Name, problem)
		}
	}
	var in input
	checked, _ := json.Marshal(given)
	if err := json.Unmarshal(checked, &in); err != nil {
		return input{}, badField("input", err.Error())
	}
	return in, nil
}

func badField(name, problem string) *refusal {
	bad := refuse(invalid, "invalid_input", "%s %s.", name, problem).next("Correct " + name + " and try again.").Error
	bad.Field = name
	return bad
}

func (f field) check(value json.RawMessage) (problem string) {
	if value == nil {
		if f.Required {
			return "is required"
		}
		return ""
	}
	if f.Integer {
		if n, err := strconv.Atoi(string(value)); err != nil || n < f.Min || n > f.Max {
			return fmt.Sprintf("must be a whole number from %d to %d", f.Min, f.Max)
		}
		return ""
	}
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return "must be a string"
	}
	switch {
	case f.Enum != nil && !slices.Contains(f.Enum, text):
		return "must be one of " + strings.Join(f.Enum, ", ")
	case f.Pattern != "" && !regexp.MustCompile(f.Pattern).MatchString(text):
		return "must look like " + f.Example
	case utf8.RuneCountInString(strings.TrimSpace(text)) < f.Min || utf8.RuneCountInString(text) > f.Max:
		return fmt.Sprintf("must have %d to %d characters", f.Min, f.Max)
	}
	return ""
}

func (s *shop) fieldSchema(f field) object {
	if s.has("vague-inputs") {
		return object{}
	}
	schema := object{"description": f.Description, "examples": []json.RawMessage{f.typed(f.Example)}}
	switch {
	case f.Integer:
		maps.Copy(schema, object{"type": "integer", "minimum": f.Min, "maximum": f.Max})
	case f.Enum != nil:
		maps.Copy(schema, object{"type": "string", "enum": f.Enum})
	default:
		maps.Copy(schema, object{"type": "string", "minLength": f.Min, "maxLength": f.Max})
	}
	if f.Pattern != "" {
		schema["pattern"] = f.Pattern
	}
	return schema
}

func (s *shop) inputSchema(fields []field) object {
	properties, required := object{}, []string{}
	for _, f := range fields {
		properties[f.Name] = s.fieldSchema(f)
		if f.Required {
			required = append(required, f.Name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}
