package cli_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The archive holds a probe, an assessment and an index of the demo shop. It is
// never regenerated: every release must go on opening them.
func TestWhatFormat1StoredStillOpens(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"search_products":  {"report", filepath.Join(dir, "probe"), "--format", "json"},
		"on 2027-01-02":    {"report", filepath.Join(dir, "assessment"), "--format", "html"},
		"3 pages":          {"assess", "--from", filepath.Join(dir, "assessment")},
		"1 valid":          {"index", "audit", filepath.Join(dir, "index")},
		"audited complete": {"index", "report", filepath.Join(dir, "index")},
	} {
		if output, code := runProgram(t, args...); !strings.Contains(output, want) {
			t.Errorf("%s exited %d without %q:\n%.2000s", args, code, want, output)
		}
	}
}
