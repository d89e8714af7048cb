package config

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// Identity is a user of the site. One with no settings is an anonymous visitor.
type Identity struct {
	Name string   `yaml:"-" json:"name"`
	Pos  diag.Pos `json:"-"`
	// Cookies for base_url.
	Cookies map[string]string `yaml:"cookies" json:"cookies,omitempty"`
	// Headers sent to base_url's origin.
	Headers Headers `yaml:"headers" json:"headers,omitempty"`
	Storage `yaml:",inline"`
	// Steps that log this user in. They are never timed.
	Login []Sentence `yaml:"login" json:"login,omitempty"`
	// Whether a login may serve later trials too. Default: true.
	Reuse bool `yaml:"reuse" json:"reuse"`
}

func (i *Identity) setDefaults() { i.Reuse = true }

func (i *Identity) check(d *decoder, node *yaml.Node) {
	for _, name := range slices.Sorted(maps.Keys(i.Cookies)) {
		if !httpguts.ValidHeaderFieldName(name) {
			d.fail(at(node, "cookies", name), "%q is not a valid cookie name", name)
		}
	}
	i.Storage.check(d, node)
}

// Sentence is one step, as a feature file would have it but without its keyword.
type Sentence struct {
	Text string   `json:"text"`
	Pos  diag.Pos `json:"-"`
}

func (s *Sentence) decode(d *decoder, node *yaml.Node) {
	d.into(node, &s.Text)
	s.Pos, s.Text = d.pos(node), strings.TrimSpace(s.Text)
	if keyword, rest, _ := strings.Cut(s.Text, " "); slices.Contains([]string{"Given", "When", "Then", "And", "But"}, keyword) {
		s.Text = rest
	}
}

// Storage is what the browser holds for base_url's origin before a page loads.
type Storage struct {
	// Items of localStorage. A value that is not text is stored as JSON.
	Local map[string]Value `yaml:"storage" json:"storage,omitempty"`
	// Items of sessionStorage.
	Session map[string]Value `yaml:"session_storage" json:"session_storage,omitempty"`
}

func (s *Storage) check(d *decoder, node *yaml.Node) {
	for _, area := range []string{"local", "localStorage", "sessionStorage"} {
		if strings.HasPrefix(string(s.Local[area].JSON), "{") {
			d.fail(at(node, "storage", area), "this would store one item called %q", area).
				hint("list localStorage items directly under storage, and sessionStorage items under session_storage")
		}
	}
}

// Items is Storage with its references replaced.
type Items struct{ Local, Session map[string]string }

// Items replaces the references in the storage's values.
func (s Storage) Items(scope *vars.Scope) (Items, error) {
	local, err := expandValues(scope, s.Local)
	if err != nil {
		return Items{}, err
	}
	session, err := expandValues(scope, s.Session)
	return Items{local, session}, err
}

func expandValues(scope *vars.Scope, values map[string]Value) (map[string]string, error) {
	expanded := make(map[string]string, len(values))
	for key, value := range values {
		var err error
		if expanded[key], err = value.Expand(scope); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// Credentials is what a browser context needs to be an identity.
type Credentials struct {
	Cookies, Headers map[string]string
	Storage          Items
}

// Credentials replaces the identity's references, and adds its cookie and
// header values to the scope's vault.
func (i *Identity) Credentials(scope *vars.Scope) (c Credentials, err error) {
	if c.Cookies, err = scope.Map(i.Cookies); err != nil {
		return c, err
	}
	if c.Headers, err = i.Headers.Expand(scope); err != nil {
		return c, err
	}
	for _, values := range []map[string]string{c.Cookies, c.Headers} {
		for _, value := range values {
			// The trial's token is public, and judging must find it in the states.
			if scope.Trial() == "" || !strings.Contains(value, scope.Trial()) {
				scope.Vault().Add(value)
			}
		}
	}
	c.Storage, err = i.Items(scope)
	return c, err
}
