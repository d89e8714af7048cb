package evidence

import (
	"encoding/json"
	"time"
)

// Agent is what chose the actions wherever a run's journeys left that to an agent.
type Agent struct {
	Driver AgentDriver `json:"driver"`
	// Name is the model's, or the one given to an external agent.
	Name       string          `json:"name"`
	Endpoint   string          `json:"endpoint,omitempty"`
	Command    []string        `json:"command,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
	// Prompt digests the instructions and the descriptions of the actions.
	Prompt Digest  `json:"prompt"`
	Budget Budget  `json:"budget"`
	Prices *Prices `json:"prices,omitempty"`
}

// AgentDriver is the way in which an agent is reached.
type AgentDriver string

// The drivers.
const (
	OpenAIDriver    AgentDriver = "openai"
	AnthropicDriver AgentDriver = "anthropic"
	CommandDriver   AgentDriver = "command"
)

// String names the agent in a sentence. An external one is never called a model: we cannot know.
func (a *Agent) String() string {
	if a.Driver == CommandDriver {
		return `the external agent "` + a.Name + `"`
	}
	return `"` + a.Name + `" at ` + a.Endpoint
}

// Like reports whether two agents would be expected to act alike, wherever they were served and at whatever price.
func (a *Agent) Like(other *Agent) bool {
	if a == nil || other == nil {
		return a == other
	}
	return a.Driver == other.Driver && a.Name == other.Name && a.Prompt == other.Prompt && a.Budget == other.Budget &&
		string(a.Parameters) == string(other.Parameters)
}

// Budget is what an agent may spend on one pursuit, in either arm.
type Budget struct {
	Turns  int           `json:"turns"`
	Time   time.Duration `json:"time_ns"`
	Tokens int           `json:"tokens"`
	// Reply is the most tokens in one reply of a model.
	Reply int `json:"reply"`
}

// Prices are for a million tokens, in whatever currency the user thinks in.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// Of is 0 where there are no prices.
func (p *Prices) Of(usage Usage) float64 {
	if p == nil {
		return 0
	}
	return (float64(usage.Input)*p.Input + float64(usage.Output)*p.Output) / 1e6
}

// Usage counts tokens.
type Usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	// Estimated is set where a provider gave no count, and the text's length stood in.
	Estimated bool `json:"estimated,omitempty"`
}

// Total is input and output together.
func (u Usage) Total() int { return u.Input + u.Output }

// Plus adds two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Output + other.Output, u.Estimated || other.Estimated}
}

// Pursuit is an agent's attempt at the goal.
type Pursuit struct {
	Step int `json:"step"`
	// Task is the first message to the agent: the goal and the page.
	Task string `json:"task"`
	// Model is the name under which the provider answered.
	Model      string `json:"model,omitempty"`
	Transcript []Move `json:"transcript,omitempty"`
	Turns      int    `json:"turns"`
	// Usage is an external agent's own word, and zero if it gave none.
	Usage Usage   `json:"usage"`
	Cost  float64 `json:"cost,omitempty"`
	// Answer is what the agent found out, where the journey keeps that in Variable.
	Variable string `json:"variable,omitempty"`
	Answer   string `json:"answer,omitempty"`
	// Output is the end of what an external agent printed.
	Output string `json:"output,omitempty"`
}

// Move is one thing that an agent said or asked for, and what it was told.
type Move struct {
	At   time.Duration `json:"at_ns"`
	Said string        `json:"said,omitempty"`
	// Arguments are as the agent sent them, which may not be JSON.
	Action    string `json:"action,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Sentence is the step that the action stood for, and Follows the last planned step that had begun by then.
	Sentence string `json:"sentence,omitempty"`
	Follows  int    `json:"follows"`
	Failed   bool   `json:"failed,omitempty"`
	// Unscripted is set where the user gave an answer that has no step of its own.
	Unscripted bool   `json:"unscripted,omitempty"`
	Result     string `json:"result,omitempty"`
}

// Window is two readings, between which only the site can have acted.
type Window struct {
	From int `json:"from"`
	To   int `json:"to"`
}
