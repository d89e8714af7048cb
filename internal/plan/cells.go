package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
)

func bothArms() []evidence.Arm { return []evidence.Arm{evidence.Before, evidence.After} }

type clientSet struct {
	chosen []config.Client
	// names are what the user asked for, if anything.
	names []string
	// partial is set when some of the environment's clients are left out.
	partial bool
	// polyfilled is set when the environment gives WebMCP to clients that lack it.
	polyfilled bool
}

func chooseClients(environment *config.Environment, names []string) (clientSet, error) {
	if len(names) == 0 {
		return clientSet{chosen: environment.Clients, polyfilled: len(environment.Deployment(evidence.After).Polyfill) > 0}, nil
	}
	set := clientSet{names: slices.Compact(slices.Sorted(slices.Values(names)))}
	for _, name := range set.names {
		client, err := environment.Client(name)
		if err != nil {
			return set, err
		}
		set.chosen = append(set.chosen, client)
	}
	set.partial = slices.ContainsFunc(environment.Clients, func(c config.Client) bool { return !slices.Contains(names, c.Name) })
	return set, nil
}

func (s clientSet) filters() []string {
	if !s.partial {
		return nil
	}
	return []string{"clients: " + strings.Join(s.names, ", ")}
}

func (s clientSet) cells(j *journey.Journey, deploymentsDiffer bool) []evidence.Cell {
	var cells []evidence.Cell
	for _, client := range s.chosen {
		arms := []evidence.Arm{evidence.After}
		if j.Paired() || deploymentsDiffer && !j.UsesTools(evidence.After) {
			arms = bothArms()
		}
		if !client.WebMCP && !s.polyfilled && s.names == nil {
			if !slices.Contains(j.Tags, journey.FallbackTag) {
				continue
			}
			arms = slices.DeleteFunc(arms, j.UsesTools)
		}
		if len(arms) > 0 {
			cells = append(cells, evidence.Cell{Client: client.Name, Arms: arms})
		}
	}
	return cells
}

// Order returns a pair's arms in the order in which they run. A journey's pairs
// are taken two at a time, and the seed decides which of the two starts with the
// before arm. So the order is balanced in each client and over all of them, and
// depends neither on the shard nor on other journeys.
func (p *Plan) Order(pair evidence.Pair) []evidence.Arm {
	arms := slices.Clone(pair.Arms)
	// Each client's odd pair out is balanced against the next client's.
	group, position := pair.Client, pair.Repeat-1
	if p.Trials%2 == 1 && pair.Repeat == p.Trials {
		group, position = "", 0
		for _, cell := range pair.Journey.Cells {
			if cell.Client == pair.Client {
				break
			}
			position += len(cell.Arms) - 1
		}
	}
	coin := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %d", p.Seed, pair.Journey.ID, group, position/2))
	if (int(coin[0])+position)%2 == 1 {
		slices.Reverse(arms)
	}
	return arms
}
