package checklist

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func maxima(result Result) (points []int) {
	for _, category := range result.Categories {
		points = append(points, category.Max)
	}
	return points
}

func TestPointsMoveWhenThereAreNoForms(t *testing.T) {
	with, without := Check(at(deepURL, `<form><input></form>`)), Check(at(deepURL, `<p>a`))
	if got := maxima(with); with.Redistributed || !slices.Equal(got, []int{15, 15, 15, 10, 10, 10, 5, 10, 10}) {
		t.Errorf("with a form: %v", got)
	}
	if got := maxima(without); !without.Redistributed || !slices.Equal(got, []int{19, 18, 18, 0, 10, 10, 5, 10, 10}) {
		t.Errorf("without: %v", got)
	}
}

func TestSeverityShapesACategory(t *testing.T) {
	// Weights 4+2+2+2+1+1+1: charset and lang pass, robots.txt is unknown, the rest fail.
	meta := Check(at(deepURL, `<html lang=en><meta charset=utf-8>`)).Categories[8]
	if meta.Points != 3.8 || meta.High != 4.6 || meta.Items[1].Lost != 1.5 {
		t.Errorf("%+v", meta)
	}
}

func TestStatesAcrossPages(t *testing.T) {
	cut := Page{URL: deepURL, Source: `<p>a`, Truncated: true}
	page := func(source string) Page { return Page{URL: deepURL, Source: source} }
	for _, c := range []struct {
		id    string
		pages []Page
		want  State
	}{
		{"semantic.main", []Page{page(`<main>`), page(`<p>`)}, Fail},
		{"semantic.main", []Page{page(`<main>`), cut}, Unknown},
		{"semantic.main", nil, Unknown},
		{"aria.img-alt", []Page{page(`<p>`), page(`<img alt=a>`)}, Pass},
		{"aria.img-alt", []Page{page(`<p>`)}, NotApplicable},
		{"aria.img-alt", []Page{cut}, Unknown},
		{"aria.busy", []Page{page(`<p>`)}, NotApplicable},
		{"aria.busy", []Page{page(script)}, Unknown},
		{"aria.busy", []Page{page(script), page(`<p aria-busy=false>`)}, Pass},
		{"data.search-action", []Page{page(`<p>`)}, Unknown},
		{"data.json-ld", []Page{page(`<input type=password>`)}, NotApplicable},
		{"nav.sitemap", []Page{page(`<p>`)}, Unknown},
		{"automation.consistent", []Page{page(`<b data-testid=a-b>`), page(`<b data-testid=aB>`)}, Fail},
	} {
		if got := Check(Site{Pages: c.pages}).Item(c.id); got.State != c.want {
			t.Errorf("%s on %v: %+v", c.id, c.pages, got)
		}
	}
}

func TestRenderedFactsReplaceTheSource(t *testing.T) {
	result := Check(Site{Pages: []Page{{URL: deepURL, Source: `<div id=app></div>`, Rendered: &Rendered{
		HTML: `<meta charset=utf-8><h1>a</h1><h1 ` + MarkHidden + `="">b</h1><div ` + MarkClickable + `="">Buy</div>`,
	}}}})
	for id, want := range map[string]State{"semantic.one-h1": Pass, "semantic.native-controls": Fail, "meta.charset": Fail} {
		if got := result.Item(id); got.State != want {
			t.Errorf("%+v", got)
		}
	}
	if got := result.Item("semantic.native-controls").Offenders[0].Snippet; got != "<div>Buy" {
		t.Errorf("snippet %q", got)
	}
}

func TestOffendersAreLocatedAndCounted(t *testing.T) {
	item := Check(at(deepURL, "<div id=shop>\n<p>a</p>\n<p>"+strings.Repeat("<img src=a.png>", 12))).Item("aria.img-alt")
	want := Offender{deepURL, 3, "div#shop > p:nth-of-type(2) > img:nth-of-type(2)", "<img src=a.png>", "an image with no alt"}
	if item.Offending != 12 || len(item.Offenders) != maxOffenders || item.Offenders[1] != want {
		t.Errorf("%+v", item)
	}
}

