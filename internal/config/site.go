package config

import (
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// Site is a deployment's address and headers, with one trial's values in them.
type Site struct {
	BaseURL *url.URL
	// Origin is BaseURL's, and the only one that Headers may be sent to.
	Origin  string
	Headers map[string]string
}

// Site replaces the references in base_url and headers.
func (dep *Deployment) Site(scope *vars.Scope) (*Site, error) {
	address, err := scope.URL(dep.BaseURL)
	if err != nil {
		return nil, err
	}
	base, err := parseBase(address)
	if err != nil {
		return nil, err
	}
	if password, ok := base.User.Password(); ok {
		scope.Vault().Add(password)
	}
	headers, err := dep.Headers.Expand(scope)
	scope.Vault().Add(headers["Authorization"], headers["Cookie"])
	return &Site{BaseURL: base, Origin: Origin(base), Headers: headers}, err
}

// URL expands an address and resolves it as a link would, taking base_url for a
// folder: "/cart" starts at the origin, and "cart" below base_url's path.
func (s *Site) URL(scope *vars.Scope, address string) (*url.URL, error) {
	expanded, err := scope.URL(address)
	if err != nil {
		return nil, err
	}
	reference, err := url.Parse(expanded)
	if err != nil {
		return nil, diag.New("%q is not a URL", diag.Clip(address, 80))
	}
	base := *s.BaseURL
	if reference.Path != "" && !strings.HasSuffix(base.Path, "/") {
		base.Path, base.RawPath = base.Path+"/", base.EscapedPath()+"/"
	}
	resolved := base.ResolveReference(reference)
	// People type spaces into queries, and browsers escape them.
	resolved.RawQuery = strings.ReplaceAll(resolved.RawQuery, " ", "%20")
	return resolved, nil
}

// Origin returns scheme://host[:port] as a browser writes it.
func Origin(address *url.URL) string {
	scheme, host, port := strings.ToLower(address.Scheme), strings.ToLower(address.Hostname()), address.Port()
	if ascii, err := idna.Punycode.ToASCII(host); err == nil {
		host = ascii
	}
	if (scheme == "http" && port == "80") || (scheme == "https" && port == "443") {
		port = ""
	}
	return scheme + "://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":")
}

func parseHTTP(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return nil, diag.New("this is not an http or https address").WithHint("write it as http://127.0.0.1:8080 or https://shop.example.com")
	}
	return address, nil
}

func parseBase(text string) (*url.URL, error) {
	address, err := parseHTTP(text)
	if err != nil {
		return nil, diag.New("base_url is not an http or https address").WithHint("%s", diag.All(err)[0].Hint)
	}
	return address, nil
}

func parseOrigin(text string) (string, error) {
	if rest, socket := strings.CutPrefix(text, "ws"); socket {
		text = "http" + rest
	}
	address, err := parseHTTP(text)
	if err != nil {
		return "", diag.New("an origin starts with http:// or https://").WithHint("write it as https://cdn.example.com or https://*.example.com")
	}
	origin := Origin(address)
	if strings.Trim(address.Path, "/") != "" || address.RawQuery != "" || address.User != nil {
		return "", diag.New("an origin has no path, query or user").WithHint("write %s", origin)
	}
	if strings.Contains(strings.TrimPrefix(address.Host, "*."), "*") {
		return "", diag.New("* may only stand for the subdomains of a host").WithHint("write it as https://*.example.com")
	}
	return origin, nil
}
