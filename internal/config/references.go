package config

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// reach says which references a value may hold, which depends on when it is
// expanded. A field without a reach of its own has that of its parent.
type reach string

const (
	verbatim reach = ""        // ${ means nothing here
	literal  reach = "literal" // never expanded, so a reference is a mistake
	perRun   reach = "run"     // ${env:…} and ${secret:…}
	perTrial reach = "trial"   // ${trial} too
	anyValue reach = "any"     // ${name} too
)

// Use is a reference and the place where it stands.
type Use struct {
	vars.Ref
	Pos diag.Pos
}

func (d *decoder) reachOf(f field) reach {
	if f.is("verbatim") {
		return verbatim
	}
	for _, r := range []reach{literal, perRun, perTrial, anyValue} {
		if f.is(string(r)) {
			return r
		}
	}
	return d.reach
}

func (d *decoder) within(r reach, decode func()) {
	outer := d.reach
	if outer != verbatim {
		d.reach = r
	}
	decode()
	d.reach = outer
}

func hasReference(text string) bool { return strings.Contains(text, "${") }

func (d *decoder) noteReferences(node *yaml.Node) {
	if d.reach == verbatim || !hasReference(node.Value) {
		return
	}
	if d.reach == literal {
		d.fail(node, "%q cannot hold ${…}: it is never replaced there", d.key)
		return
	}
	refs, err := vars.References(node.Value)
	d.report(node, err)
	for _, ref := range refs {
		if (ref.Kind == vars.Named && d.reach != anyValue) || (ref.Kind == vars.Trial && d.reach == perRun) {
			problem := d.fail(node, "%s has no value when %q is read", ref, d.key)
			if ref.Kind == vars.Named {
				problem.hint("for an environment variable, write ${env:%s} or ${secret:%s}", ref.Name, ref.Name)
			}
			continue
		}
		d.uses = append(d.uses, Use{ref, d.pos(node)})
	}
}

// Require reports, as a diag.List, each environment variable and secret in uses
// that is not set. The secrets that are set go into vault.
func Require(vault *secret.Vault, uses []Use) error {
	var missing diag.List
	scope, seen := vars.NewScope(vault, ""), map[vars.Ref]bool{}
	for _, use := range uses {
		if use.Kind != vars.Named && !seen[use.Ref] {
			seen[use.Ref] = true
			if _, err := scope.Value(use.Ref); err != nil {
				missing = append(missing, diag.Placed(use.Pos, err)...)
			}
		}
	}
	return missing.Err()
}
