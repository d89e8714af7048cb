package scan

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/index"
)

// cable is the scanner's own connection, which comes out once a scan has done so many ranks.
type cable struct {
	out    atomic.Bool
	pauses int
}

func (c *cable) attach(o *Options, pullAt, pausesUntilMended int) {
	dial := o.Fetch.Dial
	o.Fetch.Dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		if c.out.Load() {
			return nil, syscall.ENETUNREACH
		}
		return dial(ctx, to)
	}
	o.Workers = 8
	o.Progress = func(done, _ int) {
		if done == pullAt {
			c.out.Store(true)
		}
	}
	o.Notice = func(format string, _ ...any) {
		if strings.Contains(format, "trying again") {
			if c.pauses++; c.pauses == pausesUntilMended {
				c.out.Store(false)
			}
		}
	}
}

func TestAnOutageIsWaitedOutAndRescanned(t *testing.T) {
	const ranks = 300
	f := newFarm(t, healthy)
	for name, pullAt := range map[string]int{"from the start": 0, "in the middle": 100, "at the very end": ranks - 20} {
		options, c := f.options(t.TempDir(), numbered("plain", ranks)...), &cable{}
		c.attach(&options, pullAt, 3)
		m, err := Run(t.Context(), options)
		if err != nil || m.Status != index.AuditedComplete || m.States[index.Scored] != ranks || c.pauses != 3 {
			t.Fatalf("%s: %+v, %v, after %d pauses", name, m, err, c.pauses)
		}
		lost := slices.DeleteFunc(readLog(t, options.Dir, index.RowsFile), func(row *index.Row) bool { return !row.Failed() })
		if rescans := readLog(t, options.Dir, index.RescansFile); len(lost) == 0 || len(lost) > 2*index.OutageRun || len(rescans) != len(lost) {
			t.Errorf("%s: %d rows were lost, and %d rescanned", name, len(lost), len(rescans))
		}
	}
}

func TestALongOutageStopsTheScanUntilItIsResumed(t *testing.T) {
	f, dir, hosts := newFarm(t, healthy), t.TempDir(), numbered("plain", 300)
	options := f.options(dir, hosts...)
	options.MaxPause = 5 * time.Millisecond
	new(cable).attach(&options, 50, -1)
	if _, err := Run(t.Context(), options); !errors.Is(err, ErrOutage) || len(readLog(t, dir, index.RowsFile)) > 150 {
		t.Fatalf("%v, with %d rows", err, len(readLog(t, dir, index.RowsFile)))
	}
	if m, err := Run(t.Context(), f.options(dir, hosts...)); err != nil || m.States[index.Scored] != 300 || m.Rescanned < index.OutageRun {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestAResumeRescansWhatWasUnderWayWhenAnOutageBegan(t *testing.T) {
	options := newFarm(t, healthy).options(t.TempDir(), numbered("plain", 3+index.OutageRun)...)
	folder, err := index.Open(options.Dir, (&scanner{Options: options, entries: options.List.Entries}).describe())
	if err != nil {
		t.Fatal(err)
	}
	// Rank 1 failed long before, rank 2 was still under way, and rank 3 was the last to be answered.
	for _, entry := range options.List.Entries {
		row := index.Row{Rank: entry.Rank, Host: entry.Host, State: index.Unreachable, At: time.Unix(int64(entry.Rank), 0)}
		switch entry.Rank {
		case 2:
			row.MS = 5000
		case 3:
			row.State = index.NotHTML
		}
		if err := folder.Rows.Append(&row); err != nil {
			t.Fatal(err)
		}
	}
	folder.Close()
	if m, err := Run(t.Context(), options); err != nil || m.Rescanned != 1+index.OutageRun || m.States[index.Unreachable] != 1 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestARunOfDeadSitesIsNoOutage(t *testing.T) {
	f, live, dead := newFarm(t, healthy), numbered("plain", 20), numbered("gone", 130)
	for name, hosts := range map[string][]string{"between": slices.Concat(live, dead, live), "first": slices.Concat(dead[:60], live, live)} {
		options := f.options(t.TempDir(), hosts...)
		options.Workers = 4
		m, err := Run(t.Context(), options)
		if err != nil || m.Status != index.AuditedComplete || m.States[index.Unreachable] != len(hosts)-40 {
			t.Errorf("%s: %+v, %v", name, m, err)
		}
	}
}

func TestAScanThatNothingAnsweredIsQuarantined(t *testing.T) {
	m, err := Run(t.Context(), newFarm(t, healthy).options(t.TempDir(), numbered("gone", 200)...))
	if err != nil || m.Status != index.AuditedPartial || m.Quarantined != 200 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestAnInterruptedVisitLeavesNoRow(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := newFarm(t, func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}).options(t.TempDir(), numbered("", 5)...)
	if _, err := Run(ctx, options); !errors.Is(err, context.Canceled) || len(readLog(t, options.Dir, index.RowsFile)) > 0 {
		t.Errorf("%v, rows %v", err, readLog(t, options.Dir, index.RowsFile))
	}
}

func TestKillsLoseAndRepeatNoRank(t *testing.T) {
	const ranks, kills = 1500, 12
	var requestsLeft atomic.Int64
	due := make(chan struct{}, 1)
	j := job{Dir: t.TempDir(), Prefix: "plain", Ranks: ranks, Workers: 16, Farm: newFarm(t, func(w http.ResponseWriter, r *http.Request) {
		if requestsLeft.Add(-1) == 0 {
			due <- struct{}{}
		}
		healthy(w, r)
	})}
	random, kept := rand.New(rand.NewPCG(1, 2)), []byte{}
	for range kills {
		requestsLeft.Store(1 + random.Int64N(ranks/kills))
		process := j.command(t)
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- process.Wait() }()
		select {
		case <-due:
			_ = process.Process.Kill()
			<-ended
		case err := <-ended:
			t.Logf("the scan ended before its kill: %v", err)
		}
		log, _ := os.ReadFile(filepath.Join(j.Dir, index.RowsFile))
		if !bytes.HasPrefix(log, kept) {
			t.Fatal("rows were rewritten")
		}
		kept = log[:bytes.LastIndexByte(log, '\n')+1]
	}
	requestsLeft.Store(-1)
	if err := j.command(t).Run(); err != nil || len(kept) == 0 {
		t.Fatalf("%v, with %d bytes from before", err, len(kept))
	}
	rows := readLog(t, j.Dir, index.RowsFile)
	slices.SortFunc(rows, func(a, b *index.Row) int { return a.Rank - b.Rank })
	for i, host := range numbered("plain", ranks) {
		if len(rows) != ranks || rows[i].Rank != i+1 || rows[i].Host != host || rows[i].State != index.Scored {
			t.Fatalf("%d rows; row %d is %+v", len(rows), i+1, rows[min(i, len(rows)-1)])
		}
	}
}
