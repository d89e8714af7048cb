package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cucumber/godog"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/trial"
	"github.com/journeyproof/journeyproof/steps"
)

// customStepLimit ends a program's own step that would otherwise wait for ever.
const customStepLimit = 2 * time.Minute

// scenario is the steps of one arm.
type scenario struct {
	steps       []trial.Step
	definitions map[*steps.Step]bool
}

func scenarioOf(all []journey.Step, arm evidence.Arm) scenario {
	s := scenario{definitions: map[*steps.Step]bool{}}
	for i := range all {
		if step := &all[i]; step.RunsIn(arm) {
			s.steps, s.definitions[step.Def] = append(s.steps, bind(step, i)), true
		}
	}
	return s
}

// Logins readies each identity's login steps.
func Logins(logins map[string][]journey.Step) map[string][]trial.Step {
	bound := map[string][]trial.Step{}
	for identity, login := range logins {
		bound[identity] = scenarioOf(login, evidence.After).steps
	}
	return bound
}

var builtInPatterns = sync.OnceValue(func() map[string]bool {
	patterns := map[string]bool{}
	for _, step := range steps.Table() {
		patterns[step.Pattern] = true
	}
	return patterns
})

func bind(step *journey.Step, index int) trial.Step {
	definition := step.Def
	bound := trial.Step{
		PlannedStep: step.PlannedStep, Index: index, Oracles: step.Names(pattern.Oracle), Custom: !builtInPatterns()[definition.Pattern],
		Exact: definition.Has(steps.Exact), Confirms: definition.Has(steps.Answers | steps.SeesConfirmation),
		Listens: definition.Has(steps.ReadsReceived), Downloads: definition.Has(steps.ReadsDownloads),
	}
	bound.Run = func(ctx context.Context, t *trial.Trial) error {
		args, err := step.Expand(t.Scope())
		if err != nil {
			return err
		}
		if bound.Custom {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, customStepLimit)
			defer cancel()
		}
		err = definition.Run(ctx, (*steps.Trial)(t), args)
		_, failed := errors.AsType[*browser.Failure](err)
		_, unknown := errors.AsType[trial.Unknown](err)
		if err == nil || failed || unknown || ctx.Err() != nil {
			return err
		}
		return browser.Failf("%v", err)
	}
	return bound
}

var expressions sync.Map // by pattern

func expressionOf(definition *steps.Step) *regexp.Regexp {
	if known, ok := expressions.Load(definition.Pattern); ok {
		return known.(*regexp.Regexp)
	}
	expression, _ := definition.Regexp() // planning has checked the pattern
	expressions.Store(definition.Pattern, expression)
	return expression
}

// errStop makes godog skip the remaining steps.
var errStop = errors.New("the trial is over")

// run has godog step through the arm. Its own result is not used: a step that
// it skips, or cannot match, stays unrecorded and so is never a pass.
func (s scenario) run(ctx context.Context, t *trial.Trial) {
	// godog takes only source text. Numbers stand in for the steps, which have already been parsed.
	var source strings.Builder
	source.WriteString("Feature: trial\nScenario: trial\n")
	for position := range s.steps {
		fmt.Fprintf(&source, "* %d\n", position)
	}
	godog.TestSuite{
		Options: &godog.Options{
			Format: "progress", Output: io.Discard, NoColors: true, Strict: true,
			FeatureContents: []godog.Feature{{Name: "trial.feature", Contents: []byte(source.String())}},
		},
		ScenarioInitializer: func(scenario *godog.ScenarioContext) {
			position := 0
			scenario.StepContext().Before(func(ctx context.Context, step *godog.Step) (context.Context, error) {
				position, _ = strconv.Atoi(step.Text)
				step.Text = s.steps[position].Text
				return ctx, nil
			})
			for definition := range s.definitions {
				scenario.Step(expressionOf(definition), func() error {
					if !t.Do(ctx, position) {
						return errStop
					}
					return nil
				})
			}
		},
	}.Run()
}
