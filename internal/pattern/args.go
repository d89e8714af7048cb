package pattern

// Args are all that a step is given.
type Args struct {
	Values    []Value    `json:"values,omitempty"`
	Table     [][]string `json:"table,omitempty"`
	DocString string     `json:"doc_string,omitempty"`
}
