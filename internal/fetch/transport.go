package fetch

import (
	"net/http"
	"sync"
)

// transportLife is how many requests one http.Transport serves.
const transportLife = 2048

// renewing replaces its transport now and then, because one keeps about 400
// bytes for ever for each host that gave it no connection to reuse.
type renewing struct {
	mu      sync.Mutex
	current *http.Transport
	served  int
}

func (r *renewing) RoundTrip(request *http.Request) (*http.Response, error) {
	r.mu.Lock()
	if r.served++; r.served%transportLife == 0 {
		r.current.CloseIdleConnections()
		r.current = r.current.Clone()
	}
	transport := r.current
	r.mu.Unlock()
	return transport.RoundTrip(request)
}

func (r *renewing) closeIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current.CloseIdleConnections()
}
