package shop

import (
	"container/list"
	"crypto/sha256"
	"net/http"
	"sync"
)

// maxTenants is far above the number of trials that run at once.
const maxTenants = 512

// tenants keeps a store for each X-Tenant header, and forgets the least
// recently used. The store of requests without the header is never forgotten.
type tenants struct {
	mu       sync.Mutex
	standard *store
	byID     map[tenantID]*list.Element
	recent   list.List // of tenant, newest first
}

// tenantID is a hash, so that long headers take no more room than short ones.
type tenantID [sha256.Size]byte

type tenant struct {
	id    tenantID
	store *store
}

func newTenants() *tenants {
	return &tenants{standard: newStore(), byID: map[tenantID]*list.Element{}}
}

func (t *tenants) of(r *http.Request) *store {
	name := r.Header.Get("X-Tenant")
	if name == "" {
		return t.standard
	}
	id := tenantID(sha256.Sum256([]byte(name)))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID[id] == nil {
		t.byID[id] = t.recent.PushFront(tenant{id, newStore()})
	}
	t.recent.MoveToFront(t.byID[id])
	if t.recent.Len() > maxTenants {
		delete(t.byID, t.recent.Remove(t.recent.Back()).(tenant).id)
	}
	return t.byID[id].Value.(tenant).store
}
