package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/inspect"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/run"
)

// pageTimeout is how long a page may take to load when no environment says.
const pageTimeout = 30 * time.Second

type inspectFlags struct {
	run.Setting
	inspect.Visit
	environment string
	reset       bool
}

func (a *App) inspectCommand() *cobra.Command {
	var flags inspectFlags
	command := &cobra.Command{
		Use:   "inspect URL|PATH",
		Short: "Show a page's controls and tools as steps, ready to paste",
		Long: "Open one page and print a step for each control and each WebMCP tool, with input built from the tool's schema.\n" +
			"Nothing is clicked or called. A path, --env, --as or --client opens the page as a trial of the environment would.",
		Example: "  journeyproof inspect http://localhost:3000/cart\n  journeyproof inspect /account --as alice",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			flags.Address = args[0]
			page, err := a.inspect(command.Context(), flags)
			if err != nil {
				return err
			} else if a.json {
				return a.printJSON(page)
			}
			a.printf("%s", page.Gherkin())
			return nil
		},
	}
	set := command.Flags()
	set.StringVar(&flags.environment, "env", "", "the environment: a `NAME` in environments/, or a file")
	set.StringVar(&flags.Identity, "as", "", "be this `IDENTITY` of the environment")
	set.StringVar(&flags.Client, "client", "", "use the client with this `NAME` (default: the environment's first)")
	set.BoolVar(&flags.reset, "reset", false, "run the environment's reset first (default: only where isolation is per-trial)")
	set.DurationVar(&flags.Timeout, "timeout", 0, "how long the page may take to load (default: the environment's, else 30s)")
	set.StringVar(&flags.Browser, "browser", "", browserUsage)
	return command
}

func (a *App) inspect(ctx context.Context, flags inspectFlags) (page *inspect.Page, err error) {
	if flags.Timeout < 0 {
		return nil, diag.New("--timeout must be more than zero")
	}
	isPath := strings.HasPrefix(flags.Address, "/")
	if !isPath {
		site, err := siteAddress(flags.Address)
		if err != nil {
			return nil, err
		}
		flags.Address = site.String()
	}
	if !isPath && flags.environment+flags.Identity+flags.Client == "" && !flags.reset {
		return lookAt(ctx, flags.Setting, flags.Address)
	}
	project := config.Project{FS: config.Disk}
	if flags.Environment, err = project.Environment(flags.environment); err != nil {
		return nil, err
	}
	environment := flags.Environment
	if _, known := environment.Identities[flags.Identity]; !known && flags.Identity != "" {
		return nil, diag.At(diag.Pos{File: environment.File}, "there is no identity %q", flags.Identity).
			WithHint("%s", diag.Suggest(flags.Identity, slices.Collect(maps.Keys(environment.Identities))))
	}
	logins, err := a.loginsOf(project, environment)
	if err != nil {
		return nil, err
	}
	var uses []config.Use
	for _, step := range logins[flags.Identity] {
		uses = append(uses, step.Uses...)
	}
	flags.Client = cmp.Or(flags.Client, environment.Clients[0].Name)
	stage, err := run.Open(ctx, flags.Setting, []string{flags.Client}, uses)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	stage.Shared.Logins = run.Logins(logins)
	// On a shared backend a reset would wipe what the user set up in order to look at it.
	if !flags.reset && environment.Isolation != evidence.IsolationPerTrial {
		deployment := environment.Deployment(evidence.After)
		if len(deployment.Captures()) > 0 {
			a.progressf("note: the reset was not run, so the values that it captures are missing; --reset runs it\n")
		}
		deployment.Reset = nil
	}
	return inspect.InStage(ctx, stage, flags.Visit)
}

func (a *App) loginsOf(project config.Project, environment *config.Environment) (map[string][]journey.Step, error) {
	table, err := a.stepTable()
	if err != nil {
		return nil, err
	}
	vocabulary, err := journey.NewVocabulary(table)
	if err != nil {
		return nil, err
	}
	checker, problems := journey.NewChecker(vocabulary, project, environment)
	return checker.Logins, problems.Err()
}

// siteAddress reads the address of a site that needs no environment.
func siteAddress(typed string) (*url.URL, error) {
	site, err := url.Parse(withScheme(strings.TrimSpace(typed)))
	switch {
	case strings.Contains(typed, "@") && (err != nil || site.User != nil):
		return nil, diag.New("the address holds a password, which would be printed and saved").
			WithHint(`leave it out, and give the environment headers: {Authorization: "Basic ${secret:NAME}"}`)
	case err != nil || browser.Origin(site.String()) == "":
		return nil, diag.New("%q is not the address of a site", typed).WithHint("write it as http://localhost:3000")
	}
	return site, nil
}

func lookAt(ctx context.Context, setting run.Setting, address string) (*inspect.Page, error) {
	setting.Timeout = cmp.Or(setting.Timeout, pageTimeout)
	page, err := inspect.Address(ctx, setting, address)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New(address + " did not load within " + setting.Timeout.String())
	}
	return page, err
}
