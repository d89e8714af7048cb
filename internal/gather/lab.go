package gather

import (
	"context"
	_ "embed"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

const labTimeout = 60 * time.Second

//go:embed page/lab.js
var labScript string

// phone is Lighthouse's mobile preset, with its figures for DevTools throttling.
var phone = browser.Device{
	Width: 412, Height: 823, Scale: 1.75, Mobile: true, CPUSlowdown: 4,
	Latency: 562500 * time.Microsecond, Download: 1474.56 * 1024 / 8, Upload: 675 * 1024 / 8,
}

// measure loads the first pages one at a time, so that they do not slow each other.
func (g *gatherer) measure(ctx context.Context) {
	for len(g.renderer.idle) > 0 {
		(<-g.renderer.idle).Close()
	}
	left := g.LabPages
	for i := range g.site.Pages {
		if page := &g.site.Pages[i]; left > 0 && page.Rendering != nil && ctx.Err() == nil {
			left--
			g.Progress("measuring %s on a slow phone\n", page.FinalURL)
			lab, err := g.renderer.measure(ctx, page.FinalURL)
			if err != nil {
				lab = evidence.Lab{Failure: err.Error()}
			}
			lab.Screen = phone.Width
			page.Lab = &lab
		}
	}
}

func (r *renderer) measure(ctx context.Context, address string) (evidence.Lab, error) {
	ctx, cancel := context.WithTimeout(ctx, labTimeout)
	defer cancel()
	options := r.options
	options.Device, options.Scripts = phone, []string{labScript}
	tab, err := r.browser.NewContext(ctx, options)
	if err != nil {
		return evidence.Lab{}, err
	}
	defer tab.Close()
	if err := tab.Page().Open(ctx, address); err != nil {
		return evidence.Lab{}, err
	}
	// A page that is still fetching may paint something larger yet.
	const patience, quiet = 15 * time.Second, time.Second
	var raw []byte
	for began := time.Now(); ; {
		since := time.Now()
		if raw, err = tab.Page().Main().Evaluate(ctx, "globalThis[Symbol.for('journeyproof.lab')]()"); err != nil {
			return evidence.Lab{}, err
		}
		requests, _ := tab.Requests()
		if time.Since(began) > patience || !slices.ContainsFunc(requests, func(r browser.Request) bool {
			return r.Type != "EventSource" && r.Type != "WebSocket" && (r.Ended.IsZero() || r.Ended.After(since.Add(quiet/2)))
		}) {
			return browser.Decode[evidence.Lab](raw)
		}
	}
}
