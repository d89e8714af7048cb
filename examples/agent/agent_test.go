//go:build real

package agent_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/shop"
)

func TestAnAgentOnTheTypeScriptClient(t *testing.T) {
	handler, err := shop.New()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer server.CloseClientConnections()
	t.Setenv("SHOP_URL", server.URL)
	command := func(want int, args ...string) []byte {
		t.Helper()
		var stdout, stderr bytes.Buffer
		app := cli.App{Stdout: &stdout, Stderr: &stderr, Now: time.Now}
		if code := app.Main(t.Context(), args); code != want {
			t.Fatalf("%v exits %d, want %d\n%s%s", args, code, want, &stdout, &stderr)
		}
		return stdout.Bytes()
	}
	for _, c := range []struct {
		boasts string
		code   int
		each   judge.Counts
		args   []string
	}{
		{"", cli.ExitPassed, judge.Counts{Passed: 1}, []string{"--timeout", "20s"}},
		{"yes", cli.ExitFailed, judge.Counts{Failed: 1}, nil},
	} {
		t.Setenv("AGENT_BOASTS", c.boasts)
		out := filepath.Join(t.TempDir(), "bundle")
		var summary judge.Summary
		if err := json.Unmarshal(command(c.code, append([]string{"run", "--json", "--out", out}, c.args...)...), &summary); err != nil || len(summary.Journeys) != 3 {
			t.Fatal(summary, err)
		}
		for _, journey := range summary.Journeys {
			if journey.Arms[evidence.Before] != c.each || journey.Arms[evidence.After] != c.each || journey.Verified() != (c.boasts == "") || journey.Findings != nil {
				t.Errorf("%+v", journey)
			}
		}
		command(cli.ExitPassed, "verify", out)
	}
}
