package cli

import (
	"fmt"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// progressBar shows how far a long job is. It draws only on a terminal.
type progressBar struct {
	container *mpb.Progress
	bar       *mpb.Bar
}

// newProgressBar starts a bar. remark is asked for a few words to show beside it.
func (a *App) newProgressBar(total int64, remark func() string) *progressBar {
	if !isTerminal(a.Stderr) {
		return nil
	}
	container := mpb.New(mpb.WithOutput(a.Stderr), mpb.WithWidth(40))
	return &progressBar{container, container.AddBar(total, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.CountersNoUnit("%d/%d")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), decor.Any(func(decor.Statistics) string { return remark() })))}
}

func (p *progressBar) advance() {
	if p != nil {
		p.bar.Increment()
	}
}

func (p *progressBar) stop() {
	if p != nil {
		p.bar.Abort(true)
		p.container.Wait()
	}
}

// runProgress follows a run's trials.
type runProgress struct {
	*progressBar
	app       *App
	oracles   []evidence.Oracle
	notPassed atomic.Int64
	// noBar is set when the run may stop to talk to the user.
	noBar bool
}

func (p *runProgress) start(run *evidence.Run) {
	total := 0
	for pair := range run.Plan.Pairs() {
		total += len(pair.Arms)
	}
	p.app.progressf("Running %s of %s against %s\n", state.Count(total, "trial"), state.Count(len(run.Plan.Journeys), "journey"), run.Environment.Name)
	if p.noBar {
		return
	}
	p.oracles = run.Environment.Oracles
	p.progressBar = p.app.newProgressBar(int64(total), func() string {
		if count := p.notPassed.Load(); count > 0 {
			return fmt.Sprintf("  %d did not pass", count)
		}
		return ""
	})
}

func (p *runProgress) count(journey *evidence.Journey, trial *evidence.Trial) {
	if p.progressBar != nil && judge.Trial(p.oracles, journey, trial).Verdict != judge.Passed {
		p.notPassed.Add(1)
	}
	p.advance()
}
