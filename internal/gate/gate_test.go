package gate_test

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/gate"
)

type run = evidencetest.Run

const week = 7 * 24 * time.Hour

var signing, trusted = evidencetest.Key(1)

func offer(t *testing.T, edits ...func(*run)) gate.Offered {
	r := evidencetest.New(2, 1)
	for _, edit := range edits {
		edit(r)
	}
	sealed := r.Sealed(t, signing)
	return gate.Offered{Dir: sealed.Dir, Sealed: sealed}
}

// spoil edits the after arm of the first journey, in its first repeat.
func spoil(edit func(*evidence.Trial)) func(*run) {
	return func(r *run) {
		r.Edit = func(trial *evidence.Trial) bool {
			if trial.Journey == "task-1" && trial.Arm == evidence.After && trial.Repeat == 1 {
				edit(trial)
			}
			return true
		}
	}
}

func later(d time.Duration) func(*run) { return func(r *run) { r.StartedAt = r.StartedAt.Add(d) } }
func trials(n int) func(*run)          { return func(r *run) { r.Plan.Trials = n } }
func filtered(r *run)                  { r.Plan.Filters = []string{"--tags @fast"} }
func agent(r *run)                     { r.Plan.Journeys[0].Agent = true }

func request(t *testing.T, policy string) gate.Request {
	r := gate.Request{Now: evidencetest.Start.Add(24 * time.Hour), Keys: []ed25519.PublicKey{trusted}}
	if err := config.DecodeYAML("policy.yaml", "build: b1\n"+policy, &r.Policy); err != nil {
		t.Fatal(err)
	}
	return r
}

// outcome is the rules that were broken, or else the verdict.
func outcome(t *testing.T, decision gate.Decision) string {
	var rules []string
	for _, refusal := range decision.Refusals {
		if rules = append(rules, refusal.Rule); !strings.Contains(refusal.Rerun, "journeyproof ") {
			t.Errorf("%+v does not say what to rerun", refusal)
		}
	}
	if (decision.Verdict == gate.Failed) != (rules != nil) {
		t.Errorf("%s with refusals %v", decision.Verdict, rules)
	}
	if rules == nil {
		return string(decision.Verdict)
	}
	return strings.Join(slices.Compact(rules), " ")
}

func TestRules(t *testing.T) {
	const waiver = "waivers: {journey: Task 1, owner: qa, reason: known, expires: 2027-01-05"
	sound, fails, lies := offer(t), offer(t, spoil(evidencetest.Fail)), offer(t, spoil(evidencetest.Lie))
	broken := spoil(func(t *evidence.Trial) { t.Broken = "reset failed" })
	slower := func(r *run) {
		r.Edit = func(t *evidence.Trial) bool {
			t.Steps[0].Timed = map[evidence.Arm]time.Duration{evidence.Before: 100e6, evidence.After: 115e6}[t.Arm]
			return true
		}
	}
	type bundles = []gate.Offered
	for name, c := range map[string]struct {
		offered      bundles
		policy, want string
	}{
		"sound":                   {bundles{sound}, "", "passed"},
		"nothing":                 {nil, "", "no_evidence"},
		"failed":                  {bundles{fails}, "", "failed"},
		"a finding":               {bundles{lies}, "", "failed critical_finding"},
		"unknown":                 {bundles{offer(t, broken)}, "", "inconclusive"},
		"page evidence":           {bundles{offer(t, func(r *run) { r.Environment.Oracles[0].Source = evidence.SourcePage })}, "", "page_evidence"},
		"filtered":                {bundles{offer(t, filtered)}, "", "partial"},
		"a shard":                 {bundles{offer(t, func(r *run) { r.Plan.Shard.Count = 2 })}, "", "partial"},
		"interrupted":             {bundles{offer(t, func(r *run) { r.Edit = func(t *evidence.Trial) bool { return t.Journey == "task-1" } })}, "", "partial"},
		"another build":           {bundles{offer(t, func(r *run) { r.Environment.Build = "b2" })}, "", "build"},
		"only the before arm's":   {bundles{offer(t, func(r *run) { r.Environment.Deployments[1].Build = "b2" })}, "", "build"},
		"no build":                {bundles{offer(t, func(r *run) { r.Environment.Build = "" })}, "", "build"},
		"another build's failure": {bundles{sound, offer(t, later(time.Hour), spoil(evidencetest.Fail), func(r *run) { r.Environment.Build = "b2" })}, "", "passed"},
		"from the future":         {bundles{offer(t, spoil(func(t *evidence.Trial) { t.StartedAt = t.StartedAt.Add(25 * time.Hour) }))}, "", "future"},
		"one old observation":     {bundles{offer(t, spoil(func(t *evidence.Trial) { t.StartedAt = t.StartedAt.Add(-week) }))}, "", "expired"},
		"renewed":                 {bundles{offer(t, later(-week)), sound}, "", "passed"},
		"beside a damaged one":    {bundles{sound, {Dir: "x", Damaged: &bundle.Damaged{Problems: []string{"changed"}}}}, "", "damaged"},

		"a newer failure":          {bundles{offer(t, later(-time.Hour)), fails}, "", "failed"},
		"a newer, partial failure": {bundles{sound, offer(t, later(time.Hour), filtered, spoil(evidencetest.Fail))}, "", "failed"},
		"a failure at the time":    {bundles{offer(t, later(time.Millisecond)), fails}, "", "failed"},
		"a newer pass":             {bundles{fails, offer(t, later(time.Hour))}, "", "passed"},
		"a newer, partial pass":    {bundles{fails, offer(t, later(time.Hour), filtered)}, "", "failed"},
		"the failure was dropped":  {bundles{fails, offer(t, later(time.Hour), func(r *run) { r.Plan.Journeys = r.Plan.Journeys[1:] })}, "", "failed"},

		"all that is asked":    {bundles{sound}, "environment: staging\njourneys: [Task 1, task-2]\npaths: completion\nclients: chromium\nmax_age: 2d", "passed"},
		"environment":          {bundles{sound}, "environment: production", "environment"},
		"coverage":             {bundles{sound}, "journeys: Refund\npaths: ['@recovery']\nclients: chromium-mobile", "journey path client"},
		"a bare tag":           {bundles{offer(t, func(r *run) { r.Plan.Journeys[0].Tags = []string{"@recovery"} })}, "paths: recovery", "path"},
		"trials":               {bundles{sound}, "min_trials: 2", "trials"},
		"age":                  {bundles{sound}, "max_age: 1d", "expired"},
		"reliable":             {bundles{offer(t, trials(10))}, "reliability: 74%", "passed"},
		"not shown reliable":   {bundles{offer(t, trials(10))}, "reliability: 0.75", "reliability"},
		"an agent slips":       {bundles{offer(t, trials(10), agent, spoil(evidencetest.Fail))}, "", "failed"},
		"within its bound":     {bundles{offer(t, trials(10), agent, spoil(evidencetest.Fail))}, "agent_reliability: 60%", "passed"},
		"outside its bound":    {bundles{offer(t, trials(10), agent, spoil(evidencetest.Fail))}, "agent_reliability: 61%", "failed reliability"},
		"a script may not":     {bundles{offer(t, trials(10), spoil(evidencetest.Fail))}, "reliability: 50%", "failed"},
		"too few to time":      {bundles{offer(t, trials(5))}, "duration_margin: 10%", "duration"},
		"slower":               {bundles{offer(t, trials(6), slower)}, "duration_margin: 10%", "duration"},
		"within the margin":    {bundles{offer(t, trials(6), slower)}, "duration_margin: 20%", "passed"},
		"waived":               {bundles{fails}, waiver + "}", "waived"},
		"waived elsewhere":     {bundles{fails}, waiver + ", client: chromium-mobile}", "failed"},
		"the waiver ran out":   {bundles{fails}, strings.Replace(waiver, "01-05", "01-02", 1) + "}", "failed"},
		"a finding unwaived":   {bundles{lies}, waiver + "}", "failed critical_finding"},
		"a finding waived":     {bundles{lies}, waiver + ", findings: success_without_change}", "waived"},
		"expiry is unwaivable": {bundles{fails}, "max_age: 1h\n" + waiver + "}", "expired"},
	} {
		for range 2 {
			if got := outcome(t, gate.Decide(c.offered, request(t, c.policy))); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
			slices.Reverse(c.offered)
		}
	}
}

