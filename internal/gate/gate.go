// Package gate decides whether sealed evidence allows a deploy.
package gate

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/score"
)

// Request is what a pipeline asks.
type Request struct {
	Now time.Time
	// ValidFor is how long from Now the evidence, and any waiver, must last.
	ValidFor      time.Duration
	Keys          []ed25519.PublicKey
	AllowUnsigned bool
	// Policy names the build; with none, any build will do.
	Policy Policy
}

// Offered is a bundle put before the gate: verified, or else with what is wrong with it.
type Offered struct {
	Dir     string
	Sealed  *judge.Sealed
	Damaged *bundle.Damaged
	// Assessment is set when the bundle holds one.
	Assessment *score.Input
}

// Status is the gate's word on a journey, or on the whole deploy.
type Status string

// The statuses. A deploy that rests on a waiver is Waived, never Passed.
const (
	Passed Status = "passed"
	Waived Status = "waived"
	Failed Status = "failed"
)

// Decision is the gate's answer.
type Decision struct {
	Verdict Status `json:"verdict"`
	Build   string `json:"build,omitempty"`
	// ExpiresAt is when the first evidence or waiver that the decision rests on runs out.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Journeys  []Result  `json:"journeys"`
	Refusals  []Refusal `json:"refusals"`
	Notes     []string  `json:"notes,omitempty"`
}

// Result is the gate's word on one journey in one client.
type Result struct {
	ID          evidence.JourneyID `json:"id"`
	Name        string             `json:"name"`
	Client      string             `json:"client,omitempty"`
	Environment string             `json:"environment,omitempty"`
	Bundle      string             `json:"bundle,omitempty"`
	Status      Status             `json:"status"`
	Waiver      *Waiver            `json:"waiver,omitempty"`
	// Waived is what would have been refused without the waiver.
	Waived []Refusal `json:"waived,omitempty"`
}

// Refusal is one reason to stop, with what to run so that it goes away.
type Refusal struct {
	// Rule is a stable code; docs/gate.md lists them.
	Rule    string `json:"rule"`
	Bundle  string `json:"bundle,omitempty"`
	Message string `json:"message"`
	Rerun   string `json:"rerun"`

	finding judge.FindingKind
}

type gate struct {
	Request
	Decision
	// setAside holds why bundles could not decide; these become refusals if none can.
	setAside []Refusal
}

// Decide answers a request from the bundles that were offered, in any order.
func Decide(offered []Offered, request Request) Decision {
	g := &gate{Request: request, Decision: Decision{Build: request.Policy.Build, Journeys: []Result{}, Refusals: []Refusal{}}}
	var fresh []*judge.Sealed
	for _, candidate := range offered {
		if g.trusted(candidate) && g.relevant(candidate.Sealed) {
			fresh = append(fresh, candidate.Sealed)
		}
	}
	slices.SortStableFunc(fresh, func(a, b *judge.Sealed) int { return b.Summary.ObservedFrom.Compare(a.Summary.ObservedFrom) })

	if decides := slices.IndexFunc(fresh, complete); decides >= 0 {
		g.requireCoverage(g.weighJourneys(fresh), fresh[decides])
		g.requireScores(offered, fresh[decides])
		for _, reason := range g.setAside {
			g.note("%s: %s", reason.Bundle, reason.Message)
		}
	} else if g.Refusals = append(g.Refusals, g.setAside...); len(g.Refusals) == 0 {
		g.Refusals = append(g.Refusals, Refusal{Rule: "no_evidence", Message: "no bundle holds a run of journeys", Rerun: g.rerun(nil, 0)})
	}

	switch {
	case len(g.Refusals) > 0:
		g.Verdict, g.ExpiresAt = Failed, time.Time{}
	case slices.ContainsFunc(g.Journeys, func(r Result) bool { return r.Status == Waived }):
		g.Verdict = Waived
	default:
		g.Verdict = Passed
	}
	return g.Decision
}

func complete(b *judge.Sealed) bool {
	return len(b.Summary.Partial) == 0 && b.Summary.BuildChange == nil
}

func (g *gate) note(format string, args ...any) {
	g.Notes = append(g.Notes, fmt.Sprintf(format, args...))
}

