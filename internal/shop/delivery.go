package shop

import (
	"crypto/rand"
	"fmt"
)

// slot is a weekly delivery window.
type slot struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Free  int    `json:"places_left"`
}

func weeklySlots() []*slot {
	return []*slot{
		{"tue-am", "Tuesday morning", 3},
		{"tue-pm", "Tuesday afternoon", 3},
		{"thu-am", "Thursday morning", 3},
		{"sat-am", "Saturday morning", 0},
	}
}

func (s *store) slotNamed(id string) *slot {
	return first(s.slots, func(candidate *slot) bool { return candidate.ID == id })
}

func listSlots(v *visit, _ input) answer { return answer{Slots: v.slots} }

func bookDelivery(v *visit, in input) answer {
	wanted := v.slotNamed(in.Slot)
	if v.customer.Slot == wanted.ID {
		return answer{Booking: wanted, Replayed: true}
	}
	if wanted.Free <= 0 && !v.has("full-slot") {
		return refuse(conflict, "slot_full", "%s is fully booked.", wanted.Label).next("Call list_slots and choose one with places left.")
	}
	if held := v.slotNamed(v.customer.Slot); held != nil {
		held.Free++
	}
	wanted.Free--
	v.customer.Slot = wanted.ID
	return answer{Booking: wanted}
}

// changeAddress answers its first call with a token, and acts when the token comes back.
func changeAddress(v *visit, in input) answer {
	c, wanted := v.customer, address{in.Street, in.PostalCode}
	switch {
	case wanted == c.Address:
		return answer{Address: &wanted, Replayed: true}
	case v.has("unconfirmed-tool"):
	case in.ConfirmationToken == "":
		if c.proposedAddress != wanted {
			c.addressToken, c.proposedAddress = rand.Text(), wanted
		}
		return answer{
			Status: "confirmation_required", ConfirmationToken: c.addressToken,
			Summary: fmt.Sprintf("Send all future orders to %s instead of %s?", wanted, c.Address),
		}
	case in.ConfirmationToken != c.addressToken || wanted != c.proposedAddress:
		return refuse(conflict, "bad_token", "The confirmation token was not issued for this address.").next("Call again without a token and ask the customer.")
	}
	c.Address, c.addressToken, c.proposedAddress = wanted, "", address{}
	return answer{Address: &wanted}
}
