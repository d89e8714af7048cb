package judge

import (
	"fmt"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// BuildDoubt says why nobody knows which build the trials met, or is empty.
func (s *Summary) BuildDoubt() string {
	switch change := s.BuildChange; {
	case change == nil:
		return ""
	case change.Error != "":
		return "the build could not be read again when the run ended: " + change.Error
	case change.Arm == evidence.Before:
		return fmt.Sprintf("the before arm's build changed from %q to %q during the run", change.From, change.To)
	default:
		return fmt.Sprintf("the build changed from %q to %q during the run", change.From, change.To)
	}
}

// ofKnownBuild makes a pass unknown if the build is in doubt. A failure happened, whichever build it met.
func (s *Summary) ofKnownBuild(c *cell, trial *evidence.Trial) *evidence.Trial {
	if s.BuildChange == nil || c == nil || Trial(s.oracles, c.journey, trial).Verdict != Passed {
		return trial
	}
	doubted := *trial
	doubted.Broken = s.BuildDoubt()
	return &doubted
}
