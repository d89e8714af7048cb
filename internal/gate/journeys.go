package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/stats"
)

// attempt is one bundle's result for one journey in one client.
type attempt struct {
	*judge.Journey
	in *judge.Sealed
}

// weighJourneys gives a result to each journey of the bundles, which come newest
// first, and returns the attempts that decided, with the status that each got.
func (g *gate) weighJourneys(bundles []*judge.Sealed) map[attempt]Status {
	type key struct {
		environment, client string
		journey             evidence.JourneyID
	}
	var order []key
	attempts := map[key][]attempt{}
	for _, b := range bundles {
		for i := range b.Summary.Journeys {
			journey := &b.Summary.Journeys[i]
			k := key{b.Summary.Environment, journey.Client, journey.ID}
			if attempts[k] == nil {
				order = append(order, k)
			}
			attempts[k] = append(attempts[k], attempt{journey, b})
		}
	}
	decided := map[attempt]Status{}
	for _, k := range order {
		if deciding, refusals := g.weigh(attempts[k]); complete(deciding.in) || len(refusals) > 0 {
			decided[deciding] = g.settle(deciding.Journey, deciding.in, refusals)
		}
	}
	return decided
}

// weigh lets the newest complete run decide. A failure elsewhere stands unless
// that run began after it had ended.
func (g *gate) weigh(attempts []attempt) (deciding attempt, refusals []Refusal) {
	deciding = attempts[0]
	newest := slices.IndexFunc(attempts, func(a attempt) bool { return complete(a.in) })
	if newest >= 0 {
		deciding = attempts[newest]
		refusals = slices.Concat(g.failures(deciding), g.shortfalls(deciding))
		g.restsOn(g.expiry(deciding.in))
	}
	for i, other := range attempts {
		failures := g.failures(other)
		switch {
		case i == newest || len(failures) == 0:
		case newest >= 0 && other.in.Summary.ObservedTo.Before(deciding.in.Summary.ObservedFrom):
			g.note("%s: %s; the later run %s decides", other.in.Dir, failures[0].Message, deciding.in.Dir)
		default:
			refusals = append(refusals, failures...)
		}
	}
	return deciding, refusals
}

func (a attempt) refusal(rule, rerun, format string, args ...any) Refusal {
	message := fmt.Sprintf("%q (%s:%d, %s) %s", a.Name, a.File, a.Line, a.Client, fmt.Sprintf(format, args...))
	return Refusal{Rule: rule, Bundle: a.in.Dir, Message: message, Rerun: rerun}
}

func (g *gate) boundFor(journey *judge.Journey) float64 {
	if journey.Agent {
		return float64(cmp.Or(g.Policy.AgentReliability, g.Policy.Reliability))
	}
	return float64(g.Policy.Reliability)
}

// reliability is the lower bound of the after arm, or of the only arm.
func reliability(journey *judge.Journey) (judge.Counts, float64) {
	counts := cmp.Or(journey.Arms[evidence.After], journey.Arms[evidence.Before])
	return counts, stats.LowerBound(counts.Passed, counts.Total())
}

// failures are what an attempt shows the site to have done wrong.
func (g *gate) failures(a attempt) []Refusal {
	var refusals []Refusal
	rerun := "fix it, then " + g.rerun(a.in, 0)
	_, bound := reliability(a.Journey)
	if wanted := g.boundFor(a.Journey); a.Verdict == judge.Failed && (!a.Agent || wanted == 0 || bound < wanted) {
		i := slices.IndexFunc(a.Failures, func(f judge.Failure) bool {
			return f.Verdict == judge.Failed && (f.Arm == evidence.After || !a.BeforeMayFail)
		})
		failure := a.Failures[i]
		refusals = append(refusals, a.refusal("failed", rerun, "failed in its %s arm: %s", failure.Arm, failure.Message))
	}
	for _, finding := range a.Critical() {
		refusal := a.refusal("critical_finding", rerun, "has a critical finding (%s) in its %s arm: %s", finding.Kind, finding.Arm, finding.Message)
		refusal.finding = finding.Kind
		refusals = append(refusals, refusal)
	}
	return refusals
}

