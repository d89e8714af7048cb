package plan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/journey"
)

// suiteOf lists the feature files that belong with the sources. On disk, a path
// as typed may not show the features/ that it lies in: the working directory
// may be inside that folder, or the path may go through a link.
func suiteOf(options Options, sources []journey.Source) []string {
	fsys := options.Project.FS
	suite := journey.Suite(fsys, sources)
	if fsys != config.Disk {
		return suite
	}
	known, typed := fileSet{}, len(suite)
	for _, file := range suite {
		known.add(file)
	}
	others := journey.Suite(fsys, respelt(sources))
	projects := []config.Project{options.Project}
	if options.Environment != nil {
		projects = append(projects, options.Environment.Project)
	}
	for _, project := range projects {
		own, _ := journey.Find(fsys, []string{project.Path(journey.Folder)}) // it need not have that folder
		if slices.ContainsFunc(own, func(source journey.Source) bool { return known.has(source.File) }) {
			for _, source := range own {
				others = append(others, source.File)
			}
		}
	}
	for _, file := range others {
		if known.add(file) {
			suite = append(suite, file)
		}
	}
	if len(suite) > typed {
		// IDs are numbered in the order of the whole suite.
		slices.SortFunc(suite, func(a, b string) int { return strings.Compare(absolute(a), absolute(b)) })
	}
	return suite
}

// respelt names the sources from the root, where that shows a features/; failing that, with links resolved.
func respelt(sources []journey.Source) (spellings []journey.Source) {
	for _, source := range sources {
		file := absolute(source.File)
		if !inFeatures(path.Dir(file)) {
			resolved, err := filepath.EvalSymlinks(file)
			if resolved = filepath.ToSlash(resolved); err != nil || resolved == file || !inFeatures(path.Dir(resolved)) {
				continue
			}
			file = resolved
		}
		spellings = append(spellings, journey.Source{File: file})
	}
	return spellings
}

// inFeatures looks no higher than a project's folder, which may itself lie in one called features.
func inFeatures(folder string) bool {
	for ; path.Base(folder) != journey.Folder; folder = path.Dir(folder) {
		if folder == path.Dir(folder) || len(config.Project{FS: config.Disk, Dir: folder}.EnvironmentNames()) > 0 {
			return false
		}
	}
	return true
}

func absolute(name string) string {
	if whole, err := filepath.Abs(name); err == nil {
		return filepath.ToSlash(whole)
	}
	return name
}

// fileSet holds files on disk, whatever their names. Sizes keep the search short.
type fileSet map[int64][]fs.FileInfo

func (s fileSet) has(name string) bool {
	info, err := os.Stat(name)
	return err == nil && slices.ContainsFunc(s[info.Size()], func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}

// add reports whether the file exists and is new to the set.
func (s fileSet) add(name string) bool {
	info, err := os.Stat(name)
	if err != nil || s.has(name) {
		return false
	}
	s[info.Size()] = append(s[info.Size()], info)
	return true
}
