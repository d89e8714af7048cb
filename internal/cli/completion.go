package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/report"
)

// addCompletions teaches the shell the values of flags, wherever a command has them.
func addCompletions(command *cobra.Command) {
	project := config.Project{FS: config.Disk}
	// A file with mistakes completes nothing; lint says why.
	environmentOf := func(c *cobra.Command) *config.Environment {
		name, _ := c.Flags().GetString("env")
		if environment, err := project.Environment(name); err == nil {
			return environment
		}
		return &config.Environment{}
	}
	for flag, values := range map[string]func(*cobra.Command) []string{
		"env": func(*cobra.Command) []string { return project.EnvironmentNames() },
		"as":  func(c *cobra.Command) []string { return slices.Sorted(maps.Keys(environmentOf(c).Identities)) },
		"client": func(c *cobra.Command) []string {
			names := config.BuiltInClientNames()
			for _, client := range environmentOf(c).Clients {
				names = append(names, client.Name)
			}
			return slices.Compact(slices.Sorted(slices.Values(names)))
		},
		"screenshots": func(*cobra.Command) (names []string) {
			for _, choice := range screenshotChoices() {
				names = append(names, string(choice))
			}
			return names
		},
	} {
		if command.Flags().Lookup(flag) != nil {
			complete(command, flag, values)
		}
	}
	switch command.Name() {
	case "run", "lint":
		command.ValidArgsFunction = cobra.FixedCompletions([]string{"feature"}, cobra.ShellCompDirectiveFilterFileExt)
	case "verify", "gate", "merge", "compare", "status", "report", "init":
		command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	for _, child := range command.Commands() {
		addCompletions(child)
	}
}

func complete(command *cobra.Command, flag string, values func(*cobra.Command) []string) {
	// The only error is for a flag that has a completion of its own.
	_ = command.RegisterFlagCompletionFunc(flag, func(c *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return values(c), cobra.ShellCompDirectiveNoFileComp
	})
}

func formatChoices(*cobra.Command) (choices []string) {
	for _, format := range report.Formats() {
		choices = append(choices, cobra.CompletionWithDesc(format.Name, format.Use))
	}
	return choices
}
