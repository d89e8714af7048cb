// Package agent lets a model or an external program choose a trial's actions.
package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/model"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/trial"
	"github.com/journeyproof/journeyproof/steps"
)

//go:embed instructions.txt
var instructions string

// Agent is a run's agent.
type Agent struct {
	settings *config.Agent
	record   evidence.Agent
	surface  surface
	// pursuits is how many the run plans.
	pursuits int
	seed     int64
	// One of these drives.
	model   *model.Client
	program *program
}

// Attach gives a run its environment's agent. It returns nil if no journey needs one.
func Attach(options *run.Options) (*Agent, error) {
	a := &Agent{settings: options.Environment.Agent, seed: options.Plan.Seed}
	for pair := range options.Plan.Pairs() {
		for _, step := range options.Plan.Script(pair.Journey.ID).Steps {
			if !step.Def.Has(steps.DrivesAgent) {
				continue
			}
			if a.settings == nil {
				return nil, diag.At(step.Pos, "this step needs an agent, and %s names none", options.Environment.File).
					WithHint("add an agent: section, with a command or with a driver and a model")
			}
			a.pursuits += len(slices.DeleteFunc(slices.Clone(pair.Arms), func(arm evidence.Arm) bool { return !step.RunsIn(arm) }))
		}
	}
	if a.pursuits == 0 {
		return nil, nil
	}
	options.Plan.Uses, options.Prepare = append(options.Plan.Uses, a.settings.Uses...), a.prepare
	return a, nil
}

func (a *Agent) prepare(stage *run.Stage) (err error) {
	settings := a.settings
	a.surface = newSurface()
	a.record = evidence.Agent{
		Prompt: config.JSONDigest(struct {
			Instructions string
			Actions      []model.Tool
		}{instructions, a.surface.tools()}),
		Budget: evidence.Budget(settings.Budget), Prices: (*evidence.Prices)(settings.Prices),
	}
	if settings.Command != nil {
		a.record.Driver, a.record.Command = evidence.CommandDriver, settings.Command
		a.record.Name = cmp.Or(settings.Name, strings.Join(settings.Command, " "))
		a.program, err = newProgram(settings, stage.Shared)
	} else if a.model, err = model.New(settings, stage.Shared.Vault); err == nil {
		a.record.Driver, a.record.Name, a.record.Endpoint = evidence.AgentDriver(settings.Driver), a.model.Name, a.model.Endpoint
		a.record.Parameters = json.RawMessage(settings.Parameters)
	}
	stage.Record.Agent, stage.Shared.Agent = &a.record, a.pursue
	return err
}

// The estimate supposes a task of this many turns, each of which adds this many tokens.
const (
	typicalTurns  = 8
	typicalResult = 1000
	typicalReply  = 100
)

// Estimate says, before the run, what it is likely to cost and the most that it can.
func (a *Agent) Estimate() string {
	settings, prices := a.settings, (*evidence.Prices)(a.settings.Prices)
	text := fmt.Sprintf("an agent pursues %s, each within %s, %d tokens and %v",
		state.Count(a.pursuits, "goal"), state.Count(settings.Budget.Turns, "turn"), settings.Budget.Tokens, settings.Budget.Time)
	if settings.Command != nil {
		return text + "; what an external agent spends is not limited here"
	}
	described, _ := json.Marshal(newSurface().tools())
	turns, opening := min(typicalTurns, settings.Budget.Turns), (len(instructions)+len(described))/model.BytesPerToken+typicalResult
	usage := evidence.Usage{
		Input:  a.pursuits * min(settings.Budget.Tokens, turns*opening+turns*(turns-1)/2*(typicalResult+typicalReply)),
		Output: a.pursuits * turns * typicalReply,
	}
	text += fmt.Sprintf("; at %d turns each, that is about %d tokens", turns, usage.Total())
	if prices != nil {
		text += fmt.Sprintf(", costing about %.2f", prices.Of(usage))
	}
	if settings.SpendLimit > 0 {
		text += fmt.Sprintf("; spending stops at %g", settings.SpendLimit)
		if prices.Of(usage) > settings.SpendLimit {
			text += ", which would leave trials unknown"
		}
	}
	return text
}

func (a *Agent) pursue(ctx context.Context, p *trial.Pursuit) error {
	s := &session{pursuit: p, surface: a.surface, budget: a.record.Budget, prices: a.record.Prices, over: make(chan struct{})}
	if p.Trial().Arm == evidence.Before {
		s.surface = s.surface.withoutTools()
	}
	task, err := s.begin(ctx)
	if err != nil {
		return err
	}
	if a.program != nil {
		return a.program.drive(ctx, s, task, a.seed)
	}
	return a.converse(ctx, s, task)
}

// converse lets a model act until it finishes, or answers without an action.
func (a *Agent) converse(ctx context.Context, s *session, message string) error {
	conversation := a.model.Converse(instructions, s.surface.tools())
	var results []model.Result
	for !s.isOver() {
		// The budget does not cut a request short, or a provider that hangs would count as a slow agent.
		reply, err := conversation.Send(ctx, message, results)
		if err != nil {
			return err
		}
		message, results, s.pursuit.Record.Model = "", nil, reply.Model
		if reply.Text != "" {
			said := s.move()
			said.Said = reply.Text
			s.note(said)
		}
		if s.spend(reply.Usage); reply.Cut {
			s.end(browser.Failf("the model's reply was cut off: it needs more than budget.reply, %d tokens, or than its context holds", s.budget.Reply))
		} else if len(reply.Calls) == 0 {
			s.pursuit.Record.Answer = reply.Text
			s.end(nil)
		}
		for _, call := range reply.Calls {
			text, failed := s.do(ctx, call.Name, call.Arguments)
			results = append(results, model.Result{ID: call.ID, Text: text, Failed: failed})
		}
		s.endIfLate()
	}
	return s.outcome
}
