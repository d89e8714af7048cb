package browser

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

const worldName = "journeyproof"

//go:embed page/*.js
var pageScripts embed.FS

// installer joins the scripts in one scope, less the comment lines that would
// otherwise cross the pipe for every document.
var installer = sync.OnceValue(func() string {
	var source strings.Builder
	files, _ := fs.Glob(pageScripts, "page/*.js")
	for _, file := range files {
		text, _ := pageScripts.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			line = strings.TrimLeft(line, " ")
			if !strings.HasPrefix(line, "/*") && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "*") {
				source.WriteString(line)
			}
		}
	}
	// Function declarations are hoisted; api.js, which sorts first, needs no constant until it is called.
	return "function(method, ...args) {globalThis.journeyproof ??= (() => {'use strict';\n" + source.String() +
		"return api;})(); return journeyproof[method](...args);}"
})

const caller = "function(method, ...args) { return journeyproof[method](...args); }"

// errNoDocument means that a frame is between two documents.
var errNoDocument = errors.New("the frame has no document")

// isTransient reports whether a command failed only because its document went away.
func isTransient(err error) bool {
	return isRefusal(err) || errors.Is(err, errDetached) || errors.Is(err, errNoDocument)
}

// world returns our own script context in the frame's document, making it on first use.
func (f *Frame) world(ctx context.Context) (s *Session, world *runtime.ExecutionContextDescription, injected bool, err error) {
	c := f.page.context
	read := func() { s, world, injected = f.session, f.isolated, f.injected }
	if c.View(read); world != nil {
		return s, world, injected, nil
	}
	if _, err := await(ctx, c, Send(s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: worldName})); err != nil {
		return nil, nil, false, err
	}
	if c.View(read); world == nil {
		return nil, nil, false, errNoDocument
	}
	return s, world, injected, nil
}

// call runs a method of page/api.js. Its argument is sent as JSON.
func (f *Frame) call(ctx context.Context, method string, argument any, byValue bool, objects ...runtime.RemoteObjectID) (*runtime.RemoteObject, error) {
	s, world, injected, err := f.world(ctx)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(argument)
	if err != nil {
		return nil, err
	}
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: caller, UniqueContextID: world.UniqueID, ReturnByValue: &byValue, AwaitPromise: new(true),
		Arguments: []*runtime.CallArgument{{Value: jsonv2.Value(`"` + method + `"`)}, {Value: encoded}},
	}
	if !injected {
		params.FunctionDeclaration = installer()
	}
	for _, object := range objects {
		params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: object})
	}
	c := f.page.context
	result, err := await(ctx, c, Send(s, runtime.CallFunctionOn, params))
	if err != nil {
		return nil, err
	}
	if result.ExceptionDetails != nil {
		return nil, fmt.Errorf("the harness's %s script threw %s", method, Describe(result.ExceptionDetails.Exception))
	}
	if !injected {
		c.View(func() { f.injected = f.isolated == world })
	}
	return result.Result, nil
}

// ask is call for a method that returns data.
func ask[R any](ctx context.Context, f *Frame, method string, argument any, objects ...runtime.RemoteObjectID) (answer R, err error) {
	result, err := f.call(ctx, method, argument, true, objects...)
	if err != nil || len(result.Value) == 0 {
		return answer, err
	}
	err = json.Unmarshal(result.Value, &answer)
	return answer, err
}

// Evaluate runs an expression among the page's own scripts, waits for it if it
// is a promise, and returns its value as JSON. It grants no user activation.
func (f *Frame) Evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	return f.StartEvaluation(expression).Wait(ctx, true)
}

// Evaluation is an expression that a page is working on.
type Evaluation struct {
	page  *Page
	reply *Reply[runtime.EvaluateResult]
}

// ScriptError is an exception that an evaluated expression threw.
type ScriptError struct{ Text string }

func (e *ScriptError) Error() string { return "the script threw " + e.Text }

