package report

import (
	"fmt"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// shownResult is how much of what an agent was told the page repeats.
const shownResult = 1000

// spendingText says what an agent used. Tokens that nobody counted are left out, not called none.
func spendingText(spent judge.Spending) string {
	text := state.Count(spent.Turns, "turn")
	if spent.Usage.Total() > 0 {
		text += fmt.Sprintf(", %d tokens in and %d out", spent.Usage.Input, spent.Usage.Output)
	}
	if spent.Usage.Estimated {
		text += " (partly estimated)"
	}
	if spent.Cost > 0 {
		text += fmt.Sprintf(", costing %.4f", spent.Cost)
	}
	return text
}

// AgentText says who drove and what each arm used; it is empty for a scripted run.
func (r Run) AgentText() string { return agentText(r.Summary.Agent) }

func agentText(use *judge.AgentUse) string {
	if use == nil {
		return ""
	}
	text := use.String()
	for _, arm := range []evidence.Arm{evidence.Before, evidence.After} {
		if spent, ran := use.Arms[arm]; ran {
			text += fmt.Sprintf("; %s: %s", arm, spendingText(spent))
		}
	}
	return text
}

// transcriptOf lists what an agent did during a step.
func transcriptOf(trial *evidence.Trial, step int) (transcript listing) {
	for _, pursuit := range trial.Pursuits {
		if pursuit.Step != step {
			continue
		}
		var text strings.Builder
		quote := func(said string) {
			if said = strings.TrimSpace(diag.Clip(said, shownResult)); said != "" {
				text.WriteString("    " + strings.ReplaceAll(said, "\n", "\n    ") + "\n")
			}
		}
		quote(pursuit.Task)
		for _, move := range pursuit.Transcript {
			did := move.Sentence
			if move.Said != "" {
				did = "the agent said: " + move.Said
			} else if did == "" {
				did = move.Action + " " + move.Arguments
			}
			fmt.Fprintf(&text, "\n%s  %s\n", Duration(milliseconds(move.At)), diag.Clip(did, shownResult))
			quote(move.Result)
		}
		if pursuit.Output != "" {
			text.WriteString("\nThe agent printed:\n")
			quote(pursuit.Output)
		}
		transcript = listing{"Transcript: " + spendingText(judge.Spending{Turns: pursuit.Turns, Usage: pursuit.Usage, Cost: pursuit.Cost}), text.String()}
	}
	return transcript
}
