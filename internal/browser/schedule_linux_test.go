package browser

import (
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyTheBrowserIsScheduledAsBatch(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	policy := func(pid int) uint32 {
		attributes, err := unix.SchedGetAttr(pid, 0)
		if err != nil {
			t.Fatal(err)
		}
		return attributes.Policy
	}
	if policy(0) != unix.SCHED_NORMAL {
		t.Skip("a policy that the user chose is left alone")
	}
	child := exec.Command("sleep", "60")
	if err := startAsBatch(child); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	if theirs, ours := policy(child.Process.Pid), policy(0); theirs != unix.SCHED_BATCH || ours != unix.SCHED_NORMAL {
		t.Errorf("the child has policy %d and its parent %d", theirs, ours)
	}
}
