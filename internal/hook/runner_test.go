package hook

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "as-program" {
		program(os.Args[2], os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig runs hooks written as users write them.
type rig struct {
	*Runner
	ctx   context.Context
	base  string
	dir   string
	extra string // more of the environment file
	scope *vars.Scope
}

func newRig(t testing.TB, site http.HandlerFunc) *rig {
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	r := &rig{Runner: NewRunner(), ctx: t.Context(), base: server.URL, dir: t.TempDir(), scope: vars.NewScope(secret.New(), "t1")}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) environment(text string) *config.Environment {
	return must(config.Project{FS: config.Disk, Dir: r.dir}.ParseEnvironment("e.yaml", text+"\nauthorization: qa\nbase_url: "+r.base+"\n"+r.extra))
}

func (r *rig) deployment(text string) *config.Deployment {
	return r.environment(text).Deployment(evidence.After)
}

// outcome puts a result or an error into one string that tables can compare.
func outcome(result any, err error) string {
	if diag.All(err) != nil {
		return "a hook's error would be taken for invalid input"
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprintf("%s", result)
}

func (r *rig) read(oracle string) string {
	return outcome(r.Read(r.ctx, r.deployment("oracles: {o: {"+oracle+"}}"), r.scope, "o"))
}

func (r *rig) reset(hooks string) string {
	return outcome("done", r.Reset(r.ctx, r.deployment("reset: "+hooks), r.scope))
}

func (r *rig) build(build string) string {
	return outcome(r.Build(r.ctx, r.deployment("build: "+build), r.scope))
}

// expect compares outcomes; of an error, want gives any part.
func expect(t testing.TB, got, want string) {
	t.Helper()
	part, wantError := strings.CutPrefix(want, "error: ")
	if got != want && (!wantError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBuild(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) { fmt.Fprintln(w, request.FormValue("say")) })
	for build, want := range map[string]string{
		`1.10`:                                    "1.10",
		`{http: "/?say=abc123"}`:                  "abc123",
		`{http: '/?say="v2"'}`:                    "v2",
		`{http: "/?say="}`:                        "error: an empty answer",
		`{http: "/?say=<html>"}`:                  "error: one short line",
		`{http: '/?say={"v":1}'}`:                 "error: `select`",
		`{http: '/?say={"v":1.10}', select: $.v}`: "1.10",
	} {
		expect(t, r.build(build), want)
	}
	environment := r.environment("build: {http: '/?say=new'}\narms: {before: {build: old}}")
	expect(t, outcome(r.Builds(r.ctx, environment, secret.New())), "map[after:new before:old]")
}
