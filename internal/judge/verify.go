package judge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Sealed is a bundle that is exactly as it was sealed. Whether its signer is
// trusted, and its evidence fresh, is not yet decided.
type Sealed struct {
	Dir  string
	Run  evidence.Run
	Seal bundle.Seal
	// Summary is computed from the records. It is nil unless the bundle holds a run.
	Summary *Summary
}

// Verify checks a bundle's digests and signature, judges it again, and checks
// that its summary says the same. A bundle that fails gives a *bundle.Damaged.
func Verify(dir string) (*Sealed, error) {
	r, seal, err := bundle.OpenSealed(dir)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	sealed := &Sealed{Dir: dir, Run: r.Run, Seal: seal}
	if r.Run.Kind != evidence.KindRun {
		return sealed, nil
	}
	var stored Summary
	if err := r.ReadJSON(bundle.SummaryFile, &stored); err != nil {
		return nil, err
	}
	if stored.Method != Method {
		return nil, &bundle.Damaged{Problems: []string{fmt.Sprintf(
			"%s was judged by method %d, and this journeyproof knows method %d", bundle.SummaryFile, stored.Method, Method)}}
	}
	if sealed.Summary, err = Bundle(r); err != nil {
		return nil, err
	}
	claimed, err := stored.claims()
	if err != nil {
		return nil, err
	}
	computed, err := sealed.Summary.claims()
	if err != nil {
		return nil, err
	}
	if err := CheckClaims(claimed, computed); err != nil {
		return nil, err
	}
	return sealed, nil
}

// CheckClaims gives a *bundle.Damaged, with the fields that differ, unless the
// JSON that a stored summary claims is what its records gave.
func CheckClaims(claimed, computed []byte) error {
	if bytes.Equal(claimed, computed) {
		return nil
	}
	problems := []string{bundle.SummaryFile + " (-) is not what the records show (+)"}
	return &bundle.Damaged{Problems: append(problems, state.Diff(claimed, computed)...)}
}

// claims is the summary without the wording of failures and findings, which
// releases may improve.
func (s Summary) claims() ([]byte, error) {
	s.Journeys = slices.Clone(s.Journeys)
	for i := range s.Journeys {
		journey := &s.Journeys[i]
		journey.Failures, journey.Findings = slices.Clone(journey.Failures), slices.Clone(journey.Findings)
		for j := range journey.Failures {
			journey.Failures[j].Message, journey.Failures[j].Details = "", nil
		}
		for j := range journey.Findings {
			journey.Findings[j].Message, journey.Findings[j].Details = "", nil
		}
	}
	return json.Marshal(s)
}
