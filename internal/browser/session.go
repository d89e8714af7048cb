package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	rod "github.com/go-rod/rod/lib/cdp"
)

type transport interface {
	rod.WebSocketable
	close()
}

// ordered lets commands be sent in a known order without waiting for replies:
// a caller takes the turn, and sending gives it up.
type ordered struct {
	transport
	turn sync.Mutex
}

func (o *ordered) Send(message []byte) error {
	defer o.turn.Unlock()
	return o.transport.Send(message)
}

// Session is the channel to one target: the browser, a tab, a frame in another
// process, or a worker.
type Session struct {
	id      string
	kind    string
	browser *Browser
	context *Context
	page    *Page // nil for service workers and shared workers
	life    context.Context
	end     context.CancelCauseFunc
	setup   []*Reply[cdp.Empty]
	// fastForwarded is set when the page's clock has run as far ahead as we asked.
	fastForwarded bool
}

// Reply is the answer to a command that has been sent.
type Reply[R any] struct {
	method string
	done   chan struct{}
	raw    []byte
	err    error
}

// Send sends a command and returns at once. Event handlers may call it.
func Send[P, R any](s *Session, command cdp.Command[P, R], params P) *Reply[R] {
	reply := &Reply[R]{method: command.Method, done: make(chan struct{})}
	encoded, err := jsonv2.Marshal(params, jsonv2.AllowInvalidUTF8(true))
	if err != nil {
		reply.err = err
		close(reply.done)
		return reply
	}
	b := s.browser
	b.wire.turn.Lock()
	go func() {
		defer close(reply.done)
		reply.raw, reply.err = b.client.Call(s.life, s.id, command.Method, json.RawMessage(encoded))
		if reply.err != nil && !isRefusal(reply.err) {
			if reply.err = context.Cause(s.life); reply.err == nil {
				reply.err = ErrBrowserGone
			}
		}
		// Whoever reads the reply must see the effect of every event sent before it.
		select {
		case b.caughtUp <- struct{}{}:
		case <-b.root.life.Done():
		}
	}()
	return reply
}

// Call sends a command and waits for its reply.
func Call[P, R any](ctx context.Context, s *Session, command cdp.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Wait returns the reply.
func (r *Reply[R]) Wait(ctx context.Context) (R, error) { return r.waitUnless(ctx, nil) }

// errDialog means that the page cannot answer, because a native dialog blocks it.
var errDialog = errors.New("a dialog is open")

func (r *Reply[R]) waitUnless(ctx context.Context, dialog <-chan struct{}) (result R, err error) {
	select {
	case <-r.done:
	case <-dialog:
		return result, errDialog
	case <-ctx.Done():
		return result, ctx.Err()
	}
	if r.err != nil {
		return result, fmt.Errorf("%s: %w", r.method, r.err)
	}
	return Decode[R](r.raw)
}

func (r *Reply[R]) arrived() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Decode reads a reply or an event. Pages can put lone surrogates in either.
func Decode[T any](raw []byte) (value T, err error) {
	err = jsonv2.Unmarshal(raw, &value, jsonv2.AllowInvalidUTF8(true))
	return value, err
}

// isRefusal reports whether the browser answered a command with an error.
func isRefusal(err error) bool {
	_, ok := Refusal(err)
	return ok
}

// Refusal returns the browser's words if it refused a command.
func Refusal(err error) (string, bool) {
	if refusal, ok := errors.AsType[*rod.Error](err); ok {
		return refusal.Message, true
	}
	return "", false
}

// ignoring sends a command whose result does not matter.
func ignoring[P, R any](s *Session, command cdp.Command[P, R], params P) *Reply[cdp.Empty] {
	return Send(s, cdp.Command[P, cdp.Empty](command), params)
}
