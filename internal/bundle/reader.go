package bundle

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/tidwall/gjson"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Damaged says that a bundle is not what it claims to be.
type Damaged struct{ Problems []string }

func (d *Damaged) Error() string {
	text := d.Problems[0]
	if more := len(d.Problems) - 1; more > 0 {
		text += fmt.Sprintf(" (and %d more)", more)
	}
	return text
}

func damaged(format string, args ...any) error {
	return &Damaged{[]string{fmt.Sprintf(format, args...)}}
}

// Reader reads a bundle, trusting nothing in it: no path leaves its folder, and
// only regular files are opened.
type Reader struct {
	Dir string
	Run evidence.Run

	root *os.Root
	// sealed holds the manifest's digests once they are verified. Files are
	// checked again as they are read, so they cannot be swapped in between.
	sealed map[string]string
}

// Open reads a bundle without checking its seal; a run that was killed has none.
// A folder that is no bundle gives a diag error, and a broken bundle a *Damaged.
func Open(dir string) (*Reader, error) {
	r, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := r.readRun(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func openFolder(dir string) (*Reader, error) {
	const hint = "name a folder that journeyproof wrote, such as reports/2027-01-01T10-00-00"
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, diag.At(diag.Pos{File: dir}, "no such folder").WithHint(hint)
	}
	if !Exists(dir) {
		return nil, diag.At(diag.Pos{File: dir}, "not a bundle: it has no %s", RunFile).WithHint(hint)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, diag.New("%v", err)
	}
	return &Reader{Dir: dir, root: root}, nil
}

// Exists reports whether dir holds a bundle, whole or not.
func Exists(dir string) bool {
	for _, name := range []string{RunFile, TrialsFile, SignatureFile} {
		if _, err := os.Lstat(dir + string(os.PathSeparator) + name); err == nil {
			return true
		}
	}
	return false
}

func (r *Reader) readRun() error {
	err := r.ReadJSON(RunFile, &r.Run)
	switch {
	case r.Run.Format > evidence.Format:
		return damaged("%s has format %d, and this journeyproof reads up to %d: upgrade it", RunFile, r.Run.Format, evidence.Format)
	case err != nil:
		return err
	case r.Run.Format < 1:
		return damaged("%s names no format", RunFile)
	case r.Run.Kind == evidence.KindRun:
		return checkPlan(&r.Run.Plan)
	}
	return nil
}

// checkPlan establishes what the code that walks a plan relies on.
func checkPlan(plan *evidence.Plan) error {
	if plan.Trials < 1 || plan.Shard.Index < 1 || plan.Shard.Index > plan.Shard.Count {
		return damaged("%s: the plan has an impossible trial count or shard", RunFile)
	}
	pairs := 0
	ids := map[evidence.JourneyID]bool{}
	for _, journey := range plan.Journeys {
		if ids[journey.ID] {
			return damaged("%s: journey %q is planned twice", RunFile, journey.ID)
		}
		ids[journey.ID] = true
		clients := map[string]bool{}
		for _, cell := range journey.Cells {
			arms := cell.Arms
			single := len(arms) == 1 && (arms[0] == evidence.Before || arms[0] == evidence.After)
			both := len(arms) == 2 && (arms[0] == evidence.Before && arms[1] == evidence.After || arms[0] == evidence.After && arms[1] == evidence.Before)
			if clients[cell.Client] || !single && !both {
				return damaged("%s: journey %q has impossible arms or clients", RunFile, journey.ID)
			}
			clients[cell.Client] = true
			pairs += min(plan.Trials, maxPairs+1)
		}
	}
	if pairs == 0 || pairs > maxPairs {
		return damaged("%s: a plan must have between 1 and %d pairs of trials", RunFile, maxPairs)
	}
	return nil
}

// Close releases the bundle.
func (r *Reader) Close() error { return r.root.Close() }

// Has reports whether the bundle holds a file.
func (r *Reader) Has(name string) bool {
	_, err := r.root.Lstat(name)
	return err == nil
}

func (r *Reader) open(name string) (io.ReadCloser, error) {
	info, err := r.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, damaged("%s is missing", name)
	case err != nil:
		return nil, damaged("%v", err)
	case !info.Mode().IsRegular():
		return nil, damaged("%s is not a regular file", name)
	}
	file, err := r.root.Open(name)
	if err != nil {
		return nil, damaged("%v", err)
	}
	if r.sealed == nil {
		return file, nil
	}
	return &checkedFile{file, name, r.sealed[name], sha256.New()}, nil
}

// checkedFile fails at its end unless it had the digest that was sealed.
type checkedFile struct {
	io.ReadCloser
	name, want string
	hash       hash.Hash
}

func (f *checkedFile) Read(p []byte) (int, error) {
	n, err := f.ReadCloser.Read(p)
	f.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(f.hash.Sum(nil)) != f.want {
		err = damaged("%s changed while it was being read", f.name)
	}
	return n, err
}

// ReadFile returns one of the bundle's files, such as a screenshot.
func (r *Reader) ReadFile(name string) ([]byte, error) {
	file, err := r.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := r.root.Lstat(name); err == nil && info.Size() > maxDocument {
		return nil, damaged("%s is larger than %d MiB", name, maxDocument>>20)
	}
	return io.ReadAll(io.LimitReader(file, maxDocument+1))
}

// ReadJSON decodes one of the bundle's files.
func (r *Reader) ReadJSON(name string, into any) error {
	content, err := r.ReadFile(name)
	if err != nil {
		return err
	}
	if err := decode(content, into); err != nil {
		return damaged("%s: %v", name, err)
	}
	return nil
}

// Trials yields the trials in the order in which they finished, holding one at
// a time. A last line that a kill cut short is left out. An error ends it.
func (r *Reader) Trials() iter.Seq2[*evidence.Trial, error] { return r.TrialsOf(nil) }

// TrialsOf is Trials for the wanted pairs only; the others are not decoded.
func (r *Reader) TrialsOf(wanted func(journey evidence.JourneyID, client string, repeat int) bool) iter.Seq2[*evidence.Trial, error] {
	return func(yield func(*evidence.Trial, error) bool) {
		file, err := r.open(TrialsFile)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		lines.Buffer(make([]byte, 64<<10), maxDocument)
		lines.Split(wholeLines)
		for number := 1; lines.Scan(); number++ {
			if wanted != nil {
				name := gjson.GetManyBytes(lines.Bytes(), "journey", "client", "repeat")
				if !wanted(evidence.JourneyID(name[0].Str), name[1].Str, int(name[2].Int())) {
					continue
				}
			}
			trial := new(evidence.Trial)
			if err := decode(lines.Bytes(), trial); err != nil {
				yield(nil, damaged("%s:%d: %v", TrialsFile, number, err))
				return
			}
			if !yield(trial, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(nil, damaged("%s has a trial larger than %d MiB", TrialsFile, maxDocument>>20))
		} else if err != nil {
			yield(nil, err)
		}
	}
}

func wholeLines(data []byte, _ bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end], nil
	}
	return 0, nil, nil
}