// shortfalls are what an attempt does not show and should.
func (g *gate) shortfalls(a attempt) []Refusal {
	var refusals []Refusal
	add := func(rule, rerun, format string, args ...any) {
		refusals = append(refusals, a.refusal(rule, rerun, format, args...))
	}
	if i := slices.IndexFunc(a.Failures, func(f judge.Failure) bool { return f.Verdict != judge.Failed }); i >= 0 {
		add("inconclusive", g.rerun(a.in, 0), "could not be tested in every trial: %s", a.Failures[i].Message)
	}
	counts, bound := reliability(a.Journey)
	if a.Evidence != judge.Authoritative && counts.Passed > 0 {
		add("page_evidence", "assert on an http, sql or command oracle (or remove the journey), then "+g.rerun(a.in, 0), "rests on page evidence")
	}
	if least := int(g.Policy.MinTrials); counts.Total() < least {
		add("trials", g.rerun(a.in, least), "has %s for each arm, and the policy needs %d", state.Count(counts.Total(), "trial"), least)
	}
	if wanted := g.boundFor(a.Journey); bound < wanted {
		add("reliability", g.rerun(a.in, stats.TrialsFor(wanted)), "passed %d of %d, a lower bound of %.1f%%; the policy needs %.4g%%, which takes at least %d passes",
			counts.Passed, counts.Total(), 100*bound, 100*wanted, stats.TrialsFor(wanted))
	}
	if margin := g.Policy.DurationMargin; margin != nil && a.Lift != nil {
		if ratio := a.Lift.Time; ratio == nil || ratio.Interval == nil {
			add("duration", g.rerun(a.in, stats.FewestUnits), "has no interval for its time: %s",
				cmp.Or(a.Lift.Unknown, fmt.Sprintf("that takes %d pairs in which both arms passed", stats.FewestUnits)))
		} else if allowed := 1 + float64(*margin); ratio.Interval.High > allowed {
			add("duration", "speed it up or add trials, then "+g.rerun(a.in, 0), "may take %.2f× the before arm's time (estimate %.2f×), and the policy allows %.2f×",
				ratio.Interval.High, ratio.Estimate, allowed)
		}
	}
	return refusals
}

func named(journey *judge.Journey, name string) bool {
	return journey.Name == name || string(journey.ID) == name || string(journey.Task) == name
}

// settle records a journey's result. A waiver must cover every refusal to apply.
func (g *gate) settle(journey *judge.Journey, in *judge.Sealed, refusals []Refusal) Status {
	result := Result{ID: journey.ID, Name: journey.Name, Client: journey.Client, Environment: in.Summary.Environment, Bundle: in.Dir, Status: Passed}
	if len(refusals) > 0 {
		if result.Waiver = g.waiverFor(journey, refusals); result.Waiver != nil {
			result.Status, result.Waived = Waived, refusals
			g.restsOn(result.Waiver.Expires)
		} else {
			result.Status, g.Refusals = Failed, append(g.Refusals, refusals...)
		}
	}
	g.Journeys = append(g.Journeys, result)
	return result.Status
}

func (g *gate) waiverFor(journey *judge.Journey, refusals []Refusal) *Waiver {
	for _, waiver := range g.Policy.Waivers {
		if !named(journey, waiver.Journey) || waiver.Client != "" && waiver.Client != journey.Client {
			continue
		}
		uncovered := slices.IndexFunc(refusals, func(r Refusal) bool {
			return r.finding != "" && !slices.Contains(waiver.Findings, FindingName(r.finding))
		})
		switch {
		case !g.until().Before(waiver.Expires):
			g.note("%s's waiver for %q does not apply: its expiry is %s", waiver.Owner, waiver.Journey, judge.Moment(waiver.Expires))
		case uncovered >= 0:
			g.note("%s's waiver for %q does not apply: its findings do not list %s", waiver.Owner, waiver.Journey, refusals[uncovered].finding)
		default:
			return &waiver
		}
	}
	return nil
}

// requireCoverage checks that the evidence has what the policy lists. A waived
// journey covers no path and no client.
func (g *gate) requireCoverage(decided map[attempt]Status, newest *judge.Sealed) {
	some := func(test func(attempt, Status) bool) bool {
		for a, status := range decided {
			if test(a, status) {
				return true
			}
		}
		return false
	}
	missing := func(rule, remedy, format string, args ...any) Refusal {
		return Refusal{Rule: rule, Message: fmt.Sprintf(format, args...), Rerun: remedy + ", then " + g.rerun(newest, 0)}
	}
	for _, name := range g.Policy.Journeys {
		if !some(func(a attempt, _ Status) bool { return named(a.Journey, name) }) {
			g.settle(&judge.Journey{Name: name}, newest, []Refusal{missing("journey", "add it to the features", "no complete run has the journey %q", name)})
		}
	}
	for _, path := range g.Policy.Paths {
		if !some(func(a attempt, s Status) bool { return s == Passed && slices.Contains(a.Paths, judge.Path(path)) }) {
			g.Refusals = append(g.Refusals, missing("path", "write or fix such a journey", "no verified journey exercised the %s path", path))
		}
	}
	for _, client := range g.Policy.Clients {
		if !some(func(a attempt, s Status) bool { return s == Passed && a.Client == client }) {
			g.Refusals = append(g.Refusals, missing("client", "list it under the environment's clients", "no journey was verified in client %q", client))
		}
	}
	if g.Policy.DurationMargin != nil && !some(func(a attempt, _ Status) bool { return a.Lift != nil }) {
		g.Refusals = append(g.Refusals, missing("duration", "write a paired journey", "the policy has a duration margin, and no journey has two arms to compare"))
	}
}
