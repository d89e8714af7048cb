package score

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/state"
	"github.com/journeyproof/journeyproof/internal/toolanswer"
)

// authors tells from one trial's record who changed its state: a tool, an agent or the script.
type authors struct {
	*evidence.Trial
	journey *evidence.Journey
	history state.History
	// scripted are the steps that worked or read the human interface.
	scripted []scriptedStep
	// wrote is set for each call that changed state while nothing else can have.
	wrote []bool
}

type scriptedStep struct {
	evidence.Step
	text string
	// A step that moves only goes to a page, and one that reads only looks at it.
	moves, reads bool
}

// effort is a call that worked, or an agent's pursuit.
type effort struct{ from, to time.Duration }

func worked(c evidence.Call) bool {
	return c.Outcome == evidence.Succeeded || c.Outcome == evidence.Asked
}

func readAuthors(trial *evidence.Trial, journey *evidence.Journey, oracles []evidence.Oracle) *authors {
	w := &authors{Trial: trial, journey: journey, history: state.Of(trial, oracles)}
	begun := false
	for _, s := range trial.Steps {
		if s.Step < 0 || s.Step >= len(journey.Steps) || s.Status == evidence.Skipped {
			continue
		}
		planned := journey.Steps[s.Step]
		begins := func(phrases ...string) bool {
			text := strings.ToLower(strings.Join(strings.Fields(planned.Text), " "))
			return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(text, phrase) })
		}
		moves := begins("i am at ", "i open ", "i reload the page", "i go back", "i switch to tab ", "i close the tab")
		begun = begun || planned.Kind != evidence.Setup
		// A program's own action may do anything without the record counting it.
		acts := planned.Kind == evidence.Action && !planned.Tool && !planned.AboutCall && !begins("i do nothing", "i read result ") &&
			!w.pursues(s.Step) && !slices.ContainsFunc(trial.Calls, func(c evidence.Call) bool { return c.Step == s.Step })
		if acts || begun && moves {
			w.scripted = append(w.scripted, scriptedStep{s, planned.Text, moves, s.Actions == 0 && begins("i read ")})
		}
	}
	for i := range trial.Calls {
		w.wrote = append(w.wrote, w.wroteAlone(i, oracles))
	}
	return w
}

func (w *authors) pursues(step int) bool {
	return slices.ContainsFunc(w.Pursuits, func(p evidence.Pursuit) bool { return p.Step == step })
}

func (w *authors) hinted(name string) bool {
	return slices.ContainsFunc(w.Tools, func(t evidence.Tool) bool { return t.Name == name && t.ReadOnly })
}

// readingBy returns the last reading taken by a time; the start state if there is none.
func (w *authors) readingBy(at time.Duration) int {
	last := 0
	for i, reading := range w.Readings {
		if reading.At <= at {
			last = i
		}
	}
	return last
}

// writes returns the writing requests that began in a span of time.
func (w *authors) writes(from, to time.Duration) []evidence.Request {
	var writes []evidence.Request
	for _, r := range w.Requests {
		if r.At >= from && r.At <= to && !r.Blocked && !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, r.Method) {
			writes = append(writes, r)
		}
	}
	return writes
}

func (w *authors) changed(oracle evidence.Oracle, from, to int) bool {
	delta, err := w.history.Between(oracle, from, to)
	return err == nil && !delta.Empty()
}

// wroteAlone errs towards no: a read must not be blamed for an earlier write that landed late.
func (w *authors) wroteAlone(i int, oracles []evidence.Oracle) bool {
	if len(w.Readings) < 2 {
		return false
	}
	call := w.Calls[i]
	from, to, end := w.readingBy(call.At), len(w.Readings)-1, call.At+call.Duration
	first := !w.journey.Agent
	for j, other := range w.Calls {
		switch {
		case j > i:
			to = min(to, w.readingBy(other.At))
		case j < i && other.At+other.Duration > call.At:
			return false
		case j < i:
			first = false
		}
	}
	for _, s := range w.scripted {
		switch {
		case s.reads:
		case s.Step.Step > call.Step:
			to = min(to, w.readingBy(s.At))
		case !s.moves:
			first = false
		}
	}
	if w.journey.Agent {
		// Its next click is within the same step, but a reading comes first.
		to = min(to, w.readingBy(end)+1)
	}
	if earlier := w.writes(w.Readings[0].At, call.At-1); len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		if last.At+last.Duration > w.Readings[from].At || len(w.history.Changes(w.readingBy(last.At), from)) == 0 {
			return false
		}
		first = false
	}
	if to <= from || !first && len(w.writes(call.At, end)) == 0 {
		return false
	}
	sent := slices.ContainsFunc(w.Requests, func(r evidence.Request) bool { return r.At >= call.At && r.At <= end && !r.Blocked })
	return slices.ContainsFunc(oracles, func(oracle evidence.Oracle) bool {
		claimed := slices.ContainsFunc(w.Steps, func(s evidence.Step) bool {
			return s.Claim != nil && s.Claim.Oracle == oracle.Name && s.Claim.Kind != evidence.Equals
		})
		return (claimed || sent && !oracle.Unwatched) && !w.changed(oracle, 0, from) && w.changed(oracle, from, to)
	})
}

