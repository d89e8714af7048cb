// Package modeltest serves the providers' documented wire formats, with a test's function in place of a model.
// It uses neither SDK, and refuses requests that the documentation says a provider would.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

// Drivers are the formats that a server can speak.
var Drivers = []string{"openai", "anthropic"}

// Request is a conversation so far.
type Request struct {
	Header http.Header
	Body   gjson.Result
	// Task is the first user message, and Results are those of every call since.
	System, Task   string
	Tools, Results []string
}

// Call is a use of a tool. Anthropic's format can carry only arguments that are JSON, so others become a JSON string.
type Call struct{ Name, Arguments string }

// Reply is what to answer.
type Reply struct {
	Text  string
	Calls []Call
	// Cut ends the reply as a limit of tokens would, and Torn drops the connection in the middle of it.
	Cut, Torn bool
	// Status, if set, makes it an error with Text as its message.
	Status int
	// Uncounted leaves out the usage, which is otherwise 100 tokens in and 10 out.
	Uncounted bool
}

type object = map[string]any

// Serve starts a server until the test ends, and returns its base URL.
func Serve(t testing.TB, driver string, model func(Request) Reply) string {
	path, read, write := "/chat/completions", readOpenAI, writeOpenAI
	if driver == "anthropic" {
		path, read, write = "/v1/messages", readAnthropic, writeAnthropic
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := Request{Header: r.Header, Body: gjson.ParseBytes(body)}
		reply := Reply{Status: http.StatusBadRequest}
		if reply.Text = read(&request); r.Method != http.MethodPost || r.URL.Path != path || request.Body.Get("model").Str == "" {
			reply.Text = "wrong method, path or model"
		}
		if reply.Text != "" {
			t.Errorf("%s would refuse this request: %s\n%s", driver, reply.Text, body)
		} else {
			reply = model(request)
		}
		answer := write(reply, fmt.Sprintf("call_%d_", len(request.Results)))
		if reply.Uncounted {
			delete(answer, "usage")
		}
		w.Header().Set("Content-Type", "application/json")
		if reply.Status != 0 {
			answer = object{"type": "error", "error": object{"type": "api_error", "message": reply.Text}}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(reply.Status)
		}
		encoded, _ := json.Marshal(answer)
		if reply.Torn {
			w.Header().Set("Content-Length", fmt.Sprint(len(encoded)))
			encoded = encoded[:len(encoded)/2]
		}
		_, _ = w.Write(encoded)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func readOpenAI(r *Request) (problem string) {
	for _, tool := range r.Body.Get("tools").Array() {
		if r.Tools = append(r.Tools, tool.Get("function.name").Str); tool.Get("type").Str != "function" || tool.Get("function.parameters.type").Str != "object" {
			return "a tool is not a function of an object"
		}
	}
	var open []string
	for _, message := range r.Body.Get("messages").Array() {
		role, content := message.Get("role").Str, message.Get("content").Str
		if (role == "tool") != (len(open) > 0) || role == "tool" && open[0] != message.Get("tool_call_id").Str {
			return "each tool call must be followed by its tool message"
		}
		switch role {
		case "system":
			r.System = content
		case "user":
			r.Task = content
		case "tool":
			r.Results, open = append(r.Results, content), open[1:]
		}
		for _, call := range message.Get("tool_calls").Array() {
			if open = append(open, call.Get("id").Str); call.Get("type").Str != "function" || !gjson.Valid(call.Get("function.arguments").Str) {
				return "a tool call in the history is malformed"
			}
		}
	}
	if len(open) > 0 {
		return "a tool call has no result"
	}
	return ""
}

func writeOpenAI(reply Reply, id string) object {
	message, reason := object{"role": "assistant", "content": nil}, "stop"
	if reply.Text != "" {
		message["content"] = reply.Text
	}
	var calls []object
	for i, call := range reply.Calls {
		calls = append(calls, object{"id": fmt.Sprint(id, i), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
		message["tool_calls"], reason = calls, "tool_calls"
	}
	if reply.Cut {
		reason = "length"
	}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "stand-in-1",
		"choices": []object{{"index": 0, "message": message, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
	}
}

func readAnthropic(r *Request) (problem string) {
	if r.Header.Get("Anthropic-Version") == "" || r.Body.Get("max_tokens").Int() < 1 {
		return "anthropic-version and max_tokens are required"
	}
	r.System = r.Body.Get("system.0.text").Str
	for _, tool := range r.Body.Get("tools").Array() {
		if r.Tools = append(r.Tools, tool.Get("name").Str); tool.Get("input_schema.type").Str != "object" {
			return "a tool has no input_schema"
		}
	}
	var open []string
	for i, message := range r.Body.Get("messages").Array() {
		if message.Get("role").Str != []string{"user", "assistant"}[i%2] {
			return "roles must alternate"
		}
		for _, block := range message.Get("content").Array() {
			switch block.Get("type").Str {
			case "tool_use":
				open = append(open, block.Get("id").Str)
			case "tool_result":
				r.Results = append(r.Results, block.Get("content.0.text").Str)
				open = slices.DeleteFunc(open, func(id string) bool { return id == block.Get("tool_use_id").Str })
			case "text":
				if block.Get("text").Str == "" {
					return "a text block is empty"
				} else if i == 0 {
					r.Task = block.Get("text").Str
				}
			}
		}
		if i%2 == 0 && len(open) > 0 {
			return "a tool_use has no tool_result in the next message"
		}
	}
	return ""
}

func writeAnthropic(reply Reply, id string) object {
	content, reason := []object{}, "end_turn"
	if reply.Text != "" {
		content = append(content, object{"type": "text", "text": reply.Text})
	}
	for i, call := range reply.Calls {
		var input any = call.Arguments
		if gjson.Valid(call.Arguments) {
			input = json.RawMessage(call.Arguments)
		}
		content, reason = append(content, object{"type": "tool_use", "id": fmt.Sprint(id, i), "name": call.Name, "input": input}), "tool_use"
	}
	if reply.Cut {
		reason = "max_tokens"
	}
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "stand-in-1", "content": content, "stop_reason": reason, "stop_sequence": nil,
		"usage": object{"input_tokens": 60, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 10, "output_tokens": 10},
	}
}
