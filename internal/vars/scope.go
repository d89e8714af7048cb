package vars

import (
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/secret"
)

// Scope holds one trial's values. It is safe for concurrent use.
type Scope struct {
	vault *secret.Vault
	trial string

	mu    sync.RWMutex
	named map[string]string
}

// NewScope returns a scope in which ${trial} is trial. Secrets that it reads go into vault.
func NewScope(vault *secret.Vault, trial string) *Scope {
	return &Scope{vault: vault, trial: trial, named: map[string]string{}}
}

// Trial returns the value of ${trial}.
func (s *Scope) Trial() string { return s.trial }

// Vault returns the vault that holds this scope's secrets.
func (s *Scope) Vault() *secret.Vault { return s.vault }

// Set gives ${name} a value.
func (s *Scope) Set(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.named[name] = value
}

// Get returns the value of ${name}.
func (s *Scope) Get(name string) (string, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if value, ok := s.named[name]; ok {
		return value, nil
	}
	err := diag.New("${%s} has no value", name)
	if _, set := os.LookupEnv(name); set {
		return "", err.WithHint("for the environment variable, write ${env:%s} or ${secret:%s}", name, name)
	}
	return "", err.WithHint("%s", diag.Suggest(name, append(slices.Collect(maps.Keys(s.named)), "trial")))
}

// Value returns what ref stands for. Its errors are *diag.Error.
func (s *Scope) Value(ref Ref) (string, error) {
	switch ref.Kind {
	case Trial:
		return s.trial, nil
	case Secret:
		return s.vault.Lookup(ref.Name)
	case Env:
		value, set := os.LookupEnv(ref.Name)
		if value == "" && ref.HasDefault {
			return ref.Default, nil
		}
		if !set {
			return "", diag.New("environment variable %s is not set", ref.Name).
				WithHint("set it, or give a default: ${env:%s:-default}", ref.Name)
		}
		return value, nil
	}
	return s.Get(ref.Name)
}
