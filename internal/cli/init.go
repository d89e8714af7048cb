package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/inspect"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/scaffold"
)

// demoPort is where a new project with no site of its own serves the demo shop.
const demoPort = "8417"

type initFlags struct {
	run.Setting
	url, by string
}

func (a *App) initCommand() *cobra.Command {
	var flags initFlags
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a project that runs at once",
		Long: "Write a feature, a fixture, an environment, schemas for editors and a GitHub Actions workflow. Nothing is overwritten.\n" +
			"With --url it opens that page once, to write steps that fit it. Without, the project tests the demo shop.",
		Example: "  journeyproof init --url http://localhost:3000",
		Args:    arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.initProject(command.Context(), append(args, ".")[0], flags)
		},
	}
	command.Flags().StringVar(&flags.url, "url", "", "the `URL` of your site's first page")
	command.Flags().StringVar(&flags.by, "by", "", "`WHO` allows journeys on the site (default: your user name)")
	command.Flags().StringVar(&flags.Browser, "browser", "", browserUsage)
	return command
}

func (a *App) initProject(ctx context.Context, dir string, flags initFlags) error {
	if err := scaffold.Check(dir); err != nil {
		return err
	}
	project := scaffold.Project{Schemas: a.Schemas, By: cmp.Or(flags.by, userName())}
	if flags.url == "" {
		project.BaseURL, project.Demo = "http://127.0.0.1:"+demoPort, []string{ownCommand(), "demo", "--serve", "--port", demoPort}
	} else if err := a.fitTo(ctx, &project, flags); err != nil {
		return err
	}
	written, kept, err := project.Write(dir)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			Dir     string   `json:"dir"`
			Written []string `json:"written"`
			Kept    []string `json:"kept,omitempty"`
		}{dir, written, kept})
	}
	for _, name := range written {
		a.printf("wrote %s\n", filepath.Join(dir, name))
	}
	for _, name := range kept {
		a.printf("kept your %s\n", filepath.Join(dir, name))
	}
	a.printf("\nNext:\n")
	if dir != "." {
		a.printf("  cd %s\n", dir)
	}
	a.printf("  journeyproof run\n")
	if project.Demo == nil {
		a.printf("\nThat passes on the page's word. To get a verified journey:\n"+
			"  1. name an oracle in %s\n  2. write a task in %s; `journeyproof inspect /PATH` prints the steps\n", scaffold.EnvironmentFile, scaffold.FeatureFile)
	}
	return nil
}

// fitTo describes the user's site. One that is not up yet still gets a project.
func (a *App) fitTo(ctx context.Context, project *scaffold.Project, flags initFlags) error {
	site, err := siteAddress(flags.url)
	if err != nil {
		return err
	}
	project.BaseURL, project.Start = inspect.Origin(site.String()), inspect.Start(site.String())
	page, err := lookAt(ctx, flags.Setting, site.String())
	if err != nil {
		a.progressf("note: the steps are general ones, because the page could not be opened: %v\n", err)
		return ctx.Err()
	}
	a.adoptPage(project, page)
	return nil
}

// adoptPage fits a project to the page that its address led to.
func (a *App) adoptPage(project *scaffold.Project, page *inspect.Page) {
	project.Page = page
	if page.Status >= 400 {
		a.progressf("note: %s answered %d\n", page.URL, page.Status)
	}
	if origin := inspect.Origin(page.URL); origin != project.BaseURL && origin != "" {
		page.Origins = slices.DeleteFunc(page.Origins, func(other string) bool { return other == project.BaseURL })
		// A move to https or www is the same site. Any other is likely a sign-in page, and not the user's to test.
		if bareHost(origin) == bareHost(project.BaseURL) {
			project.BaseURL = origin
		} else {
			a.progressf("note: the page led to %s, which is now among the environment's origins\n", origin)
			page.Origins, page.Data = append(page.Origins, origin), nil
		}
	}
}

func bareHost(origin string) string {
	_, host, _ := strings.Cut(origin, "://")
	return strings.TrimPrefix(host, "www.")
}

func userName() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "the site's owner"
}

// ownCommand is how to start this program again from another folder.
func ownCommand() string {
	if _, err := exec.LookPath("journeyproof"); err != nil {
		if path, err := os.Executable(); err == nil {
			return path
		}
	}
	return "journeyproof"
}
