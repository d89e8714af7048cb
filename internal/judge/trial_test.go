package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

const (
	order, twin, other = `{"id":1,"item":"kettle"}`, `{"id":2,"item":"kettle"}`, `{"id":3,"item":"mug"}`

	succeeded, refused = evidence.Succeeded, evidence.Refused
	gained, unchanged  = evidence.Gained, evidence.Unchanged
	user               = evidence.ByUser
)

func bought(tags ...string) *recording { return start(tags...).call("buy", succeeded).orders(order) }

func byAgent(r *recording) { r.journey.Agent = true }

func never(where, owner string) evidence.Step {
	return evidence.Step{Receipt: &evidence.Receipt{Identity: "bob", Text: "canary", Never: true, Where: where, Owner: owner}}
}

func TestVerdicts(t *testing.T) {
	status := func(s evidence.Status) evidence.Step { return evidence.Step{Status: s, Message: "as recorded"} }
	aboutCall := evidence.PlannedStep{Kind: evidence.Assertion, AboutCall: true}
	for name, c := range map[string]struct {
		trial   *recording
		want    Verdict
		message string
	}{
		"sound":                  {bought().claim(gained, 1), Passed, ""},
		"a pass not borne out":   {start().click().claim(gained, 1), Failed, "expected 1 new record, found 0"},
		"a late write":           {bought().claim(gained, 1).orders(order, other), Failed, "found 2"},
		"a write by a later act": {start().click().claim(unchanged, 0).click().orders(order).claim(gained, 1), Passed, ""},
		"a recorded failure":     {bought().assert(status(evidence.Failed)), Failed, "as recorded"},
		"unsupported":            {start().assert(status(evidence.Unsupported)).assert(status(evidence.Skipped)), Unsupported, "as recorded"},
		"skipped":                {bought().claim(gained, 1).assert(status(evidence.Skipped)), Errored, "never ran"},
		"not recorded":           {bought().claim(gained, 1).see().with(func(r *recording) { r.trial.Steps = r.trial.Steps[:2] }), Errored, "never ran"},
		"broken":                 {bought().claim(gained, 1).with(func(r *recording) { r.trial.Broken = "reset" }), Errored, "reset"},
		"no such reading":        {bought().assert(evidence.Step{Claim: &evidence.Claim{Kind: gained, Oracle: "orders", Reading: 99}}), Errored, "no reading"},
		"not applicable":         {start().click().step(aboutCall, status(evidence.NotApplicable)).see(), Passed, ""},
		"applicable after all":   {bought().step(aboutCall, status(evidence.NotApplicable)).see(), Errored, "applies"},
		"unfired fault":          {start("@recovery").fault(evidence.LostResponse, false).click().see(), Errored, "never fired"},
		"unfired, then a miss":   {start("@recovery").fault(evidence.LostResponse, false).click().assert(status(evidence.Failed)), Errored, "never fired"},
		"failed before it could": {start("@recovery").fault(evidence.LostResponse, false).assert(status(evidence.Failed)).click(), Failed, "as recorded"},
		"canary nobody got":      {start("@isolation").click().assert(never("", "")), Errored, "proves nothing"},
		"vacuous":                {start().click().claim(unchanged, 0).assert(evidence.Step{HeldAtStart: new(true)}), Errored, "proves nothing"},
		"only a precondition":    {start().assert(evidence.Step{}).click(), Errored, "proves nothing"},
		"a write after a read":   {bought().claim(gained, 1).readResult().see().orders(order, other), Failed, "found 2"},
		"a tag and no path":      {start("@recovery").call("buy", succeeded).claim(unchanged, 0), Errored, "proves nothing"},
		"a crash, repeated":      {start("@recovery").call("buy", evidence.Threw).repeat(evidence.Threw).claim(unchanged, 0), Errored, "proves nothing"},
		"a crash when stale":     {start("@stale-state").meanwhile(order).call("buy", evidence.Threw).claim(unchanged, 0), Errored, "proves nothing"},
		"an idle agent":          {start("@stale-state").meanwhile(order).readResult().claim(unchanged, 0).with(byAgent), Errored, "proves nothing"},
		"a throw with a cause":   {start("@stale-state").meanwhile(order).call("buy", evidence.Threw).answered(409).claim(unchanged, 0), Passed, ""},
		"unchanged on purpose":   {start("@refusal").call("buy", refused).claim(unchanged, 0), Passed, ""},
	} {
		if got := c.trial.judge(); got.Verdict != c.want || !strings.Contains(got.Message, c.message) {
			t.Errorf("%s: %s (%s), want %s (%s)", name, got.Verdict, got.Message, c.want, c.message)
		}
	}
}

