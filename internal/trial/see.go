package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Look reports what a locator matches now.
func (t *Trial) Look(ctx context.Context, locator browser.Locator) (browser.Sighting, error) {
	v, err := t.Visitor(ctx)
	if err != nil {
		return browser.Sighting{}, err
	}
	ctx, cancel := t.limited(ctx)
	defer cancel()
	return v.Page().Look(ctx, locator)
}

func (t *Trial) one(ctx context.Context, locator browser.Locator) (browser.Sighting, error) {
	seen, err := t.Look(ctx, locator)
	switch {
	case err != nil:
	case seen.Count == 0:
		err = unseen{browser.Failf("found no %v", locator), locator}
	case seen.Count > 1:
		err = browser.Ambiguous(locator, seen)
	}
	return seen, err
}

// See holds when something that the locator matches is visible.
func (t *Trial) See(ctx context.Context, locator browser.Locator) error {
	if seen, err := t.one(ctx, locator); seen.Count < 2 {
		return err
	}
	return nil
}

// DoNotSee holds when nothing that the locator matches is visible on a page that has settled.
func (t *Trial) DoNotSee(ctx context.Context, locator browser.Locator) error {
	if err := t.settle(ctx); err != nil {
		return err
	}
	// In a scope that is not there, anything would be missing.
	if len(locator.Within) > 0 {
		if err := t.See(ctx, browser.Locator{Selector: locator.Within[0], Within: locator.Within[1:]}); err != nil {
			return err
		}
	}
	seen, err := t.Look(ctx, locator)
	switch {
	case err != nil:
		return err
	case seen.Count > 0:
		return browser.Failf("%v is visible", locator).With(seen.Listed...)
	}
	return t.pageLoaded()
}

// pageLoaded is an error on a page from which anything would be missing.
func (t *Trial) pageLoaded() error {
	p, status := t.visitor.Page(), 0
	frame := p.Main()
	t.visitor.View(func() { status = frame.Status() })
	switch {
	case p.Unreachable():
		return fmt.Errorf("%s did not load, so what it lacks proves nothing", p.URL())
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%s answered with status %d, so what it lacks proves nothing", p.URL(), status)
	}
	return nil
}

// HasValue holds when a field holds a value.
func (t *Trial) HasValue(ctx context.Context, field browser.Locator, want string) error {
	seen, err := t.one(ctx, field)
	switch {
	case err != nil || state.Equal(want, seen.Value):
		return err
	case seen.Secret:
		return browser.Failf("%v holds another value", field)
	}
	return browser.Failf("%v holds %q, not %q", field, seen.Value, want)
}

// Is holds when a control is enabled, disabled, checked or unchecked.
func (t *Trial) Is(ctx context.Context, control browser.Locator, want string) error {
	seen, err := t.one(ctx, control)
	if err != nil {
		return err
	}
	actual := map[bool]string{false: "enabled", true: "disabled"}[seen.Disabled]
	if strings.HasSuffix(want, "checked") {
		if seen.Checked == nil {
			return browser.Failf("%v cannot be checked", control)
		}
		actual = map[bool]string{false: "unchecked", true: "checked"}[*seen.Checked]
	}
	if actual != want {
		return browser.Failf("%v is %s", control, actual)
	}
	return nil
}

// URLContains holds when the tab's address includes a text, encoded or not.
func (t *Trial) URLContains(ctx context.Context, part string) error {
	v, err := t.Visitor(ctx)
	if err != nil {
		return err
	}
	address := v.Page().URL()
	if decoded, _ := url.QueryUnescape(address); !strings.Contains(address, part) && !strings.Contains(decoded, part) {
		return browser.Failf("the URL is %s", address)
	}
	return nil
}

// AlertSaid holds once an alert has included a text.
func (t *Trial) AlertSaid(ctx context.Context, text string) error {
	v, err := t.Visitor(ctx)
	if err != nil {
		return err
	}
	alerts := v.Alerts()
	if !slices.ContainsFunc(alerts, func(alert string) bool { return shows(alert, text) }) {
		return browser.Failf("no alert said %q", text).With(fmt.Sprintf("alerts: %q", alerts[:min(5, len(alerts))]))
	}
	return nil
}

// Downloaded holds once a file whose name matches a pattern has arrived with a text in it.
func (t *Trial) Downloaded(ctx context.Context, name, text string) error {
	v, err := t.Visitor(ctx)
	if err != nil {
		return err
	}
	failure := browser.Failf("no file %q was downloaded", name)
	for _, file := range v.Downloads() {
		if matches, _ := path.Match(name, file.Name); !matches && file.Name != name {
			failure.Details = append(failure.Details, fmt.Sprintf("downloaded: %q", file.Name))
			continue
		}
		content, err := os.ReadFile(file.Path)
		if err != nil || strings.Contains(string(content), text) {
			return err
		}
		failure.Message = fmt.Sprintf("file %q was downloaded, but its %d bytes do not include %q", file.Name, len(content), text)
	}
	return failure
}

// Equals holds when a value that was read equals another.
func (t *Trial) Equals(name, want string) error {
	value, err := t.scope.Get(name)
	if err == nil && !state.Equal(want, value) {
		return settled{browser.Failf("%q is %q, not %q", name, t.brief(value), want)}
	}
	return err
}

// Contains holds when a value that was read includes a text.
func (t *Trial) Contains(name, part string) error {
	value, err := t.scope.Get(name)
	if err == nil && !shows(value, part) && (!json.Valid([]byte(value)) || !hasValue([]byte(value), part)) {
		return settled{browser.Failf("%q is %q, which does not include %q", name, t.brief(value), part)}
	}
	return err
}

// brief shortens a value for a message, without cutting a secret in two.
func (t *Trial) brief(value string) string { return state.Brief(t.shared.Vault.Redact(value)) }
