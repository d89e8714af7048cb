package probe

import (
	"fmt"
	"iter"
	"slices"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// Bundle judges a probe bundle from its records.
func Bundle(r *bundle.Reader) (*Summary, error) {
	var probing evidence.Probing
	if err := r.ReadJSON(File, &probing); err != nil {
		return nil, err
	}
	return Judge(&r.Run, &probing, r.Trials())
}

// Verify checks a bundle's seal, judges it again, and checks that its summary
// says the same. A bundle that fails gives a *bundle.Damaged.
func Verify(dir string) (*Summary, error) {
	r, _, err := bundle.OpenSealed(dir)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var stored Summary
	if err := r.ReadJSON(bundle.SummaryFile, &stored); err != nil {
		return nil, err
	}
	summary, err := Bundle(r)
	if err != nil {
		return nil, err
	}
	claimed, err := stored.claims()
	if err != nil {
		return nil, err
	}
	computed, err := summary.claims()
	if err != nil {
		return nil, err
	}
	if err := judge.CheckClaims(claimed, computed); err != nil {
		return nil, err
	}
	return summary, nil
}

// Judge decides every check, holding one trial at a time.
func Judge(run *evidence.Run, probing *evidence.Probing, trials iter.Seq2[*evidence.Trial, error]) (*Summary, error) {
	s := &Summary{
		Format: evidence.Format, Kind: evidence.KindProbe, Method: Method, Verdict: judge.Passed, URL: probing.URL,
		Environment: run.Environment.Name, Build: run.Environment.Build, Identity: probing.Identity, Fixtures: probing.Fixtures,
		StartedAt: run.StartedAt.UTC(), LintOnly: probing.LintOnly, Tools: []Tool{}, Skipped: probing.Skipped,
	}
	survey := &observation{trouble: neverRan}
	planned, byTool := map[evidence.JourneyID]*observation{evidence.Survey: survey}, make([][]*observation, len(probing.Tools))
	for i, tool := range probing.Tools {
		for _, probe := range tool.Probes {
			planned[probe.ID] = &observation{Probe: probe, tool: tool.Name, trouble: neverRan}
			byTool[i] = append(byTool[i], planned[probe.ID])
		}
	}
	for trial, err := range trials {
		if err != nil {
			return nil, err
		}
		o := planned[trial.Journey]
		if o == nil {
			return nil, &bundle.Damaged{Problems: []string{fmt.Sprintf("%s: trial %q was not planned, or is recorded twice", bundle.TrialsFile, trial.Journey)}}
		}
		delete(planned, trial.Journey)
		o.observe(trial, run.Environment.Oracles, probing.LintOnly == "")
		s.Calls += len(trial.Calls)
	}
	s.Problems = pageProblems(survey, probing)
	if s.Problems != nil || s.LintOnly != "" {
		s.Verdict = judge.Inconclusive
	}
	for i, probed := range probing.Tools {
		for _, o := range byTool[i] {
			o.discount(survey)
		}
		tool := judgeTool(probed, probing.LintOnly, byTool[i])
		s.Tools, s.Verdict = append(s.Tools, tool), worse(s.Verdict, tool.Verdict)
	}
	return s, nil
}

func pageProblems(survey *observation, probing *evidence.Probing) (problems []string) {
	switch {
	case survey.trouble != "":
		problems = append(problems, "the page could not be surveyed: "+survey.trouble)
	case len(probing.Tools) == 0:
		problems = append([]string{"the page offers no tools"}, probing.Obstacles...)
	}
	for _, change := range survey.changes {
		problems = append(problems, change.text+" while no tool was called, so its changes prove nothing; list what changes under its ignore, or set watch: false")
	}
	return problems
}

func worse(a, b judge.Verdict) judge.Verdict {
	order := []judge.Verdict{judge.Passed, judge.Inconclusive, judge.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
