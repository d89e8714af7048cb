package judge_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storedBundle unpacks a signed run of `demo --defect lying-tool` in format 1.
// It is never regenerated: every release must go on verifying it.
func storedBundle(t testing.TB) string {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return dir
}

func TestAFormat1BundleStillVerifies(t *testing.T) {
	sealed, err := judge.Verify(storedBundle(t))
	must(t, err)
	pem, err := os.ReadFile("testdata/format-1.pub")
	must(t, err)
	keys, err := bundle.ParsePublicKeys(pem)
	must(t, err)
	summary := sealed.Summary
	if !sealed.Seal.SignedBy(keys) || summary.Verdict != judge.Failed || summary.Trials != (judge.Counts{Passed: 36, Failed: 5, Error: 2}) ||
		summary.Journeys[0].Findings[0].Kind != judge.SuccessWithoutChange {
		t.Errorf("%s with %+v, signed by %s", summary.Verdict, summary.Trials, bundle.KeyID(sealed.Seal.Signer))
	}
}

func TestAFormat1BundleFitsTheSchema(t *testing.T) {
	dir, compiler := storedBundle(t), jsonschema.NewCompiler()
	for file, definition := range map[string]string{bundle.RunFile: "evidence.Run", bundle.TrialsFile: "evidence.Trial", bundle.SummaryFile: "judge.Summary"} {
		schema, err := compiler.Compile(schemaFile + "#/$defs/" + definition)
		must(t, err)
		content, err := os.ReadFile(filepath.Join(dir, file))
		must(t, err)
		documents := [][]byte{content}
		if file == bundle.TrialsFile {
			documents = bytes.Split(bytes.TrimSpace(content), []byte("\n"))
		}
		for _, document := range documents {
			value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
			must(t, err)
			must(t, schema.Validate(value))
		}
		if schema.Validate(map[string]any{"format": 1}) == nil {
			t.Errorf("%s accepts anything", definition)
		}
	}
}

// repeated seals the stored run's trials, over and over, until there are at least n.
func repeated(b testing.TB, dir string, n int) string {
	source, err := bundle.Open(storedBundle(b))
	must(b, err)
	defer source.Close()
	var trials []*evidence.Trial
	for trial, err := range source.Trials() {
		must(b, err)
		trials = append(trials, trial)
	}
	run := source.Run
	run.Plan.Trials = (n + len(trials) - 1) / len(trials)
	out, err := bundle.Create(dir, run, nil)
	must(b, err)
	for repeat := 1; repeat <= run.Plan.Trials; repeat++ {
		for _, trial := range trials {
			trial.Repeat = repeat
			must(b, out.Add(trial))
		}
	}
	written, err := bundle.Open(dir)
	must(b, err)
	defer written.Close()
	summary, err := judge.Bundle(written)
	must(b, err)
	must(b, out.WriteJSON(bundle.SummaryFile, summary))
	must(b, out.Seal(nil))
	return dir
}

func BenchmarkVerify(b *testing.B) {
	for _, trials := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(trials), func(b *testing.B) {
			dir := repeated(b, b.TempDir(), trials)
			for b.Loop() {
				_, err := judge.Verify(dir)
				must(b, err)
			}
		})
	}
}
