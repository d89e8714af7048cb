package agent

import (
	"encoding/json"
	"slices"
	"testing"
)

// Whatever an agent sends, the step gets its text unchanged or does not run.
func FuzzSentence(f *testing.F) {
	f.Add(`textbox "Note"`, "plain")
	f.Add(`"Note" within row 'a'`, "a \"b\" \\“ ${secret:X}\n{string} [c]")
	f.Add(`textbox "a" with "smuggled"`, `" into "b`)
	f.Add(`textbox "a`, `" with "b`)
	all := newSurface()
	f.Fuzz(func(t *testing.T, target, text string) {
		encoded, _ := json.Marshal(map[string]string{"target": target, "text": text})
		given, err := parseArguments(string(encoded))
		if err != nil {
			t.Fatal(err)
		}
		text, _ = given.text("text")
		for _, a := range all {
			at := slices.Index(a.parameters, "text")
			if at < 0 {
				continue
			}
			sentence, args, err := a.sentence(given)
			if err == nil && args.String(at) != text || err != nil && target == `textbox "Note"` {
				t.Errorf("%s: %+v, %v", sentence, args, err)
			}
		}
	})
}
