package cli

import (
	"context"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/shop"
)

// shopVariable is where the demo's environment file looks for the shop.
const shopVariable = "SHOP_URL"

func (a *App) demoCommand() *cobra.Command {
	flags := runFlags{plan: plan.Options{Project: config.Project{FS: a.Demo}}, environment: "demo"}
	var defects []string
	var serve, list bool
	var port int
	command := &cobra.Command{
		Use:     "demo [PATH[:LINE]…]",
		Short:   "Run the bundled journeys against the bundled shop",
		Example: "  journeyproof demo\n  journeyproof demo --defect lying-tool\n  journeyproof demo --list-defects\n  journeyproof demo --serve",
		RunE: func(command *cobra.Command, paths []string) error {
			if list {
				return a.listDefects()
			}
			address, stop, err := serveShop(port, defects)
			if err != nil {
				return err
			}
			defer stop()
			if serve {
				return a.awaitInterrupt(command.Context(), address)
			}
			if err := os.Setenv(shopVariable, address); err != nil {
				return err
			}
			flags.plan.Paths = paths
			if len(defects) == 0 || len(paths) > 0 || flags.plan.Tags != "" {
				return a.runJourneys(command.Context(), flags)
			}
			return a.showDefects(command.Context(), defects, address, flags)
		},
	}
	command.Flags().StringSliceVar(&defects, "defect", nil, "break the shop in the way with this `NAME` (repeatable) and, unless paths or --tags are given, run only what shows it")
	command.Flags().BoolVar(&list, "list-defects", false, "list the ways in which the shop can be broken")
	command.Flags().BoolVar(&serve, "serve", false, "only serve the shop, until interrupted")
	command.Flags().IntVar(&port, "port", 0, "serve on this loopback `PORT` (default: a free one)")
	flags.addTo(command)
	return command
}

func serveShop(port int, defects []string) (address string, stop func(), err error) {
	handler, err := shop.New(defects...)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (a *App) awaitInterrupt(ctx context.Context, address string) error {
	a.progressf("Serving the demo shop until you press Ctrl-C.\n")
	if !a.json {
		a.printf("%s\n", address)
	} else if err := a.printJSON(struct {
		URL string `json:"url"`
	}{address}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
