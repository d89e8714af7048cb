package plan

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/steps"
)

// LintOptions say what to check.
type LintOptions struct {
	// Project is the working directory, or what stands in for it.
	Project config.Project
	// Paths are as for Build, and may also be environments and fixtures or their folders.
	Paths []string
	// Environment is a name or file. The default is the one that a run would take.
	Environment string
	Tags        string
	Steps       []steps.Step
}

// Checked says what Lint looked at.
type Checked struct {
	Journeys     int `json:"journeys"`
	Features     int `json:"features"`
	Fixtures     int `json:"fixtures"`
	Environments int `json:"environments"`
	// Against is the environment in which the journeys' names were looked up, if there is one.
	Against string `json:"against,omitempty"`
}

type linter struct {
	LintOptions
	// The files read so far; an environment with mistakes is nil.
	environments map[string]*config.Environment
	fixtures     map[string]bool
	vocabulary   *journey.Vocabulary
	problems     diag.List
}

// Lint finds every mistake that can be found without a browser, a site or a secret.
func Lint(options LintOptions) (Checked, error) {
	vocabulary, err := journey.NewVocabulary(options.Steps)
	if err != nil {
		return Checked{}, err
	}
	l := &linter{LintOptions: options, environments: map[string]*config.Environment{}, fixtures: map[string]bool{}, vocabulary: vocabulary}
	var checked Checked
	if features := slices.DeleteFunc(slices.Clone(l.Paths), l.settings); len(features) > 0 || len(l.Paths) == 0 {
		checked = l.features(features)
	} else if l.Environment != "" {
		l.environment(l.Project, l.Environment)
	}
	checked.Fixtures, checked.Environments = len(l.fixtures), len(l.environments)
	return checked, journey.Sorted(l.problems).Err()
}

// settings checks a path if it is an environment, a fixture or a project's folder of either.
func (l *linter) settings(given string) bool {
	name := path.Clean(filepath.ToSlash(given))
	project := config.Project{FS: l.Project.FS, Dir: path.Dir(name)}
	_, err := fs.Stat(project.FS, name)
	switch extension := strings.ToLower(path.Ext(name)); {
	case err != nil:
		return false
	case path.Base(name) == "fixtures":
		l.allFixtures(project)
	case path.Base(name) == "environments":
		l.allEnvironments(project)
	case extension != ".yaml" && extension != ".yml":
		return false
	case slices.Contains(strings.Split(name, "/"), "fixtures"):
		text, err := config.ReadText(project.FS, name)
		if err == nil {
			_, err = config.ParseFixture(name, name, text)
		}
		l.fixtures[strings.TrimSuffix(name, path.Ext(name))], l.problems = true, append(l.problems, diag.All(err)...)
	default:
		l.environment(l.Project, name)
	}
	return true
}

func (l *linter) allFixtures(project config.Project) {
	for _, name := range project.FixtureNames() {
		_, err := project.Fixture(name)
		l.fixtures[project.Path("fixtures/"+name)], l.problems = true, append(l.problems, diag.All(err)...)
	}
}

func (l *linter) allEnvironments(project config.Project) []*config.Environment {
	var all []*config.Environment
	for _, name := range project.EnvironmentNames() {
		all = append(all, l.environment(project, name))
	}
	return all
}

func (l *linter) environment(project config.Project, nameOrFile string) *config.Environment {
	environment, err := project.Environment(nameOrFile)
	if err != nil {
		l.environments[nameOrFile], l.problems = nil, append(l.problems, diag.All(err)...)
		return nil
	}
	_, logins := journey.NewChecker(l.vocabulary, project, environment)
	l.environments[environment.File], l.problems = environment, append(l.problems, logins...)
	return environment
}

func (l *linter) features(paths []string) Checked {
	chosen := choose(Options{Project: l.Project, Paths: paths, Tags: l.Tags}, l.vocabulary)
	l.problems = append(l.problems, chosen.problems...)
	files, project := map[string]bool{}, l.Project
	for _, j := range chosen.journeys {
		files[j.Pos.File] = true
	}
	if len(chosen.journeys) > 0 {
		if dir, ok := journey.Above(chosen.journeys[0].Pos.File); ok {
			if around := (config.Project{FS: project.FS, Dir: dir}); len(around.EnvironmentNames()) > 0 {
				project = around
			}
		}
	}
	l.allFixtures(project)

	checked := Checked{Journeys: len(chosen.journeys), Features: len(files)}
	var fewest diag.List
	for i, environment := range l.candidates(project) {
		checker, _ := journey.NewChecker(l.vocabulary, l.Project, environment)
		var problems diag.List
		for _, j := range chosen.journeys {
			_, mistakes := checker.Check(j.Journey)
			problems = append(problems, mistakes...)
		}
		if i == 0 || len(problems) < len(fewest) {
			if fewest = problems; environment != nil {
				checked.Against = environment.File
			}
		}
	}
	l.problems = append(l.problems, fewest...)
	return checked
}

// candidates are the environments of which the journeys must fit one. A single
// nil leaves names unchecked: there is no environment, or its mistakes come first.
func (l *linter) candidates(project config.Project) []*config.Environment {
	if l.Environment != "" {
		if !slices.Contains(project.EnvironmentNames(), l.Environment) {
			project = l.Project
		}
		return []*config.Environment{l.environment(project, l.Environment)}
	}
	all := l.allEnvironments(project)
	if usual, err := project.Environment(""); err == nil {
		return []*config.Environment{usual}
	}
	if len(all) == 0 || slices.Contains(all, nil) {
		return []*config.Environment{nil}
	}
	return all
}
