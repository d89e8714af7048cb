package state

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// history builds one reading from each JSON array. A leading < or > marks the
// reading before or after a meanwhile.
func history(oracle evidence.Oracle, states ...string) History {
	oracle.Name = "o"
	trial := &evidence.Trial{}
	for i, text := range states {
		reading := evidence.Reading{States: []int{i}}
		for ; text[0] != '['; text = text[1:] {
			reading.Moments = append(reading.Moments, map[byte]evidence.Moment{'<': evidence.BeforeMeanwhile, '>': evidence.AfterMeanwhile}[text[0]])
		}
		state := evidence.State{Oracle: "o"}
		if err := json.Unmarshal([]byte(text), &state.Records); err != nil {
			panic(err)
		}
		trial.Readings, trial.States = append(trial.Readings, reading), append(trial.States, state)
	}
	return Of(trial, []evidence.Oracle{oracle})
}

func claim(kind evidence.ClaimKind, count int, rows ...string) evidence.Claim {
	c := evidence.Claim{Kind: kind, Oracle: "o", Count: count}
	for _, row := range rows {
		c.Table = append(c.Table, strings.Split(row, "|"))
	}
	return c
}

func TestDecide(t *testing.T) {
	keyed, plain := evidence.Oracle{Key: []string{"id"}, Ignore: []string{"at", "items[*].at"}}, evidence.Oracle{}
	equals := func(path, value string) evidence.Claim {
		return evidence.Claim{Kind: evidence.Equals, Oracle: "o", Path: path, Value: value}
	}
	for name, c := range map[string]struct {
		oracle evidence.Oracle
		states []string
		claim  evidence.Claim
		want   string // part of the refusal; empty if the claim holds
	}{
		"gained":             {keyed, []string{`[]`, `[{"id":1,"total":40}]`}, claim(evidence.Gained, 1, "total", "40.00"), ""},
		"nothing written":    {keyed, []string{`[]`, `[]`}, claim(evidence.Gained, 1), "expected 1 new record, found 0"},
		"duplicate":          {plain, []string{`[{"a":1}]`, `[{"a":1},{"a":1},{"a":1}]`}, claim(evidence.Gained, 1), "found 2"},
		"gained and lost":    {keyed, []string{`[{"id":1}]`, `[{"id":2}]`}, claim(evidence.Gained, 1), "also lost 1 record"},
		"gained and changed": {keyed, []string{`[{"id":1,"a":1}]`, `[{"id":1,"a":2},{"id":2}]`}, claim(evidence.Gained, 1), "- a: 1\n  + a: 2"},
		"wrong cell":         {keyed, []string{`[]`, `[{"id":1,"total":45}]`}, claim(evidence.Gained, 1, "id|total", "1|40"), `total: expected "40", found 45`},
		"unknown column":     {keyed, []string{`[]`, `[{"id":1,"total":45}]`}, claim(evidence.Gained, 1, "totl", ""), `no new record has a field "totl"`},
		"one row for two":    {plain, []string{`[]`, `[{"a":1},{"a":2}]`}, claim(evidence.Gained, 2, "a", "1"), "matches no row"},
		"respelled":          {keyed, []string{`[{"id":1,"a":"<","n":1.50,"at":1,"items":[{"at":1}]}]`, `[{"n":15e-1,"a":"\u003c","id":1,"at":2,"items":[{"at":2}]}]`}, claim(evidence.Unchanged, 0), ""},
		"long id":            {plain, []string{`[9007199254740992]`, `[9007199254740993]`}, claim(evidence.Unchanged, 0), "gained 1 record and lost 1"},
		"lost":               {plain, []string{`["a","b"]`, `["b"]`}, claim(evidence.Lost, 1, "value", "a"), ""},
		"changed":            {keyed, []string{`[{"id":1,"n":1}]`, `[{"id":1,"n":2}]`}, claim(evidence.Changed, 1, "n", "2"), ""},
		"meanwhile":          {keyed, []string{`[{"id":1,"n":1}]`, `<[{"id":1,"n":1}]`, `><[{"id":1,"n":2}]`, `>[]`}, claim(evidence.Unchanged, 0), ""},
		"before meanwhile":   {keyed, []string{`[]`, `<[{"id":1}]`, `>[{"id":1},{"id":2}]`}, claim(evidence.Unchanged, 0), "gained 1 record"},
		"edited meanwhile":   {keyed, []string{`[]`, `<[{"id":1,"n":1}]`, `>[{"id":1,"n":2}]`, `[{"id":1,"n":3}]`}, claim(evidence.Gained, 1, "n", "3"), ""},
		"paths":              {plain, []string{`[{"a":{"b":[{"c":true}]},"x.y":null,"s":"40.0"}]`}, claim(evidence.Matches, 0, "a.b[0].c|x.y|s", "TRUE|null|40"), ""},
		"code is no number":  {plain, []string{`[{"a":7}]`}, claim(evidence.Matches, 0, "a", "007"), "no record matches | 007 |"},
		"null is not empty":  {plain, []string{`[{"a":""}]`}, claim(evidence.Matches, 0, "a", "null"), "no record matches"},
		"rows are assigned":  {plain, []string{`[{"a":null},{"a":""}]`}, claim(evidence.Matches, 0, "a", "", "null"), ""},
		"extra record":       {plain, []string{`[{"a":1},{"a":2}]`}, claim(evidence.Matches, 0, "a", "1"), "expected 1 record, found 2"},
		"contains":           {plain, []string{`[{"a":1},{"a":2}]`}, claim(evidence.Contains, 0, "a", "2"), ""},
		"one record, twice":  {plain, []string{`[{"a":1},{"a":2}]`}, claim(evidence.Contains, 0, "a", "2", "2"), "no record matches"},
		"has":                {plain, []string{`[1,2]`}, claim(evidence.Has, 3), "expected 3 records, found 2"},
		"equals":             {plain, []string{`[{"n":1,"p":2.50},{"n":2,"p":3}]`}, equals("$[?@.n==1].p", "2.5"), ""},
		"differs":            {plain, []string{`[{"p":2}]`}, equals("$[0].p", "3"), `has "2"`},
		"selects nothing":    {plain, []string{`[]`}, equals("$[0].p", ""), "selects nothing"},
	} {
		c.claim.Reading = len(c.states) - 1
		decision, err := history(c.oracle, c.states...).Decide(c.claim)
		got := decision.Message + "\n" + strings.Join(decision.Details, "\n")
		if err != nil || decision.Holds != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: holds = %v, error %v, want %q in:\n%s", name, decision.Holds, err, c.want, got)
		}
	}
}

