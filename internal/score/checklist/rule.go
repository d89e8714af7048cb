package checklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

const maxOffenders = 10 // listed for one item

type category struct {
	id, title                  string
	points, pointsWithoutForms int
	// actionable marks the categories that say whether a page can be operated; see Survey.
	actionable bool
	rules      []rule
}

var categories = []category{
	{"semantic", "Semantic HTML", 15, 19, true, semanticRules},
	{"aria", "ARIA & Accessibility", 15, 18, true, ariaRules},
	{"data", "Structured Data", 15, 18, false, dataRules},
	{"forms", "Form Readability", 10, 0, true, formRules},
	{"nav", "Navigation Clarity", 10, 10, true, navRules},
	{"automation", "Automation Attributes", 10, 10, false, automationRules},
	{"css", "CSS Selector Stability", 5, 5, false, cssRules},
	{"api", "API Discoverability", 10, 10, false, apiRules},
	{"meta", "Meta & Machine Signals", 10, 10, false, metaRules},
}

// rule is one item. It has either a page check or a site check.
type rule struct {
	id         string
	severity   Severity
	title, fix string
	page       func(*page, *tally)
	site       func(*sample, *tally)
}

type sample struct {
	Site
	pages []*page
}

// finding is ordered: over elements and pages, the greatest stands.
type finding uint8

const (
	inapplicable finding = iota
	unseen               // unknown, unless an example turns up elsewhere
	passed
	undecided
	failed
)

// tally collects what one item's check finds.
type tally struct {
	finding  finding
	reason   string
	page     *page // the one being checked
	offences []offence
	count    int
}

type offence struct {
	page    *page
	element *element
	problem string
}

func (t *tally) note(f finding, reason string) {
	if f > t.finding || f == t.finding && t.reason == "" {
		t.finding, t.reason = f, reason
	}
}

func (t *tally) pass() { t.finding = max(t.finding, passed) }

// skip gives the reason to show if nothing turns out to apply.
func (t *tally) skip(reason string) { t.note(inapplicable, reason) }

// fail blames an element, or the page if e is nil.
func (t *tally) fail(e *element, problem string) {
	t.note(failed, problem)
	if t.count++; len(t.offences) < maxOffenders {
		t.offences = append(t.offences, offence{t.page, e, problem})
	}
}

func (t *tally) expect(ok bool, e *element, problem string) {
	if ok {
		t.pass()
	} else {
		t.fail(e, problem)
	}
}

// require is expect for something whose absence a cut page cannot prove.
func (t *tally) require(present bool, e *element, problem string) {
	if !present && t.page.truncated {
		t.note(undecided, "only the start of the page was read")
	} else {
		t.expect(present, e, problem)
	}
}

func (t *tally) fact(f Fact, name string) {
	switch f.State {
	case Pass:
		t.pass()
	case Fail:
		t.fail(nil, cmp.Or(f.Detail, "no valid "+name+" was found"))
	case NotApplicable:
		t.skip(cmp.Or(f.Detail, "the site has no need of one"))
	default:
		t.note(undecided, cmp.Or(f.Detail, "the "+name+" was not looked for"))
	}
}

func (s *sample) judge(categoryID string, r rule) Item {
	var t tally
	switch {
	case len(s.pages) == 0:
		t.note(undecided, "no page was read")
	case r.site != nil:
		r.site(s, &t)
	default:
		for _, t.page = range s.pages {
			r.page(t.page, &t)
		}
	}
	item := Item{ID: categoryID + "." + r.id, Title: r.title, Severity: r.severity, Reason: t.reason}
	switch t.finding {
	case inapplicable:
		item.State = NotApplicable
		if slices.ContainsFunc(s.pages, func(p *page) bool { return p.truncated }) {
			item.State, item.Reason = Unknown, "only the start of a page was read"
		}
	case passed:
		item.State, item.Reason = Pass, ""
	case unseen, undecided:
		item.State = Unknown
	case failed:
		item.State, item.Fix, item.Offending = Fail, r.fix, t.count
		if t.count > 1 {
			item.Reason += fmt.Sprintf(" (and %d more)", t.count-1)
		}
		for _, o := range t.offences {
			item.Offenders = append(item.Offenders, o.describe())
		}
	}
	return item
}

func (o offence) describe() Offender {
	offender := Offender{Problem: o.problem}
	if o.page != nil {
		offender.Page = o.page.input.URL
	}
	e := o.element
	if e == nil {
		return offender
	}
	if o.page.input.Rendered == nil {
		offender.Line = 1 + strings.Count(o.page.input.Source[:e.Offset], "\n")
	}
	snippet := e.Raw
	if e.Tag != "" {
		snippet = strings.NewReplacer(" "+MarkHidden+`=""`, "", " "+MarkClickable+`=""`, "").Replace(snippet) + e.text()
	} else if e.parent != nil {
		e = e.parent
	}
	offender.Selector, offender.Snippet = o.page.selector(e), diag.Clip(squeeze(snippet), 160)
	return offender
}

// selector is a CSS path to e from the nearest id, or from the top.
func (p *page) selector(e *element) string {
	if e.Tag == "" {
		return "body"
	}
	if id := e.Attr("id"); isPlainName(id) && p.byID(e, id) == e {
		return e.Tag + "#" + id
	}
	prefix, siblings := "", p.elements
	if e.parent != nil {
		prefix, siblings = p.selector(e.parent)+" > ", e.parent.inside
	}
	position, total := 0, 0
	for sibling := range outermost(siblings) {
		if sibling.Tag == e.Tag {
			if total++; sibling == e {
				position = total
			}
		}
	}
	if total > 1 {
		return fmt.Sprintf("%s%s:nth-of-type(%d)", prefix, e.Tag, position)
	}
	return prefix + e.Tag
}
