package steps

// Table returns the built-in steps.
func Table() []Step { return nil }
