package trial

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// stillLoggedIn is how long a reused login has to show that it holds.
const stillLoggedIn = 500 * time.Millisecond

// session is what a login left in the browser, and the page on which it ended.
type session struct {
	stored browser.Stored
	url    string
}

// sessions holds logins for later trials. A nil one did not survive a reset, and is not tried again.
type sessions struct {
	mu    sync.Mutex
	known map[string]*session
}

func (s *sessions) get(key string) (saved *session, tried bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved, tried = s.known[key]
	return saved, tried
}

func (s *sessions) put(key string, saved *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]*session{}
	}
	s.known[key] = saved
}

// closingAssertions returns the assertions with which a login ends.
func closingAssertions(login []Step) []Step {
	i := len(login)
	for i > 0 && login[i-1].Kind == evidence.Assertion {
		i--
	}
	return login[i:]
}

// reusable reports whether a login may serve a later trial: trials must take
// turns on one backend, the login must not depend on the trial's own values,
// and it must end in an assertion by which we can tell that it still holds.
func (t *Trial) reusable(identity *config.Identity, login []Step) bool {
	ofThisTrial := func(step Step) bool {
		refs, _ := vars.References(step.Text)
		return slices.ContainsFunc(refs, func(ref vars.Ref) bool { return ref.Kind == vars.Trial || ref.Kind == vars.Named })
	}
	return identity.Reuse && t.shared.Environment.Isolation != evidence.IsolationPerTrial &&
		len(closingAssertions(login)) > 0 && !slices.ContainsFunc(login, ofThisTrial)
}

func (t *Trial) logIn(ctx context.Context, v *visitor) error {
	login := t.shared.Logins[v.name]
	if len(login) == 0 {
		return nil
	}
	running := t.step
	t.preparing, t.step = true, &evidence.Step{Step: running.Step}
	defer func() { t.preparing, t.step, v.loggedIn = false, running, time.Now() }()

	key := strings.Join([]string{v.name, t.spec.Client.Name, t.site.Origin}, " ")
	saved, tried := t.shared.sessions.get(key)
	if saved != nil {
		if t.resume(ctx, v, saved, closingAssertions(login)) == nil {
			v.keep(saved.stored)
			return nil
		}
		t.shared.sessions.put(key, nil)
		if err := t.startOver(ctx, v, saved.stored); err != nil {
			return err
		}
	}
	for _, step := range login {
		if err := t.perform(ctx, step); err != nil {
			return inLogin(err, v.name, step)
		}
	}
	limited, cancel := t.limited(ctx)
	defer cancel()
	stored, whole, err := v.Stored(limited)
	if err != nil {
		return nil //nolint:nilerr // the login holds; it only cannot be copied
	}
	t.shared.Vault.Add(tokensIn(stored)...)
	if v.keep(stored); whole && !tried && t.reusable(t.shared.Environment.Identities[v.name], login) {
		t.shared.sessions.put(key, &session{stored, v.Page().URL()})
	}
	return nil
}

// tokensIn returns what a login left that grants access. Its other values may be
// ordinary words and ids, which redaction would take out of the evidence.
func tokensIn(stored browser.Stored) (tokens []string) {
	add := func(name, value string, private bool) {
		named := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if private || slices.ContainsFunc([]string{"token", "sess", "jwt", "sid", "secret"}, named) {
			tokens = append(tokens, strings.Trim(value, `"`))
		}
	}
	for _, cookie := range stored.Cookies {
		add(cookie.Name, cookie.Value, cookie.HTTPOnly)
	}
	for _, items := range []map[string]string{stored.Local, stored.Session} {
		for key, value := range items {
			add(key, value, false)
		}
	}
	return tokens
}

func (v *visitor) keep(stored browser.Stored) {
	v.credentials.Storage = config.Items{Local: stored.Local, Session: stored.Session}
}

func (t *Trial) resume(ctx context.Context, v *visitor, saved *session, checks []Step) error {
	if err := errors.Join(t.store(ctx, v, saved.stored), t.GoTo(ctx, saved.url)); err != nil {
		return err
	}
	for _, check := range checks {
		if err := t.assert(ctx, check, stillLoggedIn); err != nil {
			return err
		}
	}
	return nil
}

// startOver removes a login that no longer holds.
func (t *Trial) startOver(ctx context.Context, v *visitor, stale browser.Stored) error {
	limited, cancel := t.limited(ctx)
	defer cancel()
	if err := v.Forget(limited, slices.Collect(maps.Keys(stale.Local)), slices.Collect(maps.Keys(stale.Session))); err != nil {
		return err
	}
	return t.store(ctx, v, t.stored(v.credentials))
}

func inLogin(err error, name string, step Step) error {
	where := fmt.Sprintf("while logging in as %q, at: %s", name, step.Text)
	if failure, ok := errors.AsType[*browser.Failure](err); ok {
		return browser.Failf("%s", failure.Message).With(where).With(failure.Details...)
	}
	return fmt.Errorf("%w (%s)", err, where)
}
