//go:build unix

package hook

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the command its own process group, so that its children can be stopped with it.
func isolate(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func signalGroup(leader *os.Process, signal syscall.Signal) error {
	err := syscall.Kill(-leader.Pid, signal)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

func terminateGroup(leader *os.Process) error { return signalGroup(leader, syscall.SIGTERM) }

func killGroup(leader *os.Process) error { return signalGroup(leader, syscall.SIGKILL) }
