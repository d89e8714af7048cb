// Package journeyproof runs paired before/after journeys in real browsers and
// checks their outcomes against the application's own state.
package journeyproof

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/journeyproof/journeyproof/internal/cli"
)

// Main runs the command line and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr, Now: time.Now}
	code := app.Main(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}
