package history_test

import (
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/history"
	"github.com/journeyproof/journeyproof/internal/judge"
)

func TestAMergeKeepsAShardsChangeOfBuild(t *testing.T) {
	first, second := evidencetest.New(2, 1), evidencetest.New(2, 1)
	first.Plan.Shard, second.Plan.Shard = evidence.Shard{Index: 1, Count: 2}, evidence.Shard{Index: 2, Count: 2}
	second.BuildChange = &evidence.BuildChange{Arm: evidence.After, From: "b1", To: "b2"}
	whole, problems := history.Join([]*judge.Sealed{first.Sealed(t, nil), second.Sealed(t, nil)})
	if got := (&evidencetest.Run{Run: whole}).Judge(t).Verdict; got != judge.Inconclusive || problems != nil {
		t.Errorf("%s, with problems %q", got, problems)
	}
}
