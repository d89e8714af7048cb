package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Agent says who pursues a goal: an external program, or a model behind a built-in driver.
type Agent struct {
	Pos diag.Pos
	// Uses are kept apart from the environment's, so that scripted runs need no API key.
	Uses []Use `yaml:"-"`

	// An external agent: a program and its arguments.
	Command Command `yaml:"command"`
	// What reports call an external agent. Default: its command.
	Name string `yaml:"name" config:"literal"`
	// The environment variables that an external agent is given. It inherits almost none.
	Env map[string]string `yaml:"env"`

	// A built-in driver: openai, for any server with that API, or anthropic.
	Driver string `yaml:"driver" config:"literal"`
	// The model's name at its provider.
	Model string `yaml:"model"`
	// Where the API is. Default: the provider's own address.
	BaseURL string `yaml:"base_url"`
	// The provider's key, as ${secret:NAME}. No key is taken from anywhere else.
	APIKey string `yaml:"api_key"`
	// Further fields of each request, such as temperature.
	Parameters JSON `yaml:"parameters" config:"literal"`
	// How long a model may take over one reply before that counts as an outage. Default: 2m.
	Timeout time.Duration `yaml:"timeout"`

	// What the agent may spend on one trial, in either arm.
	Budget Budget `yaml:"budget"`
	// The price of a million tokens.
	Prices *Prices `yaml:"prices"`
	// The most that a built-in driver may spend in one run, at those prices.
	SpendLimit float64 `yaml:"spend_limit"`
}

// Budget bounds one trial's agent.
type Budget struct {
	// Actions that the agent may ask for. Default: 30.
	Turns int `yaml:"turns"`
	// Time from the goal to the agent's last action. Default: 5m.
	Time time.Duration `yaml:"time"`
	// Input and output tokens, summed over all requests. Default: 300000.
	Tokens int `yaml:"tokens"`
	// Tokens in one reply of a model. Default: 4096.
	Reply int `yaml:"reply"`
}

// Prices are for a million tokens.
type Prices struct {
	// For tokens sent to the model.
	Input float64 `yaml:"input" config:"required"`
	// For tokens that it writes.
	Output float64 `yaml:"output" config:"required"`
}

func (a *Agent) setDefaults() {
	a.Timeout, a.Budget = 2*time.Minute, Budget{Turns: 30, Time: 5 * time.Minute, Tokens: 300_000, Reply: 4096}
}

func (a *Agent) decode(d *decoder, node *yaml.Node) {
	others := d.uses
	d.uses = nil
	d.decodeStruct(node, reflect.ValueOf(a).Elem())
	a.Uses, d.uses = d.uses, others
}

func (a *Agent) check(d *decoder, node *yaml.Node) {
	if count(a.Command != nil, a.Driver != "") != 1 {
		d.fail(node, "an agent needs exactly one of command and driver").hint("write command: [node, agent.mjs], or driver: openai and a model")
		return
	}
	kind, foreign := "command", []string{"model", "base_url", "api_key", "parameters", "timeout", "spend_limit"}
	if a.Driver != "" {
		kind, foreign = "driver", []string{"name", "env"}
		a.checkDriver(d, node)
	}
	for _, key := range foreign {
		if has(node, key) {
			d.fail(at(node, key), "%q has no effect on an agent with a %s", key, kind)
		}
	}
	if b := a.Budget; b.Turns < 1 || b.Time == 0 || b.Tokens < 1 || b.Reply < 1 {
		d.fail(at(node, "budget"), "each part of the budget must be more than 0")
	}
	if a.Prices != nil && (a.Prices.Input < 0 || a.Prices.Output < 0) {
		d.fail(at(node, "prices"), "a price cannot be below 0")
	}
}

func (a *Agent) checkDriver(d *decoder, node *yaml.Node) {
	drivers := []string{string(evidence.OpenAIDriver), string(evidence.AnthropicDriver)}
	if a.Driver = strings.ToLower(a.Driver); !slices.Contains(drivers, a.Driver) {
		d.fail(at(node, "driver"), "unknown driver %q", a.Driver).hint("%s", diag.Suggest(a.Driver, drivers))
	}
	switch {
	case a.Model == "":
		d.fail(node, "a driver needs a model")
	case a.Timeout == 0:
		d.fail(at(node, "timeout"), "timeout must be more than 0")
	case a.APIKey == "" && a.BaseURL == "":
		d.fail(node, "a driver needs an api_key, or the base_url of a server that asks for none").hint(`write api_key: "${secret:NAME}"`)
	case (a.APIKey != "" || has(node, "spend_limit")) && (a.Prices == nil || a.SpendLimit <= 0):
		d.fail(node, "a paid model needs prices and a spend_limit above 0").hint("write prices: {input: 3, output: 15} for a million tokens, and spend_limit: 10")
	}
	var parameters map[string]json.RawMessage
	if a.Parameters != "" && json.Unmarshal([]byte(a.Parameters), &parameters) != nil {
		d.fail(at(node, "parameters"), "parameters must be keys and values")
	}
	// The budget and the spending limit depend on these.
	for _, key := range []string{"model", "messages", "system", "tools", "stream", "n", "max_tokens", "max_completion_tokens"} {
		if parameters[key] != nil {
			d.fail(at(node, "parameters", key), "the driver sets %q itself", key).hint("a reply's length is budget.reply")
		}
	}
}
