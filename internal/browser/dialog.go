package browser

import (
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"
)

// Dialog is a confirm() or prompt() that waits for the user.
type Dialog struct {
	Text    string
	Opened  time.Time
	session *Session
	initial string
}

type dialogs struct {
	dialog     *Dialog
	dialogOpen chan struct{} // closed while dialog is set
	alerts     []string
}

// An alert has only one answer, and leaving a page was the step's own wish.
// Anything else is a question, which the harness never answers by itself.
func (c *Context) dialogOpened(s *Session, event page.EventJavascriptDialogOpening) {
	if event.Type == page.DialogTypeAlert || event.Type == page.DialogTypeBeforeunload {
		if event.Type == page.DialogTypeAlert && len(c.alerts) < maxMessages {
			c.alerts = append(c.alerts, event.Message)
		}
		Send(s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		return
	}
	if c.dialog == nil {
		close(c.dialogOpen)
	}
	c.dialog = &Dialog{Text: event.Message, Opened: time.Now(), session: s, initial: event.DefaultPrompt}
}

func (c *Context) dialogClosed() { c.dialog, c.dialogOpen = nil, make(chan struct{}) }

// Blocked reports whether a dialog waits for the user. The context must be locked.
func (c *Context) Blocked() bool { return c.dialog != nil }

// Dialog returns the open dialog, or nil.
func (c *Context) Dialog() (dialog *Dialog) {
	c.View(func() { dialog = c.dialog })
	return dialog
}

// Alerts returns what alert() has said so far.
func (c *Context) Alerts() (alerts []string) {
	c.View(func() { alerts = slices.Clone(c.alerts) })
	return alerts
}

// Answer closes the dialog. A nil text leaves a prompt's own.
func (d *Dialog) Answer(ctx context.Context, accept bool, text *string) error {
	if text == nil {
		text = &d.initial
	}
	p := d.session.page
	return p.act(ctx, func() error {
		if _, err := Call(ctx, d.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: *text}); err != nil {
			return err
		}
		if err := p.context.Until(ctx, func() bool { return p.context.dialog != d }); err != nil {
			return err
		}
		_, err := p.sync(ctx, p.main)
		return err
	})
}

// await waits for a reply from a page, unless a dialog blocks that page.
func await[R any](ctx context.Context, c *Context, reply *Reply[R]) (R, error) {
	var open chan struct{}
	c.View(func() { open = c.dialogOpen })
	return reply.waitUnless(ctx, open)
}

// DialogInTheWay describes a step that the open dialog prevents.
func (c *Context) DialogInTheWay() *Failure {
	text := ""
	if dialog := c.Dialog(); dialog != nil {
		text = dialog.Text
	}
	return Failf("the page is blocked by a dialog that asks %q", text).With(`answer it first, with "the user approves" or "the user declines"`)
}
