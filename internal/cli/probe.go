package cli

import (
	"context"
	"crypto/ed25519"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/state"
)

type probeFlags struct {
	run.ProbeOptions
	project           config.Project
	environment, sign string
	inputs            []string
}

func (a *App) probeCommand() *cobra.Command {
	flags := probeFlags{project: config.Project{FS: config.Disk}}
	command := &cobra.Command{
		Use:   "probe URL",
		Short: "Try each tool of a page with inputs derived from its schema",
		Long: "Lint a page's tools, then call each with a valid input and with bad ones, every call from a reset.\n" +
			"It reports tools that accept bad input and change state, read-only tools that write, and\n" +
			"consequential tools that act unconfirmed. It never approves anything.\n\n" +
			"Without an environment that has authorization, a reset and a watched oracle, it only lints.",
		Example: "  journeyproof probe https://shop.example.com/\n" +
			"  journeyproof probe /orders --env local --as alice --fixture one-order --skip 'send_*'\n" +
			"  journeyproof probe / --env local --tool get_order --input 'get_order={\"id\": \"A-1001\"}'",
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			flags.URL = args[0]
			return a.probe(command.Context(), flags)
		},
	}
	set := command.Flags()
	set.StringVar(&flags.environment, "env", "", "the environment that allows calls: a `NAME` in environments/, or a file (default: none, so only lint)")
	set.StringVar(&flags.Identity, "as", "", "sign in as this `IDENTITY` (default: the environment's probe.identity, else nobody)")
	set.StringSliceVar(&flags.Fixtures, "fixture", nil, "load the fixture with this `NAME` before each call (repeatable; default: the environment's probe.fixtures)")
	set.StringSliceVar(&flags.Only, "tool", nil, "probe only the tool with this `NAME`, which may hold * (repeatable)")
	set.StringSliceVar(&flags.Skip, "skip", nil, "leave out the tool with this `NAME`, which may hold * (repeatable)")
	set.StringArrayVar(&flags.inputs, "input", nil, "a valid input for a tool, as `TOOL=JSON` (repeatable; default: built from its schema)")
	set.IntVar(&flags.MaxProbes, "max-probes", probe.DefaultPerTool, "try at most `N` bad inputs on each tool")
	set.StringVar(&flags.Client, "client", "", "probe in the client with this `NAME` (default: the environment's first with WebMCP)")
	set.IntVar(&flags.Workers, "workers", 0, "make `N` calls at once, where isolation is per-trial (default: two for each core)")
	set.DurationVar(&flags.Timeout, "timeout", 0, "how long each call may take (default: the environment's, else 5s)")
	set.StringVar(&flags.sign, "sign", "", signUsage)
	set.StringVar(&flags.Out, "out", "", "write the bundle to this new `DIR` (default: a folder under reports/)")
	set.BoolVar(&flags.Headed, "headed", false, "show the browser")
	set.StringVar(&flags.Browser, "browser", "", browserUsage)
	return command
}

func (f *probeFlags) check() (err error) {
	if err := checkPace(f.Workers, f.Timeout); err != nil {
		return err
	}
	if f.MaxProbes < 1 || f.MaxProbes > probe.MaxTotal {
		return diag.New("--max-probes must be from 1 to %d", probe.MaxTotal)
	}
	f.Inputs = map[string]string{}
	for _, input := range f.inputs {
		tool, template, found := strings.Cut(input, "=")
		if tool = strings.TrimSpace(tool); !found || tool == "" || strings.ContainsAny(tool, "{*?") {
			return diag.New("--input is not TOOL=JSON").WithHint(`write --input 'get_order={"id": "A-1001"}'`)
		}
		if _, twice := f.Inputs[tool]; twice {
			return diag.New("--input is given twice for tool %q", tool)
		}
		f.Inputs[tool] = template
	}
	if f.environment != "" {
		if f.Environment, err = f.project.Environment(f.environment); err != nil {
			return err
		}
	}
	return bundle.CheckFree(f.Out)
}

func (a *App) probe(ctx context.Context, flags probeFlags) error {
	if err := flags.check(); err != nil {
		return err
	}
	key, err := signingKey(flags.sign)
	if err != nil {
		return err
	}
	if flags.Steps, err = a.stepTable(); err != nil {
		return err
	}
	var bar *progressBar
	flags.Started = func(probes int) {
		if probes > 0 {
			a.progressf("Running %s against %s\n", state.Count(probes, "probe"), flags.Environment.Name)
			bar = a.newProgressBar(int64(probes), func() string { return "" })
		}
	}
	flags.Finished = func() { bar.advance() }
	out, err := run.Probe(ctx, flags.ProbeOptions)
	bar.stop()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		a.progressf("Interrupted. %s holds the probes that finished.\n", out.Dir)
	}
	return a.finishProbe(out, key)
}

// finishProbe judges the bundle from disk, seals it and prints the result.
func (a *App) finishProbe(out *bundle.Writer, key ed25519.PrivateKey) error {
	defer out.Close()
	source, err := bundle.Open(out.Dir)
	if err != nil {
		return err
	}
	defer source.Close()
	summary, err := probe.Bundle(source)
	if err != nil {
		return err
	}
	result := report.Probe{Summary: summary, Bundle: out.Dir}
	if err := errors.Join(out.WriteJSON(bundle.SummaryFile, summary), out.Stream(bundle.ReportFile, result.HTML)); err != nil {
		return err
	}
	if err := out.Seal(key); err != nil {
		return err
	}
	write := result.Text
	if a.json {
		write = result.JSON
	}
	if err := write(a.Stdout); err != nil {
		return err
	}
	return exitFor(summary.Verdict)
}
