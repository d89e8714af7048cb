package cli

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/gate"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// age is where a bundle stands in its life.
type age string

const (
	ageFresh    age = "fresh"
	ageExpiring age = "expiring"
	ageExpired  age = "expired"
	ageFuture   age = "future-dated"
	ageDamaged  age = "damaged"
	ageOther    age = "no journeys"
)

func ageOf(summary *judge.Summary, now time.Time, soon time.Duration) age {
	switch {
	case summary.FromTheFuture(now):
		return ageFuture
	case !summary.FreshAt(now):
		return ageExpired
	case !summary.FreshAt(now.Add(soon)):
		return ageExpiring
	default:
		return ageFresh
	}
}

type bundleStatus struct {
	Bundle      string        `json:"bundle"`
	Age         age           `json:"age"`
	Kind        evidence.Kind `json:"kind,omitempty"`
	Verdict     judge.Verdict `json:"verdict,omitempty"`
	Environment string        `json:"environment,omitempty"`
	Build       string        `json:"build,omitempty"`
	Partial     bool          `json:"partial,omitempty"`
	Signer      string        `json:"signer,omitempty"`
	ExpiresAt   time.Time     `json:"expires_at,omitzero"`
	Problem     string        `json:"problem,omitempty"`
}

func (a *App) statusCommand() *cobra.Command {
	var within string
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "List which evidence in reports/ is fresh, about to expire or expired",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			soon, err := gate.ParseAge(within)
			if err != nil {
				return err
			}
			dir := bundle.ReportsDir
			if len(args) > 0 {
				dir = args[0]
				if info, err := os.Stat(dir); err != nil || !info.IsDir() {
					return diag.At(diag.Pos{File: dir}, "no such folder")
				}
			}
			return a.status(dir, soon)
		},
	}
	command.Flags().StringVar(&within, "within", "2d", "evidence is expiring if it has less than this `DURATION` left")
	return command
}

func (a *App) status(dir string, soon time.Duration) error {
	statuses := []bundleStatus{}
	for _, found := range bundlesBelow(dir, bundleDepth) {
		statuses = append(statuses, statusOf(found, a.Now(), soon))
	}
	slices.SortStableFunc(statuses, func(x, y bundleStatus) int { return y.ExpiresAt.Compare(x.ExpiresAt) })
	if a.json {
		return a.printJSON(struct {
			Bundles []bundleStatus `json:"bundles"`
		}{statuses})
	}
	if len(statuses) == 0 {
		a.linef("no bundles in %s; `journeyproof run` writes one", dir)
	}
	for _, status := range statuses {
		a.linef("%-12s  %s  %s", status.Age, status.Bundle, status.describe())
	}
	return nil
}

func statusOf(dir string, now time.Time, soon time.Duration) bundleStatus {
	sealed, err := judge.Verify(dir)
	if err != nil {
		return bundleStatus{Bundle: dir, Age: ageDamaged, Problem: err.Error()}
	}
	status := bundleStatus{Bundle: dir, Age: ageOther, Kind: sealed.Run.Kind, Signer: bundle.KeyID(sealed.Seal.Signer)}
	if summary := sealed.Summary; summary != nil {
		status.Age, status.Verdict, status.ExpiresAt = ageOf(summary, now, soon), summary.Verdict, summary.ExpiresAt
		status.Environment, status.Build, status.Partial = summary.Environment, summary.Build, len(summary.Partial) > 0
	}
	return status
}

func (s bundleStatus) describe() string {
	if s.Verdict == "" {
		return s.Problem + string(s.Kind)
	}
	text := string(s.Verdict)
	if s.Partial {
		text += ", partial"
	}
	if s.Signer == "" {
		text += ", unsigned"
	}
	if text += ", environment " + s.Environment; s.Build != "" {
		text += ", build " + s.Build
	}
	return fmt.Sprintf("%s, expiry %s", text, judge.Moment(s.ExpiresAt))
}
