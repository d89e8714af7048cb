package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/ranking"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/state"
)

const excludeUsage = "leave out the hosts in this `FILE`, and their subdomains"

func (a *App) indexCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "index",
		Short: "Scan many homepages to find the sites worth a paired study",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	command.AddCommand(a.indexScanCommand(), a.indexAuditCommand(), a.indexReportCommand())
	return command
}

func (a *App) indexAuditCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "audit DIR",
		Short: "Check a scan's ranks, find its failure windows, and write audit.json",
		Long: "Check that a scan has one row for each rank, and quarantine runs of failures that suggest an\n" +
			"outage of the scanner. Exits 0 for \"audited complete\", 3 for \"audited partial\", and 1 if ranks\n" +
			"are missing or repeated, or a score does not follow from its row.",
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			manifest, err := index.Audit(args[0])
			if err != nil {
				return err
			}
			if err := manifest.Write(args[0]); err != nil {
				return err
			}
			return a.finishAudit(args[0], manifest)
		},
	}
}

func (a *App) finishAudit(dir string, m *index.Manifest) error {
	code := map[index.Status]exit{index.AuditedPartial: ExitInconclusive, index.AuditFailed: ExitFailed}[m.Status]
	if a.json {
		return errors.Join(a.printJSON(m), code)
	}
	a.linef("%s: %d scheduled, %d valid, %d quarantined", m.Status, m.Scheduled, m.Valid, m.Quarantined)
	for _, kind := range index.States() {
		if m.States[kind] > 0 {
			a.linef("  %-16s %8d", kind, m.States[kind])
		}
	}
	const most = 20
	for _, window := range m.Windows[:min(len(m.Windows), most)] {
		a.linef("failure window: ranks %d–%d, %s, %d rescanned", window.First, window.Last, state.Count(window.Failures, "failure"), window.Rescanned)
	}
	for _, problem := range m.Problems {
		a.linef("problem: %s", problem)
	}
	switch {
	case m.Scan == nil:
		a.linef("there is no %s, so nothing shows that the log is whole", index.ScanFile)
	case m.Missing > 0 || m.Quarantined > 0:
		a.linef("hint: repeat the scan's command to visit the ranks that are missing or quarantined")
	}
	a.linef("manifest: %s", filepath.Join(dir, index.AuditFile))
	return code
}

type indexReportFlags struct {
	out, exclude   string
	evidence, keys []string
}

func (a *App) indexReportCommand() *cobra.Command {
	var flags indexReportFlags
	command := &cobra.Command{
		Use:     "report DIR…",
		Short:   "Write a scan, or all its shards, as a searchable HTML table and as CSV",
		Example: "  journeyproof index report scans/top --evidence reports/2027-01-01T10-00-00 --key ci.pub",
		Args:    arguments(1, anyNumber),
		RunE:    func(_ *cobra.Command, dirs []string) error { return a.indexReport(dirs, flags) },
	}
	command.Flags().StringVar(&flags.out, "out", "", "write index.html and index.csv to this `DIR` (default: the first scan's)")
	command.Flags().StringVar(&flags.exclude, "exclude", "", excludeUsage)
	command.Flags().StringArrayVar(&flags.evidence, "evidence", nil, "show the lift in this `BUNDLE` beside the site that it ran against (repeatable)")
	command.Flags().StringArrayVar(&flags.keys, "key", nil, keyUsage)
	return command
}

func (a *App) indexReport(dirs []string, flags indexReportFlags) error {
	excluded, err := a.readExclusions(flags.exclude)
	if err != nil {
		return err
	}
	var scans []ranking.Audited
	for _, dir := range dirs {
		manifest, err := index.ReadManifest(dir)
		if err != nil {
			return err
		}
		if manifest.Status == index.AuditFailed {
			return a.refuse(dir+" fails its audit", manifest.Problems)
		}
		scans = append(scans, ranking.Audited{Dir: dir, Manifest: manifest})
	}
	table, err := ranking.Build(scans, excluded)
	if err != nil {
		return err
	}
	if err := a.addLift(table, flags); err != nil {
		return err
	}
	if flags.out == "" {
		flags.out = dirs[0]
	}
	if err := os.MkdirAll(flags.out, 0o755); err != nil {
		return diag.New("cannot create the folder: %v", err)
	}
	htmlFile, csvFile := filepath.Join(flags.out, "index.html"), filepath.Join(flags.out, "index.csv")
	if err := errors.Join(
		index.Replace(htmlFile, func(w io.Writer) error { return report.IndexHTML(w, table) }),
		index.Replace(csvFile, table.WriteCSV),
	); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			*ranking.Table
			HTML string `json:"html"`
			CSV  string `json:"csv"`
		}{table, htmlFile, csvFile})
	}
	a.linef("%s", table.Headline())
	a.linef("scores are uncalibrated; lift is known for %s", state.Count(table.WithLift, "site"))
	a.linef("wrote %s and %s", htmlFile, csvFile)
	return nil
}

func (a *App) addLift(table *ranking.Table, flags indexReportFlags) error {
	keys, err := trustedKeys(flags.keys)
	if err != nil || len(flags.evidence) == 0 {
		return err
	}
	dirs, err := findBundles(flags.evidence)
	if err != nil {
		return err
	}
	runs, err := a.verifiedRuns(dirs)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if problem := distrust(run.Seal, keys); problem != "" {
			return a.refuse(run.Dir+" does not verify", []string{problem})
		}
		if whyNot := table.AddEvidence(run, run.Seal.SignedBy(keys), a.Now()); whyNot != "" {
			a.progressf("no lift from %s: %s\n", run.Dir, whyNot)
		}
	}
	return nil
}

func (a *App) readExclusions(name string) (index.Exclusions, error) {
	if name == "" {
		return nil, nil
	}
	excluded, skipped, err := index.ReadExclusions(name)
	a.noteSkipped(name, skipped)
	return excluded, err
}

func (a *App) noteSkipped(name string, lines []string) {
	for _, line := range lines {
		a.progressf("%s: taking %q for a title\n", name, diag.Clip(line, 80))
	}
}
