package bundle_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/secret"
)

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func sealed(t testing.TB, key ed25519.PrivateKey) string {
	run := evidencetest.New(1, 1)
	run.Edit = func(trial *evidence.Trial) bool {
		trial.Screenshots = []evidence.Screenshot{{Image: []byte("jpeg")}}
		return true
	}
	return run.Write(t, t.TempDir(), key)
}

func files(t testing.TB, dir string) map[string][]byte {
	contents := map[string][]byte{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[path], err = os.ReadFile(path)
		}
		return err
	}))
	return contents
}

func damage(dir string) string {
	_, err := judge.Verify(dir)
	if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
		return strings.Join(damaged.Problems, "\n")
	}
	return ""
}

func TestAnyChangedByteIsNoticed(t *testing.T) {
	signing, _ := evidencetest.Key(1)
	for _, key := range []ed25519.PrivateKey{signing, nil} {
		dir := sealed(t, key)
		if _, err := judge.Verify(dir); err != nil {
			t.Fatal(err)
		}
		for path, content := range files(t, dir) {
			rapid.Check(t, func(t *rapid.T) {
				at := rapid.IntRange(0, len(content)-1).Draw(t, "at")
				replacement := rapid.SampledFrom([][]byte{
					nil, {content[at], ' '}, {content[at] ^ 0x20}, {content[at] ^ rapid.ByteMin(1).Draw(t, "flip")},
				}).Draw(t, "replacement")
				must(t, os.WriteFile(path, bytes.Join([][]byte{content[:at], content[at+1:]}, replacement), 0o644))
				if damage(dir) == "" {
					t.Fatalf("%s verifies with byte %d changed", path, at)
				}
			})
			must(t, os.WriteFile(path, content, 0o644))
		}
	}
}

// The seal has no digest above it, so each of its bytes is tried.
func TestNoByteOfTheSealIsFree(t *testing.T) {
	key, _ := evidencetest.Key(1)
	for _, path := range []string{filepath.Join(sealed(t, key), bundle.SignatureFile), filepath.Join(sealed(t, nil), bundle.ManifestFile)} {
		content, err := os.ReadFile(path)
		must(t, err)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		defer file.Close()
		for at, b := range content {
			for _, changed := range []byte{b ^ 1, b ^ 0x20, b} {
				_, err := file.WriteAt([]byte{changed}, int64(at))
				must(t, err)
				if changed != b && damage(filepath.Dir(path)) == "" {
					t.Fatalf("%s verifies with byte %d changed to %q", path, at, changed)
				}
			}
		}
	}
}

func TestMissingAndAddedFiles(t *testing.T) {
	key, _ := evidencetest.Key(1)
	dir := sealed(t, key)
	for path, content := range files(t, dir) {
		must(t, os.Remove(path))
		if got := damage(dir); !strings.Contains(got, filepath.Base(path)+" is missing") {
			t.Errorf("without %s: %q", path, got)
		}
		must(t, os.WriteFile(path, content, 0o644))
	}
	must(t, os.WriteFile(filepath.Join(dir, "screenshots", ".extra"), nil, 0o644))
	if got := damage(dir); got != "screenshots/.extra was added" {
		t.Errorf("with another file: %q", got)
	}
}

