package toolanswer

import (
	"encoding/json"
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

func TestClassify(t *testing.T) {
	buy, lookUp := evidence.Tool{Name: "buy"}, evidence.Tool{Name: "get_payment", ReadOnly: true}
	for _, c := range []struct {
		tool          evidence.Tool
		input, output string
		want          evidence.Outcome
	}{
		{buy, `{}`, `"Error: no such product"`, evidence.Refused},
		{buy, `{}`, `"Error placing the order"`, evidence.Refused},
		{buy, `{}`, `"❌ Couldn’t find it"`, evidence.Refused},
		{buy, `{}`, `{"content": [{"type": "text", "text": "Sorry, sold out"}]}`, evidence.Refused},
		{buy, `{}`, `"Order placed. It cannot be cancelled."`, evidence.Succeeded},
		{buy, `{}`, `"Invalidated 3 sessions"`, evidence.Succeeded},
		{buy, `{}`, `{"error": "none", "id": 1}`, evidence.Succeeded},
		{buy, `{}`, `{"error": "none left"}`, evidence.Refused},
		{buy, `{}`, `false`, evidence.Refused},
		{buy, `{}`, `{"statusCode": 409, "message": "Conflict"}`, evidence.Refused},
		{buy, `{}`, `{"status": 201}`, evidence.Succeeded},
		{buy, `{"note": "declined last time"}`, `{"id": 7, "status": "declined"}`, evidence.Refused},
		{evidence.Tool{Name: "review"}, `{"decision": "reject"}`, `{"status": "rejected"}`, evidence.Succeeded},
		{evidence.Tool{Name: "reject_claim"}, `{}`, `{"status": "rejected"}`, evidence.Succeeded},
		{evidence.Tool{Name: "reject_claim"}, `{}`, `{"status": "error"}`, evidence.Refused},
		{lookUp, `{}`, `{"id": 7, "status": "failed"}`, evidence.Succeeded},
		{lookUp, `{}`, `"Failed payments: 3"`, evidence.Succeeded},
		{lookUp, `{}`, `false`, evidence.Succeeded},
	} {
		if got := Classify(c.tool, json.RawMessage(c.input), json.RawMessage(c.output), nil); got != c.want {
			t.Errorf("%s(%s) answering %s: got %s, want %s", c.tool.Name, c.input, c.output, got, c.want)
		}
	}
}
