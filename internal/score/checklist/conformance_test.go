//go:build conformance

package checklist

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// sharedRules maps ACT rules to the items that ask the same question.
var sharedRules = map[string]string{
	"97a4e1": "aria.button-name", "59796f": "aria.button-name", "c487ae": "aria.link-name", "e086e5": "aria.input-label",
	"23a2a8": "aria.img-alt", "7d6734": "aria.svg-name", "674b10": "aria.widget-roles", "6cfa84": "aria.hidden-controls",
	"73f2c2": "forms.autocomplete", "b5c3f8": "meta.lang", "bf051a": "meta.lang",
}

// disagreements are the cases, by rule and title, in which an item rightly differs from ACT.
var disagreements = map[string]string{
	"73f2c2 Inapplicable Example 1": "the checklist wants a token on a user name field; ACT judges only tokens that are there",
	"73f2c2 Inapplicable Example 2": "the same, with a blank attribute",
	"e086e5 Passed Example 5":       "the checklist does not take a placeholder for a label",
	"7d6734 Inapplicable Example 1": "the checklist covers every svg; ACT only those with a role",
	"6cfa84 Passed Example 4":       "a script moves focus off the hidden link, which markup cannot show",
}

func TestACTRules(t *testing.T) {
	root := filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), "act-rules")
	index, err := os.ReadFile(filepath.Join(root, "index.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct{ RuleID, Expected, TestcaseTitle, RelativePath string }
	if err := json.Unmarshal(index, &cases); err != nil {
		t.Fatal(err)
	}
	ran, explained := 0, 0
	for _, c := range cases {
		id := sharedRules[c.RuleID]
		if id == "" {
			continue
		}
		source, err := os.ReadFile(filepath.Join(root, c.RelativePath))
		if err != nil {
			t.Fatal(err)
		}
		item := Check(at(deepURL, string(source))).Item(id)
		// An item may cover more than the rule, so where the rule does not apply it need only not fail.
		agrees := map[string]bool{"passed": item.State == Pass, "failed": item.State == Fail, "inapplicable": item.State != Fail}[c.Expected]
		name := c.RuleID + " " + c.TestcaseTitle
		if ran++; agrees == (disagreements[name] != "") {
			t.Errorf("%s (%s): ACT says %s, %s says %s %s", name, c.RelativePath, c.Expected, id, item.State, item.Reason)
		} else if !agrees {
			explained++
		}
	}
	if t.Logf("%d cases, %d explained disagreements", ran, explained); ran == 0 {
		t.Error("no cases")
	}
}
