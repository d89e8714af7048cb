package config

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/theory/jsonpath"
	"golang.org/x/net/http/httpguts"
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// Hook reaches the application outside the browser, in exactly one way.
type Hook struct {
	Pos diag.Pos `json:"-"`
	// A request to the application.
	HTTP *HTTP `yaml:"http" json:"http,omitempty"`
	// A query to its database.
	SQL *SQL `yaml:"sql" json:"sql,omitempty"`
	// A program and its arguments, run without a shell in the project's folder.
	Command Command `yaml:"command" json:"command,omitempty"`
	// How long the hook may take. Default: 30s.
	Timeout time.Duration `yaml:"timeout" json:"timeout,omitempty"`
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (h *Hook) ways() int { return count(h.HTTP != nil, h.SQL != nil, h.Command != nil) }

// HTTP is a hook's request.
type HTTP struct {
	// Default: GET, or POST when there is a body.
	Method string `yaml:"method" config:"literal" json:"method"`
	// Absolute, or relative to base_url.
	URL string `yaml:"url" config:"short,required" json:"url"`
	// Sent with this request, over the environment's headers.
	Headers Headers `yaml:"headers" json:"headers,omitempty"`
	// A JSON body.
	JSON JSON `yaml:"json" json:"json,omitempty"`
	// A URL-encoded body.
	Form map[string]string `yaml:"form" json:"form,omitempty"`
}

func (h *HTTP) check(d *decoder, node *yaml.Node) {
	if h.JSON != "" && h.Form != nil {
		d.fail(node, "a request has one body: json or form")
	}
	if method, rest, found := strings.Cut(h.URL, " "); found && slices.Contains(methods, strings.ToUpper(method)) {
		d.fail(at(node, "url"), "the method does not belong in the URL").hint("write http: {method: %s, url: %q}", method, rest)
	}
	switch {
	case h.Method != "":
		h.Method = d.method(at(node, "method"), h.Method)
	case h.JSON != "" || h.Form != nil:
		h.Method = http.MethodPost
	default:
		h.Method = http.MethodGet
	}
}

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PURGE", "QUERY"}

func (d *decoder) method(node *yaml.Node, name string) string {
	if !slices.Contains(methods, strings.ToUpper(name)) {
		d.fail(node, "unknown HTTP method %q", name).hint("%s", diag.Suggest(name, methods))
	}
	return strings.ToUpper(name)
}

// Headers maps canonical header names to values.
type Headers map[string]string

func (h *Headers) decode(d *decoder, node *yaml.Node) {
	*h = Headers{}
	defer func(key string) { d.key = key }(d.key)
	for _, e := range d.entries(node) {
		name, value := http.CanonicalHeaderKey(e.key.Value), ""
		d.key = e.key.Value
		d.into(e.value, &value)
		if _, repeated := (*h)[name]; repeated {
			d.fail(e.key, "header %s is set twice; letter case does not tell headers apart", name)
		}
		if !httpguts.ValidHeaderFieldName(name) {
			d.fail(e.key, "%q is not a valid header name", name)
		}
		(*h)[name] = value
	}
}

// Expand returns the headers with their references replaced.
func (h Headers) Expand(scope *vars.Scope) (map[string]string, error) {
	expanded, err := scope.Map(h)
	for name, value := range expanded {
		if expanded[name] = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(expanded[name]) {
			return nil, diag.New("the value of header %s holds a line break or another control character", name)
		}
	}
	return expanded, err
}

// SQL is a hook's query.
type SQL struct {
	// postgres://…, mysql://… or sqlite:PATH.
	DSN string `yaml:"dsn" config:"required" json:"dsn"`
	// References in it become bound parameters.
	Query string `yaml:"query" config:"required" json:"query"`
}

// Command is a program and its arguments.
type Command []string

func (c *Command) decode(d *decoder, node *yaml.Node) {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		d.wrongType(node, "a program and its arguments as a list").hint(`no shell is used: write [npm, start], or [sh, -c, "…"]`)
		return
	}
	d.into(node, (*[]string)(c))
}

// Action is a hook that changes state: part of a reset or a fixture.
type Action struct {
	Hook `yaml:",inline"`
	// Values for ${name}, each picked from the hook's JSON answer by a JSONPath.
	Capture map[string]*Path `yaml:"capture" json:"capture,omitempty"`
}

func (a *Action) check(d *decoder, node *yaml.Node) {
	if a.ways() != 1 {
		d.fail(node, "a hook needs exactly one of http, sql and command")
	}
	for _, name := range slices.Sorted(maps.Keys(a.Capture)) {
		d.checkName(at(node, "capture", name), name)
	}
}

func (d *decoder) checkName(node *yaml.Node, name string) {
	if !vars.ValidName(name) {
		d.fail(node, "%q cannot name a value", name).hint(`a name has no quotes, braces or colons, and is not "trial"`)
	}
}

// Path is a JSONPath (RFC 9535).
type Path struct {
	*jsonpath.Path
	// Text is the path as written.
	Text string
}

// ParsePath parses a JSONPath. Its errors are *diag.Error.
func ParsePath(text string) (*Path, error) {
	const longest = 2000 // the parser recurses
	if len(text) > longest {
		return nil, diag.New("a JSONPath may have at most %d characters", longest)
	}
	parsed, err := jsonpath.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, diag.New("%q is not a JSONPath: %s", diag.Clip(text, 80), strings.TrimPrefix(err.Error(), "jsonpath: ")).
			WithHint(`a path starts with $, as in "$.orders[*]" or "$['order-list'][0].id"`)
	}
	return &Path{parsed, text}, nil
}

func (p *Path) decode(d *decoder, node *yaml.Node) {
	mistakes := len(d.problems)
	d.within(literal, func() { d.into(node, &p.Text) })
	if len(d.problems) > mistakes {
		return
	}
	parsed, err := ParsePath(p.Text)
	if d.report(node, err); err == nil {
		*p = *parsed
	}
}

// Build names the version of the application: as text, or by a hook that reads it.
type Build struct {
	// The build's id, such as a commit hash.
	Text string `yaml:"text" config:"short" json:"text,omitempty"`
	Hook `yaml:",inline"`
	// Picks the id from a JSON answer. Without it, the whole answer is the id.
	Select *Path `yaml:"select" json:"select,omitempty"`
}

func (b *Build) check(d *decoder, node *yaml.Node) {
	if b.ways()+count(b.Text != "") != 1 || (b.Text != "" && b.Select != nil) {
		d.fail(node, "build needs text, or exactly one of http, sql and command")
	}
}

// Serve starts the application for the length of a run.
type Serve struct {
	Pos diag.Pos `json:"-"`
	// The program and its arguments, run without a shell.
	Command Command `yaml:"command" config:"required" json:"command"`
	// A URL that answers 2xx or 3xx once the application is ready. Default: any answer below 500 from base_url.
	Ready string `yaml:"ready" json:"ready,omitempty"`
	// The folder to run in. Default: the project's.
	Dir string `yaml:"dir" json:"dir,omitempty"`
	// Environment variables to add.
	Env map[string]string `yaml:"env" json:"env,omitempty"`
	// How long starting may take. Default: 60s.
	Timeout time.Duration `yaml:"timeout" json:"timeout"`
	// Use a server that is already listening, instead of refusing to start.
	Reuse bool `yaml:"reuse" json:"reuse,omitempty"`
}

func (s *Serve) setDefaults() { s.Timeout = time.Minute }
