package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
)

func (a *App) keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "keygen NAME",
		Short:   "Write NAME.key for signing evidence and NAME.pub for checking it",
		Example: "  journeyproof keygen ci\n  journeyproof run --sign ci.key",
		Args:    arguments(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.keygen(strings.TrimSuffix(args[0], ".key")) },
	}
}

func (a *App) keygen(name string) error {
	if _, file := filepath.Split(name); file == "" {
		return diag.New("%q is no name for a key", name).WithHint("try `journeyproof keygen ci`")
	}
	private, public, err := bundle.GenerateKey()
	if err != nil {
		return err
	}
	keys, err := bundle.ParsePublicKeys(public)
	if err != nil {
		return err
	}
	result := struct {
		Private string `json:"private"`
		Public  string `json:"public"`
		ID      string `json:"id"`
	}{name + ".key", name + ".pub", bundle.KeyID(keys[0])}
	if err := writeKey(result.Private, private, 0o600); err != nil {
		return err
	}
	if err := writeKey(result.Public, public, 0o644); err != nil {
		return errors.Join(err, os.Remove(result.Private))
	}
	if a.json {
		return a.printJSON(result)
	}
	a.linef("%s signs evidence: keep it secret, and out of version control", result.Private)
	a.linef("%s checks it (%s)", result.Public, result.ID)
	return nil
}

func writeKey(name string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return diag.New("%v", err)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return diag.At(diag.Pos{File: name}, "the file exists, and a key is never overwritten").WithHint("choose another name")
	} else if err != nil {
		return diag.New("%v", err)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
