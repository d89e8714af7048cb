package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/hook"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/trial"
)

// Setting says where trials take place.
type Setting struct {
	Environment *config.Environment
	// Browser is the binary that the user named, if any.
	Browser string
	Headed  bool
	// Timeout replaces the environment's.
	Timeout time.Duration
}

// Stage is a site and its browsers, ready for trials.
type Stage struct {
	Shared *trial.Shared
	// Record is the start of a bundle, but for its kind, workers and plan.
	Record evidence.Run

	clients    map[string]*client
	builds     map[evidence.Arm]string // as first read
	stopServer func()
}

// client keeps one browser running. Clients that differ only in what they emulate share one.
type client struct {
	config.Client
	*launcher
}

type launcher struct {
	config  browser.Config
	mu      sync.Mutex
	running *browser.Browser
}

// browser returns the running browser, and starts another if it has died.
func (l *launcher) browser(ctx context.Context) (*browser.Browser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running != nil {
		if l.running.Alive() {
			return l.running, nil
		}
		l.running.Close()
	}
	var err error
	l.running, err = browser.Launch(ctx, l.config)
	return l.running, err
}

// Open resolves the environment, and starts its servers and the named clients.
// uses are the ${…} of the steps and fixtures. The caller must Close the stage.
func Open(ctx context.Context, setting Setting, clients []string, uses []config.Use) (*Stage, error) {
	environment, vault := setting.Environment, secret.New()
	if err := environment.Resolve(vault, uses...); err != nil {
		return nil, err
	}
	s := &Stage{
		Shared:  &trial.Shared{Environment: environment, Vault: vault, Timeout: cmp.Or(setting.Timeout, environment.Timeout)},
		Record:  evidence.Run{Format: evidence.Format, Version: Version(), StartedAt: time.Now().UTC(), Clients: make([]evidence.Client, len(clients))},
		clients: map[string]*client{}, stopServer: func() {},
	}
	if err := s.chooseBrowsers(setting, clients); err != nil {
		return nil, err
	}
	s.Shared.Hooks = hook.NewRunner()
	var group errgroup.Group
	for i, name := range clients {
		group.Go(func() (err error) {
			s.Record.Clients[i], err = s.clients[name].start(ctx)
			return err
		})
	}
	if err := cmp.Or(s.reachSite(ctx), group.Wait()); err != nil {
		s.Close()
		return nil, redacted(vault, err)
	}
	return s, nil
}

func redacted(vault *secret.Vault, err error) error {
	if text := vault.Redact(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func (s *Stage) chooseBrowsers(setting Setting, names []string) error {
	launchers := map[string]*launcher{}
	for _, name := range names {
		defined, err := setting.Environment.Client(name)
		if err != nil {
			return err
		}
		launch := browser.Config{Endpoint: defined.Endpoint, Flags: defined.Flags, WebMCP: defined.WebMCP, Headed: setting.Headed}
		if launch.Endpoint == "" {
			if launch.Binary, err = browser.Find(cmp.Or(defined.Binary, setting.Browser), setting.Headed); err != nil {
				return err
			}
		}
		key := fmt.Sprintf("%#v", launch)
		if launchers[key] == nil {
			launchers[key] = &launcher{config: launch}
		}
		s.clients[name] = &client{defined, launchers[key]}
	}
	return nil
}

func (c *client) start(ctx context.Context) (evidence.Client, error) {
	b, err := c.browser(ctx)
	if err != nil {
		return evidence.Client{}, err
	}
	how := "enabled by --enable-features=WebMCP"
	if c.Endpoint != "" {
		how = "as the remote browser has it"
	} else if !c.WebMCP {
		how = "disabled by --disable-features=WebMCP"
	}
	return evidence.Client{
		Name: c.Name, Binary: c.config.Binary, Remote: c.Endpoint != "", Product: b.Product, Flags: b.Flags, WebMCP: how,
		Viewport: c.Viewport.String(), Mobile: c.Mobile, Locale: c.Locale, TimeZone: c.TimeZone, Throttle: c.Throttle.String(),
	}, nil
}

func (s *Stage) reachSite(ctx context.Context) (err error) {
	shared := s.Shared
	if s.stopServer, err = shared.Hooks.Serve(ctx, shared.Environment, shared.Vault); err != nil {
		return err
	}
	if s.builds, err = shared.Hooks.Builds(ctx, shared.Environment, shared.Vault); err != nil {
		return err
	}
	s.Record.Environment, err = shared.Environment.Evidence(shared.Vault, s.builds)
	s.Record.Environment.Served = shared.Environment.Deployment(evidence.After).Serve != nil
	shared.Oracles = s.Record.Environment.Oracles
	return err
}

// buildChange reads the builds again, and returns nil if they are as they were.
func (s *Stage) buildChange(ctx context.Context) *evidence.BuildChange {
	// The trials that an interrupted run finished are evidence too, but nobody wants to wait long.
	const grace = 3 * time.Second
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	builds, err := s.Shared.Hooks.Builds(reading, s.Shared.Environment, s.Shared.Vault)
	if err != nil {
		return &evidence.BuildChange{Error: err.Error()}
	}
	for _, arm := range []evidence.Arm{evidence.After, evidence.Before} {
		if builds[arm] != s.builds[arm] {
			return &evidence.BuildChange{Arm: arm, From: s.builds[arm], To: builds[arm]}
		}
	}
	return nil
}

// Begin starts a trial in one of the stage's clients.
func (s *Stage) Begin(ctx context.Context, clientName string, spec trial.Spec) *trial.Trial {
	c := s.clients[clientName]
	spec.Client, spec.Browser = c.Client, c.browser
	return trial.Begin(ctx, s.Shared, spec)
}

// Close ends the browsers and servers.
func (s *Stage) Close() {
	var closing sync.WaitGroup
	for _, c := range s.clients {
		if c.running != nil {
			closing.Go(c.running.Close)
		}
	}
	s.stopServer()
	s.Shared.Hooks.Close()
	closing.Wait()
}
