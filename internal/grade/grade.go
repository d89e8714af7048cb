// Package grade has a model judge the semantic criteria, and keeps only the
// grades whose quotations are on the gathered pages.
package grade

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/model"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/score/review"
	"github.com/journeyproof/journeyproof/internal/secret"
)

//go:embed instructions.txt
var instructions string

const (
	// sampleSize bounds the characters of page text that the model is sent.
	sampleSize    = 150_000
	mostQuestions = 20
)

const quoteSchema = `{"type":"object","properties":{"page":{"type":"string"},"text":{"type":"string"}},"required":["page","text"]}`

var tools = []model.Tool{
	{Name: "grade", Description: "Records the grade of one criterion.", Schema: json.RawMessage(`{"type":"object","properties":{
		"id":{"type":"string"},"state":{"type":"string","enum":["pass","partial","fail","unknown"]},"reason":{"type":"string"},
		"quotes":{"type":"array","items":` + quoteSchema + `}},"required":["id","state","reason","quotes"]}`)},
	{Name: "question", Description: "Records a buyer question, and the site's answer if it has one.", Schema: json.RawMessage(`{"type":"object","properties":{
		"question":{"type":"string"},"answer":` + quoteSchema + `},"required":["question"]}`)},
}

// Grader is one grading of one site.
type Grader struct {
	// Review holds the grades so far, also after an error. Usage is what they took.
	Review *review.Review
	Usage  evidence.Usage

	client *model.Client
	pages  *review.Pages
	sample string
	// given is set when the user chose the questions.
	given bool
	// settled are the criteria and questions that need no further word.
	settled map[string]bool
}

// New prepares a grading. Of an earlier review, which may be nil, it keeps the questions and the owner's statements.
func New(client *model.Client, site *evidence.Site, earlier *review.Review, vault *secret.Vault, now time.Time) *Grader {
	g := &Grader{client: client, pages: review.NewPages(site), sample: sampleOf(site, vault), settled: map[string]bool{}, Review: &review.Review{
		Grader: client.Name, Labelled: review.ByModel, Date: review.Date(now.UTC().Format(time.DateOnly)), Criteria: map[string]review.Grade{},
	}}
	if earlier != nil {
		g.Review.Declarations, g.Review.Appeals, g.given = earlier.Declarations, earlier.Appeals, len(earlier.Questions) > 0
		for _, question := range earlier.Questions {
			g.Review.Questions = append(g.Review.Questions, review.Question{Question: question.Question})
		}
	}
	for _, criterion := range method.Criteria {
		if criterion.Kind == method.Semantic {
			g.Review.Criteria[criterion.ID] = review.Grade{State: method.Unknown, Reason: "the model gave no grade"}
		}
	}
	return g
}

// sampleOf writes the pages as JSON, so that no text of theirs can end the data and pose as a message.
func sampleOf(site *evidence.Site, vault *secret.Vault) string {
	type page struct {
		Page      string `json:"page"`
		Text      string `json:"text"`
		Shortened bool   `json:"shortened,omitempty"`
	}
	var pages []*page
	for _, gathered := range site.Pages {
		if gathered.OK() && gathered.Body != "" {
			pages = append(pages, &page{Page: vault.Redact(gathered.FinalURL), Text: vault.Redact(review.Text(gathered))})
		}
	}
	if pages == nil {
		return ""
	}
	// Short pages leave their share to the long ones.
	left := sampleSize
	for i, p := range slices.SortedStableFunc(slices.Values(pages), func(a, b *page) int { return len(a.Text) - len(b.Text) }) {
		kept := diag.Clip(p.Text, left/(len(pages)-i))
		p.Text, p.Shortened, left = kept, kept != p.Text, left-len([]rune(kept))
	}
	var sample strings.Builder
	encoder := json.NewEncoder(&sample)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(pages)
	return sample.String()
}

func (g *Grader) rubric() string {
	text := instructions + "\nThe criteria:\n"
	for _, criterion := range method.Criteria {
		if criterion.Kind == method.Semantic {
			text += fmt.Sprintf("%s (%s)\n  pass: %s\n  partial: %s\n", criterion.ID, criterion.Title, criterion.Pass, criterion.Partial)
		}
	}
	for _, question := range g.Review.Questions {
		text += fmt.Sprintf("Buyer question: %q\n", question.Question)
	}
	return text
}

