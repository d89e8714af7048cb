package history_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/history"
	"github.com/journeyproof/journeyproof/internal/judge"
)

type run = evidencetest.Run

func shard(t *testing.T, index, count int, edits ...func(*run)) *judge.Sealed {
	r := evidencetest.New(3, 2)
	r.Plan.Shard = evidence.Shard{Index: index, Count: count}
	for _, edit := range edits {
		edit(r)
	}
	return r.Sealed(t, nil)
}

func secondFails(r *run) {
	r.Edit = func(trial *evidence.Trial) bool {
		if trial.Journey == "task-2" && trial.Arm == evidence.After {
			evidencetest.Lie(trial)
			trial.Screenshots = []evidence.Screenshot{{Image: []byte{byte(trial.Repeat)}}}
		}
		return true
	}
}

func TestMergedShardsAreOneRun(t *testing.T) {
	for _, count := range []int{4, 7} { // the seventh of seven is empty
		var shards []*judge.Sealed
		for index := count; index > 0; index-- {
			shards = append(shards, shard(t, index, count, secondFails, func(r *run) { r.StartedAt = r.StartedAt.Add(time.Duration(count-index) * time.Hour) }))
		}
		whole, problems := history.Join(shards)
		out, err := bundle.Create(t.TempDir(), whole, nil)
		if problems != nil || err != nil {
			t.Fatal(problems, err)
		}
		defer out.Close()
		if err := history.CopyTrials(out, shards); err != nil {
			t.Fatal(err)
		}
		source, err := bundle.Open(out.Dir)
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		merged, err := judge.Bundle(source)
		if err != nil {
			t.Fatal(err)
		}
		single := shard(t, 1, 1, secondFails).Summary
		for i, journey := range merged.Journeys {
			got, _ := json.Marshal([]any{journey.Verdict, journey.Arms, journey.Findings})
			want, _ := json.Marshal([]any{single.Journeys[i].Verdict, single.Journeys[i].Arms, single.Journeys[i].Findings})
			if string(got) != string(want) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		image, _ := source.ReadFile(string(merged.Journeys[1].Failures[0].Screenshot))
		if merged.Partial != nil || !merged.ExpiresAt.Equal(single.ExpiresAt) || string(image) != "\x01" || len(whole.Merged) != count {
			t.Errorf("partial %v, expires %s, screenshot %q", merged.Partial, merged.ExpiresAt, image)
		}
	}
}

func TestMergeRefusals(t *testing.T) {
	first := shard(t, 1, 2)
	shared := func(r *run) { r.Environment.Isolation = evidence.IsolationShared }
	served := func(r *run) { r.Environment.Served = true }
	for i, c := range []struct {
		want   string
		shards []*judge.Sealed
	}{
		{"gap: no bundle is --shard 2/2", []*judge.Sealed{first}},
		{"overlap", []*judge.Sealed{first, first, shard(t, 2, 2)}},
		{"shard counts", []*judge.Sealed{first, shard(t, 2, 3)}},
		{"--seed", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Plan.Seed++ })}},
		{"journeys differ", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Plan.Journeys[0].Tags = []string{"@before-may-fail"} })}},
		{"builds", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Environment.Build = "b2" })}},
		{"oracles", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Environment.Oracles[0].Source = evidence.SourcePage })}},
		{"Chrome/157", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Clients[0].Product = "Chrome/157" })}},
		{"lacks 3 planned trials", []*judge.Sealed{first, shard(t, 2, 2, func(r *run) { r.Edit = func(t *evidence.Trial) bool { return t.Arm == evidence.After } })}},
		{"at the same time", []*judge.Sealed{shard(t, 1, 2, shared), shard(t, 2, 2, shared)}},
		{"", []*judge.Sealed{shard(t, 1, 2, shared, served), shard(t, 2, 2, shared, served)}},
	} {
		if _, problems := history.Join(c.shards); !strings.Contains(strings.Join(problems, "\n"), c.want) || c.want == "" && problems != nil {
			t.Errorf("case %d: got %q, want %q", i, problems, c.want)
		}
	}
}

func TestCompare(t *testing.T) {
	older := shard(t, 1, 1)
	for want, edit := range map[string]func(*run){
		`"change":"regressed"`: secondFails,
		`"old_ms":100,"new_ms":200`: func(r *run) {
			r.Edit = func(t *evidence.Trial) bool { t.Steps[0].Timed *= 2; return true }
		},
		`"- input_schema.type: \"object\"","+ input_schema.type: \"string\""`: func(r *run) {
			r.Edit = func(t *evidence.Trial) bool { t.Tools[0].InputSchema = []byte(`{"type":"string"}`); return true }
		},
		`{"name":"search","change":"removed"}`: func(r *run) {
			r.Edit = func(t *evidence.Trial) bool { t.Tools = t.Tools[:1]; return true }
		},
		`"change":"removed","old":"passed"`: func(r *run) { r.Plan.Journeys = r.Plan.Journeys[1:] },
		`actions are the same","old":"passed","new":"passed","times":[{"arm":"after"`: func(r *run) {
			r.Plan.Journeys[0].Steps[0].Text = `I click link "Buy"`
		},
	} {
		if got, _ := json.Marshal(history.Compare(older, shard(t, 1, 1, edit))); !strings.Contains(string(got), want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestNoTrendAcrossContractsOrMethods(t *testing.T) {
	older := shard(t, 1, 1, secondFails)
	for want, edit := range map[string]func(*run){
		"contract": func(r *run) { r.Plan.Journeys[1].Contract = "sha256:weaker" },
		"driver":   func(r *run) { r.Plan.Journeys[1].Agent = true },
		"client":   func(r *run) { r.Clients[0].Throttle = "slow-4g" },
		"injected": func(r *run) { r.Environment.Deployments[1].Injected = []evidence.Script{{Digest: "sha256:polyfill"}} },
	} {
		if got := history.Compare(older, shard(t, 1, 1, edit)).Journeys[1]; got.Change != history.NotComparable || got.Times != nil || !strings.Contains(got.Reason, want) {
			t.Errorf("%s: %+v", want, got)
		}
	}
}
