//go:build unix

// Package daemon starts real servers for tests, in a folder of their own and
// never as root, which most of them refuse.
package daemon

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	startLimit = 2 * time.Minute
	stopLimit  = 20 * time.Second
)

// Home is a folder, and the user who runs programs in it. Both last until the test ends.
type Home struct {
	Dir string
	// Env holds more environment variables, as NAME=value.
	Env []string

	t    testing.TB
	user *syscall.Credential // nil: the test's own
}

// New makes a home. It belongs to "nobody" if the test runs as root.
func New(t testing.TB) *Home {
	t.Helper()
	// Not t.TempDir: other users cannot enter it, and it is too long for a socket's path.
	dir, err := os.MkdirTemp("", "journeyproof-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	home := &Home{Dir: dir, t: t}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		check(t, err)
		uid, err := strconv.Atoi(nobody.Uid)
		check(t, err)
		gid, err := strconv.Atoi(nobody.Gid)
		check(t, err)
		home.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		home.Env = []string{"USER=nobody"}
	}
	home.own(dir)
	return home
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *Home) own(path string) {
	if h.user != nil {
		check(h.t, os.Chown(path, int(h.user.Uid), int(h.user.Gid)))
	}
}

// WriteFile writes a file directly in the home, and returns its path.
func (h *Home) WriteFile(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	check(h.t, os.WriteFile(path, []byte(content), 0o600))
	h.own(path)
	return path
}

func (h *Home) command(program string, arguments []string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir = h.Dir
	command.Env = append(append(command.Environ(), "HOME="+h.Dir, "TMPDIR="+h.Dir), h.Env...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: h.user}
	return command
}

// Run runs a program to its end, and returns its output.
func (h *Home) Run(program string, arguments ...string) string {
	h.t.Helper()
	output, err := h.command(program, arguments).CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// Start starts a server and waits until ready returns nil. The server and its
// children are stopped when the test ends.
func (h *Home) Start(ready func() error, program string, arguments ...string) {
	h.t.Helper()
	log, err := os.CreateTemp(h.Dir, "output-")
	check(h.t, err)
	defer log.Close()
	command := h.command(program, arguments)
	command.Stdout, command.Stderr = log, log
	check(h.t, command.Start())
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	h.t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(stopLimit):
		}
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		<-exited
	})
	deadline := time.After(startLimit)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		h.t.Fatalf("%s did not become ready: %v\n%s", program, err, output)
	}
}

// Program finds a program on PATH, or else in folders that match the patterns.
// A missing one fails the test: a skipped test would look like a pass.
func Program(t testing.TB, name string, folderPatterns ...string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, pattern := range folderPatterns {
		if found, _ := filepath.Glob(filepath.Join(pattern, name)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	t.Fatalf("%s is not in %s", name, strings.Join(append([]string{"PATH"}, folderPatterns...), " or "))
	return ""
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
