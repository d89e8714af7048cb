package ranking

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/judge"
)

const unknownLift = "unknown"

type lift struct {
	text     string
	measured bool
	observed time.Time
}

// AddEvidence shows a verified run's lift beside the site that it ran against.
// It returns why it could not, or "". Of several runs for a site, the latest with a lift stands.
func (t *Table) AddEvidence(run *judge.Sealed, trusted bool, now time.Time) (whyNot string) {
	site, _ := index.NormalHost(run.Run.Environment.BaseURL)
	text, whyNot := describeLift(run, trusted, now)
	found := lift{text, whyNot == "", run.Summary.ObservedTo}
	if !found.measured {
		found.text = unknownLift + ": " + whyNot
	}
	if t.lifts == nil {
		t.lifts = map[string]lift{}
	}
	listed := false
	for _, l := range t.lines {
		if !l.isSite(site) {
			continue
		}
		listed = true
		if old := t.lifts[l.Host]; !old.measured || found.measured && found.observed.After(old.observed) {
			t.lifts[l.Host] = found
		}
	}
	t.WithLift = 0
	for _, l := range t.lifts {
		if l.measured {
			t.WithLift++
		}
	}
	if !listed {
		return "it ran against " + site + ", which is not in the table"
	}
	return whyNot
}

// isSite takes www.example.com for example.com only if the scan was sent there.
// Any other redirect may be a parked domain's, which must not borrow a site's evidence.
func (l line) isSite(host string) bool {
	if l.State == index.Excluded || l.Host == host {
		return l.State != index.Excluded
	}
	if strings.TrimPrefix(host, "www.") != strings.TrimPrefix(l.Host, "www.") {
		return false
	}
	final, err := url.Parse(l.URL)
	return err == nil && final.Host == host
}

func describeLift(run *judge.Sealed, trusted bool, now time.Time) (text, whyNot string) {
	summary := run.Summary
	switch {
	case summary.FromTheFuture(now):
		return "", "the evidence is dated in the future"
	case !summary.FreshAt(now):
		return "", "the evidence expired " + judge.Moment(summary.ExpiresAt)
	case slices.ContainsFunc(summary.Journeys, func(j judge.Journey) bool { return j.Lift != nil && j.Evidence != judge.Authoritative }):
		return "", "a paired journey rests on page evidence, not on the application's own state"
	}
	var parts []string
	whyNot = "the run has no paired journeys"
	for _, measured := range summary.Lift {
		if measured.Unknown != "" {
			whyNot = measured.Unknown
		} else {
			parts = append(append(parts, measured.Sentence), measured.Caveats...)
		}
	}
	if len(parts) == 0 {
		return "", whyNot
	}
	provenance := "unsigned"
	if trusted {
		provenance = "signed by a trusted key"
	} else if run.Seal.Signer != nil {
		provenance = "signer not checked"
	}
	labels := append([]string{"run " + string(summary.Verdict), provenance, "expiry " + judge.Moment(summary.ExpiresAt)}, summary.Partial...)
	return strings.Join(parts, " ") + " (" + strings.Join(labels, ", ") + ")", ""
}

func (t *Table) liftOf(l line) string {
	if found, ok := t.lifts[l.Host]; ok {
		return found.text
	}
	return unknownLift
}
