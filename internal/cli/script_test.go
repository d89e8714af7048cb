package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/journeyproof/journeyproof"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"journeyproof": func() { journeyproof.Main() }})
}

// TestScripts runs testdata/script/*.txtar, each in a folder of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("JOURNEYPROOF_BROWSER", os.Getenv("JOURNEYPROOF_BROWSER"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     exits,
			"isjson":    isJSON,
			"site":      serveSite,
			"await":     await,
			"uncomment": uncomment,
		},
	})
}

// exits CODE PROGRAM ARGS… is exec for a program that must end with that code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS…")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// isjson FILE checks that a file, or stdout, is one JSON value and nothing else.
func isJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: isjson FILE")
	}
	if valid := json.Valid([]byte(ts.ReadFile(args[0]))); valid == negated {
		ts.Fatalf("%s is JSON: %t", args[0], valid)
	}
}
