// Package cli wires flags to the other packages and maps outcomes to exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/steps"
)

// Exit codes. Pipelines depend on them.
const (
	ExitPassed       = 0
	ExitFailed       = 1
	ExitInvalid      = 2
	ExitInconclusive = 3
)

// App is everything that commands take from the process.
type App struct {
	// Stdin may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Now            func() time.Time
	// Demo holds the bundled features, fixtures and environments.
	Demo fs.FS
	// Schemas holds schemas/*.json, which init copies.
	Schemas fs.FS
	// Steps are the program's own, added to the built-in ones.
	Steps []steps.Step

	json bool
}

// exit ends a command that has already said what happened.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs one command line and returns its exit code.
func (a *App) Main(ctx context.Context, args []string) int {
	started := false
	root := a.root()
	markStart(root, &started)
	root.SetArgs(args)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return ExitPassed
	}
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	if !started {
		err = diag.New("%v", err).WithHint("see %s --help", command.CommandPath())
	}
	return a.explain(err)
}

func (a *App) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "journeyproof",
		Short:         "Prove that a site's WebMCP tools work, against the application's own state",
		Version:       run.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "put the result alone on stdout, as JSON")
	root.AddCommand(a.commands()...)
	addCompletions(root)
	return root
}

// markStart tells cobra's usage errors from a command's own.
func markStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			*started = true
			return run(c, args)
		}
	}
	for _, child := range command.Commands() {
		markStart(child, started)
	}
}

// explain prints an error. Bad input exits 2; anything else left something untested.
func (a *App) explain(err error) int {
	problems, code, verdict := diag.All(err), ExitInvalid, "invalid"
	if problems == nil {
		problems, code, verdict = diag.List{diag.New("%v", err)}, ExitInconclusive, "inconclusive"
	}
	for _, problem := range problems {
		a.progressf("error: %v\n", problem)
	}
	if a.json {
		_ = a.printJSON(struct {
			Verdict string    `json:"verdict"`
			Errors  diag.List `json:"errors"`
		}{verdict, problems})
	}
	return code
}

// printf writes results for people.
func (a *App) printf(format string, args ...any) {
	say(a.Stdout, fmt.Sprintf(format, args...))
}

// progressf writes what is not the result.
func (a *App) progressf(format string, args ...any) {
	say(a.Stderr, fmt.Sprintf(format, args...))
}

func say(stream io.Writer, text string) {
	if text = diag.Printable(text); wantsColour(stream) {
		text = paint(text)
	}
	_, _ = io.WriteString(stream, text)
}

func (a *App) printJSON(result any) error { return report.JSON(a.Stdout, result) }
