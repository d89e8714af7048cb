//go:build !linux

package browser

import "os/exec"

// Only Linux has a batch policy.
func startAsBatch(cmd *exec.Cmd) error { return cmd.Start() }
