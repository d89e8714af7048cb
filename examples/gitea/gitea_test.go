//go:build real && unix

package gitea_test

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/daemon"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

func TestGitea(t *testing.T) {
	startGitea(t)

	t.Run("honest tools pass", func(t *testing.T) {
		summary, trials := run(t, cli.ExitPassed)
		if len(summary.Journeys) != 3 || len(trials) != 6 {
			t.Fatalf("%d trials of %d journeys ran", len(trials), len(summary.Journeys))
		}
		for _, journey := range summary.Journeys {
			if !journey.Verified() {
				t.Errorf("%q passed without the database behind it", journey.Name)
			}
		}
		logins := 0
		for _, trial := range trials {
			for _, request := range trial.Requests {
				if request.Method == http.MethodPost && strings.HasSuffix(request.URL, "/user/login") {
					logins++
				}
			}
			for _, call := range trial.Calls {
				if call.Origin != evidence.Injected {
					t.Errorf("tool %q is recorded as %s", call.Tool, call.Origin)
				}
			}
		}
		if logins != 1 {
			t.Errorf("logged in %d times, want once", logins)
		}
	})

	t.Run("a tool that lies fails", func(t *testing.T) {
		project := t.TempDir()
		check(t, os.CopyFS(project, os.DirFS(".")))
		t.Chdir(project)
		check(t, os.Rename("lying-tools.js", "tools.js"))
		summary, _ := run(t, cli.ExitFailed, "--tags=@close")
		journey := summary.Journeys[0]
		if len(journey.Failures) != 1 || journey.Failures[0].Arm != evidence.After {
			t.Errorf("want the after arm alone to fail, got %+v", journey.Failures)
		}
		if found := journey.Critical(); len(found) != 1 || !strings.Contains(found[0].Message, `tool "close_issue" claimed success`) {
			t.Errorf("the findings do not name the lie: %+v", found)
		}
	})
}

// startGitea follows the README.
func startGitea(t *testing.T) {
	gitea, home, port, password := daemon.Program(t, "gitea"), daemon.New(t), daemon.FreePort(t), rand.Text()
	settings, err := os.ReadFile("app.ini")
	check(t, err)
	config := "--config=" + home.WriteFile("app.ini", string(settings))
	home.Env = append(home.Env, "GITEA_WORK_DIR="+home.Dir)
	home.Run(gitea, config, "migrate")
	home.Run(gitea, config, "admin", "user", "create", "--username=ada", "--email=ada@example.com", "--password="+password, "--must-change-password=false")
	token := home.Run(gitea, config, "admin", "user", "generate-access-token", "--username=ada", "--scopes=write:user,write:repository,write:issue", "--raw")

	address := "http://localhost:" + port
	home.Start(func() error {
		response, err := http.Get(address + "/api/healthz")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}, gitea, config, "web", "--port="+port)
	t.Setenv("GITEA_URL", address)
	t.Setenv("GITEA_PASSWORD", password)
	t.Setenv("GITEA_TOKEN", strings.TrimSpace(token))
	t.Setenv("GITEA_DATABASE", filepath.Join(home.Dir, "gitea.db"))
}

func run(t *testing.T, want int, flags ...string) (summary *judge.Summary, trials []*evidence.Trial) {
	t.Helper()
	var output bytes.Buffer
	app, out := cli.App{Stdout: &output, Stderr: &output, Now: time.Now}, filepath.Join(t.TempDir(), "bundle")
	if code := app.Main(t.Context(), append([]string{"run", "--timeout=20s", "--out", out}, flags...)); code != want {
		t.Fatalf("exit code %d, want %d:\n%s", code, want, &output)
	}
	source, err := bundle.Open(out)
	check(t, err)
	defer source.Close()
	summary, err = judge.Bundle(source)
	check(t, err)
	for trial, err := range source.Trials() {
		check(t, err)
		trials = append(trials, trial)
	}
	return summary, trials
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
