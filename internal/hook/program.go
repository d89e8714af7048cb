package hook

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"github.com/journeyproof/journeyproof/internal/vars"
)

// Program is a command that, unlike a hook's, gets only the variables in Env.
type Program struct {
	Argv, Env  []string
	Dir, Stdin string
}

// Run runs the program until it exits or ctx ends, then ends whatever it
// started. It returns the last lines that it printed, redacted.
func (p Program) Run(ctx context.Context, scope *vars.Scope) (output string, err error) {
	command := exec.CommandContext(ctx, p.Argv[0], p.Argv[1:]...)
	printed := &recentOutput{}
	command.Dir, command.Env = p.Dir, append([]string{}, p.Env...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(p.Stdin), printed, printed
	command.Cancel, command.WaitDelay = func() error { return killGroup(command.Process) }, pipeGrace
	if err := isolate(command); err != nil {
		return "", err
	}
	if err = command.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if command.Process != nil {
		_ = killGroup(command.Process)
	}
	return call{scope: scope}.lastLines(printed), err
}
