package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/journeyproof/journeyproof/internal/sitetest"
)

// scriptTB ends what a test's setup started when its script does.
type scriptTB struct {
	testing.TB
	script *testscript.TestScript
}

func (s scriptTB) Cleanup(end func()) { s.script.Defer(end) }

// site DIR serves a folder's files as a sitetest.Site, at $SITE.
func serveSite(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = ts.ReadFile(filepath.Join(args[0], entry.Name()))
	}
	site := sitetest.Serve(scriptTB{script: ts}, files)
	ts.Setenv("SITE", site.URL)
	ts.Setenv("OTHER", site.Other)
}

// await FILE PATTERN waits for a background program to write something.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?s)" + args[1])
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if pattern.Match(text) {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("no %q in:\n%s", args[1], text)
		}
	}
}

// uncomment FILE PATTERN [OLD NEW]… edits as a user would: it uncomments the lines that match, and replaces texts.
func uncomment(ts *testscript.TestScript, _ bool, args []string) {
	text := regexp.MustCompile(`(?m)^# ?(`+args[1]+`)`).ReplaceAllString(ts.ReadFile(args[0]), "$1")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.NewReplacer(args[2:]...).Replace(text)), 0o644))
}
