// Package checklist scores pages against the agent-friendliness checklist: nine
// categories of items, worth 100 points. It is pure: HTML in, results out.
package checklist

import (
	"cmp"
	"math"
	"slices"

	"github.com/journeyproof/journeyproof/internal/robots"
)

// Version names the checks and weights. Scores of different versions are not comparable.
const Version = "journeyproof-checklist-1"

const weightsNote = "The checklist gives points to categories and a severity to items. The severity weights are journeyproof's own."

// Severity is the checklist's rank for an item.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

func (s Severity) weight() int {
	switch s {
	case Critical:
		return 4
	case Major:
		return 2
	}
	return 1
}

// State is an item's answer.
type State string

// The states.
const (
	Pass          State = "pass"
	Fail          State = "fail"
	Unknown       State = "unknown"
	NotApplicable State = "not_applicable"
)

// Site is what was gathered. Only Pages is required; what is left out is unknown.
type Site struct {
	Pages []Page
	// Robots is nil when robots.txt was not asked for.
	Robots *robots.File
	// Sitemap says whether /sitemap.xml is valid, APIDocs whether an OpenAPI document was found.
	Sitemap, APIDocs Fact
}

// Fact is an answer that the pages alone cannot give. The zero value is unknown.
type Fact struct {
	State  State
	Detail string
}

// Page is one page of the sample.
type Page struct {
	URL    string
	Source string // as UTF-8
	// Truncated is set when Source is a prefix, so that what is absent from it is unknown.
	Truncated bool
	Rendered  *Rendered
}

// Rendered is what a browser made of a page. With it, items judge the DOM instead of the source.
type Rendered struct {
	// HTML is the serialized DOM, with open shadow roots as <template shadowrootmode>
	// and with MarkHidden and MarkClickable set on the elements that they describe.
	HTML string
}

// Attributes that carry what only a browser knows.
const (
	// MarkHidden is for computed display: none or visibility: hidden; descendants need no mark.
	MarkHidden = "data-jp-hidden"
	// MarkClickable is for an element with a click handler of its own, or at which cursor: pointer starts.
	MarkClickable = "data-jp-clickable"
)

// Result is the checklist for a whole sample.
type Result struct {
	Version     string           `json:"version"`
	Weights     map[Severity]int `json:"weights"`
	WeightsNote string           `json:"weights_note"`
	// Points, out of 100, are those earned. High is what they would be if all that is unknown passed.
	Points float64 `json:"points"`
	High   float64 `json:"high"`
	// Redistributed is set when no page has a form, so that other categories got those points.
	Redistributed bool       `json:"redistributed"`
	Categories    []Category `json:"categories"`
}

// Category shares its points among the items that apply, by severity.
type Category struct {
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	Max    int     `json:"max"`
	Points float64 `json:"points"`
	High   float64 `json:"high"`
	Items  []Item  `json:"items"`
}

// Item fails if any page fails it.
type Item struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Severity Severity `json:"severity"`
	State    State    `json:"state"`
	// Reason says why an item is not a pass.
	Reason string `json:"reason,omitempty"`
	// Offenders are the first of Offending.
	Offenders []Offender `json:"offenders,omitempty"`
	Offending int        `json:"offending,omitempty"`
	Fix       string     `json:"fix,omitempty"`
	// Lost is what fixing a failed item would earn.
	Lost float64 `json:"lost,omitempty"`
}

// Offender is an element at fault, or a page when Selector is empty.
type Offender struct {
	Page     string `json:"page,omitempty"`
	Line     int    `json:"line,omitempty"` // in the source; 0 for a rendered page
	Selector string `json:"selector,omitempty"`
	Snippet  string `json:"snippet,omitempty"`
	Problem  string `json:"problem"`
}

// Check scores a site.
func Check(site Site) Result {
	s := &sample{Site: site}
	for _, input := range site.Pages {
		p := new(page)
		p.read(input)
		s.pages = append(s.pages, p)
	}
	result := Result{
		Version: Version, WeightsNote: weightsNote,
		Weights:       map[Severity]int{Critical: Critical.weight(), Major: Major.weight(), Minor: Minor.weight()},
		Redistributed: len(s.pages) > 0 && !slices.ContainsFunc(s.pages, func(p *page) bool { return p.hasForm() || p.truncated }),
	}
	for _, c := range categories {
		scored := Category{ID: c.id, Title: c.title, Max: c.points}
		if result.Redistributed {
			scored.Max = c.pointsWithoutForms
		}
		for _, r := range c.rules {
			scored.Items = append(scored.Items, s.judge(c.id, r))
		}
		points, high := scored.share()
		result.Points, result.High = result.Points+points, result.High+high
		result.Categories = append(result.Categories, scored)
	}
	result.Points, result.High = tenths(result.Points), tenths(result.High)
	return result
}

// share fills in the category's points and returns them unrounded.
func (c *Category) share() (points, high float64) {
	weights := map[State]int{}
	for _, item := range c.Items {
		weights[item.State] += item.Severity.weight()
	}
	high = float64(c.Max) // where nothing applies, nothing was shown either way
	if applicable := weights[Pass] + weights[Fail] + weights[Unknown]; applicable > 0 {
		worth := func(weight int) float64 { return float64(c.Max*weight) / float64(applicable) }
		points, high = worth(weights[Pass]), worth(weights[Pass]+weights[Unknown])
		for i, item := range c.Items {
			if item.State == Fail {
				c.Items[i].Lost = tenths(worth(item.Severity.weight()))
			}
		}
	}
	c.Points, c.High = tenths(points), tenths(high)
	return points, high
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// Fixes returns the failed items, those worth most points first.
func (r Result) Fixes() []Item {
	var failed []Item
	for _, category := range r.Categories {
		for _, item := range category.Items {
			if item.State == Fail {
				failed = append(failed, item)
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b Item) int {
		return cmp.Or(cmp.Compare(b.Lost, a.Lost), b.Severity.weight()-a.Severity.weight())
	})
	return failed
}

// Item returns the item with an id such as "aria.img-alt", or a zero Item.
func (r Result) Item(id string) Item {
	for _, category := range r.Categories {
		for _, item := range category.Items {
			if item.ID == id {
				return item
			}
		}
	}
	return Item{}
}
