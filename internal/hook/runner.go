// Package hook reaches an application's state outside the browser, by HTTP, SQL
// or a command, and starts the application where an environment asks for it.
package hook

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

const (
	defaultTimeout = 30 * time.Second
	maxAnswer      = 256 << 20 // bytes, over all pages
	maxBuildID     = 200       // bytes
	maxExcerpt     = 300       // characters
)

// Runner runs hooks, and keeps their connections open between trials. It is
// safe for concurrent use. Its errors hold no secrets, and are never diag
// errors: a hook that breaks leaves a run inconclusive, not invalid.
type Runner struct {
	transport *http.Transport
	limit     int

	mu    sync.Mutex
	pools map[poolKey]*sql.DB
}

// NewRunner returns a runner, which must be closed.
func NewRunner() *Runner {
	return &Runner{transport: newTransport(), limit: maxAnswer, pools: map[poolKey]*sql.DB{}}
}

// Close closes the runner's connections.
func (r *Runner) Close() {
	r.transport.CloseIdleConnections()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pool := range r.pools {
		_ = pool.Close()
	}
	clear(r.pools)
}

// call is the setting in which hooks run: one arm, and one trial's values.
type call struct {
	*Runner
	deployment *config.Deployment
	scope      *vars.Scope
}

// purpose says what is wanted of a hook.
type purpose int

const (
	toChange  purpose = iota // its answer does not matter
	toCapture                // it changes state, and its answer is read
	toRead                   // it must change nothing
)

// Reset runs the deployment's reset, if it has one. Captured values go into scope.
func (r *Runner) Reset(ctx context.Context, deployment *config.Deployment, scope *vars.Scope) error {
	return call{r, deployment, scope}.act(ctx, "reset", deployment.Reset)
}

// Load puts a fixture's data into scope, then runs its hooks, which may capture
// more. The fixture's storage is left to the caller, who has the browser.
func (r *Runner) Load(ctx context.Context, deployment *config.Deployment, scope *vars.Scope, fixture *config.Fixture) error {
	c, subject := call{r, deployment, scope}, fmt.Sprintf("fixture %q", fixture.Name)
	for _, datum := range fixture.Data {
		value, err := datum.Expand(scope)
		if err != nil {
			return c.failure(ctx, subject, diag.Pos{File: fixture.File}, err)
		}
		scope.Set(datum.Name, value)
	}
	return c.act(ctx, subject, fixture.Load)
}

