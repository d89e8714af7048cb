//go:build real

package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	dir := t.TempDir()
	if _, _, err := (Project{Schemas: os.DirFS("../..")}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("actionlint", filepath.Join(dir, workflowFile)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
