package config

import (
	"maps"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

var arms = []evidence.Arm{evidence.Before, evidence.After}

// RunScope returns the scope for what happens outside any trial, such as
// reading the build. In it, ${trial} is "trial".
func RunScope(vault *secret.Vault) *vars.Scope { return vars.NewScope(vault, "trial") }

// Resolve prepares the environment for a run, and is called once. It reports
// every environment variable and secret that is missing here or in more (the
// uses of fixtures and steps), puts the secrets into vault, and replaces the
// references in authorization, origins and clients.
func (e *Environment) Resolve(vault *secret.Vault, more ...Use) error {
	if err := Require(vault, slices.Concat(e.Uses, more)); err != nil {
		return err
	}
	var problems diag.List
	file, scope := diag.Pos{File: e.File}, RunScope(vault)
	note := func(pos diag.Pos, err error) { problems = append(problems, diag.Placed(pos, err)...) }
	replace := func(text *string, expand func(string) (string, error)) {
		var err error
		*text, err = expand(*text)
		note(file, err)
	}
	replace(&e.Authorization.Note, scope.Text)
	if replace(&e.Authorization.By, scope.Text); e.Authorization.By == "" {
		note(file, diag.New("authorization.by is empty once its variables are replaced"))
	}
	for i := range e.Origins {
		replace(&e.Origins[i], scope.URL)
		replace(&e.Origins[i], parseOrigin)
	}
	for i := range e.Clients {
		client := &e.Clients[i]
		remote := client.Endpoint != ""
		replace(&client.Binary, scope.Text)
		replace(&client.UserAgent, scope.Text)
		if replace(&client.Endpoint, scope.URL); remote && client.Endpoint == "" {
			note(client.Pos, diag.New("the endpoint of client %q is empty once its variables are replaced", client.Name))
		}
		for j := range client.Flags {
			replace(&client.Flags[j], scope.Text)
		}
	}
	for _, arm := range arms {
		_, err := e.Deployment(arm).Site(scope)
		note(e.Deployment(arm).pos, err)
	}
	return slices.CompactFunc(problems, func(a, b *diag.Error) bool { return *a == *b }).Err()
}

// Evidence describes a resolved environment for a bundle, given each arm's build.
func (e *Environment) Evidence(vault *secret.Vault, builds map[evidence.Arm]string) (evidence.Environment, error) {
	after := e.Deployment(evidence.After)
	record := evidence.Environment{
		Name:          e.Name,
		Build:         builds[evidence.After],
		Authorization: evidence.Authorization(e.Authorization),
		Isolation:     e.Isolation,
		Origins:       e.Origins,
		HasReset:      len(after.Reset) > 0,
	}
	for _, name := range e.OracleNames() {
		record.Oracles = append(record.Oracles, after.Oracles[name].Evidence())
	}
	for i, arm := range arms {
		own, other := e.Deployment(arm), e.Deployment(arms[1-i])
		site, err := own.Site(RunScope(vault))
		if err != nil {
			return record, err
		}
		site.BaseURL.User = nil
		deployment := evidence.Deployment{Arm: arm, BaseURL: site.BaseURL.String(), Build: builds[arm]}
		for _, name := range slices.Sorted(maps.Keys(own.Headers)) {
			if value, sent := other.Headers[name]; !sent || value != own.Headers[name] {
				deployment.Headers = append(deployment.Headers, name)
			}
		}
		for i, script := range slices.Concat(own.Polyfill, own.Inject) {
			deployment.Injected = append(deployment.Injected, evidence.Script{File: script.File, Digest: script.Digest, Polyfill: i < len(own.Polyfill)})
		}
		record.Deployments = append(record.Deployments, deployment)
		if arm == evidence.After {
			record.BaseURL = deployment.BaseURL
		}
	}
	return record, nil
}
