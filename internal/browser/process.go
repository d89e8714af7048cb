package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// longestTempDir leaves room for the socket that Chromium puts below it, whose path has at most 104 bytes.
const longestTempDir = 30

// process is a browser that we started.
type process struct {
	cmd     *exec.Cmd
	profile string // a temporary folder, if the browser needs one
	stderr  tail
	exited  chan struct{}
}

func startProcess(ctx context.Context, binary string, flags []string) (*process, transport, error) {
	p := &process{cmd: exec.Command(binary, flags...), exited: make(chan struct{})}
	p.cmd.Stderr = &p.stderr
	// Every child holds stderr open, so Wait returns when the last of them is gone.
	p.cmd.WaitDelay = 2 * time.Second
	if !isShell(binary) || !hasPipes {
		parent := os.TempDir()
		if hasPipes && len(parent) > longestTempDir {
			parent = "/tmp"
		}
		profile, err := os.MkdirTemp(parent, "journeyproof-")
		if err != nil {
			return nil, nil, err
		}
		p.profile = profile
		p.cmd.Args = append(p.cmd.Args, "--user-data-dir="+profile)
		p.cmd.Env = append(os.Environ(), "TMPDIR="+profile)
	}
	wire, err := p.connect(ctx)
	if err != nil {
		p.stop()
		return nil, nil, fmt.Errorf("starting %s: %w", binary, err)
	}
	return p, wire, nil
}

func (p *process) start() error {
	if err := startAsBatch(p.cmd); err != nil {
		return err
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return nil
}

// stop kills the browser outright: it holds nothing worth saving.
func (p *process) stop() {
	if p.cmd.Process != nil {
		p.kill()
		<-p.exited
	}
	if p.profile != "" {
		_ = os.RemoveAll(p.profile)
	}
}

// tail keeps the end of the browser's log, to explain a failed start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-2000):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