func allExamples() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(examples))...)))
}

type failer interface{ Fatalf(string, ...any) }

// holdsTogether checks what is true of any page, and that Survey is the same checklist.
func holdsTogether(t failer, survey *Survey, source string) {
	site := at(deepURL, source)
	result := Check(site)
	lost, passed, decided := 0.0, 0, 0
	for i, category := range result.Categories {
		for j, item := range category.Items {
			if lost += item.Lost; (item.State == Pass) != (item.Reason == "") {
				t.Fatalf("%+v", item)
			}
			if categories[i].actionable && categories[i].rules[j].page != nil && (item.State == Pass || item.State == Fail) {
				if decided += item.Severity.weight(); item.State == Pass {
					passed += item.Severity.weight()
				}
			}
		}
	}
	const rounding = 2
	if result.Points < 0 || result.Points > result.High || result.High > 100 || math.Abs(result.High+lost-100) > rounding {
		t.Fatalf("points %v, high %v, lost %v", result.Points, result.High, lost)
	}
	if survey.Read(site.Pages[0]); survey.Passed != passed || survey.Decided != decided {
		t.Fatalf("the survey has %d of %d, the checklist %d of %d", survey.Passed, survey.Decided, passed, decided)
	}
}

func TestAnyMixOfExamples(t *testing.T) {
	var reused Survey
	pieces := rapid.SliceOfN(rapid.SampledFrom(allExamples()), 0, 12)
	rapid.Check(t, func(t *rapid.T) { holdsTogether(t, &reused, strings.Join(pieces.Draw(t, "pieces"), "")) })
}

func FuzzCheck(f *testing.F) {
	for _, source := range allExamples() {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { holdsTogether(t, new(Survey), source) })
}

func TestSurvey(t *testing.T) {
	var s Survey
	s.Read(Page{Source: `<form><input name=q><input type=hidden><button>Go</button></form><form hidden><input></form><a href=/a>About navigator.modelContext</a>`})
	want := []Control{{Type: "text", FieldName: "q"}, {Name: "Go"}, {Name: "About navigator.modelContext", Href: "/a"}}
	if got := slices.Collect(s.Operable()); s.Forms != 1 || s.Controls != 2 || s.ToolHint || !slices.Equal(got, want) {
		t.Errorf("%d forms, %d controls, hint %v, %+v", s.Forms, s.Controls, s.ToolHint, got)
	}
	for _, source := range []string{`<form toolname=buy>`, `<script>document.modelContext.registerTool(t)</script>`, `<script src=/WebMCP.js></script>`} {
		if s.Read(Page{Source: source}); !s.ToolHint {
			t.Errorf("no hint in %s", source)
		}
	}
}

// BenchmarkSurvey has an ordinary page, and pages shaped to make a check retrace its steps.
func BenchmarkSurvey(b *testing.B) {
	for name, unit := range map[string]string{
		"cards":   `<article class="card card--wide"><h2 class="card__title"><a href="/products/123">Blue kettle</a></h2><img src="/i/123.jpg" alt="Blue kettle"><p>Boils a litre in a minute, switches itself off &amp; keeps the water warm for an hour.</p><span class="price">$40.00</span><button type="button" class="btn">Add to cart</button></article>` + "\n",
		"nested":  `<div class="list error table" role=button><label><input aria-labelledby=a id=a>`,
		"strays":  `<span></div></b></li>`,
		"errors":  `<form><div><input aria-describedby=e><p id=e class=error>a</div>`,
		"scripts": `<script><!--<`,
		"digits":  `1 2020 `,
	} {
		page := Page{URL: deepURL, Source: strings.Repeat(unit, 100_000/len(unit))}
		b.Run(name, func(b *testing.B) {
			var s Survey
			b.ReportAllocs()
			for b.Loop() {
				s.Read(page)
			}
		})
	}
}
