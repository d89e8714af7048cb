package cli

import "github.com/spf13/cobra"

func (a *App) commands() []*cobra.Command {
	return []*cobra.Command{
		// Running journeys.
		a.demoCommand(),
		a.runCommand(),
		a.probeCommand(),
		a.doctorCommand(),

		// Writing journeys.
		a.initCommand(),
		a.inspectCommand(),
		a.lintCommand(),
		a.stepsCommand(),

		// Using evidence.
		a.reportCommand(),
		a.keygenCommand(),
		a.verifyCommand(),
		a.gateCommand(),
		a.mergeCommand(),
		a.compareCommand(),
		a.statusCommand(),

		// Assessing sites.
		a.assessCommand(),
		a.calibrateCommand(),

		// Scanning many sites.
		a.indexCommand(),
	}
}
