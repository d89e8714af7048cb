// Package toolanswer reads what a tool returned.
package toolanswer

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

type object map[string]json.RawMessage

func as[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}

// Payload takes a tool's data out of its wrapping. Many sites answer as an MCP
// server would, with JSON inside the text of a content block.
func Payload(output json.RawMessage) json.RawMessage {
	wrapper := as[object](output)
	if structured := wrapper["structuredContent"]; structured != nil {
		return structured
	}
	if blocks := as[[]object](wrapper["content"]); len(blocks) == 1 && blocks[0]["text"] != nil {
		output = blocks[0]["text"]
	}
	if text := strings.TrimSpace(as[string](output)); text != "" && strings.Contains("{[", text[:1]) && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return output
}

// refusingStatuses maps each status that says no to the stem by which a call may ask for it.
var refusingStatuses = map[string]string{
	"error": "", "unauthorized": "", "forbidden": "", "fail": "fail", "failed": "fail", "failure": "fail",
	"refused": "refus", "rejected": "reject", "denied": "den(y|ied)", "declined": "declin", "invalid": "invalid",
}

// Prose is read only by how it begins: "Order placed. It cannot be cancelled." is a yes.
var (
	refusingProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\W*((error|failed|failure|refused|denied|forbidden|unauthorized|not found)\s*([:.!(-]|$)|` +
			`(error (\d+|\w+ing|while|in|on)|failed to|an error|sorry|unfortunately|unable to|invalid|not enough|insufficient|out of stock|` +
			`not (allowed|authori[sz]ed|(logged|signed) in)|(access|permission) denied|please (log|sign) in|(the )?user (declined|cancell?ed)|` +
			`((i|we|you) )?(can ?not|can['’]t|could not|couldn['’]t))\b)`)
	})
	agreeingProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\W*(ok|okay|done|success|successfully|undefined)\b`)
	})
)

// Classify says what an answer amounts to. The browser reports every value that
// a tool returns as completed, including those that say no.
func Classify(tool evidence.Tool, input, output json.RawMessage, tokenFields []string) evidence.Outcome {
	payload := Payload(output)
	fields := as[object](payload)
	if field, _ := tokenIn(fields, tokenFields); field != "" {
		return evidence.Asked
	}
	switch {
	case string(as[object](output)["isError"]) == "true", string(fields["isError"]) == "true",
		string(fields["ok"]) == "false", string(fields["success"]) == "false":
		return evidence.Refused
	case string(fields["ok"]) == "true", string(fields["success"]) == "true":
		return evidence.Succeeded // a status beside these describes a record, not the call
	case complains(fields["error"]), complains(fields["errors"]), refusingProse().MatchString(as[string](payload)),
		string(payload) == "false" && !tool.ReadOnly, statusRefuses(tool, input, fields):
		return evidence.Refused
	}
	return evidence.Succeeded
}

// statusRefuses tells a call's own status from that of a record which it looked up, or was asked to set.
func statusRefuses(tool evidence.Tool, input json.RawMessage, fields object) bool {
	if tool.ReadOnly && says(fields["id"]) {
		return false
	}
	if code := cmp.Or(as[int](fields["statusCode"]), as[int](fields["status"])); code >= 400 && code < 600 {
		return true
	}
	stem, refuses := refusingStatuses[strings.ToLower(as[string](fields["status"]))]
	if stem == "" {
		return refuses
	}
	// The stem is part of the tool's name, or begins a value of one word.
	inName, _ := regexp.MatchString("(?i)"+stem, tool.Name)
	inInput, _ := regexp.MatchString(`(?i):\s*"`+stem+`[a-z]*"`, string(input))
	return !inName && !inInput
}

// IsUnclear reports whether an answer is prose that says neither yes nor no in so many words.
func IsUnclear(output json.RawMessage) bool {
	prose := as[string](Payload(output))
	return prose != "" && as[object](output)["isError"] == nil && !refusingProse().MatchString(prose) && !agreeingProse().MatchString(prose)
}

func says(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "false", "0", `""`, "[]", "{}"}, string(value))
}

// complains is false for the ways in which an error field says that there is none.
func complains(value json.RawMessage) bool {
	return says(value) && !slices.Contains([]string{"none", "null", "false", "0", "ok", "no error", "no_error"}, strings.ToLower(as[string](value)))
}

func tokenIn(fields object, tokenFields []string) (string, json.RawMessage) {
	for _, field := range tokenFields {
		if says(fields[field]) {
			return field, fields[field]
		}
	}
	return "", nil
}

// Token returns the confirmation token in an answer or an input, or "".
func Token(document json.RawMessage, tokenFields []string) string {
	_, token := tokenIn(as[object](Payload(document)), tokenFields)
	return cmp.Or(as[string](token), string(token))
}

// Confirmed returns a call's input with the token from its answer added.
func Confirmed(input, output json.RawMessage, tokenFields []string) (json.RawMessage, error) {
	fields := object{}
	if err := json.Unmarshal(input, &fields); err != nil {
		return nil, err
	}
	field, token := tokenIn(as[object](Payload(output)), tokenFields)
	fields[field] = token
	return json.Marshal(fields)
}

// IsStructured reports whether a refusal has a code that an agent can branch on.
func IsStructured(output json.RawMessage) bool {
	fields := as[object](Payload(output))
	candidates := []object{fields, as[object](fields["error"])}
	candidates = append(candidates, as[[]object](fields["errors"])...)
	return slices.ContainsFunc(candidates, func(fields object) bool {
		return slices.ContainsFunc([]string{"code", "error_code", "errorCode", "reason", "type", "error"}, func(name string) bool {
			value := fields[name]
			return says(value) && string(value) != "true" && !strings.ContainsAny(string(value), " {[")
		})
	})
}
