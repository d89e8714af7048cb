// Package ucp reads business profiles and catalogue answers of the Universal Commerce Protocol.
package ucp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Path is where a business publishes its profile.
const Path = "/.well-known/ucp"

// The capabilities that an assessment looks for.
const (
	Checkout      = "dev.ucp.shopping.checkout"
	Cart          = "dev.ucp.shopping.cart"
	CatalogLookup = "dev.ucp.shopping.catalog.lookup"
	CatalogSearch = "dev.ucp.shopping.catalog.search"
)

// Profile is what a business says it supports.
type Profile struct {
	Version      string
	Services     []Service
	Capabilities []string
	Problems     []string
}

// Service is one transport of one service.
type Service struct {
	Name      string `json:"-"`
	Transport string // rest, mcp, a2a or embedded
	Endpoint  string
	Schema    string
}

// Parse reads both shapes of profile. Published files mislabel their version, so the shape decides.
func Parse(body []byte) (Profile, error) {
	var document struct {
		UCP *struct {
			Version      string
			Services     map[string]json.RawMessage
			Capabilities json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &document); err != nil || document.UCP == nil {
		return Profile{}, errors.New(`not JSON with a "ucp" object`)
	}
	profile := Profile{Version: document.UCP.Version}
	if _, err := time.Parse(time.DateOnly, profile.Version); err != nil {
		profile.problemf("ucp.version is %q, not a date", profile.Version)
	}
	for _, name := range slices.Sorted(maps.Keys(document.UCP.Services)) {
		profile.readService(name, document.UCP.Services[name])
	}
	if len(profile.Services) == 0 {
		profile.problemf("it declares no service")
	}
	var listed []struct{ Name string }
	var named map[string]json.RawMessage
	if json.Unmarshal(document.UCP.Capabilities, &listed) == nil {
		for _, capability := range listed {
			if capability.Name != "" {
				profile.Capabilities = append(profile.Capabilities, capability.Name)
			}
		}
	} else if json.Unmarshal(document.UCP.Capabilities, &named) == nil {
		profile.Capabilities = slices.Sorted(maps.Keys(named))
	}
	if len(profile.Capabilities) == 0 {
		profile.problemf("it declares no capability")
	}
	return profile, nil
}

func (p *Profile) readService(name string, declaration json.RawMessage) {
	var services []Service
	if json.Unmarshal(declaration, &services) != nil {
		services = nil
		var transports map[string]json.RawMessage
		if json.Unmarshal(declaration, &transports) != nil {
			p.problemf("service %s is neither a list nor an object", name)
		}
		for _, transport := range []string{"rest", "mcp", "a2a", "embedded"} {
			service := Service{Transport: transport}
			if json.Unmarshal(transports[transport], &service) == nil {
				services = append(services, service)
			}
		}
	}
	for _, service := range services {
		service.Name = name
		if service.Endpoint == "" && service.Transport != "embedded" {
			p.problemf("service %s has no endpoint for transport %q", name, service.Transport)
			continue
		}
		p.Services = append(p.Services, service)
	}
}

func (p *Profile) problemf(format string, args ...any) {
	p.Problems = append(p.Problems, fmt.Sprintf(format, args...))
}

// Service returns the first service with the transport, or the zero Service.
func (p Profile) Service(transport string) Service {
	for _, service := range p.Services {
		if service.Transport == transport {
			return service
		}
	}
	return Service{}
}

// Supports reports whether the profile declares the capability.
func (p Profile) Supports(capability string) bool { return slices.Contains(p.Capabilities, capability) }