func TestPathsStayInside(t *testing.T) {
	dir, outside := sealed(t, nil), filepath.Join(t.TempDir(), "outside")
	shot := filepath.Join(dir, "screenshots", "000001.jpg")
	must(t, os.Rename(shot, outside))
	must(t, os.Symlink(outside, shot))
	must(t, os.Symlink(filepath.Dir(outside), filepath.Join(dir, "up")))
	if got := damage(dir); !strings.Contains(got, "not a regular file") {
		t.Errorf("a link verifies: %q", got)
	}
	r, err := bundle.Open(dir)
	must(t, err)
	defer r.Close()
	relative, _ := filepath.Rel(dir, outside)
	for _, name := range []string{outside, relative, "screenshots/000001.jpg", "up/outside"} {
		if _, err := r.ReadFile(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, edit := range map[string]func(*evidence.Plan){
		"impossible trial count or shard": func(p *evidence.Plan) { p.Shard.Count = 0 },
		"between 1 and":                   func(p *evidence.Plan) { p.Trials = 1 << 62 },
		"planned twice":                   func(p *evidence.Plan) { p.Journeys[1].ID = p.Journeys[0].ID },
		"impossible arms":                 func(p *evidence.Plan) { p.Journeys[0].Cells[0].Arms = nil },
	} {
		run := evidencetest.New(2, 1)
		edit(&run.Plan)
		w, err := bundle.Create(t.TempDir(), run.Run, nil)
		must(t, err)
		must(t, w.Seal(nil))
		if got := damage(w.Dir); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	dir := sealed(t, nil)
	must(t, os.Truncate(filepath.Join(dir, bundle.ManifestFile), 1<<30))
	if got := damage(dir); !strings.Contains(got, "larger than") {
		t.Errorf("a huge manifest: %q", got)
	}
	must(t, os.WriteFile(filepath.Join(dir, bundle.ManifestFile), []byte(`{"subject":[`+strings.Repeat("{},", 2_000_001)+`{}]}`), 0o644))
	if got := damage(dir); !strings.Contains(got, "million values") {
		t.Errorf("a manifest that is huge once decoded: %q", got)
	}
}

func TestATrialPastTheLimitsIsKeptAsUnknown(t *testing.T) {
	many := []byte("[" + strings.Repeat("0,", 2_000_001) + "0]")
	run := evidencetest.New(1, 1)
	run.Edit = func(trial *evidence.Trial) bool {
		if trial.Arm == evidence.After {
			trial.Calls[0].Output = many
		} else {
			trial.States = append(trial.States, evidence.State{Oracle: "large", Records: []json.RawMessage{many}})
		}
		return true
	}
	arms := run.Sealed(t, nil).Summary.Journeys[0].Arms
	if arms[evidence.Before].Passed != 1 || arms[evidence.After] != (judge.Counts{Error: 1}) {
		t.Errorf("got %+v", arms)
	}
}

func TestAFileSwappedAfterVerifyingIsNoticed(t *testing.T) {
	r, _, err := bundle.OpenSealed(sealed(t, nil))
	must(t, err)
	defer r.Close()
	must(t, os.WriteFile(filepath.Join(r.Dir, bundle.TrialsFile), nil, 0o644))
	if _, err := judge.Bundle(r); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v", err)
	}
}

func TestAKilledRunStaysReadable(t *testing.T) {
	run := evidencetest.New(4, 10)
	w, err := bundle.Create(t.TempDir(), run.Run, nil)
	must(t, err)
	var writers sync.WaitGroup
	for trial := range run.Trials() {
		writers.Go(func() {
			if err := w.Add(trial); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	must(t, errors.Join(w.Close(), w.Close()))
	path := filepath.Join(w.Dir, bundle.TrialsFile)
	must(t, os.Truncate(path, int64(len(files(t, w.Dir)[path])-20)))

	r, err := bundle.Open(w.Dir)
	must(t, err)
	defer r.Close()
	summary, err := judge.Bundle(r)
	must(t, err)
	if want := (judge.Counts{Passed: 79, Error: 1, Missing: 1}); summary.Trials != want || summary.Verdict != judge.Inconclusive {
		t.Errorf("got %s with %+v", summary.Verdict, summary.Trials)
	}
	if got := damage(w.Dir); !strings.Contains(got, "did not finish") {
		t.Errorf("verify said %q", got)
	}
}

func TestSecretsNeverReachDisk(t *testing.T) {
	const password = "correct-horse-battery"
	vault, run := secret.New(), evidencetest.New(1, 1)
	vault.Add(password)
	run.Environment.BaseURL += "?token=" + password
	w, err := bundle.Create(t.TempDir(), run.Run, vault)
	must(t, err)
	for trial := range run.Trials() {
		trial.Requests[0].URL += "?token=" + password
		trial.States[1].Records[0] = []byte(`{"id":1,"password":"` + password + `"}`)
		must(t, w.Add(trial))
	}
	must(t, w.Record("probe.json", &[]string{password}))
	must(t, w.Seal(nil))
	for path, content := range files(t, w.Dir) {
		if bytes.Contains(content, []byte(password)) {
			t.Errorf("%s holds the secret", path)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	run := evidencetest.New(1, 1).Run
	var dirs []string
	for range 2 {
		w, err := bundle.Create("", run, nil)
		must(t, err)
		defer w.Close()
		if dirs = append(dirs, filepath.ToSlash(w.Dir)); w.WriteFile(bundle.RunFile, nil) == nil {
			t.Error("a file was written twice")
		}
	}
	if got := strings.Join(dirs, " "); got != "reports/2027-01-01T10-00-00 reports/2027-01-01T10-00-00-2" {
		t.Errorf("folders: %s", got)
	}
	if _, err := bundle.Create(dirs[0], run, nil); diag.All(err) == nil {
		t.Errorf("got %v", err)
	}
}

func TestOtherDSSEVerifiersAcceptTheSignature(t *testing.T) {
	private, public, err := bundle.GenerateKey()
	must(t, err)
	key, err := bundle.ParsePrivateKey(private)
	must(t, err)
	dir := sealed(t, key)
	contents := files(t, dir)
	var envelope dsse.Envelope
	must(t, json.Unmarshal(contents[filepath.Join(dir, bundle.SignatureFile)], &envelope))

	loaded, err := signerverifier.LoadKey(public)
	must(t, err)
	loaded.KeyID = "" // derived from the key, as for any bare PEM
	verifier, err := signerverifier.NewED25519SignerVerifierFromSSLibKey(loaded)
	must(t, err)
	envelopes, err := dsse.NewEnvelopeVerifier(verifier)
	must(t, err)
	_, payload, err := envelopes.VerifyAndDecode(context.Background(), &envelope)
	if err != nil || !bytes.Equal(payload, contents[filepath.Join(dir, bundle.ManifestFile)]) {
		t.Errorf("error %v, payload %s", err, payload)
	}
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	private, public, err := bundle.GenerateKey()
	must(t, err)
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(string(private), "\n", "\r\n"), strings.ReplaceAll(string(private), "\n", `\n`),
		"# ours\n  " + strings.ReplaceAll(string(private), "\n", " \n  "), strings.ReplaceAll(strings.TrimSpace(string(private)), "\n", "\r"),
	} {
		if _, err := bundle.ParsePrivateKey([]byte(saved)); err != nil {
			t.Errorf("%q: %v", saved, err)
		}
	}
	if keys, _ := bundle.ParsePublicKeys(bytes.Repeat(public, 2)); len(keys) != 2 {
		t.Errorf("read %d keys of 2", len(keys))
	}
	_, asPrivate := bundle.ParsePrivateKey(public)
	_, asPublic := bundle.ParsePublicKeys(private)
	if asPrivate == nil || asPublic == nil {
		t.Error("the two halves of a key were confused")
	}
}
