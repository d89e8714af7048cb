package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Environment says where the site is and how to reach its state. Its texts keep
// their ${…}, except for those that Resolve replaces.
type Environment struct {
	Name string `yaml:"-"`
	File string `yaml:"-"`
	// Project is where its relative paths start: the folder above environments/,
	// or else the file's own.
	Project Project `yaml:"-" json:"-"`
	// Uses lists every reference in the file.
	Uses []Use `yaml:"-" json:"-"`

	// Shared is what the file gives both arms. Use Deployment for an arm's whole view.
	Shared Deployment `yaml:",inline"`
	// Who allows these journeys on this site.
	Authorization Authorization `yaml:"authorization" config:"required,run"`
	// The other origins that pages may reach. A host may start with "*.".
	Origins []string `yaml:"origins" config:"run"`
	// With per-trial, trials run in parallel, kept apart by ${trial}. Default: shared.
	Isolation evidence.Isolation `yaml:"isolation"`
	// The users that `I am "NAME"` can become.
	Identities map[string]*Identity `yaml:"identities" config:"any"`
	// Named requests, each [METHOD] /PATH[?QUERY], for faults and counts.
	Routes map[string]*Route `yaml:"routes"`
	// The clients to run in: built-in names, or definitions. Default: chromium.
	Clients []Client `yaml:"clients" config:"run"`
	// What differs between the arms.
	Arms Arms `yaml:"arms"`
	// What `journeyproof probe` signs in as, loads and sends.
	Probe Probe `yaml:"probe"`
	// How long each step may wait. Default: 5s.
	Timeout time.Duration `yaml:"timeout"`
	// Extra quiet time before state is judged, for sites that write late. Default: 0s.
	Settle time.Duration `yaml:"settle"`
	// How the site asks the user to confirm.
	Confirmations Confirmations `yaml:"confirmations"`
	// Who acts in "an agent pursues the goal".
	Agent *Agent `yaml:"agent" config:"run" json:"-"`

	merged map[evidence.Arm]*Deployment
}

// Authorization names who allows the journeys.
type Authorization struct {
	// A person or team that answers for the site.
	By string `yaml:"by" config:"short,required"`
	// Anything else worth recording, such as a ticket.
	Note string `yaml:"note"`
}

// Arms holds what each arm has instead of, or beside, the shared settings.
type Arms struct {
	// The arm that uses the human interface.
	Before Deployment `yaml:"before"`
	// The arm that uses tools.
	After Deployment `yaml:"after"`
}

// Confirmations holds the words by which a confirmation is recognised. A list
// that the file gives replaces the default.
type Confirmations struct {
	// Names of the buttons that approve, best first.
	Approve []string `yaml:"approve"`
	// Names of the buttons that decline, best first.
	Decline []string `yaml:"decline"`
	// Fields of a tool's answer that carry a token to confirm with.
	TokenFields []string `yaml:"token_fields"`
}

// DefaultConfirmations returns the words used where an environment gives none.
func DefaultConfirmations() Confirmations {
	return Confirmations{
		Approve:     []string{"Confirm", "Approve", "Yes", "OK", "Accept", "Allow", "Continue", "Proceed", "Submit"},
		Decline:     []string{"Cancel", "Decline", "No", "Reject", "Deny", "Dismiss", "Close"},
		TokenFields: []string{"confirmation_token", "confirmationToken", "confirm_token", "confirmToken"},
	}
}

func (e *Environment) setDefaults() {
	chromium, _ := BuiltInClient(Chromium)
	e.Clients = []Client{chromium}
	e.Isolation = evidence.IsolationShared
	e.Timeout = 5 * time.Second
	e.Confirmations = DefaultConfirmations()
}

// Environment loads environments/NAME.yaml, or the file itself when given a
// path. It needs no secret or environment variable: see Resolve. An empty name
// means the project's only environment, or else the one called local.
func (p Project) Environment(nameOrFile string) (*Environment, error) {
	file := filepath.ToSlash(nameOrFile)
	if names := p.EnvironmentNames; file == "" {
		if file = "local"; len(names()) == 1 {
			file = names()[0]
		}
	}
	if !isYAML(file) && !filepath.IsAbs(file) {
		var err error
		if file, err = p.find("environment", file); err != nil {
			return nil, err
		}
	} else if folder := path.Dir(file); !strings.HasPrefix(path.Clean(file), p.Path("environments")+"/") {
		if p.Dir = folder; path.Base(folder) == "environments" {
			p.Dir = path.Dir(folder)
		}
	}
	text, err := ReadText(p.FS, file)
	if err != nil {
		return nil, err
	}
	return p.ParseEnvironment(file, text)
}

// ParseEnvironment is Environment for text already in hand; file is its name.
func (p Project) ParseEnvironment(file, text string) (*Environment, error) {
	e := &Environment{Name: withoutExtension(path.Base(file)), File: file, Project: p}
	d := &decoder{file: file, reach: literal}
	if root := d.document(text, e); root != nil && root.Kind == yaml.MappingNode {
		e.finish(d, root)
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	e.Uses = d.uses
	return e, nil
}

// finish runs even after mistakes, so that one pass reports them all.
func (e *Environment) finish(d *decoder, root *yaml.Node) {
	decoded := len(d.problems) == 0
	for name, identity := range e.Identities {
		identity.Name = name
	}
	for name, route := range e.Routes {
		route.Name = name
	}
	modes := []string{string(evidence.IsolationShared), string(evidence.IsolationPerTrial)}
	if mode := string(e.Isolation); mode != modes[0] && mode != modes[1] {
		d.fail(at(root, "isolation"), "unknown isolation %q", mode).hint("%s", diag.Suggest(mode, modes))
	}
	if decoded && e.Timeout == 0 {
		d.fail(at(root, "timeout"), "timeout must be more than 0")
	}
	for i, origin := range e.Origins {
		if origin != "" && !hasReference(origin) {
			var err error
			e.Origins[i], err = parseOrigin(origin)
			d.report(itemsOf(at(root, "origins"))[i], err)
		}
	}
	if len(e.Clients) == 0 {
		d.fail(at(root, "clients"), "clients is empty").hint("leave it out to run in chromium")
	}
	listed := map[string]bool{}
	for _, client := range e.Clients {
		if decoded && listed[client.Name] {
			d.problems = append(d.problems, diag.At(client.Pos, "client %q is listed twice", client.Name))
		}
		listed[client.Name] = true
	}
	e.Shared.finish(d, root, e.Project)
	e.Arms.Before.finish(d, at(root, "arms", "before"), e.Project)
	e.Arms.After.finish(d, at(root, "arms", "after"), e.Project)
	e.merged = map[evidence.Arm]*Deployment{
		evidence.Before: e.merge(evidence.Before, &e.Arms.Before, at(root, "arms", "before")),
		evidence.After:  e.merge(evidence.After, &e.Arms.After, at(root, "arms", "after")),
	}
	explained := slices.ContainsFunc(d.problems, func(problem *diag.Error) bool { return strings.Contains(problem.Error(), `"base_url"`) })
	if !explained && (e.merged[evidence.Before].BaseURL == "" || e.merged[evidence.After].BaseURL == "") {
		d.fail(at(root, "base_url"), `"base_url" is required`).hint("write base_url: http://127.0.0.1:8080 at the top level, or give both arms one")
	}
	if decoded {
		e.checkArms(d, root)
	}
}
