package cli

import (
	"errors"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/gate"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

type gateFlags struct {
	keys                    []string
	build, policy, validFor string
	anyBuild, allowUnsigned bool
}

func (a *App) gateCommand() *cobra.Command {
	var flags gateFlags
	command := &cobra.Command{
		Use:     "gate BUNDLE…",
		Short:   "Decide whether evidence allows a deploy",
		Example: "  journeyproof gate reports --key ci.pub --build \"$GIT_SHA\"\n  journeyproof gate evidence --key ci.pub --any-build --policy policy.yaml --valid-for 2d",
		Args:    arguments(1, anyNumber),
		RunE: func(command *cobra.Command, paths []string) error {
			// An unset variable in a pipeline must not loosen the gate.
			for _, name := range []string{"build", "policy"} {
				if flag := command.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
					return diag.New("--%s is empty", name).WithHint("is the variable that you gave it set?")
				}
			}
			request, err := flags.request()
			if err != nil {
				return err
			}
			offered, err := offer(paths)
			if err != nil {
				return err
			}
			request.Now = a.Now()
			return a.printDecision(gate.Decide(offered, request))
		},
	}
	set := command.Flags()
	set.StringArrayVar(&flags.keys, "key", nil, keyUsage)
	set.StringVar(&flags.build, "build", "", "the `ID` of the build to be deployed")
	set.BoolVar(&flags.anyBuild, "any-build", false, "accept evidence about any build")
	set.StringVar(&flags.policy, "policy", "", "a YAML `FILE` of further demands and waivers")
	set.StringVar(&flags.validFor, "valid-for", "0s", "evidence must still be fresh this `DURATION` from now, such as 2d")
	set.BoolVar(&flags.allowUnsigned, "allow-unsigned", false, "accept evidence without a trusted signature")
	command.MarkFlagsMutuallyExclusive("build", "any-build")
	return command
}

func (f gateFlags) request() (request gate.Request, err error) {
	if f.policy != "" {
		if err := config.ReadYAML(config.Disk, f.policy, &request.Policy); err != nil {
			return request, err
		}
		if reflect.ValueOf(request.Policy).IsZero() {
			return request, diag.At(diag.Pos{File: f.policy}, "the policy is empty").WithHint("leave out --policy for the default demands")
		}
	}
	switch named := request.Policy.Build; {
	case named != "" && f.build != "" && named != f.build:
		return request, diag.At(diag.Pos{File: f.policy}, "the policy is for build %q, and --build is %q", named, f.build)
	case f.build != "":
		request.Policy.Build = f.build
	case named == "" && !f.anyBuild:
		return request, diag.New("the gate needs to know which build is to be deployed").WithHint("give --build ID, or --any-build")
	}
	if request.AllowUnsigned = f.allowUnsigned; len(f.keys) == 0 && !f.allowUnsigned {
		return request, diag.New("the gate needs a key to trust").WithHint("give --key NAME.pub, or --allow-unsigned")
	}
	if request.ValidFor, err = gate.ParseAge(f.validFor); err != nil {
		return request, err
	}
	request.Keys, err = trustedKeys(f.keys)
	return request, err
}

func offer(paths []string) ([]gate.Offered, error) {
	dirs, err := findBundles(paths)
	if err != nil {
		return nil, err
	}
	offered := make([]gate.Offered, len(dirs))
	for i, dir := range dirs {
		checked, err := verifyBundle(dir)
		damaged, isDamaged := errors.AsType[*bundle.Damaged](err)
		if err != nil && !isDamaged {
			return nil, err
		}
		offered[i] = gate.Offered{Dir: dir, Sealed: checked.Sealed, Damaged: damaged, Assessment: checked.Input}
	}
	return offered, nil
}

func (a *App) printDecision(decision gate.Decision) (result error) {
	if decision.Verdict == gate.Failed {
		result = exit(ExitFailed)
	}
	if a.json {
		return errors.Join(result, a.printJSON(decision))
	}
	counts := map[gate.Status]int{}
	for _, journey := range decision.Journeys {
		counts[journey.Status]++
		if waiver := journey.Waiver; waiver != nil {
			a.linef("waived: %s, by %s until %s: %s", journey.Name, waiver.Owner, judge.Moment(waiver.Expires), waiver.Reason)
		}
		for _, waived := range journey.Waived {
			a.linef("  %s", waived.Message)
		}
	}
	for _, note := range decision.Notes {
		a.linef("note: %s", note)
	}
	for _, refusal := range decision.Refusals {
		a.linef("refused: %s", strings.TrimPrefix(refusal.Bundle+": "+refusal.Message, ": "))
		a.linef("  rerun: %s", refusal.Rerun)
	}
	build := "any build"
	if decision.Build != "" {
		build = "build " + decision.Build
	}
	switch verified := state.Count(counts[gate.Passed], "journey") + " verified"; decision.Verdict {
	case gate.Failed:
		a.linef("do not deploy: %s for %s", state.Count(len(decision.Refusals), "refusal"), build)
	case gate.Waived:
		a.linef("allowed by waiver: %s and %d waived for %s, until %s", verified, counts[gate.Waived], build, judge.Moment(decision.ExpiresAt))
	default:
		a.linef("passed: %s for %s, until %s", verified, build, judge.Moment(decision.ExpiresAt))
	}
	return result
}
