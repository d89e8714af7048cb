package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/model"
	"github.com/journeyproof/journeyproof/internal/model/modeltest"
	"github.com/journeyproof/journeyproof/internal/secret"
)

var tools = []model.Tool{{Name: "click", Description: "Clicks.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}}

// eachDriver runs a test with a way to get a client whose model is a function.
func eachDriver(t *testing.T, test func(t *testing.T, connect func(settings string, answer func(modeltest.Request) modeltest.Reply) *model.Client)) {
	for _, driver := range modeltest.Drivers {
		t.Run(driver, func(t *testing.T) {
			test(t, func(settings string, answer func(modeltest.Request) modeltest.Reply) *model.Client {
				environment, err := config.Project{}.ParseEnvironment("local.yaml", fmt.Sprintf(
					"base_url: http://127.0.0.1\nauthorization: tests\nagent: {driver: %s, model: stand-in, base_url: %q, %s}", driver, modeltest.Serve(t, driver, answer), settings))
				if err != nil {
					t.Fatal(err)
				}
				client, err := model.New(environment.Agent, secret.New())
				if err != nil {
					t.Fatal(err)
				}
				return client
			})
		})
	}
}

type connector = func(string, func(modeltest.Request) modeltest.Reply) *model.Client

func TestToolCallsAndTheirResultsMakeTheRoundTrip(t *testing.T) {
	t.Setenv("MODEL_KEY", "key-for-the-test")
	eachDriver(t, func(t *testing.T, connect connector) {
		client := connect(`api_key: "${secret:MODEL_KEY}", prices: {input: 1000, output: 5000}, spend_limit: 100, parameters: {temperature: 0.5, metadata: {user_id: u}}, budget: {reply: 50}`,
			func(r modeltest.Request) modeltest.Reply {
				got := fmt.Sprint(r.System, r.Task, r.Tools, r.Body.Get("temperature"), r.Body.Get("metadata.user_id"),
					r.Body.Get("max_tokens").Int()+r.Body.Get("max_completion_tokens").Int(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")+r.Header.Get("X-Api-Key"))
				if want := "systemtask[click] 0.5 u 50key-for-the-test"; got != want {
					t.Errorf("the request has %q, want %q", got, want)
				}
				if r.Results == nil {
					return modeltest.Reply{Text: "two at once", Calls: []modeltest.Call{{Name: "click", Arguments: `{"n":1}`}, {Name: "click", Arguments: `{"n":`}}}
				}
				return modeltest.Reply{Text: strings.Join(r.Results, "+")}
			})
		conversation := client.Converse("system", tools)
		reply, err := conversation.Send(t.Context(), "task", nil)
		if err != nil || len(reply.Calls) != 2 || reply.Calls[0].Arguments != `{"n":1}` || reply.Model != "stand-in-1" || reply.Cut || reply.Usage != (evidence.Usage{Input: 100, Output: 10}) {
			t.Fatalf("%+v, %v", reply, err)
		}
		reply, err = conversation.Send(t.Context(), "", []model.Result{{ID: reply.Calls[0].ID, Text: "done"}, {ID: reply.Calls[1].ID, Text: "malformed", Failed: true}})
		if spent := fmt.Sprintf("%.4f", client.Spent()); err != nil || reply.Text != "done+malformed" || spent != "0.3000" {
			t.Errorf("%+v, %v, spent %s", reply, err, spent)
		}
	})
}

func TestAKeyInTheProcessEnvironmentIsNotSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "meant-for-another-server")
	}
	eachDriver(t, func(t *testing.T, connect connector) {
		client := connect("", func(r modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: fmt.Sprint(r.Header)} })
		if reply, err := client.Converse("s", tools).Send(t.Context(), "task", nil); err != nil || strings.Contains(reply.Text, "another-server") {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}

func TestTroubleIsAnErrorAndIsNotRetried(t *testing.T) {
	eachDriver(t, func(t *testing.T, connect connector) {
		for want, trouble := range map[string]modeltest.Reply{
			"429 Too Many Requests: slow down": {Status: http.StatusTooManyRequests, Text: "slow down"},
			"answered 529":                     {Status: 529, Text: "overloaded"},
			"401 Unauthorized":                 {Status: http.StatusUnauthorized},
			"no usable answer":                 {Torn: true, Text: "half of this"},
			"the model at":                     {Status: http.StatusTemporaryRedirect},
		} {
			var requests atomic.Int32
			client := connect("", func(modeltest.Request) modeltest.Reply { requests.Add(1); return trouble })
			if _, err := client.Converse("s", tools).Send(t.Context(), "task", nil); err == nil || !strings.Contains(err.Error(), want) || requests.Load() != 1 {
				t.Errorf("after %d requests: %v, want %s", requests.Load(), err, want)
			}
		}
		stuck := make(chan struct{})
		defer close(stuck)
		client := connect("timeout: 50ms", func(modeltest.Request) modeltest.Reply { <-stuck; return modeltest.Reply{} })
		if _, err := client.Converse("s", tools).Send(t.Context(), "task", nil); err == nil || !strings.Contains(err.Error(), "did not answer within 50ms") {
			t.Error(err)
		}
	})
}

func TestACutReplyAndMissingUsageAreMarked(t *testing.T) {
	eachDriver(t, func(t *testing.T, connect connector) {
		client := connect("", func(modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Text: "I will now", Cut: true, Uncounted: true}
		})
		if reply, err := client.Converse("s", tools).Send(t.Context(), "task", nil); err != nil || !reply.Cut || !reply.Usage.Estimated || reply.Usage.Output == 0 {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}

func TestRequestsInParallelStayUnderTheSpendingLimit(t *testing.T) {
	eachDriver(t, func(t *testing.T, connect connector) {
		var requests atomic.Int32
		client := connect("prices: {input: 1000, output: 1000}, spend_limit: 3, budget: {reply: 10}",
			func(modeltest.Request) modeltest.Reply { requests.Add(1); return modeltest.Reply{Text: "ok"} })
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				var err error
				for err == nil {
					_, err = client.Converse("s", tools).Send(t.Context(), "task", nil)
				}
				if !errors.Is(err, model.ErrSpent) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if billed := 0.11 * float64(requests.Load()); billed == 0 || billed > 3 {
			t.Errorf("%g was billed", billed)
		}
	})
}
