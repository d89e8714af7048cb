package judge

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
)

// explain tells what the last call before a failure answered, and what went wrong on the network.
func explain(trial *evidence.Trial, outcome Outcome) []string {
	var call *evidence.Call
	for i := range trial.Calls {
		if trial.Calls[i].Step <= outcome.Step || outcome.Step < 0 {
			call = &trial.Calls[i]
		}
	}
	trouble := ""
	for _, request := range trial.Requests {
		relevant := writes(request) || slices.Contains([]string{"Document", "XHR", "Fetch"}, request.Type)
		if relevant && (call == nil || request.At >= call.At) {
			trouble = cmp.Or(requestTrouble(request), trouble)
		}
	}
	var lines []string
	switch {
	case call == nil && trouble != "":
		lines = []string{trouble}
	case call != nil && trouble == "" && len(call.Output) > 0 && strings.Contains(outcome.Message, string(call.Output)):
	case call != nil && trouble == "":
		lines = []string{answerOf(call)}
	case call != nil && call.Outcome == evidence.Succeeded:
		lines = []string{answerOf(call) + ", but " + trouble}
	case call != nil:
		lines = []string{answerOf(call) + "; " + trouble}
	}
	if len(trial.Console) > 0 {
		logged := trial.Console[len(trial.Console)-1].Text
		if !slices.ContainsFunc(outcome.Details, func(detail string) bool { return strings.HasSuffix(detail, ": "+logged) }) {
			lines = append(lines, "the page logged: "+state.Brief(logged))
		}
	}
	return lines
}

func answerOf(call *evidence.Call) string {
	switch {
	case call.Outcome == evidence.Threw:
		return fmt.Sprintf("tool %q threw %s", call.Tool, state.Brief(call.Error))
	case len(call.Output) > 0:
		return fmt.Sprintf("tool %q answered %s", call.Tool, state.Brief(string(call.Output)))
	default:
		return fmt.Sprintf("the call of tool %q ended as %s", call.Tool, call.Outcome)
	}
}

func requestTrouble(request evidence.Request) string {
	name := request.URL
	if parsed, err := url.Parse(request.URL); err == nil && !request.Blocked {
		name = parsed.Path
	}
	name = request.Method + " " + state.Brief(name)
	switch {
	case request.Blocked:
		return name + " was blocked: its origin is not among the environment's origins"
	case request.Fault == evidence.ErrorStatus && request.Status != 0:
		return fmt.Sprintf("%s returned %d, as planned", name, request.Status)
	case request.Fault != "":
		return fmt.Sprintf("%s met the planned fault (%s)", name, request.Fault)
	case request.Status >= 400:
		return fmt.Sprintf("%s returned %d", name, request.Status)
	case request.Failure != "" && request.Status == 0 && writes(request):
		return name + " failed: " + request.Failure
	default:
		return ""
	}
}
