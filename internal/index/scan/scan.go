// Package scan visits one homepage for each rank of a list, and logs what happened.
package scan

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/score/checklist"
	"github.com/journeyproof/journeyproof/internal/score/opportunity"
)

// Agent is the product token that robots.txt can name.
const Agent = "journeyproof"

// MaxBytes is how much of a homepage is analysed.
const MaxBytes = 640 << 10

// Options describe a scan. Start from Defaults.
type Options struct {
	List       *index.List
	Shard      evidence.Shard
	Dir        string
	Contact    string
	Exclusions index.Exclusions
	Workers    int
	// Fetch has the time limit for one request and the address guard's settings.
	Fetch        fetch.Options
	VisitTimeout time.Duration
	// HostDelay is the least time between two visits to one host.
	HostDelay time.Duration
	// In an outage the scan waits FirstPause, then twice as long each time, and gives up after MaxPause in all.
	FirstPause, MaxPause time.Duration
	// Progress and Notice are called from one goroutine.
	Progress func(done, total int)
	Notice   func(format string, args ...any)
}

// Defaults lacks only the list, the folder and the contact.
func Defaults() Options {
	return Options{
		Shard: evidence.Shard{Index: 1, Count: 1}, Workers: 128,
		Fetch:        fetch.Options{Timeout: 10 * time.Second, MaxRedirects: fetch.DefaultMaxRedirects},
		VisitTimeout: 30 * time.Second, HostDelay: time.Second, FirstPause: 5 * time.Second, MaxPause: 30 * time.Minute,
		Progress: func(int, int) {}, Notice: func(string, ...any) {},
	}
}

type scanner struct {
	Options
	entries []index.Entry // the shard's
	folder  *index.Folder
	client  *fetch.Client
	turns   *turns
	// surveys bounds how many pages are analysed at once, and so the memory that takes.
	surveys chan *checklist.Survey
	watch   watch
	done    int
}

// Run scans the ranks that have no row yet, rescans those that an outage spoiled,
// and returns the audit that it saved. After any error, calling it again resumes.
func Run(ctx context.Context, options Options) (manifest *index.Manifest, err error) {
	options.Fetch.MaxBytes = MaxBytes
	options.Fetch.UserAgent = "Mozilla/5.0 (compatible; " + Agent + "/1; homepage research; contact " + options.Contact + ")"
	s := &scanner{
		Options: options, entries: options.List.Shard(options.Shard), client: fetch.New(options.Fetch),
		turns:   &turns{delay: options.HostDelay, next: map[string]time.Time{}},
		surveys: make(chan *checklist.Survey, runtime.GOMAXPROCS(0)),
	}
	defer s.client.Close()
	if len(s.entries) == 0 {
		return nil, diag.New("shard %d/%d of %d ranks is empty", s.Shard.Index, s.Shard.Count, len(s.List.Entries))
	}
	for range cap(s.surveys) {
		s.surveys <- new(checklist.Survey)
	}
	if s.folder, err = index.Open(s.Dir, s.describe()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.folder.Close()) }()

	logged, err := s.resume()
	if err == nil {
		err = s.firstPass(ctx, logged)
	}
	if err == nil {
		manifest, err = s.settle(ctx)
	}
	if err != nil {
		return nil, err
	}
	return manifest, manifest.Write(s.Dir)
}

func (s *scanner) describe() index.Scan {
	return index.Scan{
		Format: index.Format, Method: opportunity.Method, List: s.List.Source, Shard: s.Shard,
		Population: len(s.List.Entries), FirstRank: s.entries[0].Rank, Ranks: len(s.entries),
		UserAgent: s.Fetch.UserAgent, StartedAt: time.Now().UTC().Truncate(time.Second),
		Limits: index.Limits{Redirects: s.Fetch.MaxRedirects, Bytes: MaxBytes, RequestMS: s.Fetch.Timeout.Milliseconds(), VisitMS: s.VisitTimeout.Milliseconds()},
	}
}

// resume returns which entries have a row.
func (s *scanner) resume() ([]bool, error) {
	logged := make([]bool, len(s.entries))
	for _, name := range []string{index.RowsFile, index.RescansFile} {
		_, err := index.ReadRows(s.Dir, name, func(_ diag.Pos, row *index.Row) {
			i := row.Rank - s.entries[0].Rank
			if i < 0 || i >= len(logged) {
				return // the audit reports it
			}
			if row.Answered() {
				s.watch.remember(s.entries[i])
			}
			if name == index.RowsFile && !logged[i] {
				logged[i] = true
				s.done++
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if s.done > 0 {
		s.Notice("resuming: %d of %d ranks have a row", s.done, len(s.entries))
	}
	return logged, nil
}

func (s *scanner) firstPass(ctx context.Context, logged []bool) error {
	position := 0
	next := func() (index.Entry, bool) {
		for ; position < len(logged); position++ {
			if !logged[position] {
				logged[position] = true
				return s.entries[position], true
			}
		}
		return index.Entry{}, false
	}
	record := func(row *index.Row) error {
		s.watch.see(row)
		s.done++
		s.Progress(s.done, len(s.entries))
		return s.folder.Rows.Append(row)
	}
	for s.Progress(s.done, len(s.entries)); s.done < len(s.entries); {
		// At an alarm no visit starts, and those under way finish; their answers may still call it off.
		if err := s.visitAll(ctx, whole, func() (index.Entry, bool) {
			if s.watch.alarmed() {
				return index.Entry{}, false
			}
			return next()
		}, record); err != nil {
			return err
		}
		// The list moves on a little after each pause, in case it is the known hosts that have gone.
		if err := s.weather(ctx, func() error { return s.visitAll(ctx, whole, limit(scouts, next), record) }); err != nil {
			return err
		}
	}
	return nil
}

// settle rescans what the audit would quarantine, such as an outage that an earlier run was killed in.
func (s *scanner) settle(ctx context.Context) (*index.Manifest, error) {
	manifest, err := index.Audit(s.Dir)
	if err != nil || manifest.Quarantined == 0 || manifest.Status == index.AuditFailed {
		return manifest, err
	}
	pending, err := s.spoiled(manifest)
	if err != nil {
		return nil, err
	}
	if err := s.rescan(ctx, pending); err != nil {
		return nil, err
	}
	return index.Audit(s.Dir)
}

// visitAll keeps the workers busy until next has nothing and all have finished.
// Both functions are called from the caller's goroutine; next may be asked again after saying no.
func (s *scanner) visitAll(ctx context.Context, how depth, next func() (index.Entry, bool), record func(*index.Row) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	rows := make(chan *index.Row, s.Workers)
	for running := 0; ; running-- {
		for ; running < s.Workers && ctx.Err() == nil; running++ {
			entry, ok := next()
			if !ok {
				break
			}
			go func() { rows <- s.visit(ctx, entry, how) }()
		}
		if running == 0 {
			return context.Cause(ctx)
		}
		if row := <-rows; row != nil && ctx.Err() == nil {
			if err := record(row); err != nil {
				cancel(err)
			}
		}
	}
}

func each(entries []index.Entry) func() (index.Entry, bool) {
	return func() (entry index.Entry, ok bool) {
		if len(entries) > 0 {
			entry, entries, ok = entries[0], entries[1:], true
		}
		return entry, ok
	}
}

func limit(count int, next func() (index.Entry, bool)) func() (index.Entry, bool) {
	return func() (index.Entry, bool) {
		if count--; count < 0 {
			return index.Entry{}, false
		}
		return next()
	}
}
