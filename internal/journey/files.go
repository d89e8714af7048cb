package journey

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
)

// Folder is where a project keeps its feature files.
const Folder = "features"

// Source is a feature file, and the lines in it that were asked for.
type Source struct {
	File string
	// Lines is empty when the whole file is meant.
	Lines []int
}

// Find turns folders, files and FILE:LINE into sources, in order of name.
func Find(fsys fs.FS, paths []string) ([]Source, diag.List) {
	f := &finder{fsys: fsys, lines: map[string][]int{}}
	for _, given := range paths {
		name, lines := filepath.ToSlash(given), []int(nil)
		info, err := fs.Stat(fsys, path.Clean(name))
		if err != nil {
			name, lines = cutLines(name)
			info, err = fs.Stat(fsys, path.Clean(name))
		}
		name = fromWorkingDirectory(name)
		switch {
		case err != nil:
			f.missing(name, err)
		case info.IsDir() && lines != nil:
			f.refuse(diag.At(diag.Pos{File: name}, "a folder has no lines").WithHint("write FILE:LINE"))
		case info.IsDir():
			if f.walk(name, nil) == 0 {
				f.refuse(diag.At(diag.Pos{File: name}, "this folder has no .feature file").WithHint("`journeyproof init` writes one to start from"))
			}
		default:
			f.add(name, lines)
		}
	}
	var sources []Source
	for _, file := range slices.Sorted(maps.Keys(f.lines)) {
		sources = append(sources, Source{file, f.lines[file]})
	}
	return sources, f.problems
}

// fromWorkingDirectory gives a file one name however it was typed, and keeps
// the machine's own folders out of evidence.
func fromWorkingDirectory(name string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
			name = filepath.ToSlash(relative)
		}
	}
	return path.Clean(name)
}

func cutLines(name string) (string, []int) {
	var lines []int
	for {
		colon := strings.LastIndexByte(name, ':')
		line, err := strconv.Atoi(name[colon+1:])
		if colon < 0 || err != nil {
			return name, lines
		}
		name, lines = name[:colon], append(lines, line)
	}
}

type finder struct {
	fsys     fs.FS
	lines    map[string][]int
	problems diag.List
}

func (f *finder) refuse(problem *diag.Error) { f.problems = append(f.problems, problem) }

func (f *finder) missing(name string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		f.refuse(diag.At(diag.Pos{File: name}, "cannot read it: %v", err))
		return
	}
	entries, _ := fs.ReadDir(f.fsys, path.Dir(name)) // only for the hint
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	hint := "name a feature file or a folder of them; `journeyproof init` writes a project to start from"
	if meant, ok := diag.Closest(path.Base(name), names); ok {
		hint = fmt.Sprintf("did you mean %q?", path.Join(path.Dir(name), meant))
	}
	f.refuse(diag.At(diag.Pos{File: name}, "there is no such file or folder").WithHint("%s", hint))
}

func (f *finder) add(file string, lines []int) {
	if known, seen := f.lines[file]; lines == nil || seen && known == nil {
		f.lines[file] = nil
	} else {
		f.lines[file] = append(known, lines...)
	}
}

// walk returns how many files it found. Unlike fs.WalkDir it follows links,
// whose journeys would otherwise be left out in silence.
func (f *finder) walk(folder string, above []fs.FileInfo) int {
	info, err := fs.Stat(f.fsys, folder)
	if err != nil || !info.IsDir() || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return 0 // a link to nothing, to a file or back up
	}
	entries, err := fs.ReadDir(f.fsys, folder)
	if err != nil {
		f.refuse(diag.At(diag.Pos{File: folder}, "cannot read it: %v", err))
	}
	found := 0
	for _, entry := range entries {
		name, lower := path.Join(folder, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case strings.HasPrefix(lower, ".") || lower == "node_modules":
		case isFeature(name) && !entry.IsDir():
			f.add(name, nil)
			found++
		case !entry.Type().IsRegular():
			found += f.walk(name, append(above, info))
		case strings.HasSuffix(lower, ".feature.txt") || !strings.HasSuffix(lower, "~") && isTypo(path.Ext(lower), ".feature", 1):
			f.refuse(diag.At(diag.Pos{File: name}, "this file would be left out").WithHint("end its name in .feature"))
		}
	}
	return found
}

func isFeature(name string) bool { return strings.EqualFold(path.Ext(name), ".feature") }

// Above returns the folder that holds the features/ in which a file or folder lies.
func Above(name string) (string, bool) {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if path.Base(name) == Folder {
			return path.Dir(name), true
		}
	}
	return "", false
}

// Suite lists the feature files that belong with the sources: all those in
// their features/ folder, or else those beside them.
func Suite(fsys fs.FS, sources []Source) []string {
	f := &finder{fsys: fsys, lines: map[string][]int{}}
	seen := map[string]bool{}
	for _, source := range sources {
		f.add(source.File, nil)
		folder := path.Dir(source.File)
		project, inFolder := Above(folder)
		if inFolder {
			folder = path.Join(project, Folder)
		}
		if seen[folder] {
			continue
		}
		if seen[folder] = true; inFolder {
			f.walk(folder, nil)
			continue
		}
		entries, _ := fs.ReadDir(fsys, folder) // a folder that cannot be listed hides nothing from a run
		for _, entry := range entries {
			if isFeature(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
				f.add(path.Join(folder, entry.Name()), nil)
			}
		}
	}
	return slices.Sorted(maps.Keys(f.lines))
}

// Read parses a feature file and expands it. The steps are not matched yet, so
// that a journey which is not selected may be unfinished: see Checker.
func Read(fsys fs.FS, file string, vocabulary *Vocabulary) ([]*Journey, diag.List) {
	text, err := config.ReadText(fsys, file)
	if err != nil {
		return nil, diag.All(err)
	}
	doc, problems := parse(file, text)
	if problems != nil {
		return nil, problems
	}
	var journeys []*Journey
	if doc.feature != nil {
		journeys, problems = doc.expand()
		problems = append(problems, doc.swallowed(vocabulary)...)
	}
	if len(journeys)+len(problems) == 0 {
		return nil, diag.List{diag.At(diag.Pos{File: file, Line: 1}, "this file has no scenario").WithHint(`add one under "Feature:", or remove the file`)}
	}
	for _, journey := range journeys {
		problems = append(problems, journey.checkTags()...)
	}
	return journeys, problems
}

// Select returns the journeys of the source's file that its lines ask for.
func (s Source) Select(journeys []*Journey) ([]*Journey, diag.List) {
	if len(s.Lines) == 0 || len(journeys) == 0 {
		return journeys, nil
	}
	var problems diag.List
	for _, line := range s.Lines {
		if !slices.ContainsFunc(journeys, func(j *Journey) bool { return j.hasLine(line) }) {
			nearest := slices.MinFunc(journeys, func(a, b *Journey) int { return distance(a.Pos.Line, line) - distance(b.Pos.Line, line) })
			problems = append(problems, diag.At(diag.Pos{File: s.File, Line: line}, "no scenario, step or Examples row is on line %d", line).
				WithHint("the nearest is %q, on line %d", nearest.Name, nearest.Pos.Line))
		}
	}
	return slices.DeleteFunc(slices.Clone(journeys), func(j *Journey) bool { return !slices.ContainsFunc(s.Lines, j.hasLine) }), problems
}

func (j *Journey) hasLine(line int) bool {
	return slices.Contains(j.lines, line) || slices.Contains(j.tagLines, line)
}

func distance(a, b int) int { return max(a-b, b-a) }
