package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/journey"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// open checks all that the user gave, and only then starts the stage.
func (p *prober) open(ctx context.Context) (err error) {
	visiting := p.Environment == nil
	if visiting {
		if p.Environment, err = p.visitorsEnvironment(); err != nil {
			return err
		}
		p.record.LintOnly = "no environment was named with --env, and calls need its authorization and reset"
	} else {
		p.record.LintOnly = whyNotCall(p.Environment)
	}
	for _, check := range []func() error{p.locate, p.chooseClient, p.chooseIdentity, p.loadFixtures, p.gatherInputs} {
		if err := check(); err != nil {
			return err
		}
	}
	p.planner.TokenFields = slices.Concat(p.Environment.Confirmations.TokenFields, config.DefaultConfirmations().TokenFields)
	if p.stage, err = Open(ctx, p.Setting, []string{p.Client}, p.uses); err != nil {
		return err
	}
	p.stage.Shared.Logins = Logins(p.logins)
	if visiting {
		p.stage.Record.Environment.Name, p.stage.Record.Environment.Authorization = "", evidence.Authorization{}
		if p.stage.Shared.Guard, err = fetch.New(fetch.Options{Sites: []string{p.URL}}).Proxy(ctx); err != nil {
			p.stage.Close()
		}
	}
	return err
}

// visitorsEnvironment lets a page be opened, as anyone may open it.
func (p *prober) visitorsEnvironment() (*config.Environment, error) {
	if p.Identity != "" || len(p.Fixtures)+len(p.Inputs) > 0 {
		return nil, diag.New("--as, --fixture and --input need an environment").WithHint("name one with --env")
	}
	address, err := url.Parse(p.URL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, diag.New("the URL is not an http or https address").WithHint("write it as https://shop.example.com/, or give a path and --env")
	}
	base, _ := json.Marshal((&url.URL{Scheme: address.Scheme, User: address.User, Host: address.Host}).String())
	return config.Project{FS: config.Disk}.ParseEnvironment("the URL", fmt.Sprintf("base_url: %s\nauthorization: {by: nobody}\ntimeout: 30s", base))
}

func whyNotCall(environment *config.Environment) string {
	deployment := environment.Deployment(evidence.After)
	switch {
	case len(deployment.Reset) == 0:
		return fmt.Sprintf("environment %q has no reset to undo a call", environment.Name)
	case !slices.ContainsFunc(environment.OracleNames(), func(name string) bool { return deployment.Oracles[name].Watch }):
		return fmt.Sprintf("environment %q has no watched oracle to show what a call did", environment.Name)
	}
	return ""
}

// locate refuses a URL outside the environment's origin. Trials open it without
// its origin, which may have ${trial} in it.
func (p *prober) locate() error {
	vault := secret.New()
	if err := config.Require(vault, p.Environment.Uses); err != nil {
		return err
	}
	scope := config.RunScope(vault)
	site, err := p.Environment.Deployment(evidence.After).Site(scope)
	if err != nil {
		return diag.At(diag.Pos{File: p.Environment.File}, "%s", vault.Redact(err.Error()))
	}
	address, err := site.URL(scope, strings.ReplaceAll(p.URL, "${", "$${"))
	if err != nil {
		return err
	}
	if config.Origin(address) != site.Origin {
		return diag.New("the URL is not on %s, the origin that environment %q authorizes", vault.Redact(site.Origin), p.Environment.Name).
			WithHint("give an address there or a path such as /, or leave out --env to only lint")
	}
	address.User = nil
	p.record.URL, p.page = address.String(), p.URL
	if given, err := url.Parse(p.URL); err == nil && given.Host != "" {
		given.Scheme, given.User, given.Host = "", nil, ""
		// The dot keeps a path that starts with two slashes from naming a host.
		p.page = "/./" + strings.TrimPrefix(given.String(), "/")
	}
	return nil
}

func (p *prober) chooseClient() error {
	if i := slices.IndexFunc(p.Environment.Clients, func(c config.Client) bool { return c.WebMCP }); p.Client == "" {
		p.Client = p.Environment.Clients[max(i, 0)].Name
	}
	_, err := p.Environment.Client(p.Client)
	return err
}

func (p *prober) chooseIdentity() error {
	environment := p.Environment
	name := cmp.Or(p.Identity, environment.Probe.Identity)
	if name == "" {
		return nil
	}
	if environment.Identities[name] == nil {
		return diag.At(diag.Pos{File: environment.File}, "there is no identity %q", name).
			WithHint("%s", diag.Suggest(name, slices.Sorted(maps.Keys(environment.Identities))))
	}
	vocabulary, err := journey.NewVocabulary(p.Steps)
	if err != nil {
		return err
	}
	checker, problems := journey.NewChecker(vocabulary, environment.Project, environment)
	p.record.Identity, p.logins = name, checker.Logins
	return problems.Err()
}

func (p *prober) loadFixtures() error {
	names := p.Fixtures
	if names == nil {
		names = p.Environment.Probe.Fixtures
	}
	p.fixtures = map[string]*config.Fixture{}
	for _, name := range names {
		fixture, err := p.Environment.Project.Fixture(name)
		if err != nil {
			return err
		}
		// With no reset, nothing would undo a fixture either.
		if p.record.LintOnly == "" {
			p.fixtures[name], p.uses, p.record.Fixtures = fixture, append(p.uses, fixture.Uses...), append(p.record.Fixtures, name)
		}
	}
	return nil
}

func (p *prober) gatherInputs() error {
	p.inputs = map[string]string{}
	for tool, template := range p.Environment.Probe.Inputs {
		p.inputs[tool] = string(template)
	}
	for tool, template := range p.Inputs {
		if err := vars.CheckJSON(template); err != nil {
			return diag.New("--input for tool %q: %v", tool, err)
		}
		refs, _ := vars.References(template) // CheckJSON has parsed it
		for _, ref := range refs {
			p.uses = append(p.uses, config.Use{Ref: ref})
		}
		p.inputs[tool] = template
	}
	return nil
}
