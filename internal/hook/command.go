package hook

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
)

// pipeGrace is how long to wait for output from children that outlive their command.
const pipeGrace = time.Second

func (c call) command(ctx context.Context, argv config.Command) (*exec.Cmd, error) {
	arguments, err := c.scope.List(argv)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	command.Dir = c.deployment.Dir
	command.Cancel = func() error { return killGroup(command.Process) }
	command.WaitDelay = pipeGrace
	return command, isolate(command)
}

func (c call) runCommand(ctx context.Context, argv config.Command) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command, err := c.command(ctx, argv)
	if err != nil {
		return nil, err
	}
	site, err := c.deployment.Site(c.scope)
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Environ(), "JOURNEYPROOF_TRIAL="+c.scope.Trial(), "JOURNEYPROOF_BASE_URL="+site.BaseURL.String())
	stdout, stderr := &boundedOutput{limit: c.limit, overflow: stop}, &recentOutput{}
	command.Stdout, command.Stderr = stdout, stderr
	err = command.Run()
	switch {
	case errors.Is(context.Cause(ctx), errTooLarge):
		return nil, errTooLarge
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // it left something running on purpose
		return stdout.data, nil
	}
	if len(stderr.data) == 0 {
		_, _ = stderr.Write(stdout.data)
	}
	return nil, fmt.Errorf("%s: %w%s", argv[0], err, c.lastLines(stderr))
}

// boundedOutput keeps everything, up to a limit.
type boundedOutput struct {
	data     []byte
	limit    int
	overflow context.CancelCauseFunc
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > b.limit {
		b.overflow(errTooLarge)
		return 0, errTooLarge
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// recentOutput keeps far more than is shown, so that a secret in what is shown is whole.
type recentOutput struct {
	mu   sync.Mutex
	data []byte
}

func (r *recentOutput) Write(data []byte) (int, error) {
	const kept = 256 << 10
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.data = append(r.data, data[max(len(data)-kept, 0):]...); len(r.data) > 2*kept {
		r.data = append(r.data[:0], r.data[len(r.data)-kept:]...)
	}
	return len(data), nil
}

// lastLines returns the end of a program's output, indented to follow a message.
func (c call) lastLines(output *recentOutput) string {
	const shownBytes, shownLines = 4000, 20
	output.mu.Lock()
	defer output.mu.Unlock()
	text := strings.TrimSpace(strings.ReplaceAll(c.scope.Vault().Redact(string(output.data)), "\r\n", "\n"))
	if text == "" {
		return ""
	}
	lines := strings.Split(strings.ToValidUTF8(text[max(len(text)-shownBytes, 0):], ""), "\n")
	return "\n  " + strings.Join(lines[max(len(lines)-shownLines, 0):], "\n  ")
}