func TestUndecidableClaimsAreErrors(t *testing.T) {
	h := history(evidence.Oracle{}, `[]`)
	for _, c := range []evidence.Claim{
		{Kind: evidence.Unchanged, Oracle: "other"}, {Kind: evidence.Unchanged, Oracle: "o", Reading: 1},
		{Kind: evidence.Unchanged, Oracle: "o", Reading: -1}, {Kind: "new", Oracle: "o"},
		{Kind: evidence.Equals, Oracle: "o", Path: "$["}, claim(evidence.Changed, 1), claim(evidence.Matches, 0, "a|b", "1"),
	} {
		if _, err := h.Decide(c); err == nil {
			t.Errorf("%+v was decided", c)
		}
	}
}

func TestStartDigest(t *testing.T) {
	digest := func(token, records string) evidence.Digest {
		h := history(evidence.Oracle{Key: []string{"id"}, Ignore: []string{"at"}}, records)
		h.trial.Token = token
		return h.Starts()["o"].Digest
	}
	a := digest("t1x", `[{"id":1,"at":1,"who":"al-t1x"},{"id":2,"who":"bo"}]`)
	if a != digest("t2x", `[{"id":8,"who":"bo"},{"who":"al-t2x","id":9,"at":2}]`) {
		t.Error("order, key, ignored fields or token changed the digest")
	}
	if a == digest("t1x", `[{"id":1,"at":1,"who":"al-t1x"},{"id":2,"who":"bo"},{"id":3,"who":"bo"}]`) {
		t.Error("a further record left the digest alone")
	}
}

func TestDeltaIsTheMultisetDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOfN(rapid.SliceOf(rapid.IntRange(0, 4)), 2, 2).Draw(t, "lists")
		var states []string
		net := map[string]int{}
		for i, list := range lists {
			text, _ := json.Marshal(append([]int{}, list...))
			states = append(states, string(text))
			for _, n := range list {
				net[fmt.Sprint(n)] += 2*i - 1
			}
		}
		h := history(evidence.Oracle{}, states...)
		delta, _ := h.Between(h.oracles[0], 0, 1)
		size := 0
		for _, n := range net {
			size += max(n, -n)
		}
		for _, r := range delta.Gained {
			net[r.Content]--
		}
		for _, r := range delta.Lost {
			net[r.Content]++
		}
		for value, n := range net {
			if n != 0 || size != len(delta.Gained)+len(delta.Lost) {
				t.Fatalf("%s is off by %d in %v", value, n, delta.Lines())
			}
		}
	})
}

func TestNormalNumberKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,6})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "number")
		normal := normalNumber(number)
		want, _ := new(big.Rat).SetString(number)
		got, ok := new(big.Rat).SetString(normal)
		if !ok || got.Cmp(want) != 0 || !isDecimal(normal) || normalNumber(normal) != normal {
			t.Fatalf("%s became %s", number, normal)
		}
	})
}

func FuzzCanonical(f *testing.F) {
	f.Add(`{"b":[1.0,"\u00e9\n"],"a":{"":null}}`, "b[0]")
	f.Fuzz(func(t *testing.T, document, path string) {
		if !json.Valid([]byte(document)) {
			return
		}
		once := Canonical([]byte(document))
		if !json.Valid([]byte(once)) || Canonical([]byte(once)) != once {
			t.Fatalf("%q became %q", document, once)
		}
		h := history(evidence.Oracle{Key: []string{path}, Ignore: []string{path}}, "[]", "["+document+"]")
		if d, err := h.Decide(evidence.Claim{Kind: evidence.Gained, Oracle: "o", Count: 1, Reading: 1}); err != nil || !d.Holds {
			t.Fatal(d, err)
		}
	})
}

func BenchmarkLargeOracle(b *testing.B) {
	records := make([]string, 100_000)
	for i := range records {
		records[i] = fmt.Sprintf(`{"id":%d,"owner":"user-%d","product":"Blue kettle","total":40.00,"at":"2027-01-01T10:00:00Z"}`, i, i%97)
	}
	start := "[" + strings.Join(records[1:], ",") + "]"
	appended := "[" + strings.Join(append(slices.Clone(records[1:]), records[0]), ",") + "]"
	slices.Reverse(records)
	h := history(evidence.Oracle{Key: []string{"id"}, Ignore: []string{"at"}}, start, appended, "["+strings.Join(records, ",")+"]")
	for name, c := range map[string]evidence.Claim{
		"appended":  {Kind: evidence.Gained, Oracle: "o", Count: 1, Reading: 1},
		"reordered": {Kind: evidence.Gained, Oracle: "o", Count: 1, Reading: 2},
		"contains":  claim(evidence.Contains, 0, "id|total", "99999|40"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if d, _ := h.Decide(c); !d.Holds {
					b.Fatal(d)
				}
			}
		})
	}
	b.Run("digest", func(b *testing.B) {
		for b.Loop() {
			h.Starts()
		}
	})
}

func TestLongRecordsKeepTheirOwnFieldsInSight(t *testing.T) {
	long := `{"lines":[` + strings.Repeat(`{"sku":"kettle"},`, 30) + `{}],"notes":[],"total":"92.00"}`
	for content, want := range map[string]string{long: `+ {"lines":[…],"notes":[],"total":"92.00"}`, `{"lines":[1]}`: `+ {"lines":[1]}`} {
		if got := (Delta{Gained: []Record{{Content: content}}}).Lines()[0]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
