package model

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// messages speaks Anthropic's Messages API.
type messages struct {
	service anthropic.MessageService
	request anthropic.MessageNewParams
}

// As with OpenAI's SDK, the whole client would take credentials from the environment.
func newAnthropic(c *Client, system string, tools []Tool) *messages {
	options := []option.RequestOption{
		option.WithBaseURL(c.baseURL), option.WithHTTPClient(c.http), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
		// Without a timeout of its own, the SDK refuses long replies. The context's ends first.
		option.WithRequestTimeout(2 * c.timeout),
	}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	for name, value := range c.parameters {
		options = append(options, option.WithJSONSet(name, value))
	}
	m := &messages{anthropic.NewMessageService(options...), anthropic.MessageNewParams{
		Model: c.Name, MaxTokens: int64(c.reply), System: []anthropic.TextBlockParam{{Text: system}},
	}}
	for _, tool := range tools {
		m.request.Tools = append(m.request.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	return m
}

func (m *messages) send(ctx context.Context, text string, results []Result) (Reply, error) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.ID, result.Text, result.Failed))
	}
	if text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(text))
	}
	m.request.Messages = append(m.request.Messages, anthropic.NewUserMessage(blocks...))
	message, err := m.service.New(ctx, m.request)
	if refused, ok := errors.AsType[*anthropic.Error](err); ok {
		return Reply{}, &refusal{refused.StatusCode, refused.Message}
	} else if err != nil {
		return Reply{}, err
	}
	if message == nil || message.StopReason == "" {
		return Reply{}, errors.New("it has no stop_reason")
	}
	usage := message.Usage
	reply := Reply{
		Model: message.Model,
		Cut:   message.StopReason == anthropic.StopReasonMaxTokens || message.StopReason == anthropic.StopReasonModelContextWindowExceeded,
		Usage: evidence.Usage{Input: int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens), Output: int(usage.OutputTokens)},
	}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.Calls = append(reply.Calls, Call{block.ID, block.Name, string(block.Input)})
		}
	}
	m.request.Messages = append(m.request.Messages, message.ToParam())
	return reply, nil
}
