package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// event is an order as it stood when it was placed or cancelled.
type event struct{ order order }

// notice is an event as one visitor may see it.
type notice struct {
	Text  string `json:"text"`
	Order *order `json:"order,omitempty"`
}

func (s *store) announce(o *order) {
	s.activity = append(s.activity, event{*o})
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *shop) noticeFor(reader *customer, e event) notice {
	verb := map[string]string{placed: "ordered", cancelled: "cancelled"}[e.order.Status]
	if reader != nil && reader.ID == e.order.Owner {
		return notice{fmt.Sprintf("You %s %s, for %s.", verb, e.order.Product, e.order.address), &e.order}
	}
	public := notice{Text: fmt.Sprintf("Someone %s %s.", verb, e.order.Product)}
	if s.has("leaky-feed") {
		public.Order = &e.order
	}
	return public
}

// streamActivity sends the events so far and then each new one. The session is
// looked up for every batch, so that signing out takes effect in mid-stream.
func (s *shop) streamActivity(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	state := s.tenants.of(r)
	resume, _ := strconv.ParseUint(r.Header.Get("Last-Event-ID"), 10, 31) // absent on a first connection
	for sent := int(resume); ; {
		state.Lock()
		reader, events, changed := state.signedIn(r), state.activity, state.changed
		state.Unlock()
		for sent = min(sent, len(events)); sent < len(events); sent++ {
			data, _ := json.Marshal(s.noticeFor(reader, events[sent]))
			fmt.Fprintf(w, "id: %d\ndata: %s\n\n", sent+1, data)
		}
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}
