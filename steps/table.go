package steps

import "slices"

// Table returns the built-in steps.
func Table() []Step {
	return slices.Concat(setupSteps(), actionSteps(), eventSteps(), assertionSteps())
}