// Estimate is the size of the first request. Each further turn sends it again.
func (g *Grader) Estimate() evidence.Usage {
	return evidence.Usage{Input: (len(g.rubric()) + len(g.sample)) / model.BytesPerToken}
}

// Run asks until everything is graded, the model stops, or the budget is used up.
func (g *Grader) Run(ctx context.Context, budget evidence.Budget) error {
	if g.sample == "" {
		return errors.New("no page could be read")
	}
	conversation, message := g.client.Converse(g.rubric(), tools), g.sample
	var results []model.Result
	deadline := time.Now().Add(budget.Time)
	for turn := 0; !g.complete(); turn++ {
		if turn >= budget.Turns || g.Usage.Total() > budget.Tokens || time.Now().After(deadline) {
			return errors.New("the model used up the agent's budget")
		}
		reply, err := conversation.Send(ctx, message, results)
		if err != nil {
			return err
		}
		g.Usage, message, results = g.Usage.Plus(reply.Usage), "", nil
		switch {
		case reply.Cut:
			return fmt.Errorf("the model's reply was cut off; budget.reply is %d tokens", budget.Reply)
		case len(reply.Calls) == 0 && turn == 0:
			return errors.New("the model answered without calling a tool")
		case len(reply.Calls) == 0:
			return nil
		}
		for _, call := range reply.Calls {
			result := model.Result{ID: call.ID, Text: "Recorded."}
			if err := g.record(call); err != nil {
				result.Text, result.Failed = "Not recorded: "+err.Error(), true
			}
			results = append(results, result)
		}
	}
	return nil
}

func (g *Grader) complete() bool {
	return len(g.Review.Questions) > 0 && len(g.settled) == len(g.Review.Criteria)+len(g.Review.Questions)
}

func (g *Grader) record(call model.Call) error {
	var said struct {
		ID string
		review.Grade
		review.Question
	}
	switch err := json.Unmarshal([]byte(call.Arguments), &said); {
	case err != nil:
		return errors.New("the arguments do not fit the schema")
	case call.Name == "question":
		return g.recordQuestion(said.Question)
	case call.Name == "grade":
		return g.recordGrade(said.ID, said.Grade)
	}
	return fmt.Errorf("there is no tool %q", call.Name)
}

// recordGrade takes no not_applicable: a page could talk a model into one, and it raises the score.
func (g *Grader) recordGrade(id string, grade review.Grade) error {
	switch _, asked := g.Review.Criteria[id]; {
	case !asked:
		return fmt.Errorf("there is no criterion %q", id)
	case grade.State == method.Unknown:
		grade.Quotes = nil
	case !slices.Contains([]method.State{method.Pass, method.Partial, method.Fail}, grade.State):
		return errors.New("the state must be pass, partial, fail or unknown")
	case strings.TrimSpace(grade.Reason) == "" || len(grade.Quotes) == 0:
		return g.discard(id, grade, errors.New("it has no reason, or no quotation"))
	}
	for _, quote := range grade.Quotes {
		if err := g.pages.Find(quote); err != nil {
			return g.discard(id, grade, err)
		}
	}
	g.Review.Criteria[id], g.settled[id] = grade, true
	return nil
}

func (g *Grader) discard(id string, grade review.Grade, why error) error {
	g.Review.Criteria[id] = review.Grade{State: method.Unknown, Reason: fmt.Sprintf("the model's grade of %s is unsupported: %v", grade.State, why)}
	delete(g.settled, id)
	return why
}

func (g *Grader) recordQuestion(question review.Question) error {
	questions := g.Review.Questions
	i := slices.IndexFunc(questions, func(q review.Question) bool { return strings.EqualFold(q.Question, question.Question) })
	if i < 0 {
		if g.given || len(questions) >= mostQuestions || strings.TrimSpace(question.Question) == "" {
			return errors.New("that is not one of the questions")
		}
		// A question stays even if its answer is not found, or only answered ones would count.
		i, g.Review.Questions = len(questions), append(questions, review.Question{Question: question.Question})
	}
	if question.Answer.Text != "" {
		if err := g.pages.Find(question.Answer); err != nil {
			return err
		}
		g.Review.Questions[i].Answer = question.Answer
	}
	g.settled[fmt.Sprint("question ", i)] = true
	return nil
}
