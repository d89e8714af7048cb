package cli

import (
	"crypto/ed25519"
	"errors"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/report"
)

// finishRun ends a command that recorded trials: it judges the bundle from
// disk, seals it with the key if there is one, and prints the result. Its error
// carries the exit code.
func (a *App) finishRun(out *bundle.Writer, key ed25519.PrivateKey) error {
	defer out.Close()
	source, err := bundle.Open(out.Dir)
	if err != nil {
		return err
	}
	defer source.Close()
	summary, err := judge.Bundle(source)
	if err != nil {
		return err
	}
	if err := writeDerived(out, report.Run{Source: source, Summary: summary, Signer: signerOf(key)}); err != nil {
		return err
	}
	if err := out.Seal(key); err != nil {
		return err
	}
	if !a.json {
		a.printf("%s", report.Terminal(summary, source))
	} else if err := a.printJSON(struct {
		*judge.Summary
		Bundle string `json:"bundle"`
	}{summary, out.Dir}); err != nil {
		return err
	}
	return exitFor(summary.Verdict)
}

// writeDerived adds the files that are made from the records and sealed with them.
func writeDerived(out *bundle.Writer, run report.Run) error {
	return errors.Join(out.WriteJSON(bundle.SummaryFile, run.Summary), out.Stream(bundle.ReportFile, run.HTML))
}

func signerOf(key ed25519.PrivateKey) string {
	if key == nil {
		return ""
	}
	return bundle.KeyID(key.Public().(ed25519.PublicKey))
}

func exitFor(verdict judge.Verdict) error {
	switch verdict {
	case judge.Passed:
		return nil
	case judge.Failed:
		return exit(ExitFailed)
	default:
		return exit(ExitInconclusive)
	}
}
