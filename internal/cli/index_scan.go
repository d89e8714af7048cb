package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/scan"
)

type indexScanFlags struct {
	scan.Options
	shard, exclude, listID, listDate string
	top                              int
	private                          []string
}

func (a *App) indexScanCommand() *cobra.Command {
	f := indexScanFlags{Options: scan.Defaults()}
	command := &cobra.Command{
		Use:   "scan LIST",
		Short: "Visit one homepage for each rank of a list",
		Long: "Visit one homepage for each entry of a Tranco-style or plain list, after its robots.txt, and log a\n" +
			"row for it. Repeat the command to resume a scan that was stopped, or to rescan what an outage spoiled.",
		Example: "  journeyproof index scan top-1m.csv.zip --top 100000 --out scans/top --contact research@example.com",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if err := f.check(); err != nil {
				return err
			}
			return a.indexScan(c.Context(), args[0], f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.Dir, "out", "", "write the scan to this `DIR` (required)")
	flags.StringVar(&f.Contact, "contact", "", "an email `ADDRESS` or URL for site owners, sent in the user agent (required)")
	flags.StringVar(&f.exclude, "exclude", "", excludeUsage)
	flags.StringSliceVar(&f.private, "allow-private", nil, "admit the private addresses in this `CIDR` (repeatable)")
	flags.IntVar(&f.top, "top", 0, "scan only the first `N` ranks")
	flags.StringVar(&f.shard, "shard", "1/1", "scan part `I/N` of the ranks")
	flags.StringVar(&f.listID, "list-id", "", "the list's `ID` (default: from its file name)")
	flags.StringVar(&f.listDate, "list-date", "", "the list's date, as `YYYY-MM-DD` (default: from its file name, else when it was saved)")
	flags.IntVar(&f.Workers, "workers", f.Workers, "visit `N` sites at once")
	flags.DurationVar(&f.Fetch.Timeout, "timeout", f.Fetch.Timeout, "how long one request may take")
	flags.DurationVar(&f.VisitTimeout, "site-timeout", f.VisitTimeout, "how long all the requests for one rank may take")
	flags.DurationVar(&f.HostDelay, "host-delay", f.HostDelay, "the least time between two visits to one host")
	flags.DurationVar(&f.MaxPause, "max-pause", f.MaxPause, "how long to wait for an outage to end")
	return command
}

func (f *indexScanFlags) check() (err error) {
	const maxWorkers, maxContact = 10_000, 200
	reachable := strings.Contains(strings.Trim(f.Contact, "@"), "@") || strings.HasPrefix(f.Contact, "https://") || strings.HasPrefix(f.Contact, "http://")
	_, badDate := time.Parse(time.DateOnly, f.listDate)
	switch {
	case f.Dir == "":
		return diag.New("--out is required").WithHint("name a folder for the scan; the same folder resumes it")
	case !reachable || len(f.Contact) > maxContact || strings.ContainsFunc(f.Contact, func(r rune) bool { return r < ' ' || r > '~' }):
		return diag.New("--contact needs an email address or a URL, in ASCII").WithHint("site owners see it in the user agent, and use it to ask for exclusion")
	case f.Workers < 1 || f.Workers > maxWorkers:
		return diag.New("--workers must be from 1 to %d", maxWorkers)
	case f.Fetch.Timeout <= 0 || f.VisitTimeout <= 0:
		return diag.New("--timeout and --site-timeout must be above zero")
	case f.top < 0 || f.HostDelay < 0 || f.MaxPause < 0:
		return diag.New("--top, --host-delay and --max-pause cannot be negative")
	case f.listDate != "" && badDate != nil:
		return diag.New("--list-date %q is not a date", f.listDate).WithHint("write it as 2027-01-31")
	}
	for _, text := range f.private {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return diag.New("--allow-private %q is not a range of addresses", text).WithHint("write it as 10.1.0.0/16")
		}
		f.Fetch.AllowPrivate = append(f.Fetch.AllowPrivate, prefix)
	}
	f.Shard, err = parseShard(f.shard)
	return err
}

func (a *App) indexScan(ctx context.Context, listFile string, f indexScanFlags) (err error) {
	if f.List, err = index.ReadList(listFile); err != nil {
		return err
	}
	a.noteSkipped(listFile, f.List.Skipped)
	if f.Exclusions, err = a.readExclusions(f.exclude); err != nil {
		return err
	}
	if f.List.ID = cmp.Or(f.listID, f.List.ID); f.listDate != "" {
		f.List.Date, f.List.DateIsFileTime = f.listDate, false
	}
	if f.top > 0 {
		f.List.Entries = f.List.Entries[:min(f.top, len(f.List.Entries))]
	}

	progress := &scanProgress{app: a, logged: time.Now()}
	f.Progress, f.Notice = progress.update, progress.notice
	manifest, err := scan.Run(ctx, f.Options)
	progress.stop()
	if errors.Is(err, context.Canceled) || ctx.Err() != nil && err != nil {
		err = errors.New("the scan was interrupted")
	}
	if err != nil && diag.All(err) == nil {
		return fmt.Errorf("%w\nhint: the rows so far are kept; repeat the command to resume", err)
	} else if err != nil {
		return err
	}
	if manifest.States[index.Blocked] == manifest.Scheduled {
		a.progressf("hint: every host has a private address; --allow-private CIDR admits your own network, in a new --out folder\n")
	}
	return a.finishAudit(f.Dir, manifest)
}

// scanProgress is a bar on a terminal, and an occasional line elsewhere.
type scanProgress struct {
	app    *App
	bar    *progressBar
	logged time.Time
}

func (p *scanProgress) update(done, total int) {
	const lineEvery = 15 * time.Second
	if p.bar == nil && done < total {
		p.bar = p.app.newProgressBar(int64(total), func() string { return "" })
	}
	if p.bar != nil {
		p.bar.bar.SetCurrent(int64(done))
	} else if time.Since(p.logged) > lineEvery {
		p.app.progressf("%d of %d ranks\n", done, total)
		p.logged = time.Now()
	}
}

func (p *scanProgress) notice(format string, args ...any) {
	p.stop()
	p.app.progressf(format+"\n", args...)
}

func (p *scanProgress) stop() {
	p.bar.stop()
	p.bar = nil
}
