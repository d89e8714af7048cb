package report

import (
	"encoding/json"
	"io"
)

// jsonStream writes a document piece by piece, and keeps its first error.
type jsonStream struct {
	w         io.Writer
	separator string
	err       error
}

// put writes literal text and then a value, which ends its line.
func (s *jsonStream) put(text string, value any) {
	s.open(text)
	if s.err == nil {
		s.err = json.NewEncoder(s.w).Encode(value)
	}
}

// open writes literal text, after which a list's first item may follow.
func (s *jsonStream) open(text string) {
	if s.separator = ""; s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}

func (s *jsonStream) item(value any) {
	s.put(s.separator, value)
	s.separator = ","
}
