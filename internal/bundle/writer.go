// Package bundle stores evidence in a folder: it redacts, writes, seals and
// reads it. docs/evidence.md specifies the format.
package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
)

// The files of a bundle.
const (
	RunFile       = "run.json"
	TrialsFile    = "trials.ndjson"
	SummaryFile   = "summary.json"
	ReportFile    = "report.html"
	ManifestFile  = "manifest.json"
	SignatureFile = "manifest.dsse.json"
)

// ReportsDir is where bundles land unless a folder is named.
const ReportsDir = "reports"

// Writer adds to a new bundle. It is safe for concurrent use.
type Writer struct {
	// Dir is the bundle's folder.
	Dir string

	run         evidence.Run // as it was written
	root        *os.Root
	vault       *secret.Vault
	screenshots atomic.Int64

	mu     sync.Mutex
	trials *os.File
	// broken is the first failed append: a line after a torn one would be unreadable.
	broken error
}

// Create starts a bundle in dir, which must be new or empty; with no dir, in a
// new folder under reports/. The vault, if any, redacts all that is recorded.
func Create(dir string, run evidence.Run, vault *secret.Vault) (*Writer, error) {
	dir, err := claim(dir, run)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	w := &Writer{Dir: dir, run: run, root: root, vault: vault}
	w.run.Format = evidence.Format
	err = w.Record(RunFile, &w.run)
	if err == nil {
		w.trials, err = w.create(TrialsFile)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return w, nil
}

// CheckFree refuses a folder that Create would refuse, before work is spent.
func CheckFree(dir string) error {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) > 0:
		return diag.At(diag.Pos{File: dir}, "the folder is not empty, and a bundle never overwrites").WithHint("give --out a new folder")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return diag.New("cannot write a bundle: %v", err)
	}
	return nil
}

func claim(dir string, run evidence.Run) (string, error) {
	if err := CheckFree(dir); err != nil {
		return "", err
	}
	parent := dir
	if dir == "" {
		parent = ReportsDir
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", diag.New("cannot write a bundle: %v", err)
	}
	if dir != "" {
		return dir, nil
	}
	stamp := filepath.Join(parent, run.StartedAt.UTC().Format("2006-01-02T15-04-05"))
	dir = stamp
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprintf("%s-%d", stamp, n)
	}
}

func (w *Writer) create(name string) (*os.File, error) {
	if err := w.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return nil, err
	}
	return w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

// Stream adds a file whose content holds no secret, such as one rendered from
// the bundle's own records.
func (w *Writer) Stream(name string, write func(io.Writer) error) error {
	file, err := w.create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// WriteFile is Stream for content that is already in memory.
func (w *Writer) WriteFile(name string, content []byte) error {
	return w.Stream(name, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// WriteJSON adds a JSON file that was derived from the bundle's own records.
func (w *Writer) WriteJSON(name string, value any) error {
	content, err := encode(value, "  ")
	if err != nil {
		return err
	}
	return w.WriteFile(name, content)
}

// Record redacts the observations that pointer leads to, in place, and adds them as a JSON file.
func (w *Writer) Record(name string, pointer any) error {
	w.redact(pointer)
	return w.WriteJSON(name, pointer)
}

func (w *Writer) redact(pointer any) {
	if w.vault != nil {
		w.vault.Scrub(pointer)
	}
}

// RecordBuildChange adds to the run's record, once its trials have ended. The
// rest is not redacted again, since shards must still agree on it.
func (w *Writer) RecordBuildChange(change evidence.BuildChange) error {
	const draft = RunFile + ".new"
	w.redact(&change)
	w.run.BuildChange = &change
	if err := w.WriteJSON(draft, w.run); err != nil {
		return err
	}
	return w.root.Rename(draft, RunFile)
}

// Add redacts a finished trial, in place, and appends it.
func (w *Writer) Add(trial *evidence.Trial) error {
	w.redact(trial)
	trial.Screenshots = slices.DeleteFunc(trial.Screenshots, func(s evidence.Screenshot) bool { return len(s.Image) == 0 })
	for i := range trial.Screenshots {
		shot := &trial.Screenshots[i]
		shot.File = evidence.Path(fmt.Sprintf("screenshots/%06d.jpg", w.screenshots.Add(1)))
		if err := w.WriteFile(string(shot.File), shot.Image); err != nil {
			return err
		}
	}
	line, err := encode(trial, "")
	if err == nil {
		err = checkSize(line)
	}
	if err != nil {
		// The attempt stays on record, as unknown.
		line, err = encode(evidence.Trial{
			Journey: trial.Journey, Client: trial.Client, Repeat: trial.Repeat, Arm: trial.Arm, Token: trial.Token,
			StartedAt: trial.StartedAt, Duration: trial.Duration, Broken: "the trial could not be recorded: " + err.Error() + "; narrow the oracles' queries",
		}, "")
		if err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken == nil {
		_, w.broken = w.trials.Write(line)
	}
	return w.broken
}

// Close releases the bundle, sealed or not. It may be called more than once.
func (w *Writer) Close() error {
	err := errors.Join(w.trials.Close(), w.root.Close())
	if errors.Is(err, fs.ErrClosed) {
		return nil
	}
	return err
}

func encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
