package bundle

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

// GenerateKey returns a new Ed25519 key as PEM: PKCS #8 and PKIX, as OpenSSL writes them.
func GenerateKey() (private, public []byte, err error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	if private, err = x509.MarshalPKCS8PrivateKey(privateKey); err != nil {
		return nil, nil, err
	}
	if public, err = x509.MarshalPKIXPublicKey(publicKey); err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), nil
}

// KeyID is a key's fingerprint, in the form that other DSSE tools derive.
func KeyID(key ed25519.PublicKey) string {
	id, _ := dsse.SHA256KeyID(key) // empty for no key
	return id
}

// pemBlocks reads PEM as it survives editors and CI settings: after a byte-order
// mark, indented, or on one line with its line ends written as \n.
func pemBlocks(text []byte) []*pem.Block {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte(`\n`), []byte("\n"))
	var trimmed []byte
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		trimmed = append(append(trimmed, bytes.TrimSpace(line)...), '\n')
	}
	var blocks []*pem.Block
	for block, rest := pem.Decode(trimmed); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}

// ParsePrivateKey reads a signing key. Its errors never quote the text.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	blocks := pemBlocks(text)
	if len(blocks) == 0 {
		return nil, errors.New("it is not a PEM key")
	}
	if blocks[0].Type == "PUBLIC KEY" {
		return nil, errors.New("it is a public key; signing needs the private one")
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(blocks[0].Bytes)
	key, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return nil, errors.New("it is not an unencrypted Ed25519 key in PKCS #8 form")
	}
	return key, nil
}

// ParsePublicKeys reads one or more keys to trust.
func ParsePublicKeys(text []byte) ([]ed25519.PublicKey, error) {
	var keys []ed25519.PublicKey
	for _, block := range pemBlocks(text) {
		if block.Type == "PRIVATE KEY" {
			return nil, errors.New("it is a private key; checking needs only the public one")
		}
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, ok := parsed.(ed25519.PublicKey)
		if !ok {
			return nil, errors.New("it is not an Ed25519 public key")
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, errors.New("it is not a PEM key")
	}
	return keys, nil
}
