package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// isInside reports whether a file, which need not exist, is in dir or below it.
func isInside(file, dir string) bool {
	folder, err := os.Stat(dir)
	path, pathErr := filepath.Abs(file)
	if err != nil || pathErr != nil {
		return false
	}
	var parents []string
	for ; !slices.Contains(parents, path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		parents = append(parents, path)
	}
	return false
}

// replaceFile leaves an earlier file as it was unless the new one is complete.
func replaceFile(name string, write func(io.Writer) error) error {
	// A device or a pipe cannot be replaced, and a link is meant to be followed.
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return writeTo(name, write)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return diag.New("cannot write the report: %v", err)
	}
	partial := name + ".partial"
	if err := writeTo(partial, write); err != nil {
		_ = os.Remove(partial)
		return err
	}
	return os.Rename(partial, name)
}

func writeTo(name string, write func(io.Writer) error) error {
	file, err := os.Create(name)
	if err != nil {
		return diag.New("cannot write the report: %v", err)
	}
	return errors.Join(write(file), file.Close())
}
