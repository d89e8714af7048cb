package cli

import (
	"context"
	"fmt"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/grade"
	"github.com/journeyproof/journeyproof/internal/model"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/secret"
)

// modelGrading is the model that --grade names.
type modelGrading struct {
	client *model.Client
	budget evidence.Budget
}

// grading returns nil without --grade.
func (f assessFlags) grading(in score.Input, vault *secret.Vault) (*modelGrading, error) {
	if f.grade == "" {
		return nil, nil
	}
	if f.review != "" {
		for _, given := range in.Review.Criteria {
			if given.State != "" {
				return nil, diag.At(given.Pos, "--grade would replace this grade").WithHint("with --grade, a review supplies only the questions and the owner's statements")
			}
		}
	}
	environment, err := config.Project{FS: config.Disk, Dir: "."}.Environment(f.grade)
	if err != nil {
		return nil, err
	}
	if environment.Agent == nil || environment.Agent.Driver == "" {
		return nil, diag.At(diag.Pos{File: environment.File}, "--grade needs a model, and this environment names none").WithHint("add an agent: section with a driver and a model")
	}
	client, err := model.New(environment.Agent, vault)
	return &modelGrading{client, evidence.Budget(environment.Agent.Budget)}, err
}

// gradeSite replaces the input's review. If the model fails, the pages and the grades so far are still kept.
func (a *App) gradeSite(ctx context.Context, g *modelGrading, in *score.Input, vault *secret.Vault) (finished bool) {
	grader := grade.New(g.client, in.Site, in.Review, vault, a.Now())
	priced := func(usage evidence.Usage) string {
		if g.client.Prices == nil {
			return fmt.Sprintf("%d tokens", usage.Total())
		}
		return fmt.Sprintf("%d tokens, costing %.4f", usage.Total(), g.client.Prices.Of(usage))
	}
	a.progressf("Sending the pages' text to %q at %s: each turn is about %s.\n", g.client.Name, vault.Redact(g.client.Endpoint), priced(grader.Estimate()))
	err := grader.Run(ctx, g.budget)
	in.Review = grader.Review
	if a.progressf("Grading took %s.\n", priced(grader.Usage)); err != nil {
		a.progressf("error: grading did not finish: %s\n", vault.Redact(err.Error()))
	}
	return err == nil
}