// trusted refuses outright a bundle that cannot be believed: it might be hiding a failure.
func (g *gate) trusted(offered Offered) bool {
	refuse := func(rule, message, rerun string) bool {
		g.Refusals = append(g.Refusals, Refusal{Rule: rule, Bundle: offered.Dir, Message: message, Rerun: rerun})
		return false
	}
	b := offered.Sealed
	switch {
	case b == nil:
		return refuse("damaged", offered.Damaged.Error(), g.rerun(nil, 0))
	case b.Summary == nil:
		g.note("%s: its kind is %q, so it verifies no journey", b.Dir, b.Run.Kind)
		return false
	case b.Seal.Signer == nil && !g.AllowUnsigned:
		return refuse("unsigned", "it is not signed", g.rerun(b, 0))
	case !b.Seal.SignedBy(g.Keys) && !g.AllowUnsigned:
		return refuse("untrusted", "it is signed by "+bundle.KeyID(b.Seal.Signer)+", which is not a trusted key", g.rerun(b, 0))
	case b.Summary.FromTheFuture(g.Now):
		return refuse("future", fmt.Sprintf("it has an observation from the future (%s; it is now %s)", judge.Moment(b.Summary.ObservedTo), judge.Moment(g.Now)),
			"set the clock, then "+g.rerun(b, 0))
	case !b.Seal.SignedBy(g.Keys):
		g.note("%s: accepted without a trusted signature", b.Dir)
	}
	return true
}

// relevant reports whether a bundle speaks of this deploy, now.
func (g *gate) relevant(b *judge.Sealed) bool {
	aside := func(rule, rerun, format string, args ...any) bool {
		g.setAside = append(g.setAside, Refusal{Rule: rule, Bundle: b.Dir, Message: fmt.Sprintf(format, args...), Rerun: rerun})
		return false
	}
	summary, policy, rerun := b.Summary, g.Policy, g.rerun(b, 0)
	switch expiry := g.expiry(b); {
	case policy.Environment != "" && summary.Environment != policy.Environment:
		return aside("environment", rerun, "it is about environment %q, not %q", summary.Environment, policy.Environment)
	case policy.Build != "" && summary.Build == "":
		return aside("build", "set build in the environment file, then "+rerun, "it names no build, so it cannot verify %q", policy.Build)
	case policy.Build != "" && summary.Build != policy.Build:
		return aside("build", fmt.Sprintf("against build %q: %s", policy.Build, rerun), "it is about build %q, not %q", summary.Build, policy.Build)
	case !g.Now.Before(expiry):
		return aside("expired", rerun, "its evidence expired %s", judge.Moment(expiry))
	case !g.until().Before(expiry):
		return aside("expired", rerun, "its evidence expires %s, and must last until %s", judge.Moment(expiry), judge.Moment(g.until()))
	case summary.BuildChange != nil:
		aside("build", "while nothing is being deployed: "+rerun, "it verifies no build, since %s", summary.BuildDoubt())
	case !complete(b):
		if b.Run.Plan.Shard.Count > 1 {
			rerun = "journeyproof merge SHARD… --out DIR, with every shard"
		}
		// A partial run verifies nothing, but what failed in it has failed.
		aside("partial", rerun, "it is a partial run (%s)", strings.Join(summary.Partial, "; "))
	}
	return true
}

func (g *gate) until() time.Time { return g.Now.Add(g.ValidFor) }

func (g *gate) expiry(b *judge.Sealed) time.Time {
	return b.Summary.ExpiresAt.Add(cmp.Or(time.Duration(g.Policy.MaxAge), evidence.Validity) - evidence.Validity)
}

func (g *gate) restsOn(expiry time.Time) {
	if g.ExpiresAt.IsZero() || expiry.Before(g.ExpiresAt) {
		g.ExpiresAt = expiry
	}
}

// rerun is the command that gives the evidence that this gate wants: always the
// whole plan, since a filtered run verifies nothing.
func (g *gate) rerun(b *judge.Sealed, trials int) string {
	command, environment := "journeyproof run", g.Policy.Environment
	if b != nil {
		environment, trials = cmp.Or(environment, b.Summary.Environment), max(trials, b.Run.Plan.Trials)
	}
	if environment != "" {
		command += " --env " + shellWord(environment)
	}
	if trials = max(trials, int(g.Policy.MinTrials)); trials > 1 {
		command += " --trials " + strconv.Itoa(trials)
	}
	if !g.AllowUnsigned {
		command += " --sign KEY"
	}
	return command
}

// shellWord keeps a name from a bundle one word in a command that is pasted.
func shellWord(word string) string {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
