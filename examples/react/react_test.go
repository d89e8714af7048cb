//go:build real && unix

package react_test

import (
	"path/filepath"
	"testing"

	"github.com/journeyproof/journeyproof"
	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/daemon"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

func TestRooms(t *testing.T) {
	for environment, origin := range map[string]evidence.ToolOrigin{"local": evidence.Native, "polyfill": evidence.Polyfill} {
		t.Run(environment, func(t *testing.T) {
			t.Setenv("PORT", daemon.FreePort(t))
			out := filepath.Join(t.TempDir(), "bundle")
			journeyproof.Test(t, journeyproof.Options{Env: environment, Flags: []string{"--out", out, "--timeout=20s", "--workers=2"}})

			run, err := bundle.Open(out)
			if err != nil {
				t.Fatal(err)
			}
			defer run.Close()
			for trial, err := range run.Trials() {
				if err != nil {
					t.Fatal(err)
				}
				if called := len(trial.Calls) > 0; called != (trial.Arm == evidence.After) {
					t.Errorf("%s made %d calls in its %s arm", trial.Journey, len(trial.Calls), trial.Arm)
				}
				for _, call := range trial.Calls {
					if call.Origin != origin {
						t.Errorf("tool %q is recorded as %s, not %s", call.Tool, call.Origin, origin)
					}
				}
			}
		})
	}
}