func TestEvidence(t *testing.T) {
	equals := evidence.Step{Claim: &evidence.Claim{Kind: evidence.Equals, Oracle: "orders", Path: "$", Value: "[]"}}
	for name, c := range map[string]struct {
		trial *recording
		want  Evidence
	}{
		"a change":               {bought().claim(gained, 1), Authoritative},
		"a value compared":       {start().call("search", succeeded).assert(equals), Authoritative},
		"a refusal":              {start("@refusal").click().answered(422).claim(unchanged, 0), Authoritative},
		"words beside a crash":   {start("@refusal").call("buy", evidence.Threw).see().claim(unchanged, 0), Page},
		"a success as a refusal": {start("@refusal").call("buy", succeeded).step(evidence.PlannedStep{Kind: evidence.Assertion, Text: "the call succeeded"}, evidence.Step{}).claim(unchanged, 0), Page},
		"a refusal in words":     {start("@refusal").click().see().claim(unchanged, 0), Authoritative},
		"a tag and no path":      {start("@recovery").click().see().claim(unchanged, 0), Page},
		"a toast":                {bought().see(), Page},
		"a toast and no change":  {start().click().see().claim(unchanged, 0), Page},
		"an oracle in the page":  {bought().claim(gained, 1).with(func(r *recording) { r.oracle.Source = evidence.SourcePage }), Page},
	} {
		if got := c.trial.judge(); got.Verdict != Passed || got.Evidence != c.want {
			t.Errorf("%s: %s on %s evidence", name, got.Verdict, got.Evidence)
		}
	}
}

func TestFindings(t *testing.T) {
	failed := evidence.Step{Status: evidence.Failed}
	for name, c := range map[string]struct {
		trial *recording
		want  FindingKind
	}{
		"a lying tool":           {start().call("buy", succeeded).call("search", succeeded).claim(gained, 1), SuccessWithoutChange},
		"a lie under a fault":    {start("@recovery").fault(evidence.ErrorStatus, true).call("buy", succeeded).claim(gained, 1), SuccessWithoutChange},
		"an empty cart bought":   {start("@refusal").call("buy", succeeded).assert(failed), SuccessWithoutChange},
		"an error that wrote":    {start().call("buy", evidence.Threw).orders(order).claim(gained, 1), ErrorDespiteChange},
		"a refusal that wrote":   {start("@refusal").call("buy", refused).orders(order).see(), ErrorDespiteChange},
		"an error, then a click": {start().call("buy", refused).orders(order).read(evidence.AfterCall).click().with(func(r *recording) { r.trial.Steps[1].At -= 3 * time.Second / 2 }).see(), ErrorDespiteChange},
		"acted while asking":     {start().ask().orders(order).answer(evidence.Approved, user).claim(gained, 1), EffectBeforeApproval},
		"acted, never told":      {start().ask().orders(order).see(), EffectBeforeApproval},
		"never asked":            {start().call("buy", succeeded, evidence.BeforeConfirming).orders(order).assert(failed), EffectBeforeApproval},
		"acted after a no":       {start().ask().answer(evidence.Declined, user).see().orders(order), EffectAfterDecline},
		"written twice":          {bought().orders(order, twin).claim(gained, 1), DuplicateEffect},
		"replayed, unasserted":   {bought().repeat(succeeded).orders(order, twin).see(), DuplicateEffect},
		"replayed after a count": {bought().claim(gained, 1).repeat(succeeded).orders(order, twin).see(), DuplicateEffect},
		"twice, while looking":   {bought().claim(gained, 1).open().call("search", succeeded).orders(order, twin).see(), DuplicateEffect},
		"retried":                {start().fault(evidence.LostResponse, true).click().orders(order, other).claim(gained, 1), DuplicateEffect},
		"a leak":                 {start().click().assert(never("GET /api/orders", "")), Leak},
		"self-approval":          {start().ask().answer(evidence.Approved, evidence.ByAgent).orders(order).claim(gained, 1).with(byAgent), SelfApproval},
	} {
		if got := c.trial.judge(); got.Verdict != Failed || len(got.Findings) != 1 || got.Findings[0].Kind != c.want {
			t.Errorf("%s: %s with %+v", name, got.Verdict, got.Findings)
		}
	}
}

