package cli

import "github.com/spf13/cobra"

// Root returns the whole tree of commands.
func Root() *cobra.Command { return new(App).root() }
