// Package history works on several bundles at once: it joins the shards of one
// run, and compares one run with another.
package history

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

// Join returns the one run that verified shards make up, or else why they do not.
func Join(shards []*judge.Sealed) (whole evidence.Run, problems []string) {
	shards = inOrder(shards)
	first := shards[0]
	for _, shard := range shards[1:] {
		if difference := mismatch(&first.Run, &shard.Run); difference != "" {
			problems = append(problems, fmt.Sprintf("%s and %s are not of one run: %s", first.Dir, shard.Dir, difference))
		}
	}
	if problems != nil {
		return whole, problems
	}
	whole = first.Run
	whole.Plan.Shard, whole.Clients, whole.Merged = evidence.Shard{Index: 1, Count: 1}, nil, nil
	for i, shard := range shards {
		run := shard.Run
		if i > 0 && run.Plan.Shard == shards[i-1].Run.Plan.Shard {
			problems = append(problems, fmt.Sprintf("overlap: %s and %s are both %s", shards[i-1].Dir, shard.Dir, shardName(run.Plan.Shard)))
		} else if j := slices.IndexFunc(shards[:i], func(other *judge.Sealed) bool { return disturbed(shard, other) }); j >= 0 {
			problems = append(problems, fmt.Sprintf("%s and %s used the backend at %s at the same time: run them with isolation: per-trial, or each against its own",
				shards[j].Dir, shard.Dir, run.Environment.BaseURL))
		}
		if missing := shard.Summary.Trials.Missing; missing > 0 {
			problems = append(problems, fmt.Sprintf("gap: %s lacks %s: run %s again", shard.Dir, state.Count(missing, "planned trial"), shardName(run.Plan.Shard)))
		}
		for _, client := range run.Clients {
			if j := slices.IndexFunc(whole.Clients, func(c evidence.Client) bool { return c.Name == client.Name }); j < 0 {
				whole.Clients = append(whole.Clients, client)
			} else if other := whole.Clients[j]; other.Product != client.Product || settingsOf(other) != settingsOf(client) {
				problems = append(problems, fmt.Sprintf("%s ran client %q as %s (%s), and an earlier shard as %s (%s)",
					shard.Dir, client.Name, client.Product, settingsOf(client), other.Product, settingsOf(other)))
			}
		}
		if run.StartedAt.Before(whole.StartedAt) {
			whole.StartedAt = run.StartedAt
		}
		whole.BuildChange = cmp.Or(whole.BuildChange, run.BuildChange)
		whole.Workers = max(whole.Workers, run.Workers)
		whole.Merged = append(whole.Merged, evidence.Part{
			Index: run.Plan.Shard.Index, Manifest: shard.Seal.Digest, Signer: bundle.KeyID(shard.Seal.Signer), BaseURL: run.Environment.BaseURL,
		})
	}
	return whole, append(problems, gaps(shards)...)
}

func inOrder(shards []*judge.Sealed) []*judge.Sealed {
	return slices.SortedStableFunc(slices.Values(shards), func(a, b *judge.Sealed) int {
		return cmp.Compare(a.Run.Plan.Shard.Index, b.Run.Plan.Shard.Index)
	})
}

func shardName(shard evidence.Shard) string {
	return fmt.Sprintf("--shard %d/%d", shard.Index, shard.Count)
}

func gaps(shards []*judge.Sealed) []string {
	const most = 20
	count := shards[0].Run.Plan.Shard.Count
	var missing []string
	for index := 1; index <= count && len(missing) < most; index++ {
		if !slices.ContainsFunc(shards, func(s *judge.Sealed) bool { return s.Run.Plan.Shard.Index == index }) {
			missing = append(missing, "gap: no bundle is "+shardName(evidence.Shard{Index: index, Count: count}))
		}
	}
	return missing
}

