package evidence

import "iter"

// Pair is one repeat of a journey in one client. Its arms never part.
type Pair struct {
	Journey *Journey
	Cell
	Repeat int
}

// Pairs yields the pairs of this plan's shard, in the order in which they run.
func (p *Plan) Pairs() iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		position := 0
		for repeat := 1; repeat <= p.Trials; repeat++ {
			for i := range p.Journeys {
				for _, cell := range p.Journeys[i].Cells {
					mine := position%p.Shard.Count == p.Shard.Index-1
					position++
					if mine && !yield(Pair{&p.Journeys[i], cell, repeat}) {
						return
					}
				}
			}
		}
	}
}
