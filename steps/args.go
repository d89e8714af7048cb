package steps

// Args are a step's arguments, with every ${…} replaced.
type Args struct {
	// Table is the data table below the step, header first.
	Table [][]string
	// DocString is the doc string below the step.
	DocString string
}
