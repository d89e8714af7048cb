package score

import (
	"fmt"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

// maxDetails bounds the lines under one finding; the rest are counted.
const maxDetails = 50

func found(state method.State, format string, args ...any) Finding {
	return Finding{State: state, Reason: fmt.Sprintf(format, args...)}
}

func (f Finding) fixedBy(fix string) Finding {
	f.Fix = fix
	return f
}

// with adds details, each once.
func (f Finding) with(groups ...lines) Finding {
	all := distinct(slices.Concat(f.Details, slices.Concat(groups...)))
	f.Details = nil
	for _, line := range all[:min(len(all), maxDetails)] {
		f.Details = append(f.Details, diag.Clip(line, 400))
	}
	if len(all) > maxDetails {
		f.Details = append(f.Details, fmt.Sprintf("and %d more", len(all)-maxDetails))
	}
	return f
}

type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func distinct(texts []string) []string {
	unique, seen := []string{}, map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			unique = append(unique, text)
		}
	}
	return unique
}

// tally collects what a check saw across several pages, tools or offers.
type tally struct {
	// checked counts the subjects that were judged, and failed those with a material fault.
	checked, failed int
	// faults lower the state; gaps are what could not be judged; notes change nothing.
	faults, gaps, notes lines
}

// state is fail when at least half of the subjects have a material fault, and
// partial with any other fault. A gap keeps it from passing.
func (t *tally) state() method.State {
	switch {
	case t.failed > 0 && 2*t.failed >= t.checked:
		return method.Fail
	case len(t.faults) > 0:
		return method.Partial
	case len(t.gaps) > 0 || t.checked == 0:
		return method.Unknown
	}
	return method.Pass
}

// graded words a criterion's finding.
func (t *tally) graded(passed, faulty, fix string) Finding {
	finding := Finding{State: t.state(), Reason: faulty, Fix: fix}
	switch finding.State {
	case method.Pass:
		finding.Reason, finding.Fix = passed, ""
	case method.Unknown:
		finding.Reason, finding.Fix = "nothing could be checked", ""
		if t.checked > 0 {
			finding.Reason = "no fault was seen, but not everything could be checked"
		}
	}
	return finding.with(t.faults, t.gaps, t.notes)
}

// strict words the answer to a question, where there is no partial credit.
func (t *tally) strict(passed, faulty, fix string) Finding {
	finding := t.graded(passed, faulty, fix)
	if finding.State == method.Partial {
		finding.State = method.Fail
	}
	return finding
}

// ifUnknown says how to find out.
func (f Finding) ifUnknown(fix string) Finding {
	if f.State == method.Unknown {
		f.Fix = fix
	}
	return f
}
