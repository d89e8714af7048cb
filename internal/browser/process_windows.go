package browser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Go cannot hand descriptors 3 and 4 to a Windows process.
const hasPipes = false

// connect starts the browser on a loopback port, which it names in its profile.
func (p *process) connect(ctx context.Context) (transport, error) {
	p.cmd.Args = append(p.cmd.Args, "--remote-debugging-port=0")
	if err := p.start(); err != nil {
		return nil, err
	}
	for {
		text, _ := os.ReadFile(filepath.Join(p.profile, "DevToolsActivePort"))
		if address := strings.Fields(string(text)); len(address) == 2 {
			return dial(ctx, "ws://127.0.0.1:"+address[0]+address[1])
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.exited:
			return nil, ErrBrowserGone
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (p *process) kill() {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.cmd.Process.Pid)).Run()
	_ = p.cmd.Process.Kill()
}
