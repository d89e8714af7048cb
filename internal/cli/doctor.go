package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/webmcp"
)

type checkup struct {
	Verdict judge.Verdict `json:"verdict"`
	Version string        `json:"version"`
	Binary  string        `json:"binary"`
	Product string        `json:"product"`
	WebMCP  bool          `json:"webmcp"`
	Sandbox bool          `json:"sandbox"`
}

func (a *App) doctorCommand() *cobra.Command {
	var named string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the browser and its WebMCP support",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			binary, err := browser.Find(named, false)
			if err != nil {
				return err
			}
			b, err := browser.Launch(command.Context(), browser.Config{Binary: binary, WebMCP: true})
			if err != nil {
				return err
			}
			defer b.Close()
			result := checkup{Verdict: judge.Passed, Version: run.Version(), Binary: binary, Product: b.Product, Sandbox: os.Geteuid() != 0}
			if result.WebMCP, err = webmcp.Supported(command.Context(), b); err != nil {
				return err
			}
			if !result.WebMCP {
				result.Verdict = judge.Inconclusive
			}
			if !a.json {
				a.printCheckup(result)
			} else if err := a.printJSON(result); err != nil {
				return err
			}
			return exitFor(result.Verdict)
		},
	}
	command.Flags().StringVar(&named, "browser", "", browserUsage)
	return command
}

func (a *App) printCheckup(result checkup) {
	support, sandbox := "supported, with --enable-features=WebMCP", "on"
	if !result.WebMCP {
		support = "not supported: tool trials will be unsupported; install Chromium 156 or later"
	}
	if !result.Sandbox {
		sandbox = "off, since Chromium cannot use it as root"
	}
	a.printf("journeyproof  %s\nbrowser       %s (%s)\nWebMCP        %s\nsandbox       %s\n", result.Version, result.Product, result.Binary, support, sandbox)
}
