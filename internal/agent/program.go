package agent

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/hook"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/trial"
)

// inherited are the only variables that an external agent gets unasked: what a program needs to start.
var inherited = []string{
	"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ",
	"SYSTEMROOT", "PATHEXT", "COMSPEC", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
}

const (
	// usageKey is where in a call's _meta an external agent may say what it has used since its last call.
	usageKey = "journeyproof/usage"
	// exitGrace is how long an agent may tidy up after its trial is over.
	exitGrace   = 2 * time.Second
	largestCall = 1 << 20
)

// program is an external agent, started anew for each pursuit.
type program struct{ hook.Program }

func newProgram(settings *config.Agent, shared *trial.Shared) (*program, error) {
	scope := config.RunScope(shared.Vault)
	argv, err := scope.List(settings.Command)
	if err != nil {
		return nil, err
	}
	p := &program{hook.Program{Argv: argv, Dir: shared.Environment.Deployment(evidence.After).Dir}}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			p.Env = append(p.Env, name+"="+value)
		}
	}
	given, err := scope.Map(settings.Env)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		p.Env = append(p.Env, name+"="+given[name])
	}
	return p, err
}

// drive serves the session's surface to the program until one of them ends.
func (p *program) drive(ctx context.Context, s *session, task string, seed int64) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	token := rand.Text()
	server := &http.Server{Handler: guarded(token, s.handler(ctx)), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	spec, started := s.pursuit.Trial(), p.Program
	own := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %d %s", seed, spec.Journey.ID, spec.Client.Name, spec.Repeat, spec.Arm))
	started.Stdin, started.Env = instructions+"\n"+task, append(slices.Clip(p.Env),
		"JOURNEYPROOF_MCP_URL=http://"+listener.Addr().String()+"/mcp", "JOURNEYPROOF_MCP_TOKEN="+token,
		"JOURNEYPROOF_GOAL="+s.redact(s.pursuit.Goal), fmt.Sprint("JOURNEYPROOF_SEED=", binary.BigEndian.Uint32(own[:])))
	running, stop := context.WithDeadline(ctx, s.deadline)
	defer stop()
	go func() {
		select {
		case <-s.over:
			time.AfterFunc(exitGrace, stop)
		case <-running.Done():
		}
	}()
	output, err := started.Run(running, s.pursuit.Scope())

	s.mu.Lock()
	defer s.mu.Unlock()
	s.pursuit.Record.Output = strings.TrimSpace(strings.ReplaceAll(output, "\n  ", "\n"))
	// Only a clean exit says that the agent gave up. A crash may be its provider's outage.
	if s.endIfLate(); err != nil {
		s.end(fmt.Errorf("the agent %s: %w%s", p.Argv[0], err, output))
	}
	s.end(nil)
	return s.outcome
}

func guarded(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "send Authorization: Bearer $JOURNEYPROOF_MCP_TOKEN", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// handler serves the surface over MCP. Actions run under the trial's context, so
// that a client that hangs up leaves none half done.
func (s *session) handler(ctx context.Context) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "journeyproof", Version: run.Version()}, &mcp.ServerOptions{Instructions: instructions})
	for _, tool := range s.surface.tools() {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				s.mu.Lock()
				defer s.mu.Unlock()
				// No step is around this goroutine to catch a panic.
				defer func() {
					if problem := recover(); problem != nil {
						s.end(fmt.Errorf("the action panicked: %v", problem))
					}
				}()
				if !s.isOver() {
					s.spend(reportedUsage(request.Params.Meta))
				}
				text, failed := s.do(ctx, tool.Name, string(request.Params.Arguments))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}, nil
			})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: largestCall})
}

func reportedUsage(meta mcp.Meta) evidence.Usage {
	var usage struct {
		Input  uint32 `json:"input_tokens"`
		Output uint32 `json:"output_tokens"`
	}
	encoded, _ := json.Marshal(meta[usageKey])
	_ = json.Unmarshal(encoded, &usage)
	return evidence.Usage{Input: int(usage.Input), Output: int(usage.Output)}
}
