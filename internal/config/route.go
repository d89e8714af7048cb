package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// Route is a named pattern of requests: [METHOD] [ORIGIN]/PATH[?QUERY].
type Route struct {
	Name string   `json:"name"`
	Pos  diag.Pos `json:"-"`
	// Pattern is the route as written.
	Pattern string `json:"pattern"`

	method string // empty: any but OPTIONS, which would count preflights
	origin string // empty: any
	path   *regexp.Regexp
	query  map[string][]*regexp.Regexp
}

const routeHint = "write a route as POST /api/orders, GET /items/{id} or /search?q=*"

// ParseRoute parses a pattern. In the path, * and {id} and :id match within one
// segment, and ** matches across segments. Its errors are *diag.Error.
func ParseRoute(pattern string) (*Route, error) {
	route := &Route{Pattern: pattern, query: map[string][]*regexp.Regexp{}}
	words := strings.Fields(pattern)
	if len(words) == 2 && !strings.Contains(words[0], "/") {
		route.method, words = strings.ToUpper(words[0]), words[1:]
		if !slices.Contains(methods, route.method) {
			return nil, diag.New("unknown HTTP method %q", route.method).WithHint("%s", diag.Suggest(route.method, methods))
		}
	}
	invalid := diag.New("%q is not a route", diag.Clip(pattern, 80)).WithHint(routeHint)
	if len(words) != 1 || strings.Contains(pattern, "#") {
		return nil, invalid
	}
	path, query, _ := strings.Cut(words[0], "?")
	if scheme, rest, absolute := strings.Cut(path, "://"); absolute {
		host, tail, _ := strings.Cut(rest, "/")
		address, err := parseHTTP(scheme + "://" + host)
		if err != nil || strings.Contains(host, "*") {
			return nil, invalid
		}
		route.origin, path = Origin(address), "/"+tail
	}
	values, err := url.ParseQuery(query)
	if err != nil || (!strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "**")) {
		return nil, invalid
	}
	if route.path, err = regexp.Compile("(?s)^" + pathExpression(path) + "/?$"); err != nil {
		return nil, invalid
	}
	for name, wanted := range values {
		for _, value := range wanted {
			if value == "" {
				value = "*"
			}
			expression, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(value), `\*`, ".*") + "$")
			if err != nil {
				return nil, invalid
			}
			route.query[name] = append(route.query[name], expression)
		}
	}
	return route, nil
}

func pathExpression(path string) string {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range segments {
		if segment == "*" || (len(segment) > 1 && segment[0] == ':') {
			segments[i] = "[^/]+"
			continue
		}
		var out strings.Builder
		for {
			before, rest, _ := strings.Cut(segment, "{")
			_, after, closed := strings.Cut(rest, "}")
			if !closed {
				break
			}
			out.WriteString(regexp.QuoteMeta(unescapeSegment(before)) + "[^/]+")
			segment = after
		}
		out.WriteString(regexp.QuoteMeta(unescapeSegment(segment)))
		segments[i] = strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*").Replace(out.String())
	}
	return strings.ReplaceAll(strings.Join(segments, "/")+"/", "/.*/", "(?:/.*)?/") + "?"
}

// unescapeSegment leaves an escaped slash escaped: it does not end a segment.
func unescapeSegment(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		return strings.ReplaceAll(plain, "/", "%2F")
	}
	return segment
}

// Match reports whether a request belongs to the route. A final slash, the
// order of query parameters and further parameters do not matter.
func (r *Route) Match(method, address string) bool {
	if method = strings.ToUpper(method); method != r.method && (r.method != "" || method == "OPTIONS") {
		return false
	}
	// Browsers send a stray % as it is, so the path is not left to url.Parse.
	address, _, _ = strings.Cut(address, "#")
	path, rawQuery, _ := strings.Cut(address, "?")
	origin := ""
	if scheme, rest, absolute := strings.Cut(path, "://"); absolute && !strings.Contains(scheme, "/") {
		host, tail, _ := strings.Cut(rest, "/")
		origin, path = Origin(&url.URL{Scheme: scheme, Host: host}), "/"+tail
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = unescapeSegment(segment)
	}
	if (r.origin != "" && r.origin != origin) || !r.path.MatchString(strings.Join(segments, "/")) {
		return false
	}
	query, _ := url.ParseQuery(rawQuery) // the well-formed parameters are still returned
	for name, wanted := range r.query {
		for _, expression := range wanted {
			if !slices.ContainsFunc(query[name], expression.MatchString) {
				return false
			}
		}
	}
	return true
}

func (r *Route) decode(d *decoder, node *yaml.Node) {
	mistakes := len(d.problems)
	if d.into(node, &r.Pattern); len(d.problems) > mistakes {
		return
	}
	route, err := ParseRoute(r.Pattern)
	if d.report(node, err); err == nil {
		*r = *route
		r.Pos = d.pos(node)
	}
}
