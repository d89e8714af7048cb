package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/webmcp"
)

// contextTimeout bounds opening a context, which depends on the machine and not on the site.
const contextTimeout = time.Minute

// visitor is one identity's browser context. An anonymous one has no name.
type visitor struct {
	*webmcp.Tools
	name string
	// credentials are what the identity was given, or what its login left in the browser.
	credentials config.Credentials
	// loggedIn is when its login ended.
	loggedIn time.Time
}

type visitors struct {
	all     []*visitor
	visitor *visitor // the one that steps act as
	// storage is what fixtures have put in the browser.
	storage []browser.Stored
	// home is where a visitor starts, and homeOpened when one last went there.
	home       string
	homeOpened time.Duration
}

func (v *visitor) hasPage() bool { return browser.IsPage(v.Page().URL()) }

func (t *Trial) named(name string) *visitor {
	if i := slices.IndexFunc(t.all, func(v *visitor) bool { return v.name == name }); i >= 0 {
		return t.all[i]
	}
	return nil
}

// broken says why one of the trial's contexts can no longer be used, or is nil.
func (t *Trial) broken() error {
	for _, v := range t.all {
		if err := v.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Become continues as an identity, in a context of its own.
func (t *Trial) Become(ctx context.Context, name string) error {
	if v := t.named(name); v != nil {
		t.visitor = v
		return nil
	}
	identity := t.shared.Environment.Identities[name]
	if identity == nil {
		return fmt.Errorf("the environment has no identity %q", name)
	}
	credentials, err := identity.Credentials(t.scope)
	if err != nil {
		return err
	}
	if len(identity.Login) == 0 {
		return t.arrive(ctx, name, credentials)
	}
	return t.behindTheScenes(ctx, func() error { return t.arrive(ctx, name, credentials) })
}

// current returns the visitor that steps act as: an anonymous one, if none was named.
func (t *Trial) current(ctx context.Context) (*visitor, error) {
	if t.visitor == nil {
		if err := t.aside(func() error { return t.arrive(ctx, "", config.Credentials{}) }); err != nil {
			return nil, err
		}
	}
	return t.visitor, nil
}

func (t *Trial) arrive(ctx context.Context, name string, credentials config.Credentials) error {
	tools, err := t.newContext(ctx, credentials.Headers)
	if err != nil {
		return err
	}
	v := &visitor{Tools: tools, name: name, credentials: credentials}
	t.all, t.visitor = append(t.all, v), v
	if err := t.store(ctx, v, t.stored(credentials)); err != nil {
		return err
	}
	if err := t.logIn(ctx, v); err != nil {
		return err
	}
	for _, stored := range t.storage {
		if err := t.store(ctx, v, stored); err != nil {
			return err
		}
	}
	return t.disturb(ctx, v)
}

func (t *Trial) stored(credentials config.Credentials) browser.Stored {
	stored := browser.Stored{Local: credentials.Storage.Local, Session: credentials.Storage.Session}
	for cookie, value := range credentials.Cookies {
		stored.AddCookie(t.site.Origin, cookie, value)
	}
	return stored
}

func (t *Trial) store(ctx context.Context, v *visitor, stored browser.Stored) error {
	ctx, cancel := context.WithTimeout(ctx, contextTimeout)
	defer cancel()
	return v.Store(ctx, stored)
}

func (t *Trial) newContext(ctx context.Context, headers map[string]string) (*webmcp.Tools, error) {
	b, err := t.spec.Browser(ctx)
	if err != nil {
		return nil, err
	}
	environment := t.shared.Environment
	options := browser.Options{
		BaseURL: t.site.Origin, Origins: environment.Origins, Guard: t.shared.Guard, Headers: map[string]string{}, Device: Device(t.spec.Client),
		KeepReceived:  slices.ContainsFunc(t.spec.Steps, func(s Step) bool { return s.Listens }),
		KeepDownloads: slices.ContainsFunc(t.spec.Steps, func(s Step) bool { return s.Downloads }),
	}
	maps.Copy(options.Headers, t.site.Headers)
	maps.Copy(options.Headers, headers)
	ctx, cancel := context.WithTimeout(ctx, contextTimeout)
	defer cancel()
	return webmcp.NewContext(ctx, b, options, webmcp.Options{
		Enabled: t.spec.Client.WebMCP, Polyfills: sources(t.deployment.Polyfill), Injected: sources(t.deployment.Inject),
		TokenFields: environment.Confirmations.TokenFields,
	})
}

func sources(scripts []config.Script) (contents []string) {
	for _, script := range scripts {
		contents = append(contents, script.Content)
	}
	return contents
}

// Device is what a client's browser pretends to run on.
func Device(client config.Client) browser.Device {
	const bytesPerKilobit = 1000 / 8
	throttle := client.Throttle
	return browser.Device{
		Width: client.Viewport.Width, Height: client.Viewport.Height, Mobile: client.Mobile,
		UserAgent: client.UserAgent, Locale: client.Locale, TimeZone: client.TimeZone,
		CPUSlowdown: throttle.CPU, Latency: throttle.Latency,
		Download: float64(throttle.DownloadKbps * bytesPerKilobit), Upload: float64(throttle.UploadKbps * bytesPerKilobit),
	}
}

// resolve turns an address whose ${…} are already replaced into an absolute one.
func (t *Trial) resolve(address string) (string, error) {
	resolved, err := t.site.URL(t.scope, strings.ReplaceAll(address, "${", "$${"))
	if err != nil {
		return "", err
	}
	return resolved.String(), nil
}

// GoTo opens the page on which the journey starts, as set-up and not as an act.
func (t *Trial) GoTo(ctx context.Context, address string) error {
	v, err := t.current(ctx)
	if err != nil {
		return err
	}
	target, err := t.resolve(address)
	if err != nil {
		return err
	}
	if !t.preparing {
		t.home = address
	}
	t.fresh, t.isSettled = false, false
	ctx, cancel := t.limited(ctx)
	defer cancel()
	err = v.Page().Open(ctx, target)
	t.homeOpened, t.arrived = t.now(), true
	return err
}

// Visitor returns the context in use, on a page of the site. One that has
// opened none yet starts where the last did, or else at base_url.
func (t *Trial) Visitor(ctx context.Context) (*webmcp.Tools, error) {
	if t.visitor == nil || (!t.visitor.hasPage() && len(t.visitor.Pages()) == 1) {
		if t.probing {
			return nil, errNotYet
		}
		if err := t.aside(func() error { return t.GoTo(ctx, t.home) }); err != nil {
			return nil, err
		}
	}
	return t.visitor.Tools, nil
}

// blockedOrigins explains a failure that the allow-list may have caused.
func (t *Trial) blockedOrigins() []string {
	var origins []string
	for _, v := range t.all {
		requests, _ := v.Requests()
		for _, request := range requests {
			if origin := browser.Origin(request.URL); request.Blocked && len(origins) < 5 && !slices.Contains(origins, origin) {
				origins = append(origins, origin)
			}
		}
	}
	if origins == nil {
		return nil
	}
	return []string{"requests to " + strings.Join(origins, ", ") + " were blocked; if the page needs them, add them to the environment's origins"}
}
