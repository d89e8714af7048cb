package cli

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/gather"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/review"
	"github.com/journeyproof/journeyproof/internal/secret"
)

type assessFlags struct {
	gather                             gather.Options
	evidence, tasks, keys              []string
	env, review, from, out, sign, path string
	grade                              string
	noBrowser                          bool
}

func (a *App) assessCommand() *cobra.Command {
	var flags assessFlags
	command := &cobra.Command{
		Use:   "assess URL…",
		Short: "Score a site's readiness, run the checklist and ask the six questions",
		Long: "Read a sample of a site's pages and its manifests, and judge them with any journey evidence and review.\n" +
			"One URL starts a sample from links and the sitemap; several are the whole sample. No tool is called.\n" +
			"A low score exits 0: bound it in the gate's policy. A critical failure, or evidence that is refused, exits 1.",
		Example: "  journeyproof assess https://shop.example.com\n" +
			"  journeyproof assess https://shop.example.com --evidence reports --review review.yaml\n" +
			"  journeyproof assess --from reports/2027-01-01T10-00-00 --review review.yaml",
		RunE: func(command *cobra.Command, urls []string) error {
			if flags.from != "" && (len(urls) > 0 || slices.ContainsFunc([]string{"pages", "lab", "mcp", "openapi", "feed"}, command.Flags().Changed)) {
				return diag.New("--from judges pages that were already gathered, so it takes no URL or gathering flags")
			}
			return a.assess(command.Context(), urls, flags)
		},
	}
	set := command.Flags()
	set.StringArrayVar(&flags.evidence, "evidence", nil, "a `BUNDLE` of journeys, or a folder of them (repeatable)")
	set.StringVar(&flags.env, "env", "", "an environment's `NAME` or file: its journeys count, and its headers are sent to it")
	set.StringVar(&flags.review, "review", "", "a filled-in worksheet `FILE`, which grades the semantic criteria")
	set.StringVar(&flags.grade, "grade", "", "let the model of the environment with this `NAME` grade the semantic criteria")
	set.StringArrayVar(&flags.tasks, "task", nil, "a `GOAL` that a journey must reach (repeatable; default: the journeys' goals)")
	set.StringVar(&flags.from, "from", "", "judge an earlier assessment's `BUNDLE` again, without a network")
	set.IntVar(&flags.gather.Pages, "pages", 20, "sample at most `N` pages")
	set.IntVar(&flags.gather.LabPages, "lab", 3, "measure `N` pages on an emulated phone")
	set.StringArrayVar(&flags.gather.MCP, "mcp", nil, "the `URL` of the site's MCP server (repeatable)")
	set.StringArrayVar(&flags.gather.OpenAPI, "openapi", nil, "the `URL` of an OpenAPI document that the site does not link to (repeatable)")
	set.StringArrayVar(&flags.gather.Feeds, "feed", nil, "the `URL` of a product feed that the site does not link to (repeatable)")
	set.StringVar(&flags.path, "browser", "", "the `PATH` of Chromium or Chrome")
	set.BoolVar(&flags.noBrowser, "no-browser", false, "read pages as served; what needs rendering is unknown")
	set.StringArrayVar(&flags.keys, "key", nil, "count only evidence signed by this public `KEY` (repeatable)")
	set.StringVar(&flags.sign, "sign", "", signUsage)
	set.StringVar(&flags.out, "out", "", "the bundle's `DIR` (default: a new folder under reports/)")
	return command
}