// Read returns an oracle's records as compact JSON, with numbers as the application wrote them.
func (r *Runner) Read(ctx context.Context, deployment *config.Deployment, scope *vars.Scope, name string) ([]json.RawMessage, error) {
	oracle := deployment.Oracles[name]
	if oracle == nil || oracle.Page != nil {
		return nil, fmt.Errorf("there is no HTTP, SQL or command oracle called %q", name)
	}
	c, records := call{r, deployment, scope}, []json.RawMessage{}
	err := c.timed(ctx, fmt.Sprintf("oracle %q", name), &oracle.Hook, func(ctx context.Context) (err error) {
		if oracle.HTTP != nil {
			records, err = c.readPages(ctx, oracle)
			return err
		}
		answer, err := c.run(ctx, &oracle.Hook, toRead)
		if err != nil {
			return err
		}
		documents, err := c.documents(answer)
		if err == nil {
			err = c.checkNotError(oracle.Select, documents)
		}
		if err == nil {
			records, err = selectRecords(oracle.Select, documents)
		}
		if err == nil && oracle.SQL == nil && len(documents) == 1 {
			if field := furtherPagesField(oracle.Select, documents[0], len(records)); field != "" {
				return fmt.Errorf("the answer has further pages (see its field %q), where a change would go unseen; have the command print every record, or only the list", field)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Builds returns each arm's build id, which is empty where the environment names none.
func (r *Runner) Builds(ctx context.Context, environment *config.Environment, vault *secret.Vault) (map[evidence.Arm]string, error) {
	after, err := r.Build(ctx, environment.Deployment(evidence.After), config.RunScope(vault))
	before := after
	if err == nil && environment.ArmsDiffer() {
		before, err = r.Build(ctx, environment.Deployment(evidence.Before), config.RunScope(vault))
	}
	return map[evidence.Arm]string{evidence.Before: before, evidence.After: after}, err
}

// Build returns one deployment's build id.
func (r *Runner) Build(ctx context.Context, deployment *config.Deployment, scope *vars.Scope) (id string, err error) {
	c, build := call{r, deployment, scope}, deployment.Build
	if build == nil {
		return "", nil
	}
	err = c.timed(ctx, "build", &build.Hook, func(ctx context.Context) error {
		if build.Text != "" {
			id, err = scope.Text(build.Text)
			return err
		}
		answer, err := c.run(ctx, &build.Hook, toRead)
		if err != nil {
			return err
		}
		switch text := strings.TrimSpace(strings.TrimPrefix(string(answer), byteOrderMark)); {
		case build.Select != nil:
			id, err = c.pick(build.Select, answer)
		case build.SQL != nil:
			id, err = c.pick(everyCell(), answer)
		case json.Valid([]byte(text)):
			id = plainText([]byte(text))
		default:
			id = text
		}
		if id = strings.TrimSpace(id); err == nil && (id == "" || len(id) > maxBuildID || strings.Contains(id, "\n") || strings.ContainsAny(id[:1], "<{[")) {
			return fmt.Errorf("expected one short line, got %s; `select` picks the id from JSON", c.excerpt(answer))
		}
		return err
	})
	return strings.TrimSpace(id), err
}

func (c call) act(ctx context.Context, subject string, actions []config.Action) error {
	for _, action := range actions {
		err := c.timed(ctx, subject, &action.Hook, func(ctx context.Context) error {
			why := toChange
			if len(action.Capture) > 0 {
				why = toCapture
			}
			answer, err := c.run(ctx, &action.Hook, why)
			if err != nil {
				return err
			}
			for _, name := range slices.Sorted(maps.Keys(action.Capture)) {
				value, err := c.pick(action.Capture[name], answer)
				if err != nil {
					return fmt.Errorf("capture %q: %w", name, err)
				}
				c.scope.Set(name, value)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c call) run(ctx context.Context, hook *config.Hook, why purpose) ([]byte, error) {
	switch {
	case hook.SQL != nil:
		return c.runSQL(ctx, hook.SQL, why)
	case hook.HTTP != nil:
		return c.runHTTP(ctx, hook.HTTP)
	}
	return c.runCommand(ctx, hook.Command)
}

func (c call) timed(ctx context.Context, subject string, hook *config.Hook, work func(context.Context) error) error {
	timeout := cmp.Or(hook.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := work(limited)
	if err == nil {
		return nil
	}
	if ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("not done after %s, the hook's timeout: %w", timeout, err)
	}
	return c.failure(ctx, subject, hook.Pos, err)
}

// hookError keeps only redacted text, and whether the caller's context had ended.
type hookError struct {
	message string
	ended   error
}

func (e *hookError) Error() string { return e.message }
func (e *hookError) Unwrap() error { return e.ended }

func (c call) failure(ctx context.Context, subject string, pos diag.Pos, err error) error {
	return &hookError{c.scope.Vault().Redact(fmt.Sprintf("%s (%s): %v", subject, pos, err)), ctx.Err()}
}

var errTooLarge = errors.New("the answer is larger than 256 MB; narrow what the hook asks for")

// excerpt redacts before it clips: half a secret would not be recognised later.
func (c call) excerpt(answer []byte) string {
	const searched = 1 << 20
	text := strings.Join(strings.Fields(c.scope.Vault().Redact(string(answer[:min(len(answer), searched)]))), " ")
	if text == "" {
		return "an empty answer"
	}
	return diag.Clip(strings.ToValidUTF8(text, "\uFFFD"), maxExcerpt)
}