// mismatch names the first way in which two shards were not set up alike.
func mismatch(a, b *evidence.Run) string {
	ours, theirs := a.Environment, b.Environment
	for _, fact := range [][3]string{
		{"plans: shard counts", strconv.Itoa(a.Plan.Shard.Count), strconv.Itoa(b.Plan.Shard.Count)},
		{"plans: --seed", strconv.FormatInt(a.Plan.Seed, 10), strconv.FormatInt(b.Plan.Seed, 10)},
		{"plans: --trials", strconv.Itoa(a.Plan.Trials), strconv.Itoa(b.Plan.Trials)},
		{"plans: filters", strings.Join(a.Plan.Filters, ", "), strings.Join(b.Plan.Filters, ", ")},
		{"plans:", string(a.Plan.Digest), string(b.Plan.Digest)},
		{"versions of journeyproof:", a.Version, b.Version},
		{"environments:", ours.Name, theirs.Name},
		{"builds:", ours.Build, theirs.Build},
		{"sites:", site(ours), site(theirs)},
		{"authorizations:", ours.Authorization.By, theirs.Authorization.By},
		{"isolation:", string(ours.Isolation), string(theirs.Isolation)},
	} {
		if fact[1] != fact[2] {
			return fmt.Sprintf("different %s %q and %q", fact[0], fact[1], fact[2])
		}
	}
	switch {
	case !reflect.DeepEqual(a.Plan.Journeys, b.Plan.Journeys):
		return "different plans: their journeys differ"
	case !a.Agent.Like(b.Agent) || a.Agent != nil && !reflect.DeepEqual(a.Agent.Prices, b.Agent.Prices):
		return "different agents, or budgets or prices for them"
	case !reflect.DeepEqual(ours.Oracles, theirs.Oracles) || ours.HasReset != theirs.HasReset:
		return "different oracles or resets"
	case !slices.EqualFunc(ours.Deployments, theirs.Deployments, func(x, y evidence.Deployment) bool {
		x.BaseURL, y.BaseURL = "", ""
		return reflect.DeepEqual(x, y)
	}):
		return "different builds, headers or scripts for an arm"
	}
	return ""
}

// site is what must agree of the shards' addresses. Each may have its own copy
// of a named build, or of a site on its own machine.
func site(environment evidence.Environment) string {
	address, err := url.Parse(environment.BaseURL)
	if err != nil {
		return environment.BaseURL
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if environment.Build != "" || environment.Served || ip.IsLoopback() || address.Hostname() == "localhost" {
		return "a copy of its own"
	}
	return environment.BaseURL
}

// disturbed reports whether two shards could have reset or written each other's state.
func disturbed(a, b *judge.Sealed) bool {
	ours, theirs := a.Run.Environment, b.Run.Environment
	return ours.Isolation != evidence.IsolationPerTrial && (!ours.Served || !theirs.Served) && ours.BaseURL == theirs.BaseURL &&
		a.Summary.ObservedFrom.Before(b.Summary.ObservedTo) && b.Summary.ObservedFrom.Before(a.Summary.ObservedTo)
}

// settingsOf is how a client was set up, whatever its version and place on disk.
func settingsOf(client evidence.Client) string {
	settings := []string{client.WebMCP, client.Viewport, client.Locale, client.TimeZone, client.Throttle}
	if client.Mobile {
		settings = append(settings, "mobile")
	}
	return strings.Join(slices.DeleteFunc(settings, func(s string) bool { return s == "" }), ", ")
}

// CopyTrials adds every trial of the shards, with its screenshots, to a new bundle.
func CopyTrials(out *bundle.Writer, shards []*judge.Sealed) error {
	for _, shard := range inOrder(shards) {
		if err := copyShard(out, shard); err != nil {
			return fmt.Errorf("%s: %w", shard.Dir, err)
		}
	}
	return nil
}

func copyShard(out *bundle.Writer, shard *judge.Sealed) error {
	source, seal, err := bundle.OpenSealed(shard.Dir)
	if err != nil {
		return err
	}
	defer source.Close()
	if seal.Digest != shard.Seal.Digest {
		return &bundle.Damaged{Problems: []string{"it changed after it was verified"}}
	}
	for trial, err := range source.Trials() {
		if err != nil {
			return err
		}
		for i, shot := range trial.Screenshots {
			if trial.Screenshots[i].Image, err = source.ReadFile(string(shot.File)); err != nil {
				return err
			}
		}
		if err := out.Add(trial); err != nil {
			return err
		}
	}
	return nil
}
