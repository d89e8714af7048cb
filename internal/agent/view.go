package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

// Limits on what one result shows, in characters.
const (
	partSize      = 16_000
	longestLine   = 2_000
	longestAnswer = 16_000
)

// shown is what the agent last saw, which is not sent again while it stays the same.
type shown struct{ page, tools string }

// observe words what there is to see. Secrets are removed first: one that is cut in two cannot be found.
func (s *session) observe(ctx context.Context, part int) (string, error) {
	view, err := s.pursuit.Look(ctx)
	if failure, failed := errors.AsType[*browser.Failure](err); failed && s.pursuit.Record.Task != "" {
		return "The page cannot be read: " + failure.Message, nil
	} else if err != nil {
		return "", err
	}
	s.pursuit.Scope().Vault().Scrub(&view)
	var text strings.Builder
	for _, call := range view.Calls {
		said := cmp.Or(call.Error, string(toolanswer.Payload(call.Output)))
		fmt.Fprintf(&text, "Tool %q %s: %s\n", call.Tool, call.Outcome, diag.Clip(said, longestAnswer))
	}
	for _, alert := range view.Alerts {
		fmt.Fprintf(&text, "An alert said %s\n", pattern.Quote(diag.Clip(alert, longestLine)))
	}
	if view.Question != "" || view.Page == nil {
		fmt.Fprintf(&text, "The site asks the user to confirm: %q\nCall ask_user.\n", diag.Clip(view.Question, longestLine))
	}
	if view.Button != "" {
		fmt.Fprintf(&text, "Only the user may press button %s. When all is ready for that, call ask_user.\n", pattern.Quote(view.Button))
	}
	if view.Page == nil {
		return text.String(), nil
	}
	if view.Tabs != nil {
		fmt.Fprintf(&text, "Open tabs: %q\n", view.Tabs)
	}
	now := shown{pageText(view.Page, part), toolsText(view.Tools)}
	if now.page == s.shown.page {
		text.WriteString("The page is unchanged.\n")
	} else {
		text.WriteString(now.page)
	}
	if now.tools != s.shown.tools {
		text.WriteString(cmp.Or(now.tools, "The page offers no tools now.\n"))
	}
	s.shown = now
	return text.String(), nil
}

func pageText(page *browser.Outline, part int) string {
	parts := []string{""}
	for _, entry := range page.Entries {
		if !entry.Control {
			entry.Name = diag.Clip(entry.Name, partSize)
		}
		entry.Href = diag.Clip(entry.Href, 200)
		line := diag.Clip(entry.String(), partSize) + "\n"
		if last := parts[len(parts)-1]; last != "" && len(last)+len(line) > partSize {
			parts = append(parts, "")
		}
		parts[len(parts)-1] += line
	}
	part = min(max(part, 1), len(parts))
	text := fmt.Sprintf("Page %q at %s\n%s", diag.Clip(page.Title, longestLine), diag.Clip(page.URL, longestLine), parts[part-1])
	if len(parts) > 1 {
		text += fmt.Sprintf("This is part %d of %d; snapshot shows another.\n", part, len(parts))
	}
	if page.Truncated && part == len(parts) {
		text += "The page is longer than can be shown.\n"
	}
	return text
}

func toolsText(tools []evidence.Tool) (text string) {
	for _, tool := range tools {
		hint := ""
		if tool.ReadOnly {
			hint = " (read-only)"
		} else if tool.Consequential {
			hint = " (consequential)"
		}
		text += fmt.Sprintf("tool %q%s: %q input=%s\n", tool.Name, hint,
			diag.Clip(tool.Description, longestLine), diag.Clip(cmp.Or(string(tool.InputSchema), "{}"), longestAnswer))
	}
	if text == "" {
		return ""
	}
	return "The page offers these tools, for call_tool:\n" + text
}
