package browser

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"
)

const (
	maxMessages      = 200
	maxMessageLength = 1 << 16
)

// Message is an error that a page logged or threw.
type Message struct {
	At        time.Time
	Text, URL string
}

type console struct {
	messages        []Message
	omittedMessages int
}

// Errors returns the first errors of the context's pages, and how many more there were.
func (c *Context) Errors() (messages []Message, omitted int) {
	c.View(func() { messages, omitted = slices.Clone(c.messages), c.omittedMessages })
	return messages, omitted
}

func (c *console) note(text, url string) {
	// Cutting a long text could leave part of a secret that redaction would not know.
	if len(c.messages) == maxMessages || len(text) > maxMessageLength {
		c.omittedMessages++
		return
	}
	c.messages = append(c.messages, Message{time.Now(), text, url})
}

func (c *console) logged(event runtime.EventConsoleAPICalled) {
	if event.Type != "error" && event.Type != "assert" {
		return
	}
	var parts []string
	for _, argument := range event.Args {
		parts = append(parts, Describe(argument))
	}
	url := ""
	if event.StackTrace != nil && len(event.StackTrace.CallFrames) > 0 {
		url = event.StackTrace.CallFrames[0].URL
	}
	c.note(strings.Join(parts, " "), url)
}

func (c *console) threw(event runtime.EventExceptionThrown) {
	details := event.ExceptionDetails
	c.note(strings.TrimSpace(details.Text+" "+Describe(details.Exception)), details.URL)
}

// Describe puts a script's value into words, without an error's stack.
func Describe(value *runtime.RemoteObject) string {
	if value == nil {
		return ""
	}
	if text, err := Decode[string](value.Value); err == nil {
		return text
	}
	text, _, _ := strings.Cut(cmp.Or(value.Description, string(value.Value), string(value.Type)), "\n    at ")
	return text
}
