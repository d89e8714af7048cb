// Package model talks to a language model through its provider's SDK, within a spending limit.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
)

// BytesPerToken turns a text's length into an estimate. Most text has nearer four.
const BytesPerToken = 3

// framing allows for the tokens that a provider adds around messages and tools.
const framing = 1000

// ErrSpent means that one more request could pass the spending limit.
var ErrSpent = errors.New("the run has reached its spend_limit")

// Client is one model. It is safe for concurrent use.
type Client struct {
	// Name is the model's, and Endpoint is where it is, without credentials.
	Name, Endpoint string
	Prices         *evidence.Prices

	driver     evidence.AgentDriver
	baseURL    string
	key        string
	parameters map[string]json.RawMessage
	reply      int
	timeout    time.Duration
	http       *http.Client

	mu sync.Mutex
	// committed is what has been spent, and the most that the requests under way can cost.
	limit, committed float64
}

// New readies the model of an agent that has a driver. Its key goes into vault.
func New(settings *config.Agent, vault *secret.Vault) (*Client, error) {
	if err := config.Require(vault, settings.Uses); err != nil {
		return nil, err
	}
	c := &Client{
		Prices: (*evidence.Prices)(settings.Prices), driver: evidence.AgentDriver(settings.Driver),
		reply: settings.Budget.Reply, timeout: settings.Timeout, limit: settings.SpendLimit,
		// A redirect would take the key and the site's pages to an address that the user never named.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	// Require has found every value, and decoding has checked the parameters.
	scope := config.RunScope(vault)
	c.Name, _ = scope.Text(settings.Model)
	c.key, _ = scope.Text(settings.APIKey)
	c.baseURL, _ = scope.Text(cmp.Or(settings.BaseURL, map[evidence.AgentDriver]string{
		evidence.OpenAIDriver: "https://api.openai.com/v1", evidence.AnthropicDriver: "https://api.anthropic.com",
	}[c.driver]))
	_ = json.Unmarshal([]byte(settings.Parameters), &c.parameters)
	vault.Add(c.key)
	address, err := url.Parse(c.baseURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, diag.At(settings.Pos, "the agent's base_url is not an http or https address")
	}
	if password, given := address.User.Password(); given {
		vault.Add(password)
	}
	c.Endpoint = address.Scheme + "://" + address.Host + address.Path
	return c, nil
}

// Tool is something that a model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Call is a model's use of a tool. Its arguments may not be JSON.
type Call struct{ ID, Name, Arguments string }

// Result answers a Call.
type Result struct {
	ID, Text string
	Failed   bool
}

// Reply is what a model answered.
type Reply struct {
	// Model is the name under which the provider answered.
	Model, Text string
	Calls       []Call
	// Cut is set when the reply hit a limit of tokens, so that its calls may be incomplete.
	Cut   bool
	Usage evidence.Usage
}

// provider keeps a conversation in its own wire format, which may hold more than a Reply does.
type provider interface {
	send(ctx context.Context, text string, results []Result) (Reply, error)
}

// Conversation is a series of requests, each of which repeats the ones before.
type Conversation struct {
	client   *Client
	provider provider
	// tokens were in the last request and reply, and unsent is the length of the text since.
	tokens, unsent int
}

// Converse starts a conversation.
func (c *Client) Converse(system string, tools []Tool) *Conversation {
	described, _ := json.Marshal(tools)
	conversation := &Conversation{client: c, unsent: len(system) + len(described)}
	if c.driver == evidence.AnthropicDriver {
		conversation.provider = newAnthropic(c, system, tools)
	} else {
		conversation.provider = newOpenAI(c, system, tools)
	}
	return conversation
}

// Send adds a message, or else the results of the last reply's calls, and waits
// for the reply. Nothing is retried: an error means that the model was not heard.
func (v *Conversation) Send(ctx context.Context, text string, results []Result) (Reply, error) {
	c := v.client
	v.unsent += len(text)
	for _, result := range results {
		v.unsent += len(result.Text)
	}
	// No token is shorter than a byte.
	most := c.Prices.Of(evidence.Usage{Input: v.tokens + v.unsent + framing, Output: c.reply})
	if !c.reserve(most) {
		return Reply{}, fmt.Errorf("%w of %g", ErrSpent, c.limit)
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	reply, err := v.provider.send(limited, text, results)
	if refused, ok := errors.AsType[*refusal](err); ok {
		c.release(most)
		return Reply{}, fmt.Errorf("the model at %s %w", c.Endpoint, refused)
	}
	// A request that was sent and never answered may still be billed, so its reserve stays.
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return Reply{}, fmt.Errorf("the model at %s did not answer within %v", c.Endpoint, c.timeout)
	} else if err != nil {
		return Reply{}, fmt.Errorf("the model at %s gave no usable answer: %w", c.Endpoint, err)
	}
	if reply.Usage.Input <= 0 || reply.Usage.Output < 0 {
		written := len(reply.Text)
		for _, call := range reply.Calls {
			written += len(call.Name) + len(call.Arguments)
		}
		reply.Usage = evidence.Usage{Input: v.tokens + v.unsent/BytesPerToken, Output: written / BytesPerToken, Estimated: true}
	}
	v.tokens, v.unsent = reply.Usage.Total(), 0
	c.release(most - c.Prices.Of(reply.Usage))
	return reply, nil
}

func (c *Client) reserve(cost float64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limit > 0 && c.committed+cost > c.limit {
		return false
	}
	c.committed += cost
	return true
}

func (c *Client) release(cost float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.committed -= cost
}

// refusal is an HTTP error status from a provider.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status))
	if r.message != "" {
		text += ": " + r.message
	}
	if r.status == http.StatusTooManyRequests {
		text += "; fewer --workers send fewer requests at once"
	}
	return text
}
