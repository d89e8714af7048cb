package index

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// maxListBytes is above the full Tranco list, of about seven million domains.
const maxListBytes = 256 << 20

// Entry is one rank. Host is in lower-case ASCII, and may end in a port.
type Entry struct {
	Rank int
	Host string
}

// Source identifies a list.
type Source struct {
	ID   string `json:"id"`
	Date string `json:"date"`
	// DateIsFileTime is set when nothing gave the list's date but when the file was saved.
	DateIsFileTime bool            `json:"date_is_file_time,omitempty"`
	Digest         evidence.Digest `json:"digest"` // of the file as it was given
}

// List is a ranked population. Its ranks are in order and contiguous.
type List struct {
	Source
	Entries []Entry
	// Skipped are the lines above the first entry, taken for a title or a header.
	Skipped []string
}

// ReadList reads "rank,domain" rows or one host a line, from a file or a zip of one.
func ReadList(name string) (*List, error) {
	text, digest, err := readText(name)
	if err != nil {
		return nil, err
	}
	list, err := parseList(name, text)
	if err != nil {
		return nil, err
	}
	base := filepath.Base(name)
	list.ID, _, _ = strings.Cut(base, ".")
	if match := regexp.MustCompile(`^tranco_([A-Z0-9]{4,6})\b`).FindStringSubmatch(base); match != nil {
		list.ID = match[1]
	}
	list.Digest, list.Date = digest, regexp.MustCompile(`\d{4}-\d\d-\d\d`).FindString(base)
	if info, err := os.Stat(name); err == nil && list.Date == "" {
		list.Date, list.DateIsFileTime = info.ModTime().UTC().Format(time.DateOnly), true
	}
	return list, nil
}

func parseList(name, text string) (*List, error) {
	lines, skipped, err := parseLines(name, text)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, diag.At(diag.Pos{File: name}, "the list has no hosts").WithHint(`write "1,example.com" or "example.com" on each line`)
	}
	const hint = "ranks must be unique and contiguous; to number the hosts by position, remove the rank column"
	ranked := lines[0].rank != noRank
	for i := range lines {
		if (lines[i].rank != noRank) != ranked {
			return nil, diag.At(diag.Pos{File: name, Line: lines[i].number}, "some lines have a rank and others have none").WithHint(hint)
		} else if !ranked && len(lines[i].otherHosts) > 0 {
			return nil, diag.At(diag.Pos{File: name, Line: lines[i].number}, "the line has several hosts").WithHint(`put each on its own line, or head one column "domain"`)
		} else if !ranked {
			lines[i].rank = i + 1
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.rank, b.rank) })
	list := &List{Entries: make([]Entry, len(lines)), Skipped: skipped}
	for i, l := range lines {
		switch pos := (diag.Pos{File: name, Line: l.number}); {
		case l.rank == 0:
			return nil, diag.At(pos, "ranks start at 1").WithHint(hint)
		case i > 0 && l.rank == lines[i-1].rank:
			return nil, diag.At(pos, "rank %d is also on line %d", l.rank, lines[i-1].number).WithHint(hint)
		case l.rank != lines[0].rank+i:
			return nil, diag.At(pos, "rank %d follows rank %d", l.rank, lines[i-1].rank).WithHint(hint)
		}
		list.Entries[i] = Entry{l.rank, l.host}
	}
	return list, nil
}

// Shard returns one of several nearly equal blocks of ranks.
func (l *List) Shard(shard evidence.Shard) []Entry {
	n := len(l.Entries)
	return l.Entries[n*(shard.Index-1)/shard.Count : n*shard.Index/shard.Count]
}

func readText(name string) (string, evidence.Digest, error) {
	data, err := readBounded(os.Open(name))
	digest := evidence.DigestOf(data)
	if err == nil && bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		data, err = unzip(data)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return "", "", diag.At(diag.Pos{File: name}, "cannot read the list: %v", err)
	}
	text, err := config.DecodeText(name, data)
	return text, digest, err
}

func readBounded(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxListBytes+1))
	if len(data) > maxListBytes {
		return nil, fmt.Errorf("it is larger than %d MB", maxListBytes>>20)
	}
	return data, err
}

func unzip(data []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.FileInfo().IsDir() || strings.HasPrefix(f.Name, "__MACOSX/") })
	if len(files) != 1 {
		return nil, errors.New("it is an archive of several files, or a workbook; save the list as CSV")
	}
	return readBounded(files[0].Open())
}
