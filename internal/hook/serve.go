package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
)

const (
	pollInterval = 20 * time.Millisecond
	probeTimeout = 2 * time.Second
	stopGrace    = 5 * time.Second
)

// Serve starts the environment's servers, if it has any, and returns once they
// are ready. Calling stop ends them and all their children. After an error
// nothing is left running, and stop does nothing.
func (r *Runner) Serve(ctx context.Context, environment *config.Environment, vault *secret.Vault) (stop func(), err error) {
	var stops []func()
	stop = sync.OnceFunc(func() {
		for _, stop := range slices.Backward(stops) {
			stop()
		}
	})
	for _, deployments := range byServer(environment) {
		c, serve := call{r, deployments[0], config.RunScope(vault)}, deployments[0].Serve
		started, err := c.serve(ctx, deployments)
		if started != nil {
			stops = append(stops, started.stop)
		}
		if err != nil {
			stop()
			if started != nil {
				err = fmt.Errorf("%w%s", err, c.lastLines(&started.output))
			}
			return stop, c.failure(ctx, "serve", serve.Pos, err)
		}
	}
	return stop, nil
}

// byServer lists, for each server to start, the deployments whose addresses it answers.
func byServer(environment *config.Environment) (groups [][]*config.Deployment) {
	before, after := environment.Deployment(evidence.Before), environment.Deployment(evidence.After)
	switch {
	case before.Serve != after.Serve:
		groups = [][]*config.Deployment{{before}, {after}}
	case after.BaseURL == environment.Shared.BaseURL:
		groups = [][]*config.Deployment{{after}}
	case before.BaseURL == environment.Shared.BaseURL:
		groups = [][]*config.Deployment{{before}}
	default:
		groups = [][]*config.Deployment{{before, after}}
	}
	return slices.DeleteFunc(groups, func(group []*config.Deployment) bool { return group[0].Serve == nil })
}

// serve returns a nil server if it started none.
func (c call) serve(ctx context.Context, deployments []*config.Deployment) (*server, error) {
	serve := c.deployment.Serve
	var probes []request
	for _, deployment := range deployments {
		probe, err := call{c.Runner, deployment, c.scope}.prepare(&config.HTTP{Method: http.MethodGet, URL: serve.Ready})
		if err != nil {
			return nil, err
		}
		probes = append(probes, probe)
	}
	var started *server
	brief, cancel := context.WithTimeout(ctx, probeTimeout)
	_, err := c.exchange(brief, probes[0], probes[0].address)
	cancel()
	if err == nil && !serve.Reuse {
		// Evidence would name this build, and describe whatever is listening.
		return nil, fmt.Errorf("something already answers at %s; stop it, or set `reuse: true` to test it as it is", withoutQuery(probes[0].address))
	}
	limited, cancel := context.WithTimeoutCause(ctx, serve.Timeout, fmt.Errorf("not ready after %s", serve.Timeout))
	defer cancel()
	waiting, giveUp := context.WithCancelCause(limited)
	defer giveUp(nil)
	if err != nil {
		if started, err = c.start(serve, giveUp); err != nil {
			return nil, err
		}
	}
	for _, probe := range probes {
		if err := c.awaitReady(waiting, probe, serve.Ready != ""); err != nil {
			return started, err
		}
	}
	return started, nil
}

// awaitReady takes any answer below 500 from base_url, but only success from an address meant for the purpose.
func (c call) awaitReady(ctx context.Context, probe request, strict bool) error {
	last := errors.New("no answer")
	for {
		answer, err := c.exchange(ctx, probe, probe.address)
		switch {
		case err == nil && (answer.status < 400 || (!strict && answer.status < 500)):
			return nil
		case err == nil:
			last = fmt.Errorf("status %d", answer.status)
		case ctx.Err() == nil:
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w; %s last gave: %w", context.Cause(ctx), probe, last)
		case <-time.After(pollInterval):
		}
	}
}

type server struct {
	leader *os.Process
	output recentOutput
	// gone is closed once the leader has exited and no child holds its output open.
	gone chan struct{}
}

// start calls failed if the program exits with an error. One that exits
// cleanly may have left the server running in the background.
func (c call) start(serve *config.Serve, failed func(error)) (*server, error) {
	command, err := c.command(context.Background(), serve.Command)
	if err != nil {
		return nil, err
	}
	folder, err := c.scope.Text(serve.Dir)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(command.Dir, folder)
	}
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	variables, err := c.scope.Map(serve.Env)
	if err != nil {
		return nil, err
	}
	command.Dir = folder
	command.Env = command.Environ()
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	command.Stdout, command.Stderr = writer, writer
	if err := command.Start(); err != nil {
		_ = reader.Close()
		return nil, err
	}
	started := &server{leader: command.Process, gone: make(chan struct{})}
	var running sync.WaitGroup
	running.Go(func() {
		defer reader.Close()
		_, _ = io.Copy(&started.output, reader)
	})
	running.Go(func() {
		if err := command.Wait(); err != nil {
			failed(fmt.Errorf("%s ended before it was ready (%w)", serve.Command[0], err))
		}
	})
	go func() {
		running.Wait()
		close(started.gone)
	}()
	return started, nil
}

func (s *server) stop() {
	await := func(limit time.Duration) {
		select {
		case <-s.gone:
		case <-time.After(limit):
		}
	}
	_ = terminateGroup(s.leader)
	await(stopGrace)
	_ = killGroup(s.leader)
	await(pipeGrace)
}
