package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/history"
)

type mergeFlags struct {
	out, sign string
	keys      []string
}

func (a *App) mergeCommand() *cobra.Command {
	var flags mergeFlags
	command := &cobra.Command{
		Use:     "merge BUNDLE…",
		Short:   "Join the shards of a run into one bundle",
		Example: "  journeyproof merge shards --out evidence --sign ci.key",
		Args:    arguments(1, anyNumber),
		RunE:    func(_ *cobra.Command, paths []string) error { return a.merge(paths, flags) },
	}
	set := command.Flags()
	set.StringVar(&flags.out, "out", "", "write the bundle to this `DIR` (default: a new folder under reports/)")
	set.StringVar(&flags.sign, "sign", "", signUsage)
	set.StringArrayVar(&flags.keys, "key", nil, "accept only shards signed by this public `KEY` (repeatable)")
	return command
}

func (a *App) merge(paths []string, flags mergeFlags) error {
	const headline = "the shards cannot be merged"
	key, err := signingKey(flags.sign)
	if err != nil {
		return err
	}
	trusted, err := trustedKeys(flags.keys)
	if err != nil {
		return err
	}
	if err := bundle.CheckFree(flags.out); err != nil {
		return err
	}
	dirs, err := findBundles(paths)
	if err != nil {
		return err
	}
	shards, err := a.verifiedRuns(dirs)
	if err != nil {
		return err
	}
	whole, problems := history.Join(shards)
	for _, shard := range shards {
		if problem := distrust(shard.Seal, trusted); problem != "" {
			problems = append(problems, shard.Dir+": "+problem)
		}
	}
	if problems != nil {
		return a.refuse(headline, problems)
	}
	out, err := bundle.Create(flags.out, whole, nil)
	if err != nil {
		return err
	}
	defer out.Close()
	err = history.CopyTrials(out, shards)
	if _, damaged := errors.AsType[*bundle.Damaged](err); damaged {
		return a.refuse(headline, []string{err.Error()})
	} else if err != nil {
		return err
	}
	return a.finishRun(out, key)
}