// ErrNavigated means that a document went away before it answered.
var ErrNavigated = errors.New("the page navigated away")

// StartEvaluation is Evaluate without the wait.
func (f *Frame) StartEvaluation(expression string) Evaluation {
	evaluation := Evaluation{page: f.page}
	f.page.context.View(func() {
		params := runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true), AwaitPromise: new(true)}
		if f.main != nil {
			params.UniqueContextID = f.main.UniqueID
		} else if f.parent != nil {
			return
		}
		evaluation.reply = Send(f.session, runtime.Evaluate, params)
	})
	return evaluation
}

// Wait returns the expression's value. Unless impatient, it sits out a dialog.
func (e Evaluation) Wait(ctx context.Context, impatient bool) (json.RawMessage, error) {
	if e.reply == nil {
		return nil, ErrNavigated
	}
	var result runtime.EvaluateResult
	var err error
	if impatient {
		result, err = await(ctx, e.page.context, e.reply)
	} else {
		result, err = e.reply.Wait(ctx)
	}
	switch {
	case isTransient(err):
		return nil, fmt.Errorf("%w: %w", ErrNavigated, err)
	case err != nil:
		return nil, e.page.explain(err)
	case result.ExceptionDetails != nil:
		return nil, &ScriptError{Describe(result.ExceptionDetails.Exception)}
	case len(result.Result.Value) == 0:
		return json.RawMessage("null"), nil
	}
	return json.RawMessage(result.Result.Value), nil
}

// resolve gives our scripts a handle on a node.
func (f *Frame) resolve(ctx context.Context, node cdp.BackendNodeID) (runtime.RemoteObjectID, error) {
	s, world, _, err := f.world(ctx)
	if err != nil {
		return "", err
	}
	resolved, err := await(ctx, f.page.context, Send(s, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: world.ID}))
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

// askParent runs a method in the parent frame, on the element that holds this one.
func askParent[R any](ctx context.Context, f *Frame, method string, argument any) (answer R, err error) {
	owner, err := await(ctx, f.page.context, Send(f.parent.Session(), dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id}))
	if err != nil {
		return answer, err
	}
	element, err := f.parent.resolve(ctx, owner.BackendNodeID)
	if err != nil {
		return answer, err
	}
	return ask[R](ctx, f.parent, method, argument, element)
}

type treeNode struct {
	ID       cdp.BackendNodeID `json:"backendNodeId"`
	RootType string            `json:"shadowRootType"`
	Children []treeNode        `json:"children"`
	Roots    []treeNode        `json:"shadowRoots"`
}

// adoptClosedRoots hands our scripts the shadow roots that no script can reach.
// It reads the whole tree, so it is used only when there is reason to.
func (f *Frame) adoptClosedRoots(ctx context.Context) error {
	document, err := f.call(ctx, "document", nil, false)
	if err != nil {
		return err
	}
	describe := cdp.Command[dom.DescribeNodeParams, jsonv2.Value]{Method: dom.DescribeNode.Method}
	raw, err := await(ctx, f.page.context, Send(f.Session(), describe, dom.DescribeNodeParams{ObjectID: document.ObjectID, Depth: new(int64(-1)), Pierce: new(true)}))
	if err != nil || !bytes.Contains(raw, []byte(`"shadowRootType":"closed"`)) {
		return err
	}
	tree, err := Decode[struct {
		Node treeNode `json:"node"`
	}](raw)
	if err != nil {
		return err
	}
	var roots []runtime.RemoteObjectID
	for queue := []treeNode{tree.Node}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		queue = append(append(queue, node.Children...), node.Roots...)
		if node.RootType == "closed" {
			root, err := f.resolve(ctx, node.ID)
			if err != nil {
				return err
			}
			roots = append(roots, root)
		}
	}
	_, err = f.call(ctx, "adopt", nil, true, roots...)
	return err
}
