package hook

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// isolate gives the command its own process group. It refuses arguments that
// cmd.exe, which runs every batch file, would read as commands.
func isolate(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	extension := strings.ToLower(filepath.Ext(command.Path))
	if (extension == ".bat" || extension == ".cmd") && strings.ContainsAny(strings.Join(command.Args[1:], ""), "&|<>^%!\"\r\n") {
		return errors.New(`a batch file cannot safely take an argument that holds & | < > ^ % ! or "`)
	}
	return nil
}

// terminateGroup cannot ask politely: Windows has no such signal for console programs.
func terminateGroup(leader *os.Process) error { return killGroup(leader) }

func killGroup(leader *os.Process) error {
	// Once the leader has been waited for, its id may be another process's.
	if err := leader.Signal(syscall.Signal(0)); !errors.Is(err, syscall.EWINDOWS) {
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}
