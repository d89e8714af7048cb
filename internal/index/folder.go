package index

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Format is the version of the folder's layout and records.
const Format = 1

// The files of a scan.
const (
	ScanFile    = "scan.json"
	RowsFile    = "rows.ndjson"
	RescansFile = "rescans.ndjson"
	AuditFile   = "audit.json"
	lockFile    = "scan.lock"
)

const (
	maxRowBytes  = 64 << 10
	syncInterval = 2 * time.Second
)

// Scan is what was scheduled. It is written once, before the first row.
type Scan struct {
	Format int            `json:"format"`
	Method string         `json:"method"`
	List   Source         `json:"list"`
	Shard  evidence.Shard `json:"shard"`
	// Population counts the ranks of all shards. This one has Ranks of them, from FirstRank.
	Population int       `json:"population"`
	FirstRank  int       `json:"first_rank"`
	Ranks      int       `json:"ranks"`
	UserAgent  string    `json:"user_agent"`
	Limits     Limits    `json:"limits"`
	StartedAt  time.Time `json:"started_at"`
}

// Limits are the caps on one visit.
type Limits struct {
	Redirects int   `json:"redirects"`
	Bytes     int   `json:"bytes"`
	RequestMS int64 `json:"request_ms"`
	VisitMS   int64 `json:"visit_ms"`
}

// Folder is a scan that is open for writing. Only one process can hold it.
type Folder struct {
	Rows, Rescans *Log
	lock          io.Closer
}

// Open starts a scan in dir, or resumes the same scan there.
func Open(dir string, scan Scan) (_ *Folder, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, diag.New("cannot create the folder: %v", err)
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	holds := func(test func(name string) bool) bool {
		return slices.ContainsFunc(files, func(f fs.DirEntry) bool { return test(f.Name()) })
	}
	if !holds(func(name string) bool { return name == ScanFile }) && holds(func(name string) bool { return name != lockFile && name[0] != '.' }) {
		return nil, diag.At(diag.Pos{File: dir}, "the folder holds files that are not a scan's").WithHint("give --out a new or empty folder")
	}
	folder := &Folder{}
	if folder.lock, err = lock(filepath.Join(dir, lockFile)); err != nil {
		return nil, diag.At(diag.Pos{File: dir}, "cannot lock the folder: %v", err).WithHint("is another scan writing to it?")
	}
	defer func() {
		if err != nil {
			folder.Close()
		}
	}()
	var earlier Scan
	if err = readJSON(dir, ScanFile, &earlier); errors.Is(err, fs.ErrNotExist) {
		err = writeJSON(dir, ScanFile, scan)
	} else if difference := earlier.differsFrom(scan); err == nil && difference != "" {
		err = diag.At(diag.Pos{File: dir}, "the folder holds a scan of %s", difference).WithHint("to resume, repeat its command; to start afresh, give --out a new folder")
	}
	if err != nil {
		return nil, err
	}
	if folder.Rows, err = openLog(filepath.Join(dir, RowsFile)); err != nil {
		return nil, err
	}
	if folder.Rescans, err = openLog(filepath.Join(dir, RescansFile)); err != nil {
		return nil, err
	}
	return folder, nil
}

// SameStudy reports whether two scans' rows belong in one table.
func (s Scan) SameStudy(other Scan) bool {
	return s.List.Digest == other.List.Digest && s.Method == other.Method && s.Population == other.Population && s.Shard.Count == other.Shard.Count
}

func (s Scan) differsFrom(other Scan) string {
	switch {
	case s.List.Digest != other.List.Digest:
		return fmt.Sprintf("another list (%s, %s)", s.List.ID, s.List.Digest)
	case s.Method != other.Method || s.Format != other.Format:
		return "another method (" + s.Method + ")"
	case !s.SameStudy(other) || s.Shard != other.Shard:
		return fmt.Sprintf("other ranks (shard %d/%d of %d)", s.Shard.Index, s.Shard.Count, s.Population)
	}
	return ""
}

// Close flushes the logs and releases the folder.
func (f *Folder) Close() error {
	return errors.Join(f.Rows.close(), f.Rescans.close(), f.lock.Close())
}

// Log is a file of rows that only grows.
type Log struct {
	file   *os.File
	synced time.Time
}

// openLog drops a last line that a kill cut short. It never was a row.
func openLog(name string) (*Log, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	tail := make([]byte, min(size, maxRowBytes))
	if err == nil {
		_, err = file.ReadAt(tail, size-int64(len(tail)))
	}
	if torn := tail[bytes.LastIndexByte(tail, '\n')+1:]; err == nil && json.Valid(torn) {
		_, err = file.WriteString("\n")
	} else if err == nil && len(torn) > 0 {
		if size, err = file.Seek(-int64(len(torn)), io.SeekEnd); err == nil {
			err = file.Truncate(size)
		}
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Log{file: file, synced: time.Now()}, nil
}

// Append writes a row in one call, so that a kill loses at most the row being written.
func (l *Log) Append(row *Row) error {
	if err := json.NewEncoder(l.file).Encode(row); err != nil || time.Since(l.synced) < syncInterval {
		return err
	}
	l.synced = time.Now()
	return l.file.Sync()
}

func (l *Log) close() error {
	if l == nil {
		return nil
	}
	return errors.Join(l.file.Sync(), l.file.Close())
}

// ReadRows calls visit for each row of a log, with its place, and returns the log's
// digest. A missing log is empty, and a last line that was cut short is left out.
func ReadRows(dir, name string, visit func(diag.Pos, *Row)) (evidence.Digest, error) {
	pos, hash := diag.Pos{File: filepath.Join(dir, name)}, sha256.New()
	var source io.Reader = bytes.NewReader(nil)
	if file, err := os.Open(pos.File); err == nil {
		defer file.Close()
		source = file
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", diag.New("%v", err)
	}
	reader := bufio.NewReaderSize(io.TeeReader(source, hash), maxRowBytes)
	for {
		text, err := reader.ReadSlice('\n')
		last := errors.Is(err, io.EOF)
		if pos.Line++; err != nil && !last {
			return "", diag.At(pos, "cannot read the row: %v", err)
		}
		var row Row
		if err := json.Unmarshal(text, &row); err == nil {
			visit(pos, &row)
		} else if !last && len(bytes.TrimSpace(text)) > 0 {
			return "", diag.At(pos, "this is not a row: %v", err).WithHint("the log was edited or damaged; remove the line, and repeat the scan's command to visit that rank again")
		}
		if last {
			return evidence.DigestFrom(hash.Sum(nil)), nil
		}
	}
}

func readJSON(dir, name string, into any) error {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return diag.At(diag.Pos{File: path}, "cannot read the file: %v", err)
	}
	return nil
}

func writeJSON(dir, name string, value any) error {
	return Replace(filepath.Join(dir, name), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// Replace writes a file whole or not at all.
func Replace(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Chmod(0o644), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
