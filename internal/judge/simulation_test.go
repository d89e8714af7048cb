package judge

import (
	"math/rand/v2"
	"testing"
	"time"
)

type experiment struct {
	tasks, repeats int
	driver         Driver
}

// claims returns the share of runs that claim a change in completion, and in
// time. Each task suits one arm better by chance, so pooled trials would nearly always claim one.
func (e experiment) claims(runs int, effect float64) (completion, speed float64) {
	random := rand.New(rand.NewPCG(uint64(e.tasks), uint64(e.repeats)))
	arm := func(effect float64) func() attempt {
		rate, pace := random.Float64(), 1+random.Float64()
		if e.driver == Scripted {
			rate = float64(random.IntN(2))
		}
		return func() attempt {
			result := attempt{verdict: Failed, cost: Cost{Time: time.Duration(pace * (1 + random.Float64()/10) * 1e9)}}
			if random.Float64() < rate+effect {
				result.verdict = Passed
			}
			return result
		}
	}
	for range runs {
		tasks := make([][]*pair, e.tasks)
		for i := range tasks {
			before, after := arm(0), arm(effect)
			for range e.repeats {
				tasks[i] = append(tasks[i], &pair{before: before(), after: after()})
			}
		}
		if completionOf(tasks, e.driver).Significant {
			completion++
		}
		if m := measure(tasks, milliseconds, true); m != nil && m.Interval != nil && (m.Interval.Low > 1 || m.Interval.High < 1) {
			speed++
		}
	}
	return completion / float64(runs), speed / float64(runs)
}

func TestNoTrueEffectIsRarelyClaimed(t *testing.T) {
	for _, e := range []experiment{{5, 30, Scripted}, {5, 30, AgentDriven}, {8, 30, AgentDriven}, {10, 3, AgentDriven}, {40, 1, Scripted}} {
		completion, speed := e.claims(2000, 0)
		t.Logf("%+v: completion claimed in %.3f, time in %.3f", e, completion, speed)
		if completion > 0.06 || speed > 0.06 {
			t.Errorf("%+v: completion claimed in %.3f, time in %.3f", e, completion, speed)
		}
	}
	if power, _ := (experiment{10, 10, AgentDriven}).claims(200, 0.6); power < 0.8 {
		t.Errorf("a large true effect was found in only %.2f of runs", power)
	}
}
