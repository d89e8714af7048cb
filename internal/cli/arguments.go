package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/state"
)

const anyNumber = math.MaxInt

// arguments accepts from least to most arguments. Unlike cobra's own checks, it says what they are.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("got %s, but the usage is: %s", state.Count(len(args), "argument"), command.UseLine())
		}
		return nil
	}
}
