package shop

import (
	"fmt"
	"net/http"
)

// answer is what every action returns: ok with a result, or an error with a code.
type answer struct {
	OK    bool     `json:"ok"`
	Error *refusal `json:"error,omitempty"`
	// Replayed marks the answer to a request that had already taken effect.
	Replayed bool `json:"replayed,omitempty"`

	Products []listing `json:"products,omitzero"`
	Product  *listing  `json:"product,omitempty"`
	Cart     *cart     `json:"cart,omitempty"`
	Orders   []*order  `json:"orders,omitzero"`
	Order    *order    `json:"order,omitempty"`
	Slots    []*slot   `json:"slots,omitempty"`
	Booking  *slot     `json:"booking,omitempty"`
	Address  *address  `json:"address,omitempty"`

	Status            string `json:"status,omitempty"`
	Summary           string `json:"summary,omitempty"`
	ConfirmationToken string `json:"confirmation_token,omitempty"`
}

type refusal struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Field     string `json:"field,omitempty"`
	Hint      string `json:"hint"`
	Retryable bool   `json:"retryable"`
	status    int
}

const (
	invalid  = http.StatusUnprocessableEntity
	conflict = http.StatusConflict
	notFound = http.StatusNotFound
)

func refuse(status int, code, format string, args ...any) answer {
	return answer{Error: &refusal{Code: code, Message: fmt.Sprintf(format, args...), status: status}}
}

// next says what the caller can do about a refusal.
func (a answer) next(hint string) answer {
	a.Error.Hint = hint
	return a
}

func (s *shop) routeAPI(mux *http.ServeMux) {
	for _, a := range s.actions {
		mux.HandleFunc(a.Method+" "+a.Path, func(w http.ResponseWriter, r *http.Request) {
			given, err := valuesOf(r, a) // before the lock: a body can be slow to arrive
			s.visiting(func(w http.ResponseWriter, v *visit) {
				if err != nil {
					v.reply(w, refuse(http.StatusBadRequest, "invalid_input", "The request cannot be read: %v.", err).next("Send one JSON object."))
					return
				}
				v.reply(w, v.perform(a, given))
			})(w, r)
		})
	}
	if s.has("late-write") {
		mux.HandleFunc("POST /api/checkout/answer", s.visiting(func(w http.ResponseWriter, v *visit) {
			if v.customer != nil && len(v.customer.answered) == 0 {
				v.customer.answered <- struct{}{}
			}
			v.reply(w, answer{})
		}))
	}
}

func (v *visit) perform(a action, given values) answer {
	if v.customer == nil && v.has("immortal-session") {
		v.customer = v.customerNamed(v.request.Header.Get("X-Customer"))
	}
	if a.Private && v.customer == nil {
		return refuse(http.StatusUnauthorized, "signed_out", "You are not signed in, or your session has expired.").next("Ask the customer to sign in at /login.")
	}
	in, bad := v.shop.validate(a, given)
	if bad != nil {
		return answer{Error: bad}
	}
	return a.run(v, in)
}

// reply answers a script with JSON, and a submitted form with the next page.
func (v *visit) reply(w http.ResponseWriter, a answer) {
	a.OK = a.Error == nil
	switch {
	case !fromForm(v.request) && a.OK:
		writeJSON(w, http.StatusOK, a)
	case !fromForm(v.request):
		writeJSON(w, a.Error.status, a)
	case !a.OK:
		v.render(w, problemPage(a.Error.status, "That did not work", a.Error.Message))
	case a.Order != nil:
		http.Redirect(w, v.request, "/orders/"+a.Order.ID, http.StatusSeeOther)
	case a.Cart != nil:
		http.Redirect(w, v.request, "/cart", http.StatusSeeOther)
	default:
		http.Redirect(w, v.request, "/delivery", http.StatusSeeOther)
	}
}
