package webmcp

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	protocol "github.com/chromedp/cdproto/webmcp"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

//go:embed invoke.js
var invokeScript string

// answerGrace is how long the page after a navigation has to answer for the one before.
const answerGrace = 500 * time.Millisecond

// Call is one invocation of a tool.
type Call struct {
	tools *Tools
	tool  *Tool
	input json.RawMessage

	// The rest is guarded by the context.
	id      string
	started time.Time
	left    time.Time // when its document went away
	sent    bool      // a polyfill has submitted its form, so the next page is the answer
	answer  Answer
	err     error // it never reached the tool
}

// Answer is how a call ended. Its Outcome is Unanswered until then.
type Answer struct {
	Outcome evidence.Outcome
	Output  json.RawMessage
	Error   string
	Took    time.Duration
}

// invocation serves browsers that want a tool's id and those that want its name.
type invocation struct {
	FrameID  cdp.FrameID     `json:"frameId"`
	ToolID   protocol.ToolID `json:"toolId,omitempty"`
	ToolName string          `json:"toolName,omitempty"`
	Input    jsonv2.Value    `json:"input"`
}

var invokeTool = cdp.Command[invocation, protocol.InvokeToolResult]{Method: protocol.InvokeTool.Method}

// Start sends a call and returns at once. As for a real agent, the tool gets no
// user activation and nothing checks the input against its schema.
func (t *Tools) Start(tool *Tool, input json.RawMessage) *Call {
	call := &Call{tools: t, tool: tool, input: input, started: time.Now(), answer: Answer{Outcome: evidence.Unanswered}}
	t.Change(func() {
		if t.calls = append(t.calls, call); tool.inPage {
			call.id = strconv.Itoa(len(t.calls))
		}
	})
	if tool.inPage {
		go call.awaitPolyfill(call.evaluate(tool.Name, input))
		return call
	}
	params := invocation{FrameID: tool.frame.ID(), ToolID: tool.id, Input: jsonv2.Value(input)}
	if tool.id == "" {
		params.ToolName = tool.Name
	}
	reply := browser.Send(tool.frame.Session(), invokeTool, params)
	go func() {
		result, err := reply.Wait(context.Background())
		t.Change(func() {
			if reason, refused := browser.Refusal(err); refused {
				err = browser.Failf("the browser could not call tool %q: %s", tool.Name, reason)
			}
			call.id, call.err = result.InvocationID, err
			if response, ok := t.early[call.id]; ok {
				delete(t.early, call.id)
				t.onResponse(response)
			}
		})
	}()
	return call
}

func (c *Call) pending() bool { return c.answer.Outcome == evidence.Unanswered && c.err == nil }

func (c *Call) end(outcome evidence.Outcome, output json.RawMessage, problem string) {
	// A tool that navigates and returns is answered twice; the first is its own.
	if c.pending() {
		c.answer = Answer{outcome, output, problem, time.Since(c.started)}
	}
}

func (t *Tools) onResponse(response protocol.EventToolResponded) {
	i := slices.IndexFunc(t.calls, func(call *Call) bool { return call.id == response.InvocationID })
	if i < 0 {
		_, known := t.early[response.InvocationID]
		if !known && slices.ContainsFunc(t.calls, func(call *Call) bool { return call.id == "" && call.pending() }) {
			t.early[response.InvocationID] = response
		}
		return
	}
	_ = response.Output.Format() // the browser escapes all but ASCII; what cannot be unescaped stays as it is
	call, output := t.calls[i], json.RawMessage(strings.ToValidUTF8(string(response.Output), "\ufffd"))
	switch {
	case response.Status == protocol.InvocationStatusCanceled:
		call.end(evidence.Cancelled, nil, "")
	case response.Exception != nil:
		call.end(evidence.Threw, nil, browser.Describe(response.Exception))
	case response.Status == protocol.InvocationStatusError:
		call.fail(response.ErrorText)
	default:
		call.complete(output)
	}
}

func (c *Call) complete(output json.RawMessage) {
	// A submitted form is called complete, whatever the server answered.
	status := c.tool.frame.Status()
	switch navigated := !c.left.IsZero(); {
	case navigated && status >= http.StatusInternalServerError:
		c.end(evidence.Threw, output, fmt.Sprintf("it led to a page with status %d", status))
	case navigated && status >= http.StatusBadRequest:
		c.end(evidence.Refused, output, fmt.Sprintf("it led to a page with status %d", status))
	default:
		c.end(toolanswer.Classify(c.tool.Tool, c.input, output, c.tools.options.TokenFields), output, "")
	}
}

func (c *Call) fail(reason string) {
	if c.tool.Declarative && rejectsInput(reason) {
		c.end(evidence.Refused, nil, reason)
	} else {
		c.end(evidence.Threw, nil, reason)
	}
}

// rejectsInput tells a form's own validation from a form that is broken.
func rejectsInput(reason string) bool {
	return strings.Contains(reason, "validation failed") || strings.Contains(reason, "Invalid value") || strings.Contains(reason, "Input contains")
}

