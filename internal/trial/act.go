package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Act does one thing to the page in use, as the agent.
func (t *Trial) Act(ctx context.Context, do func(context.Context, *browser.Page) error) error {
	if _, err := t.Visitor(ctx); err != nil {
		return err
	}
	return t.act(ctx, evidence.ByAgent, do)
}

func (t *Trial) act(ctx context.Context, by evidence.Actor, do func(context.Context, *browser.Page) error) error {
	if t.probing {
		return errors.New("an assertion must not act")
	}
	if err := t.beforeAct(ctx); err != nil {
		return err
	}
	t.step.Actions++
	t.answered = nil
	t.step.By, t.lastAct, t.fresh, t.isSettled = by, time.Now(), false, false
	if t.offline != nil {
		t.offline.Fired = true
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	return do(ctx, t.visitor.Page())
}

// Open goes to an address.
func (t *Trial) Open(ctx context.Context, address string) error {
	target, err := t.resolve(address)
	if err != nil {
		return err
	}
	if _, err := t.current(ctx); err != nil {
		return err
	}
	return t.act(ctx, evidence.ByAgent, func(ctx context.Context, p *browser.Page) error {
		t.interruptCalls()
		t.arrived = true
		return p.Open(ctx, target)
	})
}

// Reload reloads the page, which is a disturbance if a call or a write is under way.
func (t *Trial) Reload(ctx context.Context) error {
	if err := t.awaitDelayed(ctx); err != nil {
		return err
	}
	return t.Act(ctx, func(ctx context.Context, p *browser.Page) error {
		requests, _ := t.visitor.Requests()
		writing := slices.ContainsFunc(requests, func(r browser.Request) bool { return r.Writes() && r.Ended.IsZero() && r.Status == 0 })
		if t.interruptCalls() || writing {
			t.plan(evidence.ReloadInCall).Fired = true
		}
		t.arrived = true
		return p.Reload(ctx)
	})
}

// Upload gives a file of the project to a field.
func (t *Trial) Upload(ctx context.Context, field browser.Locator, file string) error {
	path, err := filepath.Abs(t.shared.Environment.Project.Path(file))
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return err
	}
	return t.Act(ctx, func(ctx context.Context, p *browser.Page) error { return p.Upload(ctx, field, path) })
}

// SwitchTab continues in the newest tab with a title, waiting for it to open.
func (t *Trial) SwitchTab(ctx context.Context, title string) error {
	return t.Act(ctx, func(context.Context, *browser.Page) error {
		var chosen *browser.Page
		err := t.retry(ctx, t.shared.Timeout, func() error {
			var titles []string
			for _, p := range t.visitor.Pages() {
				// A tab that is still loading has no title to give yet.
				brief, cancel := context.WithTimeout(ctx, time.Second)
				own, _ := p.Title(brief)
				cancel()
				if titles = append(titles, own); fold(own) == fold(title) || shows(own, title) && (chosen == nil || !slices.ContainsFunc(titles, func(s string) bool { return fold(s) == fold(title) })) {
					chosen = p
				}
			}
			if chosen == nil {
				return browser.Failf("no tab has the title %q", title).With(fmt.Sprintf("open tabs: %q", titles))
			}
			return nil
		})
		if err != nil {
			return err
		}
		ctx, cancel := t.limited(ctx)
		defer cancel()
		return chosen.Use(ctx)
	})
}

// Text returns an element's text, or a field's value, once the page has finished changing it.
func (t *Trial) Text(ctx context.Context, locator browser.Locator) (text string, err error) {
	if err := t.settle(ctx); err != nil {
		return "", err
	}
	patience := t.shared.Timeout
	if t.probing {
		patience = 0
	}
	err = t.retry(ctx, patience, func() error {
		seen, err := t.one(ctx, locator)
		if text = strings.TrimSpace(seen.Value); seen.Secret {
			t.shared.Vault.Add(text)
		}
		return err
	})
	return text, err
}

// Evaluate runs an expression in the page.
func (t *Trial) Evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	v, err := t.Visitor(ctx)
	if err != nil {
		return nil, err
	}
	t.fresh, t.isSettled = false, false
	ctx, cancel := t.limited(ctx)
	defer cancel()
	value, err := v.Page().Main().Evaluate(ctx, expression)
	if thrown, ok := errors.AsType[*browser.ScriptError](err); ok {
		return nil, browser.Failf("%v", thrown)
	}
	return value, err
}
