//go:build real

package run_test

import (
	"os"
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/sitetest"
)

func TestPolyfill(t *testing.T) {
	polyfill, err := os.ReadFile("../../node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js")
	if err != nil {
		t.Fatalf("%v: run npm ci", err)
	}
	suite, err := os.ReadFile("testdata/polyfill.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, trial := range sitetest.Parse(t, string(suite)+"-- polyfill.js --\n"+string(polyfill)).Check().Trials {
		if trial.WebMCPDisabled {
			t.Error("a trial with a polyfill would count as a fallback")
		}
		for _, call := range trial.Calls {
			if call.Origin != evidence.Polyfill {
				t.Errorf("tool %q is recorded as %s", call.Tool, call.Origin)
			}
		}
	}
}
