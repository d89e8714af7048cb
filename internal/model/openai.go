package model

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// openAI speaks Chat Completions, the API that local servers copy.
type openAI struct {
	service openai.ChatCompletionService
	request openai.ChatCompletionNewParams
}

// The SDK's whole client would send $OPENAI_API_KEY to any base_url, and links in every other API.
func newOpenAI(c *Client, system string, tools []Tool) *openAI {
	options := []option.RequestOption{option.WithBaseURL(c.baseURL), option.WithHTTPClient(c.http), option.WithMaxRetries(0)}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	for name, value := range c.parameters {
		options = append(options, option.WithJSONSet(name, value))
	}
	o := &openAI{openai.NewChatCompletionService(options...), openai.ChatCompletionNewParams{
		Model: c.Name, MaxCompletionTokens: openai.Int(int64(c.reply)), Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system)},
	}}
	for _, tool := range tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		_ = json.Unmarshal(tool.Schema, &function.Parameters) // the schemas are our own
		o.request.Tools = append(o.request.Tools, openai.ChatCompletionFunctionTool(function))
	}
	return o
}

func (o *openAI) send(ctx context.Context, text string, results []Result) (Reply, error) {
	for _, result := range results {
		o.request.Messages = append(o.request.Messages, openai.ToolMessage(result.Text, result.ID))
	}
	if text != "" {
		o.request.Messages = append(o.request.Messages, openai.UserMessage(text))
	}
	completion, err := o.service.New(ctx, o.request)
	if refused, ok := errors.AsType[*openai.Error](err); ok {
		return Reply{}, &refusal{refused.StatusCode, refused.Message}
	} else if err != nil {
		return Reply{}, err
	}
	if completion == nil || len(completion.Choices) == 0 {
		return Reply{}, errors.New("it has no choices")
	}
	choice := completion.Choices[0]
	if choice.FinishReason == "error" {
		return Reply{}, errors.New("it ends in an error")
	}
	reply := Reply{
		Model: completion.Model, Text: choice.Message.Content + choice.Message.Refusal, Cut: choice.FinishReason == "length",
		Usage: evidence.Usage{Input: int(completion.Usage.PromptTokens), Output: int(completion.Usage.CompletionTokens)},
	}
	said := openai.ChatCompletionAssistantMessageParam{}
	said.Content.OfString = openai.String(choice.Message.Content)
	for _, call := range choice.Message.ToolCalls {
		function := openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Function.Name, Arguments: call.Function.Arguments}
		reply.Calls = append(reply.Calls, Call{call.ID, function.Name, function.Arguments})
		// Some servers refuse a history with malformed arguments, which would turn a model's mistake into an outage.
		if !json.Valid([]byte(function.Arguments)) {
			function.Arguments = "{}"
		}
		said.ToolCalls = append(said.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{ID: call.ID, Function: function},
		})
	}
	o.request.Messages = append(o.request.Messages, openai.ChatCompletionMessageParamUnion{OfAssistant: &said})
	return reply, nil
}
