//go:build conformance

package bundle

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

func readVector(t *testing.T, name string, into any) {
	content, err := os.ReadFile(filepath.Join(os.Getenv("JOURNEYPROOF_TESTDATA"), "in-toto", name))
	if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// The vector is signed with ECDSA, so it checks the envelope and the bytes that are signed.
func TestDSSEVector(t *testing.T) {
	var vector struct {
		PAE, X, Y string
		Envelope  dsse.Envelope
	}
	readVector(t, "dsse-vector.json", &vector)
	payload, _ := vector.Envelope.DecodeB64Payload()
	signed := dsse.PAE(vector.Envelope.PayloadType, payload)
	if string(signed) != vector.PAE {
		t.Fatalf("signed bytes: %q", signed)
	}
	point := []byte{4}
	for _, coordinate := range []string{vector.X, vector.Y} {
		n, _ := new(big.Int).SetString(coordinate, 10)
		point = append(point, n.FillBytes(make([]byte, 32))...)
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	if err != nil {
		t.Fatal(err)
	}
	signature, _ := base64.StdEncoding.DecodeString(vector.Envelope.Signatures[0].Sig)
	digest := sha256.Sum256(signed)
	if !ecdsa.Verify(key, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		t.Error("the signature does not verify")
	}
}

func TestStatementType(t *testing.T) {
	var example statement
	readVector(t, "test-result-statement.json", &example)
	if example.Type != statementType || len(example.Subject) != 1 || example.PredicateType == "" {
		t.Errorf("read %+v", example)
	}
}
