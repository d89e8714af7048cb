package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// generated is git-ignored.
const generated = ".generated"

type tool struct {
	name string
	// command returns what is timed, after any preparation that is not.
	command func(w workload, workers int) (*exec.Cmd, error)
}

var tools = []tool{
	{"journeyproof", func(w workload, _ int) (*exec.Cmd, error) {
		out := filepath.Join(generated, "bundle")
		return exec.Command(*binary, "run", w.feature(), "--trials", strconv.Itoa(w.trials), "--env", w.environment, "--out", out), os.RemoveAll(out)
	}},
	{"Playwright Test", func(w workload, workers int) (*exec.Cmd, error) {
		return playwright(workers, "JOURNEY="+w.journey, "TRIALS="+strconv.Itoa(w.trials)), nil
	}},
	{"playwright-bdd", func(w workload, workers int) (*exec.Cmd, error) {
		feature, err := repeated(w)
		if err != nil {
			return nil, err
		}
		command := playwright(workers, "FEATURE="+feature, "ORACLE="+w.oracle)
		generate := exec.Command("node_modules/.bin/bddgen")
		generate.Env = command.Env
		if output, err := generate.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("bddgen: %w\n%s", err, output)
		}
		return command, nil
	}},
}

func playwright(workers int, variables ...string) *exec.Cmd {
	command := exec.Command("node_modules/.bin/playwright", "test", "--workers", strconv.Itoa(workers))
	command.Env = append(os.Environ(), variables...)
	return command
}

// repeated writes the workload's feature with its scenario once for each trial.
func repeated(w workload) (string, error) {
	text, err := os.ReadFile(w.feature())
	if err != nil {
		return "", err
	}
	heading, scenario, _ := strings.Cut(string(text), "  Scenario:")
	for trial := range w.trials {
		heading += fmt.Sprintf("  Scenario: %d%s\n", trial+1, scenario)
	}
	name := filepath.Join(generated, "repeated.feature")
	return name, os.WriteFile(name, []byte(heading), 0o600)
}

// time runs a workload once. A tool that does not pass every trial has no time.
func (t tool) time(w workload, address string, workers int) (usage, error) {
	if err := os.MkdirAll(generated, 0o700); err != nil {
		return usage{}, err
	}
	command, err := t.command(w, workers)
	if err != nil {
		return usage{}, err
	}
	command.Env = append(command.Environ(), "SITE_URL="+address)
	var output []byte
	used, err := measure(func() (err error) {
		output, err = command.CombinedOutput()
		return err
	})
	if passed := fmt.Sprintf("%d passed", w.trials); err != nil || (t.name != "journeyproof" && !strings.Contains(string(output), passed)) {
		return used, fmt.Errorf("%s did not pass every trial: %w\n%s", t.name, err, output)
	}
	log.Printf("%s, %s, %d workers: %.2f s", w.name, t.name, workers, used.wall.Seconds())
	return used, nil
}
