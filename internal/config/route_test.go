package config

import (
	"strings"
	"testing"
)

func TestRouteMatch(t *testing.T) {
	for pattern, requests := range map[string]map[string]bool{
		"post /api/orders": {"POST /api/orders": true, "POST /api/orders/?a=1#b": true, "GET /api/orders": false, "POST /api/orders/1": false, "POST /v2/api/orders": false},
		"/":                {"GET /": true, "GET ": true, "GET /a": false, "OPTIONS /": false},
		"/o/{id}/pay":      {"PUT /o/7/pay": true, "PUT /o/a%2Fb/pay": true, "PUT /o/100%/pay": true, "PUT /o//pay": false, "PUT /o/7/8/pay": false},
		"/o/:id":           {"GET /o/7": true, "GET /o/": false},
		"/o/*":             {"GET /o/7": true, "GET /o": false, "GET /o/7/8": false},
		"/f/*.json":        {"GET /f/a.json": true, "GET /f/axjson": false},
		"/api/**":          {"GET /api": true, "GET /api/a/b": true, "GET /apix": false},
		"**/cart":          {"GET /a/b/cart": true, "GET /cart": true, "GET /xcart": false},
		"/café/v1:batch":   {"GET /caf%C3%A9/v1:batch": true, "GET /caf%C3%A9/v1:other": false},
		"/s?q=blue*&page":  {"GET /s?page=2&x=1&q=blue+kettle": true, "GET /s?q=blue": false, "GET /s?q=red&page=1": false},

		"GET http://SITE.test:80/a": {"GET /a": true},
		"GET https://site.test/a":   {"GET /a": false},
	} {
		route := must(ParseRoute(pattern))
		for request, want := range requests {
			if method, path, _ := strings.Cut(request, " "); route.Match(method, "http://site.test"+path) != want {
				t.Errorf("%s matching %s is not %v", pattern, request, want)
			}
		}
	}
}

func FuzzRoute(f *testing.F) {
	f.Add("POST http://a/b/{c}/:d/**/e*?f=*", "http://a/b/1/2/e?f=%zz")
	f.Fuzz(func(t *testing.T, pattern, address string) {
		route, err := ParseRoute(pattern)
		if err != nil {
			return
		}
		route.Match("GET", address)
		if pattern[0] == '/' && strings.TrimSpace(pattern) == pattern && !strings.ContainsAny(pattern, "%:{?") && !route.Match("GET", "http://h"+pattern) {
			t.Errorf("%q does not match itself", pattern)
		}
	})
}
