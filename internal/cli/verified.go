package cli

import (
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/probe"
	"github.com/journeyproof/journeyproof/internal/score"
)

// verified is a sealed bundle whose results have been computed again. Input and Assessment are an assessment's.
type verified struct {
	*judge.Sealed
	Input      *score.Input
	Assessment *score.Assessment
	Probe      *probe.Summary
}

// verifyBundle is judge.Verify for a bundle of any kind.
func verifyBundle(dir string) (verified, error) {
	sealed, err := judge.Verify(dir)
	if err == nil && sealed.Run.Kind == evidence.KindProbe {
		summary, err := probe.Verify(dir)
		return verified{Sealed: sealed, Probe: summary}, err
	}
	if err != nil || sealed.Run.Kind != evidence.KindAssessment {
		return verified{Sealed: sealed}, err
	}
	in, assessment, err := score.Verify(dir)
	if err != nil {
		return verified{}, err
	}
	return verified{Sealed: sealed, Input: &in, Assessment: assessment}, nil
}