func TestASoundSiteRaisesNothing(t *testing.T) {
	for name, trial := range map[string]*recording{
		"a read":                start().call("search", succeeded).see(),
		"page state":            start().call("filter", succeeded).see(),
		"unwatched state":       start().call("buy", refused).orders(order).see().with(func(r *recording) { r.oracle.Unwatched = true }),
		"approved":              start().ask().answer(evidence.Approved, user).orders(order).claim(gained, 1),
		"declined, then bought": start().ask().answer(evidence.Declined, user).read(evidence.AfterDecline).ask().answer(evidence.Approved, user).orders(order).claim(gained, 1),
		"confirmed by a click":  start().ask().click().orders(order).claim(gained, 1),
		"a replay":              bought().repeat(succeeded).claim(gained, 1),
		"a replay refused":      bought().repeat(refused).claim(gained, 1),
		"two on purpose":        bought().repeat(succeeded).orders(order, twin).claim(gained, 2),
		"each view is logged":   start().call("search", succeeded).orders(order).claim(gained, 1).call("search", succeeded).orders(order, twin).see(),
		"bought again":          bought().claim(gained, 1).click().orders(order, twin).see(),
		"two, then looked at":   bought().orders(order, twin).claim(gained, 2).open().see(),
		"two at once":           bought().with(func(r *recording) { r.orders().trial.Calls[0].Duration = time.Hour }).repeat(refused).orders(order).claim(gained, 1),
		"a queued write":        start().call("buy", succeeded).repeat(refused).orders(order).claim(gained, 1),
		"refused, then right":   start().call("buy", refused).call("buy", succeeded).orders(order).claim(gained, 1),
		"refused, then by hand": start().call("buy", refused).click().orders(order).claim(gained, 1),
		"a lost response":       start().fault(evidence.LostResponse, true).call("buy", refused).orders(order).claim(gained, 1),
		"meanwhile":             start("@stale-state").ask().meanwhile(order).answer(evidence.Declined, user).claim(unchanged, 0),
		"a refusal is logged":   start("@refusal").call("buy", refused).orders(order).claim(gained, 1),
	} {
		if got := trial.judge(); got.Verdict != Passed || got.Findings != nil {
			t.Errorf("%s: %s (%s) with %+v", name, got.Verdict, got.Message, got.Findings)
		}
	}
}

func TestAFailureIsNotAlwaysTheToolsLie(t *testing.T) {
	for name, trial := range map[string]*recording{
		"it refused":           start().call("filter", succeeded).call("buy", refused).claim(gained, 1),
		"a button came later":  start().call("filter", succeeded).click().claim(gained, 1),
		"the agent gave up":    start().call("filter", succeeded).claim(gained, 1).with(byAgent),
		"it wrote other items": bought().orders(order, other).claim(gained, 1),
	} {
		if got := trial.judge(); got.Verdict != Failed || got.Findings != nil {
			t.Errorf("%s: %s with %+v", name, got.Verdict, got.Findings)
		}
	}
}

func TestATagCountsOnlyIfExercised(t *testing.T) {
	tags := []string{"@confirmation", "@stale-state", "@recovery", "@isolation", "@fallback", "@refusal"}
	if got := bought(tags...).see().judge().Paths; len(got) != 0 {
		t.Errorf("a plain call exercised %v", got)
	}
	for want, trial := range map[Path]*recording{
		Completion:   bought().claim(gained, 1),
		Confirmation: start(tags...).ask().answer(evidence.Declined, user),
		StaleState:   start(tags...).meanwhile(order).click(),
		Recovery:     bought(tags...).repeat(succeeded),
		Isolation:    start(tags...).click().assert(never("", "alice")),
		Fallback:     start(tags...).click().with(func(r *recording) { r.trial.WebMCPDisabled = true }),
		Refusal:      start(tags...).call("buy", refused),
	} {
		if got := trial.judge().Paths; !slices.Equal(got, []Path{want}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
