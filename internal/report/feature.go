package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// Feature writes each agent-driven journey as a script, from the passing trial
// with the fewest turns in each arm. No agent step remains, so its runs are scripted.
func (r Run) Feature(w io.Writer) error {
	best, err := r.shortestPasses()
	if err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString("# Scripts made from an agent's transcripts. They measure the cost of a path, not an agent's success.\nFeature: Exported transcripts\n")
	for i := range r.Source.Run.Plan.Journeys {
		journey := &r.Source.Run.Plan.Journeys[i]
		if trials := best[journey.ID]; trials[evidence.After] != nil {
			writeScenario(&text, journey, trials)
		} else if journey.Agent {
			fmt.Fprintf(&text, "\n  # Not exported: %q has no passing after trial that steps can express.\n", journey.Name)
		}
	}
	if r.Summary.Agent == nil {
		text.WriteString("\n  # No agent drove any journey of this run.\n")
	}
	_, err = io.WriteString(w, diag.Printable(text.String()))
	return err
}

func (r Run) shortestPasses() (map[evidence.JourneyID]map[evidence.Arm]*evidence.Trial, error) {
	best := map[evidence.JourneyID]map[evidence.Arm]*evidence.Trial{}
	rank := func(trial *evidence.Trial) []int { return []int{r.Summary.Outcome(trial).Cost.Turns, trial.Repeat} }
	for trial, err := range r.Source.Trials() {
		if err != nil {
			return nil, err
		}
		if !r.Summary.Planned(trial.Journey, trial.Client).Agent || r.Summary.Outcome(trial).Verdict != judge.Passed || !expressible(trial) {
			continue
		}
		if best[trial.Journey] == nil {
			best[trial.Journey] = map[evidence.Arm]*evidence.Trial{}
		}
		if other := best[trial.Journey][trial.Arm]; other == nil || slices.Compare(rank(trial), rank(other)) < 0 {
			best[trial.Journey][trial.Arm] = trial
		}
	}
	return best, nil
}

// expressible is false where the user gave an answer that no step stands for, or a text has more than one line.
func expressible(trial *evidence.Trial) bool {
	return !slices.ContainsFunc(trial.Pursuits, func(pursuit evidence.Pursuit) bool {
		return slices.ContainsFunc(pursuit.Transcript, func(move evidence.Move) bool {
			return move.Unscripted || !move.Failed && (strings.ContainsAny(move.Sentence, "\r\n") || diag.Printable(move.Sentence) != move.Sentence)
		})
	})
}

func writeScenario(text *strings.Builder, journey *evidence.Journey, trials map[evidence.Arm]*evidence.Trial) {
	text.WriteString("\n")
	arms := []evidence.Arm{evidence.Before, evidence.After}
	if trials[evidence.Before] == nil {
		arms = arms[1:]
		text.WriteString("  # The before arm has no trial to export, so this is a single journey.\n")
	}
	fmt.Fprintf(text, "  %s\n  Scenario: %s\n", strings.Join(append(slices.Clip(journey.Tags), "@exported"), " "), strings.Join(strings.Fields(journey.Name), " "))
	last := ""
	line := func(kind evidence.StepKind, arm evidence.Arm, sentence string) {
		keyword := map[evidence.StepKind]string{evidence.Setup: "Given", evidence.Action: "When", evidence.Event: "When", evidence.Assertion: "Then"}[kind]
		if arm != "" && len(arms) == 2 {
			sentence = string(arm) + ": " + sentence
		}
		if keyword == last {
			keyword = "And"
		} else {
			last = keyword
		}
		fmt.Fprintf(text, "    %s %s\n", keyword, sentence)
	}
	for i, step := range journey.Steps {
		pursued := func(arm evidence.Arm) bool {
			return slices.ContainsFunc(trials[arm].Pursuits, func(p evidence.Pursuit) bool { return p.Step == i })
		}
		if !slices.ContainsFunc(arms, pursued) && slices.ContainsFunc(arms, step.RunsIn) {
			line(step.Kind, step.Arm, step.Text)
			writeArgument(text, step)
		}
		for _, arm := range arms {
			sentences := sentencesAfter(trials[arm], i)
			if sentences == nil && pursued(arm) {
				sentences = []string{"I do nothing"}
			}
			for _, sentence := range sentences {
				line(evidence.Action, arm, sentence)
			}
			for _, pursuit := range trials[arm].Pursuits {
				if pursuit.Step == i && pursuit.Variable != "" {
					fmt.Fprintf(text, "    # The agent answered %q in the %s arm. Add a step that reads that as %q.\n", pursuit.Answer, arm, pursuit.Variable)
				}
			}
		}
	}
}

// sentencesAfter returns the steps that an agent took between one planned step and the next.
func sentencesAfter(trial *evidence.Trial, step int) (sentences []string) {
	// What the agent typed was plain text, and the trial's token will differ next time.
	plain := strings.NewReplacer("${", "$${", trial.Token, "${trial}")
	for _, pursuit := range trial.Pursuits {
		for _, move := range pursuit.Transcript {
			if move.Follows == step && move.Sentence != "" && !move.Failed {
				sentences = append(sentences, plain.Replace(move.Sentence))
			}
		}
	}
	return sentences
}

func writeArgument(text *strings.Builder, step evidence.PlannedStep) {
	cell := strings.NewReplacer(`\`, `\\`, "|", `\|`, "\n", `\n`)
	for _, row := range step.Table {
		text.WriteString("      |")
		for _, value := range row {
			text.WriteString(" " + cell.Replace(value) + " |")
		}
		text.WriteString("\n")
	}
	if step.DocString != "" {
		body := strings.NewReplacer("\n", "\n      ", `"""`, `\"\"\"`).Replace(step.DocString)
		fmt.Fprintf(text, "      \"\"\"\n      %s\n      \"\"\"\n", body)
	}
}
