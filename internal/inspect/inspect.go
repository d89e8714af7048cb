// Package inspect looks at one page, and says what a journey could do there. It
// works no control and calls no tool.
package inspect

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/trial"
	"github.com/journeyproof/journeyproof/internal/webmcp"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// A page is taken to be complete once it has been still this long, or after patience.
const (
	stillness = 500 * time.Millisecond
	patience  = 5 * time.Second
)

// Page is what one page offers.
type Page struct {
	URL    string `json:"url"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	// Headings and readouts make assertions; controls make actions.
	Assertions []Step `json:"assertions"`
	Controls   []Step `json:"controls"`
	Tools      []Tool `json:"tools"`
	// Truncated is set for a page with too many controls to list.
	Truncated bool `json:"truncated,omitempty"`
	// Obstacles say why a page may have no tools.
	Obstacles []string `json:"obstacles,omitempty"`
	// Origins are the others from which the page took code, styles or data; Blocked those it was kept from.
	Origins []string `json:"origins,omitempty"`
	Blocked []string `json:"blocked_origins,omitempty"`
	// Data lists the paths on its own origin from which the page read JSON: each might be an oracle.
	Data []string `json:"data,omitempty"`
}

// Address looks at a page as an ordinary browser would.
func Address(ctx context.Context, setting run.Setting, address string) (*Page, error) {
	binary, err := browser.Find(setting.Browser, setting.Headed)
	if err != nil {
		return nil, err
	}
	b, err := browser.Launch(ctx, browser.Config{Binary: binary, WebMCP: true, Headed: setting.Headed})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	tools, err := webmcp.NewContext(ctx, b, browser.Options{}, webmcp.Options{Enabled: true})
	if err != nil {
		return nil, err
	}
	defer tools.Close()
	loading, cancel := context.WithTimeout(ctx, setting.Timeout)
	defer cancel()
	if err := tools.Page().Open(loading, address); err != nil {
		return nil, err
	}
	return look(ctx, tools, setting.Timeout)
}

// Visit says how to reach a page of an environment.
type Visit struct {
	Client, Identity, Address string
}

// InStage looks at a page as a trial would find it.
func InStage(ctx context.Context, stage *run.Stage, visit Visit) (page *Page, err error) {
	step := trial.Step{PlannedStep: evidence.PlannedStep{Kind: evidence.Setup}, Run: func(ctx context.Context, t *trial.Trial) error {
		if visit.Identity != "" {
			if err := t.Become(ctx, visit.Identity); err != nil {
				return err
			}
		}
		if err := t.GoTo(ctx, visit.Address); err != nil {
			return err
		}
		tools, err := t.Visitor(ctx)
		if err == nil {
			page, err = look(ctx, tools, stage.Shared.Timeout)
		}
		return err
	}}
	t := stage.Begin(ctx, visit.Client, trial.Spec{
		Journey: &evidence.Journey{Steps: []evidence.PlannedStep{step.PlannedStep}}, Arm: evidence.After, Repeat: 1, Steps: []trial.Step{step},
	})
	t.Do(ctx, 0)
	record := t.End(ctx)
	if page == nil {
		stage.Shared.Vault.Scrub(record)
		return nil, fmt.Errorf("%s%s", record.Broken, strings.Join(append([]string{record.Steps[0].Message}, record.Steps[0].Details...), "\n  "))
	}
	stage.Shared.Vault.Scrub(page)
	return page, nil
}

// look waits for the page to stop changing, since many draw their controls and register their tools late.
func look(ctx context.Context, tools *webmcp.Tools, timeout time.Duration) (*Page, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+patience)
	defer cancel()
	var last *Page
	for began := time.Now(); ; {
		page, err := describe(ctx, tools)
		if err != nil {
			return nil, err
		}
		blank := len(page.Assertions)+len(page.Controls)+len(page.Tools) == 0
		if !blank && reflect.DeepEqual(page, last) || time.Since(began) > patience {
			if len(page.Tools) == 0 {
				page.Obstacles = tools.Obstacles(ctx)
			}
			requests, _ := tools.Requests()
			page.addRequests(requests)
			return page, nil
		}
		last = page
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(stillness):
		}
	}
}

func describe(ctx context.Context, tools *webmcp.Tools) (*Page, error) {
	if tools.Dialog() != nil {
		return nil, tools.DialogInTheWay()
	}
	if err := tools.Page().Calm(ctx, time.Time{}); err != nil {
		return nil, err
	}
	outline, err := tools.Page().Outline(ctx)
	if err != nil {
		return nil, err
	}
	page := &Page{
		URL: outline.URL, Title: outline.Title, Status: tools.Page().Main().Status(), Truncated: outline.Truncated,
		Assertions: assertionsOf(outline), Controls: []Step{}, Tools: []Tool{},
	}
	for _, entry := range outline.Entries {
		if entry.Control {
			page.Controls = append(page.Controls, actionOn(entry))
		}
	}
	offered, err := tools.List(ctx)
	for _, tool := range offered {
		page.Tools = append(page.Tools, callOf(tool.Tool))
	}
	slices.SortStableFunc(page.Tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return page, err
}

// Origin returns an address's origin as a browser writes it, with no default port.
func Origin(address string) string { return webpage.Origin(browser.Origin(address)) }

func (p *Page) addRequests(requests []browser.Request) {
	own := Origin(p.URL)
	for _, request := range requests {
		origin := Origin(request.URL)
		switch {
		case origin == "":
		case request.Blocked:
			p.Blocked = append(p.Blocked, origin)
		case origin != own && !slices.Contains([]string{"Image", "Media", "Ping"}, request.Type):
			p.Origins = append(p.Origins, origin)
		case origin == own && request.Method == http.MethodGet && request.Status == http.StatusOK && strings.HasSuffix(request.MIME, "json") && (request.Type == "Fetch" || request.Type == "XHR"):
			// A query may hold a credential.
			path, _, _ := strings.Cut(strings.TrimPrefix(request.URL, own), "?")
			p.Data = append(p.Data, path)
		}
	}
	for _, list := range []*[]string{&p.Blocked, &p.Origins, &p.Data} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}
