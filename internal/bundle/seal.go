package bundle

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	// The standard test-result predicate cannot say "unknown".
	predicateType = "https://github.com/journeyproof/journeyproof/bundle/v1"
)

// statement is the manifest: an in-toto Statement whose subjects are the files.
type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     predicate `json:"predicate"`
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

type predicate struct {
	// Signer lets a signature be checked, and its removal be noticed, by someone
	// who has no key. Only a key from elsewhere makes it trusted.
	Signer ed25519.PublicKey `json:"signer,omitempty"`
}

func manifestOf(digests map[string]string, signer ed25519.PublicKey) ([]byte, error) {
	manifest := statement{Type: statementType, PredicateType: predicateType, Predicate: predicate{signer}}
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		file := subject{Name: name}
		file.Digest.SHA256 = digests[name]
		manifest.Subject = append(manifest.Subject, file)
	}
	return encode(manifest, "  ")
}

func envelopeOf(manifest, signature []byte, signer ed25519.PublicKey) ([]byte, error) {
	return encode(dsse.Envelope{
		PayloadType: payloadType,
		Payload:     base64.StdEncoding.EncodeToString(manifest),
		Signatures:  []dsse.Signature{{KeyID: KeyID(signer), Sig: base64.StdEncoding.EncodeToString(signature)}},
	}, "  ")
}

// Seal digests every file into the manifest, signs that if there is a key, and
// closes the bundle.
func (w *Writer) Seal(key ed25519.PrivateKey) error {
	return errors.Join(w.writeSeal(key), w.Close())
}

func (w *Writer) writeSeal(key ed25519.PrivateKey) error {
	digests, err := (&Reader{root: w.root}).digestFiles()
	if err != nil {
		return err
	}
	var signer ed25519.PublicKey
	if key != nil {
		signer = key.Public().(ed25519.PublicKey)
	}
	manifest, err := manifestOf(digests, signer)
	if err != nil {
		return err
	}
	if err := w.WriteFile(ManifestFile, manifest); err != nil || key == nil {
		return err
	}
	envelope, err := envelopeOf(manifest, ed25519.Sign(key, dsse.PAE(payloadType, manifest)), signer)
	if err != nil {
		return err
	}
	return w.WriteFile(SignatureFile, envelope)
}

// digestFiles hashes everything in the folder but the seal itself.
func (r *Reader) digestFiles() (map[string]string, error) {
	digests := map[string]string{}
	entries, total := 0, int64(0)
	buffer := make([]byte, 32<<10)
	err := fs.WalkDir(r.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return damaged("%v", err)
		}
		info, err := entry.Info()
		if err != nil {
			return damaged("%v", err)
		}
		if entries, total = entries+1, total+info.Size(); entries > maxFiles || total > maxTotal {
			return damaged("the bundle has more than %d files or %d GiB", maxFiles, maxTotal>>30)
		}
		if entry.IsDir() || name == ManifestFile || name == SignatureFile {
			return nil
		}
		file, err := r.open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		hash := sha256.New()
		if _, err := io.CopyBuffer(hash, io.LimitReader(file, info.Size()+1), buffer); err != nil {
			return err
		}
		digests[name] = hex.EncodeToString(hash.Sum(nil))
		return nil
	})
	return digests, err
}

// Seal is what a verified manifest says.
type Seal struct {
	// Digest is the manifest's, and so names the whole bundle.
	Digest evidence.Digest
	Files  int
	// Signer made a valid signature. It is nil in an unsigned bundle.
	Signer ed25519.PublicKey
}

// SignedBy reports whether one of the keys signed the bundle.
func (s Seal) SignedBy(keys []ed25519.PublicKey) bool {
	return s.Signer != nil && slices.ContainsFunc(keys, func(key ed25519.PublicKey) bool { return key.Equal(s.Signer) })
}

// OpenSealed is Open for a bundle that must be exactly as it was sealed. Whether
// its signer is to be trusted is for the caller to ask of the Seal.
func OpenSealed(dir string) (*Reader, Seal, error) {
	r, err := openFolder(dir)
	if err != nil {
		return nil, Seal{}, err
	}
	seal, err := r.checkSeal()
	if err == nil {
		err = r.readRun()
	}
	if err != nil {
		return nil, Seal{}, errors.Join(err, r.Close())
	}
	return r, seal, nil
}

func (r *Reader) checkSeal() (Seal, error) {
	if !r.Has(ManifestFile) {
		return Seal{}, damaged("%s is missing: the run did not finish, or the file was removed", ManifestFile)
	}
	content, err := r.ReadFile(ManifestFile)
	if err != nil {
		return Seal{}, err
	}
	var manifest statement
	if err := decode(content, &manifest); err != nil {
		return Seal{}, damaged("%s: %v", ManifestFile, err)
	}
	signer := manifest.Predicate.Signer
	if err := r.checkSignature(content, signer); err != nil {
		return Seal{}, err
	}
	digests, err := r.digestFiles()
	if err != nil {
		return Seal{}, err
	}
	if problems := differences(manifest.Subject, digests); problems != nil {
		return Seal{}, &Damaged{problems}
	}
	// One set of files has one manifest, so no byte of it is free to change.
	if expected, err := manifestOf(digests, signer); err != nil || !bytes.Equal(content, expected) {
		return Seal{}, damaged("%s was changed", ManifestFile)
	}
	r.sealed = digests
	return Seal{evidence.DigestOf(content), len(digests), signer}, nil
}

func (r *Reader) checkSignature(manifest []byte, signer ed25519.PublicKey) error {
	if signer == nil && !r.Has(SignatureFile) {
		return nil
	}
	content, err := r.ReadFile(SignatureFile)
	if err != nil {
		return err
	}
	mismatch := damaged("%s is not a valid signature of %s", SignatureFile, ManifestFile)
	var envelope dsse.Envelope
	if decode(content, &envelope) != nil || len(envelope.Signatures) != 1 || len(signer) != ed25519.PublicKeySize {
		return mismatch
	}
	signature, err := base64.StdEncoding.DecodeString(envelope.Signatures[0].Sig)
	if err != nil || !ed25519.Verify(signer, dsse.PAE(payloadType, manifest), signature) {
		return mismatch
	}
	if expected, err := envelopeOf(manifest, signature, signer); err != nil || !bytes.Equal(content, expected) {
		return mismatch
	}
	return nil
}

func differences(sealed []subject, found map[string]string) []string {
	var problems []string
	added := maps.Clone(found)
	for _, file := range sealed {
		if digest, present := found[file.Name]; !present {
			problems = append(problems, file.Name+" is missing")
		} else if digest != file.Digest.SHA256 {
			problems = append(problems, file.Name+" was changed")
		}
		delete(added, file.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		problems = append(problems, name+" was added")
	}
	return problems
}
