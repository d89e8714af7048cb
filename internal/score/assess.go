package score

import (
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/checklist"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/score/review"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// Input is everything that an assessment is computed from.
type Input struct {
	Request
	Site     *evidence.Site
	Evidence []*Evidence
}

// Request is what the user asked for, as a bundle records it.
type Request struct {
	AssessedAt time.Time `json:"assessed_at"`
	// Tasks are the declared ones; without any, the journeys' goals stand in.
	Tasks []string `json:"tasks,omitempty"`
	// Origins are where journeys may have run, besides the site's own origin.
	Origins []string       `json:"origins,omitempty"`
	Review  *review.Review `json:"review,omitempty"`
	// SetAside is evidence that was offered and does not count.
	SetAside []Source `json:"set_aside,omitempty"`
}

func (in Input) journeys(now time.Time) *journeys {
	j := selectJourneys(in.Evidence, distinct(append([]string{webpage.Origin(in.Site.URL)}, in.Origins...)), now)
	j.sources = slices.Concat([]Source{}, j.sources, in.SetAside)
	return j
}

// Assess judges the input as of now. What has expired by then is unknown.
func Assess(in Input, now time.Time) *Assessment {
	s, j := readSite(in.Site), in.journeys(now)
	g, actions := newGrading(s, in.Review, now), s.actions(j)
	a := &Assessment{
		Format: evidence.Format, Kind: evidence.KindAssessment, URL: s.URL, GatheredAt: s.GatheredAt, AssessedAt: now.UTC(),
		Methodology: Methodology{method.Version, method.RulesVersion},
		Tasks:       distinct(in.Tasks), Sample: s.sample(), Evidence: j.sources, Questions: g.questions, Statements: g.statements(),
	}
	if len(a.Tasks) == 0 {
		a.Tasks = j.goals()
	}
	criteria := s.criteria(actions, j, g, in.Tasks, now)
	a.Scores = combine(criteria)
	a.Critical = j.critical()
	for _, criterion := range method.Criteria {
		if c := criteria[criterion.ID]; c.Critical && c.State == method.Fail {
			a.Critical = append(a.Critical, criterion.ID+": "+c.Reason)
		}
	}
	a.Critical = distinct(a.Critical)
	a.Decision = s.decide(actions, j, now)
	a.Integrations = s.integrations(actions, j, g, criteria["seo.structured_data"].Finding)
	a.Limitations = s.limitations(j)
	// The checklist parses the pages again. It comes last, when ours can be freed.
	a.Checklist = checklist.Check(s.forChecklist())
	a.Fixes = a.fixes()
	return a
}

// current turns a finding about pages unknown once they are too old to speak for the site.
func (s *site) current(f Finding, now time.Time) Finding {
	if now.Before(s.GatheredAt.Add(method.PageValidity)) {
		return f
	}
	return found(method.Unknown, "the pages were gathered more than 30 days ago").fixedBy("Assess the site again.")
}

func (s *site) criteria(actions []action, j *journeys, g *grading, tasks []string, now time.Time) map[string]Criterion {
	measure := map[string]func() Finding{
		"agent.discovery":        func() Finding { return s.discovery(actions) },
		"agent.completion":       func() Finding { return j.completion(tasks) },
		"agent.permissions":      j.permissions,
		"agent.interoperability": func() Finding { return j.interoperability(s, actions) },
		"seo.indexability":       s.indexability,
		"seo.structure":          s.structure,
		"seo.delivery":           s.delivery,
		"seo.structured_data":    s.structuredData,
		"geo.accessibility":      s.accessibility,
	}
	// A site with no action at all may have no task, and one with no data or prices no relevant type.
	mayNotApply := func(criterion method.Criterion) bool {
		if criterion.Score() == "agent" {
			return len(actions)+len(j.arms)+len(tasks)+len(s.actionGaps()) == 0
		}
		return criterion.ID == "seo.structured_data" && s.describesNothing() && len(s.unseen()) == 0
	}
	criteria, pagesExpire := map[string]Criterion{}, s.GatheredAt.Add(method.PageValidity)
	for _, criterion := range method.Criteria {
		var c Criterion
		switch {
		case criterion.Kind == method.Semantic:
			c = g.semantic(criterion)
		case criterion.Kind == method.Deterministic:
			c = Criterion{Finding: measure[criterion.ID](), Basis: "measured", ExpiresAt: pagesExpire}
		case len(j.arms) == 0:
			c.Finding = j.none()
		default:
			c = Criterion{Finding: measure[criterion.ID](), Basis: j.basis, ExpiresAt: j.expires}
		}
		if criterion.Kind != method.Semantic {
			c = g.exclude(criterion.ID, c, mayNotApply(criterion))
		}
		if criterion.Kind != method.Journey || c.State == method.NotApplicable {
			if c.Finding = s.current(c.Finding, now); c.ExpiresAt.After(pagesExpire) {
				c.ExpiresAt = pagesExpire
			}
		}
		c.Title, c.Weight, c.Kind, c.Critical = criterion.Title, criterion.Weight, criterion.Kind, criterion.Critical
		criteria[criterion.ID] = c
	}
	return criteria
}

func combine(criteria map[string]Criterion) map[string]Score {
	scores := map[string]Score{}
	for _, name := range method.Scores {
		own := map[string]Criterion{}
		var parts []method.Weighted
		for id, c := range criteria {
			if strings.HasPrefix(id, name+".") {
				own[id], parts = c, append(parts, method.Weighted{Weight: c.Weight, State: c.State})
			}
		}
		scores[name] = Score{method.Combine(parts), own}
	}
	return scores
}

func (s *site) decide(actions []action, j *journeys, now time.Time) Decision {
	products := s.products()
	consistency, differences := s.consistency(products)
	answers := []Finding{
		s.capabilities(actions), s.inputs(actions), s.verifiable(products, actions, j.listings()),
		j.guarantees(actions, s.actionGaps()), consistency, j.repeatable(actions, s.actionGaps()),
	}
	for i := range answers {
		answers[i] = s.current(answers[i], now)
	}
	decision := walk(answers)
	decision.Differences = differences
	return decision
}

// walk asks the questions in order. A failure excludes even after an unknown:
// whatever that turns out to be, the agent stops.
func walk(answers []Finding) Decision {
	decision := Decision{Verdict: Proceed}
	first := func(state method.State) int {
		return slices.IndexFunc(answers, func(f Finding) bool { return f.State == state }) + 1
	}
	if failed := first(method.Fail); failed > 0 {
		decision.Verdict, decision.StoppedAt = Excluded, &failed
	} else if unknown := first(method.Unknown); unknown > 0 {
		decision.Verdict, decision.StoppedAt = Undecided, &unknown
	}
	for i, answer := range answers {
		decision.Questions = append(decision.Questions, Question{i + 1, method.Questions[i], answer, decision.StoppedAt != nil && i >= *decision.StoppedAt})
	}
	return decision
}

func (s *site) sample() Sample {
	sample := Sample{Declared: s.Declared, Browser: s.Browser}
	for _, p := range s.pages {
		sample.Pages = append(sample.Pages, SampledPage{p.URL, p.Via, p.Status, p.Rendering != nil, p.Lab})
	}
	return sample
}

func (s *site) limitations(j *journeys) []string {
	notes := lines{
		"The methodology is a draft with uncalibrated weights. 100 means that every applicable criterion passed in this sample; it predicts no ranking, citation or sale.",
		"Pages were read without signing in. That shows nothing of search indexing, private permissions or real users' performance.",
	}
	notes = slices.Concat(notes, s.Limitations, s.unseen())
	if slices.ContainsFunc(s.pages, func(p *page) bool { return p.Lab != nil }) {
		notes.add("Lab figures are one throttled load of each page, and depend on the machine that measured them.")
	}
	if slices.ContainsFunc(s.readable, func(p *page) bool { return p.Rendering != nil && len(p.Rendering.Tools) > 0 }) {
		notes.add("WebMCP was turned on by a browser flag; a visitor's browser may not offer it.")
	}
	for _, source := range j.sources {
		switch {
		case source.Unused != "":
			notes.add("Evidence %s was not used: %s.", source.Name, source.Unused)
		case source.Signature == unsigned:
			notes.add("Evidence %s is unsigned: anyone could have written it.", source.Name)
		}
		if source.Unused == "" && len(source.Partial) > 0 {
			notes.add("Evidence %s is a partial run (%s).", source.Name, strings.Join(source.Partial, "; "))
		}
	}
	for _, a := range j.arms {
		if a.origin != s.origin {
			notes.add("Journeys ran against %s, which stands in for this site.", a.origin)
		}
	}
	return distinct(notes)
}
