// Package journeyproof runs paired before/after journeys in real browsers and
// checks their outcomes against the application's own state.
//
// A program that needs steps of its own calls Main with them, and gets the
// whole command line. Test runs journeys under go test.
package journeyproof

import (
	"context"
	"embed"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/steps"
)

//go:embed features fixtures environments
var demo embed.FS

//go:embed schemas
var schemas embed.FS

// Main runs the command line, with extra steps beside the built-in ones, and exits.
func Main(extra ...steps.Step) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first interrupt stops the run in good order. A second ends the process.
	context.AfterFunc(ctx, stop)
	app := newApp(os.Stdout, os.Stderr, extra)
	app.Stdin = os.Stdin
	os.Exit(app.Main(ctx, os.Args[1:]))
}

func newApp(stdout, stderr io.Writer, extra []steps.Step) *cli.App {
	return &cli.App{Stdout: stdout, Stderr: stderr, Now: time.Now, Demo: demo, Schemas: schemas, Steps: extra}
}
