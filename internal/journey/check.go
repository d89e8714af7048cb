package journey

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/vars"
	"github.com/journeyproof/journeyproof/steps"
)

// Checker matches journeys' steps, and checks what they name against a project
// and an environment.
type Checker struct {
	// Logins are the matched login steps of each identity that has some.
	Logins map[string][]Step

	vocabulary  *Vocabulary
	project     config.Project
	environment *config.Environment
	projects    map[string]config.Project // by a feature file's folder
	fixtures    map[string]loadedFixture  // by project and name
}

type loadedFixture struct {
	fixture *config.Fixture
	err     error
}

// NewChecker returns a checker, and the mistakes in the environment's login
// steps. With no environment, whatever it would define is taken on trust.
func NewChecker(vocabulary *Vocabulary, project config.Project, environment *config.Environment) (*Checker, diag.List) {
	c := &Checker{
		Logins: map[string][]Step{}, vocabulary: vocabulary, project: project, environment: environment,
		projects: map[string]config.Project{}, fixtures: map[string]loadedFixture{},
	}
	if environment == nil {
		return c, nil
	}
	var problems diag.List
	for name, identity := range environment.Identities {
		for _, sentence := range identity.Login {
			step := Step{PlannedStep: evidence.PlannedStep{Keyword: "*", Text: sentence.Text, Line: sentence.Pos.Line}, Pos: sentence.Pos}
			if problem := c.matchLogin(&step); problem != nil {
				problems = append(problems, problem)
				continue
			}
			problems = append(problems, c.checkArguments(&step, environment.Project, nil)...)
			c.Logins[name] = append(c.Logins[name], step)
		}
		problems = append(problems, checkCalls(c.Logins[name], evidence.After, false)...)
	}
	return c, problems
}

func (c *Checker) matchLogin(step *Step) *diag.Error {
	if problem := c.vocabulary.match(step); problem != nil {
		return problem
	}
	if step.Arm != "" {
		return diag.At(step.Pos, "a login step cannot start with %q", step.Arm+":").WithHint("both arms log in alike")
	}
	namesState := slices.ContainsFunc(step.Args.Values, func(v pattern.Value) bool {
		return slices.Contains([]pattern.Type{pattern.Identity, pattern.Fixture, pattern.Oracle, pattern.Route}, v.Type)
	})
	if namesState || step.Def.Has(steps.StatesGoal|steps.DrivesAgent) || step.Kind == evidence.Event && !step.Def.Has(steps.Answers) {
		return diag.At(step.Pos, "this step cannot be part of a login: %s", diag.Clip(step.Text, maxQuoted)).
			WithHint("a login opens pages, acts on them and checks what they show; move the rest into the journey")
	}
	return nil
}

// Check returns the journey with its steps matched and its fixtures loaded.
// It can be run only if there are no problems.
func (c *Checker) Check(written *Journey) (*Journey, diag.List) {
	journey := *written
	journey.Steps, journey.Fixtures = slices.Clone(written.Steps), map[string]*config.Fixture{}
	project, matched := c.projectOf(journey.Pos.File), true
	var problems diag.List
	for i := range journey.Steps {
		step := &journey.Steps[i]
		if problem := c.vocabulary.match(step); problem != nil {
			problems, matched = append(problems, problem), false
			continue
		}
		problems = append(problems, c.checkArguments(step, project, journey.Fixtures)...)
	}
	// These would only echo a step that did not match, or a fixture that did not load.
	if matched {
		if len(problems) == 0 && c.environment != nil {
			problems = c.checkVariables(&journey)
		}
		problems = append(problems, journey.checkShape()...)
	}
	return &journey, problems
}

// projectOf finds the fixtures that go with a feature file, wherever it was run from.
func (c *Checker) projectOf(file string) config.Project {
	folder := path.Dir(file)
	if project, ok := c.projects[folder]; ok {
		return project
	}
	candidates := []config.Project{c.project}
	if dir, ok := Above(folder); ok {
		candidates = []config.Project{{FS: c.project.FS, Dir: dir}, c.project}
	}
	if c.environment != nil {
		candidates = append(candidates, c.environment.Project)
	}
	c.projects[folder] = candidates[max(0, slices.IndexFunc(candidates, func(p config.Project) bool {
		_, err := fs.Stat(p.FS, p.Path("fixtures"))
		return err == nil
	}))]
	return c.projects[folder]
}

