package scan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/index"
)

const (
	maxCanaries  = 3
	scouts       = 4 // new ranks tried after each pause
	lastRun      = 5 // failures at the end of the list that are worth a look at the network
	longestPause = 5 * time.Minute
	rescanBatch  = 1000
)

// ErrOutage means that the scan gave up waiting for the network.
var ErrOutage = errors.New("the outage outlasted --max-pause")

// watch tells a run of failures from the ordinary scatter of dead sites.
type watch struct {
	// canaries answered lately. If they fail too, the fault is ours.
	canaries []index.Entry
	// newest is the answered row that started last. An older answer proves nothing about now.
	newest index.Row
	// suspects are the failures that ended after newest began.
	suspects []*index.Row
	// held keeps the suspects through an outage, whatever answers at its end.
	held bool
}

func entryOf(row *index.Row) index.Entry { return index.Entry{Rank: row.Rank, Host: row.Host} }

func endedBefore(row *index.Row, moment time.Time) bool {
	const truncation = 2 // of the start and of the duration
	return row.At.Add(time.Duration(row.MS+truncation) * time.Millisecond).Before(moment)
}

func (w *watch) see(row *index.Row) {
	switch {
	case row.Failed():
		w.suspects = append(w.suspects, row)
	case row.Answered():
		w.remember(entryOf(row))
		if row.Rank > w.newest.Rank && !w.held {
			w.newest = *row
			w.suspects = slices.DeleteFunc(w.suspects, func(failure *index.Row) bool {
				return failure.Rank < row.Rank && endedBefore(failure, row.At)
			})
		}
	}
}

func (w *watch) remember(entry index.Entry) {
	if !slices.Contains(w.canaries, entry) {
		w.canaries = append(w.canaries[max(0, len(w.canaries)+1-maxCanaries):], entry)
	}
}

func (w *watch) alarmed() bool { return w.run() >= index.OutageRun }

// run counts the visits that have started and failed since the last that was answered.
func (w *watch) run() (run int) {
	for _, failure := range w.suspects {
		if failure.Rank > w.newest.Rank {
			run++
		}
	}
	return run
}

func (w *watch) takeSuspects() (entries []index.Entry) {
	for _, failure := range w.suspects {
		entries = append(entries, entryOf(failure))
	}
	w.suspects, w.held = nil, false
	return entries
}

// networkWorks knocks at hosts that are known to answer, without logging them.
func (s *scanner) networkWorks(ctx context.Context) (works bool, err error) {
	hosts := slices.Clone(s.watch.canaries)
	if len(hosts) == 0 {
		for _, failure := range s.watch.suspects[:min(len(s.watch.suspects), maxCanaries)] {
			hosts = append(hosts, entryOf(failure))
		}
	}
	err = s.visitAll(ctx, knock, each(hosts), func(row *index.Row) error {
		if row.Answered() {
			works = true
			s.watch.remember(entryOf(row))
		}
		return nil
	})
	return works, err
}

// weather is called when no visit is under way: at an alarm, or at the end of the
// list, where an outage may have begun too late to raise one.
func (s *scanner) weather(ctx context.Context, scout func() error) error {
	if !s.watch.alarmed() {
		if s.done < len(s.entries) || s.watch.run() < lastRun || len(s.watch.canaries) == 0 {
			return nil
		}
		if works, err := s.networkWorks(ctx); works || err != nil {
			return err
		}
	}
	s.watch.held = true
	if err := s.outlast(ctx, scout); err != nil {
		return err
	}
	suspects := s.watch.takeSuspects()
	if len(s.watch.canaries) == 0 {
		return nil
	}
	return s.rescan(ctx, suspects)
}

// outlast returns once the network works, or the list has ended with no sign that
// it ever did. It calls scout after each pause.
func (s *scanner) outlast(ctx context.Context, scout func() error) error {
	for pause, waited := s.FirstPause, time.Duration(0); ; pause = min(2*pause, longestPause) {
		if works, err := s.networkWorks(ctx); works || err != nil {
			return err
		}
		if s.done == len(s.entries) && len(s.watch.canaries) == 0 {
			return nil
		}
		if waited >= s.MaxPause {
			return ErrOutage
		}
		pause = min(pause, s.MaxPause-waited)
		s.Notice("no site answers, which suggests an outage on this side; trying again in %s", pause)
		sleep(ctx, pause)
		waited += pause
		if err := scout(); err != nil {
			return err
		}
	}
}

// spoiled returns the quarantined ranks, and the failures that were under way when
// their window opened: a later rank's answer keeps those out of the window itself.
func (s *scanner) spoiled(manifest *index.Manifest) (entries []index.Entry, err error) {
	lastGood := map[int]time.Time{} // when the rank before each open window started
	for _, window := range manifest.Windows {
		if window.Rescanned < window.Failures && window.Failures >= index.OutageRun {
			lastGood[window.First-1] = time.Time{}
		}
	}
	var failures []*index.Row
	err = manifest.Resolve(s.Dir, func(row *index.Row, rescanned bool) {
		if _, wanted := lastGood[row.Rank]; wanted {
			lastGood[row.Rank] = row.At
		}
		if row.State == index.Quarantined {
			entries = append(entries, entryOf(row))
		} else if row.Failed() && !rescanned {
			failures = append(failures, row)
		}
	})
	for _, failure := range failures {
		for rank, started := range lastGood {
			if failure.Rank < rank && !endedBefore(failure, started) {
				entries = append(entries, entryOf(failure))
				break
			}
		}
	}
	return entries, err
}

// rescan visits entries again, into the rescans log. A failure is logged only once
// a canary has shown that the network still worked after it, so a rescan settles its rank.
func (s *scanner) rescan(ctx context.Context, entries []index.Entry) error {
	s.Notice("rescanning %d ranks whose failures may have been the scanner's own", len(entries))
	for len(entries) > 0 {
		batch := entries[:min(len(entries), rescanBatch)]
		entries = entries[len(batch):]
		var failures []*index.Row
		if err := s.visitAll(ctx, whole, each(batch), func(row *index.Row) error {
			if row.Failed() {
				failures = append(failures, row)
				return nil
			}
			if row.Answered() {
				s.watch.remember(entryOf(row))
			}
			return s.folder.Rescans.Append(row)
		}); err != nil {
			return err
		}
		if len(failures) == 0 || len(s.watch.canaries) == 0 {
			continue // with no canary, they stay quarantined
		}
		again, err := s.confirm(ctx, failures)
		if err != nil {
			return err
		}
		entries = append(again, entries...)
	}
	return nil
}

// confirm logs a rescan's failures if the network works. Otherwise it waits for that, and returns them to try again.
func (s *scanner) confirm(ctx context.Context, failures []*index.Row) (again []index.Entry, err error) {
	works, err := s.networkWorks(ctx)
	for _, row := range failures {
		if !works {
			again = append(again, entryOf(row))
		} else if err == nil && row.Code != string(fetch.CodeLocalResources) {
			err = s.folder.Rescans.Append(row)
		}
	}
	if !works && err == nil {
		err = s.outlast(ctx, func() error { return nil })
	}
	return again, err
}
