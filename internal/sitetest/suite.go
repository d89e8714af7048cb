package sitetest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/plan"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/steps"
)

// environment is the start of every suite's environment file.
const environment = `base_url: {{site}}
authorization: {by: the tests}
headers: {Space: "${trial}"}
reset: {http: {method: DELETE, url: /notes}}
routes: {save: POST /notes}
`

const notesOracle = `oracles:
  notes: {http: /notes, select: "$.data[*]", key: number}
`

// Suite is a site with journeys, read from a txtar archive.
//
// The archive's comment is the feature file. Its files are the site's and the
// project's, and env.yaml adds to the environment. A scenario is expected to
// pass, unless a comment above it says "# failed: TEXT", "# error: TEXT" or
// "# unsupported: TEXT", where TEXT is part of what must be reported.
type Suite struct {
	*Site
	// Dir is the project's folder.
	Dir string
	// Plan and Options may be changed before Run.
	Plan    plan.Options
	Options run.Options
	// Planned, if set, may change the options once they have their plan.
	Planned func(*run.Options) error

	t        testing.TB
	expected map[int]expectation // by line
}

type expectation struct{ verdict, text string }

var expectationLine = regexp.MustCompile(`^\s*# (failed|error|unsupported): (.*)`)

// Load reads a suite from a file.
func Load(t testing.TB, file string) *Suite {
	t.Helper()
	text, err := os.ReadFile(file)
	check(t, err)
	return Parse(t, string(text))
}

// Parse reads a suite from its text, and starts its site.
func Parse(t testing.TB, text string) *Suite {
	t.Helper()
	archive, files, dir := txtar.Parse([]byte(text)), map[string]string{}, t.TempDir()
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	s := &Suite{Site: Serve(t, files), t: t, expected: map[int]expectation{}}
	settings := environment + files["env.yaml"]
	for key, standard := range map[string]string{"oracles:": notesOracle, "isolation:": "isolation: per-trial\n"} {
		if !strings.Contains(settings, key) {
			settings += standard
		}
	}
	archive.Files = append(archive.Files,
		txtar.File{Name: "features/suite.feature", Data: archive.Comment}, txtar.File{Name: "environments/local.yaml", Data: []byte(settings)})
	for i, file := range archive.Files {
		archive.Files[i].Data = []byte(s.Fill(string(file.Data)))
	}
	check(t, txtar.Write(archive, dir))
	s.Dir = dir
	for i, line := range strings.Split(string(archive.Comment), "\n") {
		if found := expectationLine.FindStringSubmatch(line); found != nil {
			s.expected[i+2] = expectation{found[1], s.Fill(found[2])}
		}
	}
	s.Plan = plan.Options{Project: config.Project{FS: config.Disk, Dir: dir}, Paths: []string{filepath.Join(dir, "features")}, Trials: 1, Steps: steps.Table()}
	s.Options = run.Options{
		Setting: run.Setting{Timeout: 20 * time.Second}, Screenshots: run.NoScreenshots,
		Started: func(*evidence.Run) {}, Finished: func(*evidence.Journey, *evidence.Trial) {},
	}
	return s
}

// Result is a finished run.
type Result struct {
	*judge.Summary
	Dir    string
	Record evidence.Run
	Trials []*evidence.Trial
}

// Run runs the suite's journeys and judges their bundle.
func (s *Suite) Run() Result {
	t := s.t
	t.Helper()
	var err error
	s.Plan.Environment, err = s.Plan.Project.Environment("")
	check(t, err)
	options := s.Options
	options.Environment, options.Out = s.Plan.Environment, filepath.Join(t.TempDir(), "bundle")
	options.Plan, err = plan.Build(s.Plan)
	check(t, err)
	if s.Planned != nil {
		check(t, s.Planned(&options))
	}
	out, err := run.Run(t.Context(), options)
	check(t, err)
	check(t, out.Close())
	source, err := bundle.Open(out.Dir)
	check(t, err)
	defer source.Close()
	result := Result{Dir: out.Dir, Record: source.Run}
	result.Summary, err = judge.Bundle(source)
	check(t, err)
	for trial, err := range source.Trials() {
		check(t, err)
		result.Trials = append(result.Trials, trial)
	}
	return result
}

// Check runs the suite, and reports each journey that did not end as expected.
func (s *Suite) Check() Result {
	s.t.Helper()
	result := s.Run()
	for _, journey := range result.Journeys {
		verdict, said := "passed", ""
		for _, failure := range journey.Failures {
			verdict = string(failure.Verdict)
			said += fmt.Sprintf("\n  %s (%s ×%d)\n  %s\n  %s", failure.Step, failure.Arm, failure.Trials, failure.Message, strings.Join(failure.Details, "\n  "))
		}
		for _, finding := range journey.Findings {
			said += "\n  finding: " + finding.Message
		}
		want, listed := s.expected[journey.Line]
		if !listed {
			want.verdict = "passed"
		}
		if verdict != want.verdict || !strings.Contains(said, want.text) || (verdict == "passed") != (journey.Verdict == judge.Passed) {
			s.t.Errorf("line %d, %s (%s): got %s, want %s %s%s", journey.Line, journey.Name, journey.Client, verdict, want.verdict, want.text, said)
		}
	}
	if strays := s.Strays(); strays != nil {
		s.t.Errorf("requests went astray: %v", strays)
	}
	return result
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