func (c *Checker) checkArguments(step *Step, project config.Project, fixtures map[string]*config.Fixture) diag.List {
	var problems diag.List
	for _, template := range templates(&step.Args) {
		refs, err := vars.References(*template.text)
		for _, ref := range refs {
			step.Uses = append(step.Uses, config.Use{Ref: ref, Pos: step.Pos})
		}
		if err == nil {
			err = checkSyntax(step, template)
		}
		problems = append(problems, diag.Placed(step.Pos, err)...)
	}
	for i, value := range step.Args.Values {
		var err error
		switch {
		case !value.Given:
		case value.Type == pattern.Fixture:
			fixtures[value.Text], err = c.fixture(project, value.Text)
		case value.Type == pattern.File:
			step.Args.Values = slices.Clone(step.Args.Values)
			step.Args.Values[i].Text, err = findFile(project, value.Text)
		case value.Type == pattern.NewVar && !vars.ValidName(value.Text):
			err = diag.New("%q cannot name a variable", value.Text).WithHint(`write a plain name such as "total", and use it as ${total}`)
		case c.environment != nil:
			err = c.checkName(step, value)
		}
		problems = append(problems, diag.Placed(step.Pos, err)...)
	}
	return problems
}

func checkSyntax(step *Step, template template) error {
	text := *template.text
	switch template.kind {
	case pattern.JSON:
		err := vars.CheckJSON(text)
		switch {
		case err != nil && strings.ContainsAny(text, "“”„'"):
			return diag.All(err)[0].WithHint(`JSON takes straight double quotes: {"quantity": 1}`)
		case err != nil:
			problem := diag.All(err)[0]
			return problem.WithHint("%s", cmp.Or(problem.Hint, `write it like {"product": "Blue kettle", "quantity": 1}`))
		case step.Def.Has(steps.CallsTool) && !strings.HasPrefix(strings.TrimSpace(text), "{"):
			return diag.New("a tool's input must be a JSON object").WithHint(`write it like {"quantity": 1}`)
		}
	case pattern.JSONPath:
		sample, err := vars.SampleJSONPath(text)
		if err == nil {
			_, err = config.ParsePath(sample)
		}
		return err
	case pattern.String:
		// Every text includes the empty one.
		if text == "" && template.text != &step.Args.DocString && step.Def.Has(steps.SeeksText) {
			return diag.New("the text to look for is empty, so this step tests nothing").WithHint("put it between the quotes")
		}
	}
	return nil
}

func (c *Checker) fixture(project config.Project, name string) (*config.Fixture, error) {
	key := project.Dir + "\x00" + name
	loaded, ok := c.fixtures[key]
	if !ok {
		loaded.fixture, loaded.err = project.Fixture(name)
		c.fixtures[key] = loaded
	}
	return loaded.fixture, loaded.err
}

// findFile returns the path of a file in the project's folder or its fixtures/.
func findFile(project config.Project, name string) (string, error) {
	var known []string
	for _, file := range []string{project.Path(name), project.Path(path.Join("fixtures", name))} {
		if info, err := fs.Stat(project.FS, file); err == nil && !info.IsDir() {
			return file, nil
		}
		entries, _ := fs.ReadDir(project.FS, path.Dir(file)) // only for the hint
		for _, entry := range entries {
			known = append(known, entry.Name())
		}
	}
	problem := diag.New("there is no file %q", name)
	if meant, ok := diag.Closest(path.Base(name), known); ok {
		return name, problem.WithHint("did you mean %q?", path.Join(path.Dir(name), meant))
	}
	return name, problem.WithHint("its path starts at the project's folder or at fixtures/")
}

func (c *Checker) checkName(step *Step, value pattern.Value) error {
	oracles := c.environment.Deployment(evidence.After).Oracles
	var known []string
	switch value.Type {
	case pattern.Oracle:
		if oracle := oracles[value.Text]; oracle != nil && len(oracle.Key) == 0 && step.Def.Has(steps.NeedsKey) {
			return diag.New("oracle %q has no key, so a changed record cannot be told from a new one", value.Text).
				WithHint("add one, such as key: id, at %s", oracle.Pos)
		}
		known = slices.Collect(maps.Keys(oracles))
	case pattern.Identity:
		known = slices.Collect(maps.Keys(c.environment.Identities))
	case pattern.Route:
		known = slices.Collect(maps.Keys(c.environment.Routes))
	default:
		return nil
	}
	if slices.Contains(known, value.Text) {
		return nil
	}
	return diag.New("there is no %s %q in %s", value.Type, diag.Clip(value.Text, maxQuoted), c.environment.File).
		WithHint("%s", diag.Suggest(value.Text, known))
}

// Sorted orders problems by position and drops repeats: a mistake in a
// Background or an outline is met once for each journey.
func Sorted(problems diag.List) diag.List {
	slices.SortStableFunc(problems, func(a, b *diag.Error) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(problems, func(a, b *diag.Error) bool { return a.Pos == b.Pos && a.Message == b.Message })
}
