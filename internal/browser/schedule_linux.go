package browser

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// startAsBatch starts a browser whose threads do not interrupt one another for
// every message between them, which saves about a tenth of its work on full
// cores. Its share of the processor stays the same.
func startAsBatch(cmd *exec.Cmd) error {
	// A child takes the policy of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if usual, err := unix.SchedGetAttr(0, 0); err == nil && usual.Policy == unix.SCHED_NORMAL {
		batch := *usual
		batch.Policy = unix.SCHED_BATCH
		if unix.SchedSetAttr(0, &batch, 0) == nil {
			defer unix.SchedSetAttr(0, usual, 0) //nolint:errcheck // it was allowed a moment ago
		}
	}
	return cmd.Start()
}
