package cli

import (
	"crypto/ed25519"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/report"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/state"
)

func (a *App) verifyCommand() *cobra.Command {
	var keyNames []string
	command := &cobra.Command{
		Use:   "verify BUNDLE",
		Short: "Check a bundle's digests and signature, and recompute every verdict",
		Long: "Check, offline, that a bundle is exactly as it was sealed and that its records give the\n" +
			"verdicts and lift that it states. An honest record of a failed or expired run verifies:\n" +
			"whether evidence allows a deploy is for `gate` to say.",
		Example: "  journeyproof verify reports/2027-01-01T10-00-00 --key ci.pub",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			keys, err := trustedKeys(keyNames)
			if err != nil {
				return err
			}
			return a.verify(args[0], keys)
		},
	}
	command.Flags().StringArrayVar(&keyNames, "key", nil, keyUsage)
	return command
}

// verification is the result of `verify` for a bundle that is intact.
type verification struct {
	Verdict  judge.Verdict   `json:"verdict"`
	Bundle   string          `json:"bundle"`
	Kind     evidence.Kind   `json:"kind"`
	Manifest evidence.Digest `json:"manifest"`
	Files    int             `json:"files"`
	Signer   string          `json:"signer,omitempty"`
	Trusted  bool            `json:"trusted"`
	Age      age             `json:"age,omitempty"`
	Summary  *judge.Summary  `json:"summary,omitempty"`
	// Assessment is as of its own date.
	Assessment *score.Assessment `json:"assessment,omitempty"`
	Probe      *probe.Summary    `json:"probe,omitempty"`
}

func (a *App) verify(dir string, keys []ed25519.PublicKey) error {
	sealed, err := verifyBundle(dir)
	if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
		return a.refuse(dir+" does not verify", damaged.Problems)
	} else if err != nil {
		return err
	}
	if problem := distrust(sealed.Seal, keys); problem != "" {
		return a.refuse(dir+" does not verify", []string{problem})
	}
	result := verification{
		Verdict: judge.Passed, Bundle: dir, Kind: sealed.Run.Kind, Manifest: sealed.Seal.Digest, Files: sealed.Seal.Files,
		Signer: bundle.KeyID(sealed.Seal.Signer), Trusted: sealed.Seal.SignedBy(keys), Summary: sealed.Summary, Assessment: sealed.Assessment, Probe: sealed.Probe,
	}
	if sealed.Summary != nil {
		result.Age = ageOf(sealed.Summary, a.Now(), 0)
	}
	if a.json {
		return a.printJSON(result)
	}
	a.printVerification(result)
	return nil
}

// distrust says why none of the keys vouches for a bundle. With no keys, nothing was asked.
func distrust(seal bundle.Seal, keys []ed25519.PublicKey) string {
	switch {
	case len(keys) == 0 || seal.SignedBy(keys):
		return ""
	case seal.Signer == nil:
		return "it has no signature"
	default:
		return "its signature is by " + bundle.KeyID(seal.Signer) + ", which is not a trusted key"
	}
}

func (a *App) printVerification(result verification) {
	a.linef("intact: %s, %s as sealed", result.Bundle, state.Count(result.Files, "file"))
	switch {
	case result.Trusted:
		a.linef("signed by the trusted key %s", result.Signer)
	case result.Signer != "":
		a.linef("signed by %s; give --key to check that this is who you expect", result.Signer)
	default:
		a.linef("unsigned: anyone could have written it")
	}
	if assessment := result.Assessment; assessment != nil {
		a.linef("recomputed: the assessment of %s, as of %s", assessment.URL, judge.Moment(assessment.AssessedAt))
		for _, failure := range assessment.Critical {
			a.linef("  critical: %s", failure)
		}
		for _, name := range method.Scores {
			a.linef("  %s readiness: %s", method.ScoreName(name), report.ScoreSummary(assessment.Scores[name].Interval))
		}
		a.linef("  checklist: %g points; six questions: %s", assessment.Checklist.Points, assessment.Decision)
		return
	}
	if probed := result.Probe; probed != nil {
		a.linef("recomputed: the probes of %s, as of %s", probed.URL, judge.Moment(probed.StartedAt))
		a.linef("  %s: %s", probed.Verdict, probed.Tally())
		return
	}
	summary := result.Summary
	if summary == nil {
		a.linef("its kind is %q: it has no journeys to judge again", result.Kind)
		return
	}
	a.linef("recomputed: the run %s; %s", map[judge.Verdict]string{judge.Passed: "passed", judge.Failed: "failed", judge.Inconclusive: "was inconclusive"}[summary.Verdict], report.Tally(summary))
	if len(summary.Partial) > 0 {
		a.linef("partial run: %s", strings.Join(summary.Partial, "; "))
	}
	for _, lift := range summary.Lift {
		a.linef("lift: %s", lift.Sentence)
	}
	a.linef("environment %q, build %q; %s, with expiry %s", summary.Environment, summary.Build, result.Age, judge.Moment(summary.ExpiresAt))
	a.linef("A signature cannot expose a lying oracle or a discarded run: to check those, run the journeys yourself.")
}