// efforts returns what may earn credit; with writing, only what may have changed state.
func (w *authors) efforts(writing bool) (efforts []effort) {
	for _, s := range w.Steps {
		if w.pursues(s.Step) {
			efforts = append(efforts, effort{s.At, s.At + s.Duration})
		}
	}
	for i, c := range w.Calls {
		// A call whose answer was lost did the work that its retry then reports.
		succeeded := slices.ContainsFunc(w.Calls[i:], func(retry evidence.Call) bool {
			return worked(retry) && retry.Tool == c.Tool && state.Canonical(retry.Input) == state.Canonical(c.Input)
		})
		if w.pursues(c.Step) || !succeeded || writing && w.hinted(c.Tool) && !w.wrote[i] {
			continue
		}
		e := effort{c.At, c.At + c.Duration}
		// What the user's answer sets going is the tool's work.
		for _, s := range w.Steps {
			if slices.ContainsFunc(w.Confirmations, func(q evidence.Confirmation) bool { return q.Asked == c.Step && q.Answered == s.Step }) {
				e.to = max(e.to, s.At+s.Duration)
			}
		}
		efforts = append(efforts, e)
	}
	return efforts
}

// doubt says why the record does not show that the site's tools, or an agent,
// reached the outcome. It is empty if it does.
func (w *authors) doubt() string {
	if len(w.efforts(false)) == 0 {
		return "no call of a tool succeeded"
	}
	for _, s := range w.Steps {
		if s.Claim == nil || s.Claim.Kind != evidence.Equals && w.history.HeldAtStart(*s.Claim) {
			continue
		}
		oracle, _ := w.history.Oracle(s.Claim.Oracle)
		if oracle.Source == evidence.SourcePage {
			continue
		}
		if doubt := w.doubtOfValue(s); doubt != "" {
			return doubt
		}
		for to := 1; to <= s.Claim.Reading && to < len(w.Readings); to++ {
			if !w.changed(oracle, to-1, to) && !w.cameTrue(*s.Claim, to) {
				continue
			}
			if doubt := w.doubtOfChange(oracle.Name, to); doubt != "" {
				return doubt
			}
		}
	}
	return ""
}

// cameTrue catches a claim about fields that an oracle ignores, whose changes do not count as changes.
func (w *authors) cameTrue(claim evidence.Claim, reading int) bool {
	holds := func(at int) bool {
		claim.Reading = at
		decision, err := w.history.Decide(claim)
		return err == nil && decision.Holds
	}
	return !slices.Contains(w.Readings[reading].Moments, evidence.AfterMeanwhile) && holds(reading) && !holds(reading-1)
}

// doubtOfChange accounts for a change that a reading was the first to show.
func (w *authors) doubtOfChange(oracle string, reading int) string {
	since, seen := w.Readings[reading-1].At, w.Readings[reading].At
	efforts := slices.DeleteFunc(w.efforts(true), func(e effort) bool { return e.from > seen })
	for _, s := range slices.Backward(w.scripted) {
		if !s.reads && s.At < seen && !slices.ContainsFunc(efforts, func(e effort) bool { return w.rulesOut(e, s, since, seen) }) {
			return fmt.Sprintf("the scripted step `%s` may be what changed oracle %q", s.text, oracle)
		}
	}
	if len(efforts) == 0 {
		return fmt.Sprintf("oracle %q changed, and no call of a writing tool had succeeded", oracle)
	}
	return ""
}

// rulesOut reports whether an effort, and not a scripted step, made a change between two readings.
func (w *authors) rulesOut(e effort, s scriptedStep, since, seen time.Duration) bool {
	before := w.Readings[w.readingBy(e.from)].At
	if s.At+s.Duration > before {
		// No reading lies between the two, so only the requests tell them apart.
		return s.moves && len(w.writes(s.At, s.At+s.Duration)) == 0 && len(w.writes(max(e.from, since), min(e.to, seen))) > 0
	}
	pending := slices.ContainsFunc(w.writes(s.At, e.from-1), func(r evidence.Request) bool {
		return r.Step == s.Step.Step && (r.At+r.Duration > before || r.Status == accepted)
	})
	// A click's write may come late, so a call that sent none proves nothing.
	return !pending && (s.moves || len(w.writes(e.from, e.to)) > 0)
}

// accepted is the HTTP status of work that the server has yet to do.
const accepted = 202

// doubtOfValue refuses a value that the script may have read from the page, and that no tool gave.
func (w *authors) doubtOfValue(claimed evidence.Step) string {
	if claimed.Claim.Kind != evidence.Equals {
		return ""
	}
	i := slices.IndexFunc(w.scripted, func(s scriptedStep) bool { return s.Step.Step < claimed.Step && s.Actions == 0 && !s.moves })
	answered := slices.ContainsFunc(w.Calls, func(c evidence.Call) bool {
		return worked(c) && c.Step < claimed.Step && gives(toolanswer.Payload(c.Output), claimed.Claim.Value, 0)
	}) || slices.ContainsFunc(w.Pursuits, func(p evidence.Pursuit) bool { return p.Variable != "" && state.Equal(p.Answer, claimed.Claim.Value) })
	if i < 0 || answered {
		return ""
	}
	// A value that only confirms a change is accounted for with that change.
	if oracle, _ := w.history.Oracle(claimed.Claim.Oracle); w.changed(oracle, 0, claimed.Claim.Reading) {
		return ""
	}
	return fmt.Sprintf("the scripted step `%s` may be what found the answer", w.scripted[i].text)
}

// gives reports whether an answer holds a value: as a member, or as words of a text.
func gives(answer json.RawMessage, value string, depth int) bool {
	var text string
	var list []json.RawMessage
	var object map[string]json.RawMessage
	switch {
	case depth > 16:
		return false
	case json.Unmarshal(answer, &text) == nil:
		return state.Equal(text, value) || strings.Contains(" "+strings.TrimSuffix(text, ".")+" ", " "+value+" ")
	case json.Unmarshal(answer, &object) == nil:
		for _, member := range object {
			list = append(list, member)
		}
	case json.Unmarshal(answer, &list) != nil:
		return state.Equal(string(answer), value)
	}
	return slices.ContainsFunc(list, func(member json.RawMessage) bool { return gives(member, value, depth+1) })
}
