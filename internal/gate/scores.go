package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// ScoreName is one of the four readiness scores.
type ScoreName string

// UnmarshalText accepts only known scores.
func (s *ScoreName) UnmarshalText(text []byte) error {
	name, err := oneOf("score", string(text), method.Scores)
	*s = ScoreName(name)
	return err
}

// Points is a bound on a score.
type Points float64

// UnmarshalText refuses a bound under 1: whoever writes 0.8 means 80.
func (p *Points) UnmarshalText(text []byte) error {
	points, err := strconv.ParseFloat(string(text), 64)
	if *p = Points(points); err != nil || !(points >= 1 && points <= 100) {
		return diag.New("%q is not a score from 1 to 100", text).WithHint("write 80")
	}
	return nil
}

// requireScores holds the newest assessment of the site that the journeys
// tested to the policy's bounds. It is computed again, for the end of ValidFor.
func (g *gate) requireScores(offered []Offered, run *judge.Sealed) {
	if len(g.Policy.Scores) == 0 {
		return
	}
	origin := webpage.Origin(run.Run.Environment.BaseURL)
	rerun := "journeyproof assess --env " + shellWord(run.Summary.Environment) + " --evidence " + shellWord(run.Dir)
	if !g.AllowUnsigned {
		rerun += " --sign KEY"
	}
	refuse := func(dir, format string, args ...any) {
		g.Refusals = append(g.Refusals, Refusal{Rule: "score", Bundle: dir, Message: fmt.Sprintf(format, args...), Rerun: rerun})
	}
	var newest *Offered
	for _, o := range offered {
		switch in := o.Assessment; {
		case in == nil || webpage.Origin(in.Site.URL) != origin && !slices.Contains(in.Origins, origin):
		case !o.Sealed.Seal.SignedBy(g.Keys) && !g.AllowUnsigned:
			refuse(o.Dir, "no trusted key signed this assessment")
			return
		case judge.FromTheFuture(in.AssessedAt, g.Now):
			refuse(o.Dir, "this assessment is dated in the future")
			return
		case newest == nil || later(in, newest.Assessment):
			newest = &o
		}
	}
	if newest == nil {
		refuse("", "the policy bounds a score, and no bundle holds an assessment of %s", origin)
		return
	}
	in := *newest.Assessment
	in.Narrow(func(build string, seal bundle.Seal) string {
		switch {
		case g.Policy.Build != "" && build != g.Policy.Build:
			return fmt.Sprintf("it is about build %q", build)
		case !seal.SignedBy(g.Keys) && !g.AllowUnsigned:
			return "no trusted key signed it"
		}
		return ""
	})
	assessment := score.Assess(in, g.until())
	for _, failure := range assessment.Critical {
		refuse(newest.Dir, "critical failure: %s", failure)
	}
	for _, source := range assessment.Evidence {
		if source.Unused != "" {
			g.note("%s: evidence %s does not count: %s", newest.Dir, source.Name, source.Unused)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Policy.Scores)) {
		s, bound := assessment.Scores[string(name)], float64(g.Policy.Scores[name])
		if s.Low < bound {
			refuse(newest.Dir, "%s readiness is %s, and its lower bound must be at least %g", method.ScoreName(string(name)), s.Label, bound)
			continue
		}
		g.note("%s: %s readiness is %s, with %g required", newest.Dir, method.ScoreName(string(name)), s.Label, bound)
		for _, criterion := range s.Criteria {
			if criterion.State != method.Unknown && criterion.State != method.Fail {
				g.restsOn(criterion.ExpiresAt)
			}
		}
	}
}

// later prefers newer pages to a newer look at old ones.
func later(a, b *score.Input) bool {
	return cmp.Or(a.Site.GatheredAt.Compare(b.Site.GatheredAt), a.AssessedAt.Compare(b.AssessedAt)) > 0
}
