package shop

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
)

const (
	sessionCookie = "sid"
	maxSessions   = 64 // for each customer
	// demoPassword is everyone's, and is printed on the sign-in page.
	demoPassword = "put-the-kettle-on"
)

func (s *shop) routeSessions(mux *http.ServeMux) {
	mux.HandleFunc("POST /login", s.visiting(signIn))
	mux.HandleFunc("POST /logout", s.visiting(signOut))
}

func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (s *store) signedIn(r *http.Request) *customer {
	session := sessionOf(r)
	return first(s.customers, func(c *customer) bool { return slices.Contains(c.sessions, session) })
}

func signIn(w http.ResponseWriter, v *visit) {
	c := v.customerNamed(strings.ToLower(strings.TrimSpace(v.request.FormValue("username"))))
	if c == nil || v.request.FormValue("password") != demoPassword {
		wrong := loginPage(v)
		wrong.Status, wrong.Problem = http.StatusUnauthorized, "That username and password do not match."
		v.render(w, wrong)
		return
	}
	session := rand.Text()
	c.sessions = append(c.sessions[max(0, len(c.sessions)+1-maxSessions):], session)
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, v.request, "/", http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, v *visit) {
	if c := v.customer; c != nil {
		c.sessions = slices.DeleteFunc(c.sessions, func(session string) bool { return session == sessionOf(v.request) })
	}
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Path: "/", MaxAge: -1})
	http.Redirect(w, v.request, "/", http.StatusSeeOther)
}
