package trial

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// Pursuit is a trial as an agent's driver may use it. An error from any method ends the pursuit.
type Pursuit struct {
	// Goal and Inputs are the journey's, with ${…} replaced.
	Goal, Inputs string
	Record       evidence.Pursuit

	t *Trial
	// told are the calls whose answers the agent has seen, and alerts counts the alerts.
	told   map[*call]bool
	alerts int
	// linked are the paths to which the site itself has led.
	linked map[string]bool
	user
}

// Mistake is what an agent did wrong, in words for the agent. Its trial goes on.
type Mistake string

// View is what an agent sees after an action.
type View struct {
	// Page is nil while the browser's own dialog blocks it.
	Page   *browser.Outline
	Tabs   []string
	Tools  []evidence.Tool
	Calls  []evidence.Call // those that have ended since the last view
	Alerts []string
	// Question is what the site asks the user, and Button is one that only the user may press.
	Question, Button string
}

// Pursue lets the run's agent act until it stops. A variable, if named, receives its answer.
func (t *Trial) Pursue(ctx context.Context, inputs, variable string) error {
	if t.shared.Agent == nil {
		return errors.New("the environment has no agent")
	}
	goal, err := t.scope.Text(t.spec.Journey.Goal)
	if err != nil {
		return err
	}
	v, err := t.Visitor(ctx)
	if err != nil {
		return err
	}
	p := &Pursuit{
		Goal: goal, Inputs: inputs, Record: evidence.Pursuit{Step: t.step.Step, Variable: variable},
		t: t, told: map[*call]bool{}, alerts: len(v.Alerts()), linked: map[string]bool{}, user: user{next: t.position + 1},
	}
	t.pursuit = p
	defer func() { t.pursuit, t.record.Pursuits = nil, append(t.record.Pursuits, p.Record) }()
	if err = t.shared.Agent(ctx, p); err == nil {
		err = p.leave(ctx)
	}
	if variable != "" {
		t.scope.Set(variable, strings.TrimSpace(p.Record.Answer))
	}
	if errors.Is(err, errUserStopped) {
		return nil // the user's step has the blame
	}
	return err
}

// Trial returns the arm, client and repeat that are being run.
func (p *Pursuit) Trial() Spec { return p.t.spec }

// Scope holds the trial's secrets.
func (p *Pursuit) Scope() *vars.Scope { return p.t.scope }

// Now is the time since the trial began.
func (p *Pursuit) Now() time.Duration { return p.t.now() }

// Follows is the last planned step that has begun.
func (p *Pursuit) Follows() int { return p.t.spec.Steps[max(p.next, p.reached)-1].Index }

// Perform runs a step of the agent's choosing, then waits for what it set going.
func (p *Pursuit) Perform(ctx context.Context, sentence string, run func(context.Context, *Trial) error) (Mistake, error) {
	t := p.t
	if err := t.closeAccounts(ctx); err != nil {
		return mistake(ctx, t, err)
	}
	approved, err := p.watchApproval(ctx, sentence)
	if err != nil {
		return mistake(ctx, t, err)
	}
	err = run(ctx, t)
	if question := approved(err == nil); question != nil {
		question.Answered, question.Answer, question.By = t.step.Step, evidence.Approved, evidence.ByAgent
		return "", browser.Failf("the agent approved for itself: %q was the user's to answer", t.brief(question.Text))
	}
	if err == nil {
		err = t.settleRequests(ctx, t.shared.Timeout)
	} else if _, failed := errors.AsType[*browser.Failure](err); !failed && t.atTheFence() && ctx.Err() == nil {
		// In a script this is the environment's gap. An agent chose to go there.
		return "that leads away from this site", nil
	}
	return mistake(ctx, t, err)
}

// atTheFence reports whether the last act began a navigation that the allowed origins stopped.
func (t *Trial) atTheFence() bool {
	requests, _ := t.visitor.Requests()
	return slices.ContainsFunc(requests, func(r browser.Request) bool { return r.Type == "Document" && r.Blocked && r.Started.After(t.lastAct) })
}

