package secret

import "strings"

const (
	tailSize   = 4
	filterBits = 18
)

type needle struct{ text, mark string }

// span is a stretch of text that spells a secret.
type span struct {
	start, end int
	mark       string
}

// needleSet finds any number of strings in one pass. It indexes them by their
// last bytes, because tokens of one site tend to start alike.
type needleSet struct {
	short  []needle
	byTail map[uint32][]needle
	filter *[1 << filterBits]bool
}

func slot(tail uint32) uint32 { return tail * 2654435761 >> (32 - filterBits) }

func (s *needleSet) add(n needle) {
	if len(n.text) < tailSize {
		s.short = append(s.short, n)
		return
	}
	if s.filter == nil {
		s.byTail, s.filter = map[uint32][]needle{}, new([1 << filterBits]bool)
	}
	var tail uint32
	for i := range len(n.text) {
		tail = tail<<8 | uint32(n.text[i])
	}
	s.byTail[tail] = append(s.byTail[tail], n)
	s.filter[slot(tail)] = true
}

// find returns every occurrence, overlapping ones too.
func (s *needleSet) find(text string) []span {
	var found []span
	for _, n := range s.short {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], n.text)
			if at < 0 {
				break
			}
			from += at
			found = append(found, span{from, from + len(n.text), n.mark})
		}
	}
	filter := s.filter
	if filter == nil {
		return found
	}
	var tail uint32
	for i := range len(text) {
		tail = tail<<8 | uint32(text[i])
		if !filter[slot(tail)] {
			continue
		}
		for _, n := range s.byTail[tail] {
			if strings.HasSuffix(text[:i+1], n.text) {
				found = append(found, span{i + 1 - len(n.text), i + 1, n.mark})
			}
		}
	}
	return found
}
