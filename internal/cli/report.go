package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/score"
)

type reportFlags struct {
	format, out string
	all         bool
}

func (a *App) reportCommand() *cobra.Command {
	var flags reportFlags
	formats := ""
	for _, format := range report.Formats() {
		formats += "\n  " + format.Name + strings.Repeat(" ", 10-len(format.Name)) + format.Use
	}
	command := &cobra.Command{
		Use:   "report [BUNDLE]",
		Short: "Render a run as HTML, JUnit, Markdown and more",
		Long: "Render a run from its records. A folder of bundles stands for its latest run, and the default is reports/.\n" +
			"It exits 0 whatever the run's verdict was, and 1 if the bundle was changed after it was sealed.\n\nFormats:" + formats,
		Example: "  journeyproof report --out junit.xml\n  journeyproof report evidence --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.report(append(args, bundle.ReportsDir)[0], flags)
		},
	}
	set := command.Flags()
	set.StringVar(&flags.format, "format", "", "the format's `NAME` (default: by the extension of --out, else text)")
	set.StringVar(&flags.out, "out", "", "write to this `FILE` (default: stdout)")
	set.BoolVar(&flags.all, "all", false, "put every trial and screenshot in the HTML, however large it gets")
	complete(command, "format", formatChoices)
	return command
}

func (a *App) report(path string, flags reportFlags) error {
	format, err := flags.choose(a.json)
	if err != nil {
		return err
	}
	dir, err := latestRun(path, nil)
	if err != nil {
		return err
	}
	if flags.out != "" && isInside(flags.out, dir) {
		return diag.At(diag.Pos{File: flags.out}, "a bundle with a file added or changed no longer verifies").WithHint("give --out a file outside %s", dir)
	}
	err = a.render(dir, format, flags)
	if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
		// Stdout is often a report's file, where nobody would see this.
		if !a.json {
			a.Stdout = a.Stderr
		}
		return a.refuse(dir+" does not verify", damaged.Problems)
	}
	return err
}

func (f reportFlags) choose(asJSON bool) (report.Format, error) {
	name, extension := strings.ToLower(f.format), strings.ToLower(filepath.Ext(f.out))
	if asJSON && cmp.Or(name, "json") != "json" {
		return report.Format{}, diag.New("--json and --format %s ask for different formats", f.format)
	} else if asJSON {
		name = "json"
	} else if name == "" && f.out == "" {
		name = "text"
	}
	var names []string
	for _, format := range report.Formats() {
		if format.Name == name || name == "" && extension != "" && format.Extension == extension {
			return format, nil
		}
		names = append(names, format.Name)
	}
	if name == "" {
		return report.Format{}, diag.New("the name %q does not say which format to write", f.out).WithHint("add --format; %s", diag.Suggest("", names))
	}
	return report.Format{}, diag.New("there is no format %q", f.format).WithHint("%s", diag.Suggest(name, names))
}

func (a *App) render(dir string, format report.Format, flags reportFlags) error {
	run, err := openBundle(dir)
	if err != nil {
		return err
	}
	defer run.Source.Close()
	run.Whole, run.Now = flags.all, a.Now()
	write, err := rendererOf(run, format)
	if err != nil {
		return err
	}
	if run.Unsealed {
		a.progressf("note: %s is not sealed: its run did not finish, and it cannot be verified\n", dir)
	}
	if flags.out == "" {
		return write(a.Stdout)
	}
	return replaceFile(flags.out, write)
}

// openBundle opens a bundle for a report. One that has a seal must match it.
func openBundle(dir string) (run report.Run, err error) {
	if run.Source, err = bundle.Open(dir); err != nil {
		return run, err
	}
	if run.Unsealed = !run.Source.Has(bundle.ManifestFile) && !run.Source.Has(bundle.SignatureFile); !run.Unsealed {
		_ = run.Source.Close()
		var seal bundle.Seal
		run.Source, seal, err = bundle.OpenSealed(dir)
		run.Signer = bundle.KeyID(seal.Signer)
	}
	return run, err
}

// rendererOf judges a bundle from its records, and returns what writes the result.
func rendererOf(run report.Run, format report.Format) (write func(io.Writer) error, err error) {
	switch run.Source.Run.Kind {
	case evidence.KindAssessment:
		return assessmentRenderer(run.Source.Dir, format.Name)
	case evidence.KindProbe:
		summary, err := probe.Bundle(run.Source)
		if err != nil {
			return nil, err
		}
		return report.Probe{Summary: summary, Bundle: run.Source.Dir}.Format(format.Name)
	}
	run.Summary, err = judge.Bundle(run.Source)
	return func(w io.Writer) error { return format.Write(run, w) }, err
}

func assessmentRenderer(dir, format string) (func(io.Writer) error, error) {
	_, assessment, err := score.Verify(dir)
	switch format {
	case "html":
		return func(w io.Writer) error { return report.AssessmentHTML(w, assessment) }, err
	case "json":
		return func(w io.Writer) error { return report.JSON(w, assessment) }, err
	case "text":
		return func(w io.Writer) error {
			_, err := io.WriteString(w, report.AssessmentText(assessment, dir))
			return err
		}, err
	}
	return nil, diag.At(diag.Pos{File: dir}, "an assessment has no %s format", format).WithHint("choose from html, json, text")
}
