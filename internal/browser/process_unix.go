//go:build unix

package browser

import (
	"bufio"
	"context"
	"os"
	"syscall"
)

const hasPipes = true

// connect starts the browser on a pipe, which no other user can reach and
// whose closing ends the browser even if we are killed.
func (p *process) connect(context.Context) (transport, error) {
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		ourOut.Close()
		return nil, err
	}
	defer theirOut.Close()
	wire := &pipe{in: ourIn, out: ourOut, reader: bufio.NewReaderSize(ourIn, 1<<16)}
	p.cmd.Args = append(p.cmd.Args, "--remote-debugging-pipe")
	p.cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.start(); err != nil {
		wire.close()
		return nil, err
	}
	return wire, nil
}

func (p *process) kill() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }

// pipe carries messages that each end in a NUL.
type pipe struct {
	in, out *os.File
	reader  *bufio.Reader
}

func (p *pipe) Send(message []byte) error {
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p *pipe) Read() ([]byte, error) {
	message, err := p.reader.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p *pipe) close() {
	p.in.Close()
	p.out.Close()
}
