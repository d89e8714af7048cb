package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Deployment is what an arm runs against.
type Deployment struct {
	Arm evidence.Arm `yaml:"-" json:"-"`
	// Dir is the project's folder, where commands run and relative paths start.
	Dir string `yaml:"-" json:"-"`

	// The site's address.
	BaseURL string `yaml:"base_url" config:"trial"`
	// The application's version, as text or as a hook that reads it.
	Build *Build `yaml:"build" config:"trial"`
	// Starts the application before the run, and stops it afterwards.
	Serve *Serve `yaml:"serve" config:"run"`
	// Sent by the browser and by hooks, to base_url's origin only.
	Headers Headers `yaml:"headers" config:"trial" json:",omitempty"`
	// Scripts that supply the WebMCP API, run in every page before any other.
	Polyfill []Script `yaml:"polyfill" json:",omitempty"`
	// Scripts that register tools, run in every page before its own.
	Inject []Script `yaml:"inject" json:",omitempty"`
	// Hooks that bring the application to a known state before each trial.
	Reset []Action `yaml:"reset" config:"any" json:",omitempty"`
	// The sources of the application's own state.
	Oracles map[string]*Oracle `yaml:"oracles" config:"any" json:",omitempty"`

	pos diag.Pos // of base_url
}

// Script is a file that runs in every page.
type Script struct {
	// The file's path, from the project's folder.
	File    string          `yaml:"file" config:"short,required"`
	Pos     diag.Pos        `json:"-"`
	Content string          `yaml:"-" json:"-"`
	Digest  evidence.Digest `yaml:"-"` // of the file's bytes
}

func (s *Script) load(project Project) error {
	file := project.Path(s.File)
	data, err := readBytes(project.FS, file)
	if err != nil {
		return diag.At(s.Pos, "script %v", err).WithHint("a script is a file, and its path starts at the project's folder")
	}
	s.Digest = evidence.DigestOf(data)
	s.Content, err = DecodeText(file, data)
	return err
}

func (dep *Deployment) finish(d *decoder, node *yaml.Node, project Project) {
	dep.Dir, dep.pos = project.Path("."), d.pos(at(node, "base_url"))
	for name, oracle := range dep.Oracles {
		oracle.Name = name
	}
	if dep.BaseURL != "" && !hasReference(dep.BaseURL) {
		_, err := parseBase(dep.BaseURL)
		d.report(at(node, "base_url"), err)
	}
	for _, scripts := range [][]Script{dep.Polyfill, dep.Inject} {
		for i := range scripts {
			if scripts[i].File != "" && !hasReference(scripts[i].File) {
				d.report(node, scripts[i].load(project))
			}
		}
	}
}

func overlay[M ~map[string]V, V any](shared, own M) M {
	merged := M{}
	maps.Copy(merged, shared)
	maps.Copy(merged, own)
	return merged
}

func (e *Environment) merge(arm evidence.Arm, own *Deployment, node *yaml.Node) *Deployment {
	merged := e.Shared
	merged.Arm = arm
	if own.BaseURL != "" {
		merged.BaseURL, merged.pos = own.BaseURL, own.pos
	}
	merged.Build = cmp.Or(own.Build, merged.Build)
	merged.Serve = cmp.Or(own.Serve, merged.Serve)
	merged.Headers = overlay(merged.Headers, own.Headers)
	merged.Polyfill = slices.Concat(merged.Polyfill, own.Polyfill)
	merged.Inject = slices.Concat(merged.Inject, own.Inject)
	if own.Reset != nil {
		merged.Reset = own.Reset
	}
	for name, oracle := range own.Oracles {
		if shared := merged.Oracles[name]; shared != nil {
			given := at(node, "oracles", name)
			if !has(given, "key") {
				oracle.Key = shared.Key
			}
			if !has(given, "ignore") {
				oracle.Ignore = shared.Ignore
			}
			if !has(given, "watch") {
				oracle.Watch = shared.Watch
			}
		}
	}
	merged.Oracles = overlay(merged.Oracles, own.Oracles)
	return &merged
}

// checkArms makes sure that both arms can be judged by the same rules.
func (e *Environment) checkArms(d *decoder, root *yaml.Node) {
	before, after := e.Deployment(evidence.Before), e.Deployment(evidence.After)
	if (len(before.Reset) == 0) != (len(after.Reset) == 0) {
		d.fail(at(root, "arms"), "only one arm has a reset, so the arms would not start alike").hint("put reset at the top level, or give both arms one")
	}
	all := overlay(before.Oracles, after.Oracles)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		one, other := before.Oracles[name], after.Oracles[name]
		switch {
		case one == nil || other == nil:
			d.problems = append(d.problems, diag.At(all[name].Pos, "only one arm has oracle %q", name).WithHint("define it at the top level, or in both arms"))
		case !slices.Equal(one.Key, other.Key) || !slices.Equal(one.Ignore, other.Ignore) || one.Watch != other.Watch || (one.Page == nil) != (other.Page == nil):
			d.problems = append(d.problems, diag.At(cmp.Or(e.Arms.Before.Oracles[name], other).Pos, "the arms would judge oracle %q differently", name).
				WithHint("key, ignore and watch must agree, and a page oracle must be one in both arms"))
		}
	}
}

// Deployment returns the shared settings with an arm's own laid over them:
// headers and oracles by name, scripts after the shared ones, the rest whole.
func (e *Environment) Deployment(arm evidence.Arm) *Deployment { return e.merged[arm] }

// ArmsDiffer reports whether the arms run against different deployments.
func (e *Environment) ArmsDiffer() bool {
	return JSONDigest(e.Deployment(evidence.Before)) != JSONDigest(e.Deployment(evidence.After))
}

// JSONDigest digests what a value means: positions, comments and layout do not count.
func JSONDigest(value any) evidence.Digest {
	data, _ := json.Marshal(value) // our own types always encode
	return evidence.DigestOf(data)
}

// OracleNames lists the oracles in order. Both arms have the same names.
func (e *Environment) OracleNames() []string {
	return slices.Sorted(maps.Keys(e.Deployment(evidence.After).Oracles))
}

// Captures lists the names to which the reset gives a value.
func (dep *Deployment) Captures() []string { return captures(dep.Reset) }

func captures(actions []Action) []string {
	var names []string
	for _, action := range actions {
		names = append(names, slices.Sorted(maps.Keys(action.Capture))...)
	}
	return names
}