func (c *Call) evaluate(name string, input json.RawMessage) browser.Evaluation {
	argument, _ := json.Marshal(struct {
		ID    string          `json:"id"`
		Name  string          `json:"name,omitempty"`
		Input json.RawMessage `json:"input,omitempty"`
	}{c.id, name, input})
	text, _ := json.Marshal(string(argument))
	return c.tool.frame.StartEvaluation(fmt.Sprintf("%s(JSON.parse(%s))", strings.TrimSpace(invokeScript), text))
}

func (c *Call) awaitPolyfill(evaluation browser.Evaluation) {
	raw, err := evaluation.Wait(context.Background(), false)
	var result struct{ Status, Text string }
	if err == nil {
		err = json.Unmarshal(raw, &result)
	}
	c.tools.Change(func() {
		switch {
		case result.Status == "Submitted", errors.Is(err, browser.ErrNavigated) && c.tool.Declarative:
			c.sent = true
			c.arrive()
		case errors.Is(err, browser.ErrNavigated):
			c.end(evidence.Interrupted, nil, "")
		case err != nil:
			c.err = err
		case result.Status == "Missing":
			c.err = browser.Failf("tool %q is no longer registered", c.tool.Name)
		case result.Status == "Canceled":
			c.end(evidence.Cancelled, nil, "")
		case result.Status == "Error":
			c.fail(result.Text)
		default:
			output := json.RawMessage(result.Text)
			if !json.Valid(output) {
				output, _ = json.Marshal(result.Text)
			}
			c.complete(output)
		}
	})
}

// arrive ends a polyfill's call once its form has led to the next page.
func (c *Call) arrive() {
	if c.sent && !c.left.IsZero() {
		c.complete(json.RawMessage(`"undefined"`))
	}
}

// Tool returns the tool that was called.
func (c *Call) Tool() evidence.Tool { return c.tool.Tool }

// Answer returns how the call has ended so far.
func (c *Call) Answer() (answer Answer) {
	c.tools.View(func() {
		if answer = c.answer; answer.Outcome == evidence.Unanswered {
			if answer.Took = time.Since(c.started); !c.left.IsZero() {
				answer.Outcome, answer.Took = evidence.Interrupted, c.left.Sub(c.started)
			}
		}
	})
	return answer
}

// Withheld reports whether a polyfill answered for a form without saying what the page did.
func (c *Call) Withheld() (withheld bool) {
	c.tools.View(func() {
		withheld = c.tool.inPage && c.tool.Declarative && !c.sent && string(c.answer.Output) == `"undefined"`
	})
	return withheld
}

// Pending reports whether an answer may still come.
func (c *Call) Pending() (pending bool) {
	c.tools.View(func() { pending = c.pending() })
	return pending
}

// Accepted waits until the page has the call.
func (c *Call) Accepted(ctx context.Context) error {
	t := c.tools
	if err := t.Until(ctx, func() bool { return c.id != "" || !c.pending() || t.Blocked() }); err != nil {
		return err
	}
	if err := c.tool.frame.Sync(ctx); err != nil {
		return err
	}
	_, err := c.WaitFor(ctx, 0)
	return err
}

// WaitFor waits at most so long for the answer, and reports whether the call is
// over. It returns early if a dialog blocks the page.
func (c *Call) WaitFor(ctx context.Context, patience time.Duration) (over bool, err error) {
	t := c.tools
	if err := t.UntilOr(ctx, patience, func() bool { return !c.pending() || t.Blocked() }); err != nil {
		return false, err
	}
	t.View(func() {
		if c.arrive(); !c.left.IsZero() && time.Since(c.left) > answerGrace && c.tool.frame.Page().Loaded() {
			c.end(evidence.Interrupted, nil, "")
		}
		over, err = !c.pending(), c.err
	})
	return over, err
}

// Interrupt records that the journey is about to take the call's page away.
// It reports whether the call was still pending.
func (c *Call) Interrupt() (interrupted bool) {
	c.tools.Change(func() {
		interrupted = c.pending()
		c.end(evidence.Interrupted, nil, "")
	})
	return interrupted
}

// Cancel asks the page to stop. What the tool has set in motion may still happen.
func (c *Call) Cancel(ctx context.Context) error {
	if c.tools.Dialog() != nil {
		return browser.Failf("a call cannot be cancelled while its dialog is open")
	}
	var id string
	if c.tools.View(func() { id = c.id }); c.tool.inPage {
		c.evaluate("", nil)
		c.tools.Change(func() {
			if c.sent && c.left.IsZero() {
				c.end(evidence.Cancelled, nil, "")
			}
		})
	} else if _, err := browser.Call(ctx, c.tool.frame.Session(), protocol.CancelInvocation, protocol.CancelInvocationParams{InvocationID: id}); err != nil {
		if _, tooLate := browser.Refusal(err); !tooLate {
			return err
		}
	}
	return c.tools.Until(ctx, func() bool { return !c.pending() || !c.left.IsZero() })
}