func TestBothSidesOfSevenDays(t *testing.T) {
	sound := []gate.Offered{offer(t)}
	for _, c := range []struct {
		age, validFor time.Duration
		want          string
	}{
		{week - time.Second, 0, "passed"}, {week, 0, "expired"}, {week + time.Second, 0, "expired"},
		{time.Hour, week - time.Hour - time.Second, "passed"}, {time.Hour, week - time.Hour, "expired"},
	} {
		r := request(t, "")
		r.Now, r.ValidFor = evidencetest.Start.Add(c.age), c.validFor
		if got := outcome(t, gate.Decide(sound, r)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestSignatures(t *testing.T) {
	stranger, _ := evidencetest.Key(2)
	for want, key := range map[string]ed25519.PrivateKey{"unsigned": nil, "untrusted": stranger} {
		offered, r := []gate.Offered{{Sealed: evidencetest.New(1, 1).Sealed(t, key)}}, request(t, "")
		if got := outcome(t, gate.Decide(offered, r)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		r.AllowUnsigned = true
		if decision := gate.Decide(offered, r); decision.Verdict != gate.Passed || len(decision.Notes) != 1 {
			t.Errorf("%s, but allowed: %+v", want, decision)
		}
	}
}

func TestPolicyMistakes(t *testing.T) {
	for _, text := range []string{
		"trials: 9", "reliability: 90", "reliability: 100%", "reliability: NaN", "reliability:", "duration_margin: 10", "duration_margin: -5%",
		"max_age: 8d", "max_age: 3", "max_age: 0s", "min_trials: 0", "paths: recover",
		"waivers: {journey: a, reason: b, expires: 2027-01-01}", "waivers: {journey: a, owner: b, reason: c}",
		"waivers: {journey: a, owner: b, reason: c, expires: 2027-01-01, findings: all}",
	} {
		if err := config.DecodeYAML("policy.yaml", text, new(gate.Policy)); err == nil || !strings.HasPrefix(err.Error(), "policy.yaml:1: ") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzParseAge(f *testing.F) {
	f.Add("1d12h")
	f.Fuzz(func(t *testing.T, text string) {
		if age, err := gate.ParseAge(text); err == nil && age < 0 {
			t.Errorf("%q is %s", text, age)
		}
	})
}
