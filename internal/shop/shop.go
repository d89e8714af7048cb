// Package shop is the demo site: a small store with server-side state, WebMCP
// tools and defects that can be switched on. It is also the benchmark site.
//
// Its /test endpoints let anyone reset and read all state, as a test
// deployment's do, so it is meant for loopback addresses only.
package shop

import (
	"embed"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
)

//go:embed web
var web embed.FS

const maxBody = 64 << 10

type shop struct {
	defects       []string
	tenants       *tenants
	actions       []action
	style, script asset
}

// New returns the shop with the named defects switched on.
func New(defects ...string) (http.Handler, error) {
	for _, name := range defects {
		if _, err := Find(name); err != nil {
			return nil, err
		}
	}
	s := &shop{defects: slices.Clone(defects), tenants: newTenants(), actions: actions()}
	mux := http.NewServeMux()
	if err := s.routeAssets(mux); err != nil {
		return nil, err
	}
	s.routePages(mux)
	s.routeAPI(mux)
	s.routeSessions(mux)
	s.routeManifests(mux)
	s.routeTestAPI(mux)
	mux.HandleFunc("GET /api/activity", s.streamActivity)
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBody)), nil
}

// Find returns the defect with that name.
func Find(name string) (Defect, error) {
	var names []string
	for _, defect := range Defects() {
		if defect.Name == name {
			return defect, nil
		}
		names = append(names, defect.Name)
	}
	return Defect{}, diag.New("the shop has no defect %q", name).WithHint("%s", diag.Suggest(name, names))
}

func (s *shop) has(defect string) bool { return slices.Contains(s.defects, defect) }

// visit is one request, with its tenant's store locked.
type visit struct {
	*store
	shop     *shop
	request  *http.Request
	customer *customer // nil when signed out
}

// visiting runs handle with the request's store locked.
func (s *shop) visiting(handle func(http.ResponseWriter, *visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		state := s.tenants.of(r)
		state.Lock()
		defer state.Unlock()
		w.Header().Set("Cache-Control", "no-store")
		handle(w, &visit{store: state, shop: s, request: r, customer: state.signedIn(r)})
	}
}

func (v *visit) has(defect string) bool { return v.shop.has(defect) }

// unlocked lets the tenant's other requests proceed while wait runs.
func (v *visit) unlocked(wait func()) {
	v.Unlock()
	defer v.Lock()
	wait()
}

// url makes a path absolute, on the address by which the visitor came.
func (v *visit) url(path string) string {
	if v.request.TLS != nil {
		return "https://" + v.request.Host + path
	}
	return "http://" + v.request.Host + path
}

// object is a document in someone else's open-ended vocabulary, such as JSON-LD.
type object = map[string]any

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the visitor has gone
}
