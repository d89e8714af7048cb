package cli

import (
	"crypto/ed25519"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
)

// signingKeyVariable holds the key itself, for when --sign is not given.
const signingKeyVariable = "JOURNEYPROOF_SIGNING_KEY"

const (
	signUsage = "sign with this private `KEY`: a file, or env:NAME (default: $" + signingKeyVariable + ", if set)"
	keyUsage  = "trust this public `KEY`: a file, or env:NAME (repeatable)"
)

// signingKey loads the key that --sign names. Without one it returns nil.
func signingKey(name string) (ed25519.PrivateKey, error) {
	if name == "" {
		if os.Getenv(signingKeyVariable) == "" {
			return nil, nil
		}
		name = "env:" + signingKeyVariable
	}
	text, err := readKey(name)
	if err != nil {
		return nil, err
	}
	key, err := bundle.ParsePrivateKey(text)
	if err != nil {
		return nil, diag.New("cannot sign with %s: %v", name, err).WithHint("`journeyproof keygen NAME` writes NAME.key for signing")
	}
	return key, nil
}

// trustedKeys loads the keys that --key names.
func trustedKeys(names []string) ([]ed25519.PublicKey, error) {
	var keys []ed25519.PublicKey
	for _, name := range names {
		text, err := readKey(name)
		if err != nil {
			return nil, err
		}
		parsed, err := bundle.ParsePublicKeys(text)
		if err != nil {
			return nil, diag.New("cannot trust %s: %v", name, err).WithHint("--key takes the NAME.pub that `journeyproof keygen NAME` wrote")
		}
		keys = append(keys, parsed...)
	}
	return keys, nil
}

func readKey(name string) ([]byte, error) {
	// Every Ed25519 key in PKCS #8 starts alike. Naming such a "file" would print the key.
	if strings.Contains(name, "-----BEGIN") || strings.Contains(name, "MC4CAQAwBQYDK2Vw") {
		return nil, diag.New("a key was given on the command line, where other users can read it").WithHint("name its file, or its variable as env:NAME")
	}
	if variable, ok := strings.CutPrefix(name, "env:"); ok {
		if os.Getenv(variable) == "" {
			return nil, diag.New("the environment variable %s holds no key", variable)
		}
		return []byte(os.Getenv(variable)), nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.At(diag.Pos{File: name}, "no such key file").WithHint("`journeyproof keygen NAME` writes NAME.key and NAME.pub")
	} else if err != nil {
		return nil, diag.New("%v", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 1<<20))
	if err != nil {
		return nil, diag.New("%v", err)
	}
	return text, nil
}
