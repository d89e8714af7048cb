package score

import (
	"fmt"
	"strings"

	"github.com/journeyproof/journeyproof/internal/score/checklist"
)

func (s *site) forChecklist() checklist.Site {
	input := checklist.Site{
		Sitemap: fact(s.sitemaps.valid > 0 && len(s.sitemaps.faults) == 0, s.sitemaps.gaps, append(s.sitemaps.faults, "no sitemap was found")),
		APIDocs: fact(len(s.openapi.hits) > 0, s.openapi.gaps, lines{"no OpenAPI document was found"}),
	}
	if s.robotsAnswer.Status != 0 {
		input.Robots = s.robots
	}
	for _, p := range s.readable {
		page := checklist.Page{URL: p.FinalURL, Source: p.Body, Truncated: p.Truncated}
		if p.Rendering != nil {
			page.Rendered = &checklist.Rendered{HTML: p.Rendering.HTML}
		}
		input.Pages = append(input.Pages, page)
	}
	return input
}

func fact(holds bool, gaps, faults lines) checklist.Fact {
	switch {
	case holds:
		return checklist.Fact{State: checklist.Pass}
	case len(gaps) > 0:
		return checklist.Fact{State: checklist.Unknown, Detail: gaps[0]}
	}
	return checklist.Fact{State: checklist.Fail, Detail: faults[0]}
}

func checklistFixes(result checklist.Result) []Fix {
	var fixes []Fix
	for _, item := range result.Fixes() {
		fix := Fix{About: "checklist." + item.ID, Worth: fmt.Sprintf("%.1f checklist points", item.Lost), Problem: item.Reason, Fix: item.Title + ". " + item.Fix, value: item.Lost}
		for _, offender := range item.Offenders {
			fix.Details = append(fix.Details, strings.TrimPrefix(strings.TrimSpace(offender.Page+" "+offender.Selector)+": "+offender.Problem, ": "))
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