func (a *App) assess(ctx context.Context, urls []string, flags assessFlags) error {
	key, err := signingKey(flags.sign)
	if err != nil {
		return err
	}
	if err := bundle.CheckFree(flags.out); err != nil {
		return err
	}
	in, refused, err := flags.input()
	if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
		return a.refuse(flags.from+" does not verify", damaged.Problems)
	} else if err != nil {
		return err
	}
	vault := secret.New()
	grading, err := flags.grading(in, vault)
	if err != nil {
		return err
	}
	if err := a.gatherSite(ctx, &in, urls, flags, vault); err != nil {
		return err
	}
	ungraded := grading != nil && !a.gradeSite(ctx, grading, &in, vault)
	in.AssessedAt = a.Now().UTC()
	assessment, dir, err := sealAssessment(in, flags.out, vault, key)
	if err != nil {
		return err
	}
	if !a.json {
		a.printf("%s", report.AssessmentText(assessment, dir))
	} else if err := a.printJSON(struct {
		*score.Assessment
		Bundle string `json:"bundle"`
	}{assessment, dir}); err != nil {
		return err
	}
	switch {
	case refused || len(assessment.Critical) > 0:
		return exit(ExitFailed)
	case !slices.ContainsFunc(in.Site.Pages, func(page evidence.Page) bool { return page.Body != "" }):
		a.progressf("error: no page could be read: %s answered %d with no HTML\n", assessment.URL, in.Site.Pages[0].Status)
		return exit(ExitInconclusive)
	case ungraded:
		return exit(ExitInconclusive)
	}
	return nil
}

// input reads the user's files before any time is spent on the site. What the flags leave out, --from keeps.
func (f assessFlags) input() (in score.Input, refused bool, err error) {
	if f.from != "" {
		if in, err = score.Open(f.from); err != nil {
			return in, false, err
		}
	}
	if f.review != "" {
		if in.Review, err = review.Read(config.Disk, f.review); err != nil {
			return in, false, err
		}
	}
	if f.tasks != nil {
		in.Tasks = f.tasks
	}
	keys, err := trustedKeys(f.keys)
	if err != nil {
		return in, false, err
	}
	in.Narrow(func(_ string, seal bundle.Seal) string { return distrust(seal, keys) })
	if f.evidence == nil {
		return in, false, nil
	}
	dirs, err := findBundles(f.evidence)
	if err != nil {
		return in, false, err
	}
	in.Evidence, in.SetAside = nil, nil
	for _, dir := range dirs {
		// reports/ holds assessments too.
		if !slices.Contains(f.evidence, dir) && holdsOtherThanRun(dir) {
			continue
		}
		unbelievable, err := in.Offer(filepath.Base(dir), dir, keys)
		if refused = refused || unbelievable; err != nil {
			return in, false, err
		}
	}
	return in, refused, nil
}

func holdsOtherThanRun(dir string) bool {
	r, err := bundle.Open(dir)
	if err != nil {
		return false
	}
	defer r.Close()
	return r.Run.Kind != evidence.KindRun
}

// sealAssessment judges what it has written, not what it was handed, so that verify computes the same.
func sealAssessment(in score.Input, dir string, vault *secret.Vault, key ed25519.PrivateKey) (*score.Assessment, string, error) {
	out, err := bundle.Create(dir, evidence.Run{
		Kind: evidence.KindAssessment, Version: run.Version(), StartedAt: in.AssessedAt, Environment: evidence.Environment{BaseURL: in.Site.URL},
	}, vault)
	if err != nil {
		return nil, "", err
	}
	defer out.Close()
	if err := score.Store(out, in); err != nil {
		return nil, "", err
	}
	source, err := bundle.Open(out.Dir)
	if err != nil {
		return nil, "", err
	}
	defer source.Close()
	if in, err = score.Load(source); err != nil {
		return nil, "", err
	}
	assessment := score.Assess(in, in.AssessedAt)
	err = errors.Join(
		out.WriteJSON(bundle.SummaryFile, assessment),
		out.WriteFile(score.WorksheetFile, []byte(review.Worksheet(in.Site))),
		out.Stream(bundle.ReportFile, func(w io.Writer) error { return report.AssessmentHTML(w, assessment) }))
	if err == nil && in.Review != nil {
		err = out.Stream(review.File, in.Review.Write)
	}
	if err != nil {
		return nil, "", err
	}
	return assessment, out.Dir, out.Seal(key)
}
