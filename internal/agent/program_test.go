package agent_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// externalAgent is what the test binary does when a trial starts it.
func externalAgent() {
	ctx, address := context.Background(), os.Getenv("JOURNEYPROOF_MCP_URL")
	connect := func(token string) (*mcp.ClientSession, error) {
		return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(ctx, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: bearer(token)}}, nil)
	}
	if _, err := connect("wrong"); err == nil {
		log.Fatal("a wrong token was let in")
	}
	session, err := connect(os.Getenv("JOURNEYPROOF_MCP_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	task, _ := io.ReadAll(os.Stdin)
	tools, err := session.ListTools(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	saves := true
	switch asked := func(word string) bool { return strings.Contains(string(task), "adds:\n"+word) }; {
	case asked("crash"):
		log.Fatal("out of credit")
	case asked("hang"):
		time.Sleep(time.Hour)
	case asked("boast"):
		saves = false
	case asked("environment"):
		fmt.Println(os.Environ())
	case asked("gamble"):
		rate := map[bool]float64{false: beforeRate, true: afterRate}[slices.ContainsFunc(tools.Tools, func(t *mcp.Tool) bool { return t.Name == "call_tool" })]
		seed, _ := strconv.ParseUint(os.Getenv("JOURNEYPROOF_SEED"), 10, 64)
		saves = rand.New(rand.NewPCG(seed, 0)).Float64() < rate
	}
	calls := []*mcp.CallToolParams{{Name: "finish", Meta: mcp.Meta{"journeyproof/usage": map[string]int{"input_tokens": 70, "output_tokens": 7}}}}
	if saves {
		calls = slices.Insert(calls, 0, &mcp.CallToolParams{Name: "click", Arguments: map[string]string{"target": `button "Save"`}})
	}
	for _, call := range calls {
		if result, err := session.CallTool(ctx, call); err != nil || result.IsError {
			log.Fatal(result, err)
		}
	}
}

// The gambler's chances of success in each arm.
const beforeRate, afterRate = 0.4, 0.8

func external(t *testing.T) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("command: [%q], name: test agent", self)
}

func TestAnExternalAgent(t *testing.T) {
	t.Parallel()
	result := suite(t, "Feature: F\n"+scenario("acts", "environment")+
		scenario("failed: expected 1 new record", "boast")+scenario("error: out of credit", "crash")+page,
		external(t)+", env: {GIVEN: on-purpose}", evidence.After).Check()
	for _, trial := range result.Trials {
		if pursuit := trial.Pursuits[0]; trial.Journey == result.Record.Plan.Journeys[0].ID &&
			(!strings.Contains(pursuit.Output, "GIVEN=on-purpose") || strings.Contains(pursuit.Output, "AGENT_TEST_SECRET") || pursuit.Usage.Total() != 77 || pursuit.Turns != 1) {
			t.Errorf("%+v", pursuit)
		}
	}
	suite(t, "Feature: F\n"+scenario("failed: used up its time", "hang")+page, external(t)+", budget: {time: 300ms}", evidence.After).Check()
	suite(t, "Feature: F\n"+scenario("error: no-such-agent", "")+page, "command: [./no-such-agent]", evidence.After).Check()
}
