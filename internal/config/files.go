// Package config reads environments and fixtures. Its text reader and strict
// YAML decoder serve every other file that users write.
package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// MaxFileSize bounds every text file that is read.
const MaxFileSize = 16 << 20

// Disk is the real file system. Unlike os.DirFS it takes paths as users type
// them: absolute, or relative to the working directory.
var Disk fs.FS = disk{}

type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadText returns a UTF-8 or UTF-16 file as UTF-8 with \n line ends. Its errors are *diag.Error.
func ReadText(fsys fs.FS, name string) (string, error) {
	data, err := readBytes(fsys, name)
	if err != nil {
		return "", err
	}
	return DecodeText(name, data)
}

func readBytes(fsys fs.FS, name string) ([]byte, error) {
	var data []byte
	file, err := fsys.Open(name)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, diag.At(diag.Pos{File: name}, "cannot read the file: %v", err)
	}
	if len(data) > MaxFileSize {
		return nil, diag.At(diag.Pos{File: name}, "the file is larger than %d MB", MaxFileSize>>20)
	}
	return data, nil
}

// DecodeText is ReadText for bytes already in hand; name is for messages.
func DecodeText(name string, data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", diag.At(diag.Pos{File: name}, "cannot decode the file: %v", err)
	}
	text := strings.ReplaceAll(string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), "\r", "\n")
	line := 0
	for content := range strings.Lines(text) {
		if line++; !utf8.ValidString(content) || strings.Contains(content, "\x00") {
			return "", diag.At(diag.Pos{File: name, Line: line}, "the file is not UTF-8 text").WithHint("save it as UTF-8")
		}
	}
	return text, nil
}

// Project is a folder that holds features/, fixtures/ and environments/.
type Project struct {
	FS fs.FS
	// Dir is the folder's path within FS; empty means ".".
	Dir string
}

// Path returns the path within FS of a name given relative to the project.
func (p Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return path.Join(filepath.ToSlash(p.Dir), filepath.ToSlash(name))
}

// EnvironmentNames lists the files in environments/, without their extension.
func (p Project) EnvironmentNames() []string { return p.names("environments") }

// FixtureNames lists the files in and below fixtures/, without their extension.
func (p Project) FixtureNames() []string { return p.names("fixtures") }

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func (p Project) names(folder string) []string {
	var names []string
	root := p.Path(folder)
	// A folder that cannot be read has no names; loading by name says why.
	_ = fs.WalkDir(p.FS, root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isYAML(file) && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, withoutExtension(strings.TrimPrefix(file, root+"/")))
		}
		return nil
	})
	return names
}

// find returns the file of the environment or fixture called name.
func (p Project) find(kind, name string) (string, error) {
	folder := kind + "s"
	var found []string
	for _, extension := range []string{".yaml", ".yml"} {
		file := p.Path(path.Join(folder, name+extension))
		if _, err := fs.Stat(p.FS, file); !errors.Is(err, fs.ErrNotExist) && fs.ValidPath(name) {
			found = append(found, file)
		}
	}
	switch len(found) {
	case 0:
		return "", diag.New("there is no %s %q in %s/", kind, name, p.Path(folder)).WithHint("%s", diag.Suggest(name, p.names(folder)))
	case 1:
		return found[0], nil
	}
	return "", diag.New("%s %q is both %s and %s", kind, name, found[0], found[1]).WithHint("remove one")
}