// mistake tells a step that failed, which is news for the agent, from a trial that cannot go on.
func mistake(ctx context.Context, t *Trial, err error) (Mistake, error) {
	if failure, failed := errors.AsType[*browser.Failure](err); failed && ctx.Err() == nil && t.broken() == nil {
		return Mistake(strings.Join(append([]string{failure.Error()}, failure.Details...), "\n")), nil
	}
	return "", err
}

// MayOpen says why an agent may not go to an address, or nothing if it may.
func (p *Pursuit) MayOpen(address string) Mistake {
	t := p.t
	target, err := t.resolve(address)
	reach := browser.Options{BaseURL: t.site.Origin, Origins: t.shared.Environment.Origins}
	if err != nil || browser.Origin(target) == "" || !strings.HasPrefix(target, "http") || !reach.Allows(target) {
		return Mistake(fmt.Sprintf("%q is not an address of this site", address))
	}
	// The browser carries the hooks' headers, so their addresses would answer it too.
	var hooks []config.Hook
	for _, oracle := range t.deployment.Oracles {
		hooks = append(hooks, oracle.Hook)
	}
	actions := slices.Clone(t.deployment.Reset)
	for _, fixture := range t.spec.Fixtures {
		actions = append(actions, fixture.Load...)
	}
	for _, action := range actions {
		hooks = append(hooks, action.Hook)
	}
	for _, hook := range hooks {
		if hook.HTTP == nil {
			continue
		}
		if own, err := t.site.URL(t.scope, hook.HTTP.URL); err == nil && place(own.String()) == place(target) && !p.linked[place(target)] {
			return Mistake(fmt.Sprintf("%q is not a page of this site", address))
		}
	}
	return ""
}

// place is an address without the differences that servers tend to ignore.
func place(address string) string {
	parsed, err := url.Parse(strings.ReplaceAll(address, `\`, "/"))
	if err != nil {
		return address
	}
	return browser.Origin(address) + strings.ToLower(path.Clean("/"+parsed.Path))
}

// Look returns what there is to see now. Only the after arm sees tools.
func (p *Pursuit) Look(ctx context.Context) (view View, err error) {
	t := p.t
	if err := t.aside(func() error { return p.notice(ctx) }); err != nil {
		return view, err
	}
	if p.button != "" {
		view.Button = p.button
	} else if p.asked != nil {
		view.Question = p.asked.text
	}
	for _, c := range t.calls {
		if !p.told[c] && !c.Pending() && c.begun.At >= t.step.At {
			p.told[c], view.Calls = true, append(view.Calls, c.record())
		}
	}
	v := t.visitor
	view.Alerts = v.Alerts()[p.alerts:]
	p.alerts += len(view.Alerts)
	if v.Dialog() != nil {
		return view, nil
	}
	limited, cancel := t.limited(ctx)
	defer cancel()
	outline, err := v.Page().Outline(limited)
	if v.Dialog() != nil {
		return p.Look(ctx)
	} else if err != nil {
		return view, err
	}
	view.Page, p.linked[place(outline.URL)] = &outline, true
	if base, err := url.Parse(outline.URL); err == nil {
		for _, entry := range outline.Entries {
			if link, err := base.Parse(entry.Href); err == nil {
				p.linked[place(link.String())] = true
			}
		}
	}
	if tabs := v.Pages(); len(tabs) > 1 {
		for _, tab := range tabs {
			title, _ := tab.Title(limited)
			view.Tabs = append(view.Tabs, title)
		}
	}
	view.Tools, err = p.tools(limited)
	return view, err
}

func (p *Pursuit) tools(ctx context.Context) (tools []evidence.Tool, err error) {
	t := p.t
	if t.spec.Arm != evidence.After || t.visitor.Page().Unreachable() || !t.visitor.hasPage() {
		return nil, nil
	}
	offered, err := t.visitor.List(ctx)
	// A client without WebMCP shows at the start, and is what a fallback journey asks for.
	expected := p.Record.Task != "" || slices.Contains(t.spec.Journey.Tags, "@fallback")
	if errors.Is(err, browser.ErrNavigated) || errors.Is(err, ErrUnsupported) && expected {
		return nil, nil
	}
	for _, tool := range offered {
		tools = append(tools, tool.Tool)
	}
	return tools, err
}
