package judge

import (
	"fmt"
	"math"
	"slices"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// AgentUse is who drove, and what that took.
type AgentUse struct {
	evidence.Agent
	Arms map[evidence.Arm]Spending `json:"arms"`
}

// Spending sums an agent's pursuits, whatever their verdicts: a failure is paid for too.
type Spending struct {
	Pursuits int            `json:"pursuits"`
	Turns    int            `json:"turns"`
	Usage    evidence.Usage `json:"usage"`
	Cost     float64        `json:"cost,omitempty"`
}

// Plus adds two sums.
func (s Spending) Plus(other Spending) Spending {
	return Spending{s.Pursuits + other.Pursuits, s.Turns + other.Turns, s.Usage.Plus(other.Usage), round(s.Cost + other.Cost)}
}

func (c *cell) noteSpending(trial *evidence.Trial) {
	for _, pursuit := range trial.Pursuits {
		if c.spent == nil {
			c.spent = map[evidence.Arm]Spending{}
		}
		c.spent[trial.Arm] = c.spent[trial.Arm].Plus(Spending{Pursuits: 1, Turns: pursuit.Turns, Usage: pursuit.Usage})
	}
}

func (c *cell) hasScriptedArm() bool { return len(c.spent) < len(c.arms) }

func (c *cell) hasEstimates() bool {
	return slices.ContainsFunc(c.arms, func(arm evidence.Arm) bool { return c.spent[arm].Usage.Estimated })
}

func agentUse(agent *evidence.Agent, cells []*cell) *AgentUse {
	if agent == nil {
		return nil
	}
	use := &AgentUse{*agent, map[evidence.Arm]Spending{}}
	for _, c := range cells {
		for arm, spent := range c.spent {
			sum := use.Arms[arm].Plus(spent)
			sum.Cost = round(agent.Prices.Of(sum.Usage))
			use.Arms[arm] = sum
		}
	}
	return use
}

// agentText words the measures that only an agent has.
func (l *Lift) agentText() (parts []string) {
	if l.Tokens != nil {
		parts = append(parts, fmt.Sprintf("it used %s× the tokens (%s)", ratio(l.Tokens.Estimate), intervalText(l.Tokens.Interval, ratio)))
	}
	before, after := l.Completion.PassK[evidence.Before], l.Completion.PassK[evidence.After]
	if k := len(before); k > 1 {
		parts = append(parts, fmt.Sprintf("pass^%d went from %g%% to %g%%", k, math.Round(100*before[k-1]), math.Round(100*after[k-1])))
	}
	return parts
}
