package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/report"
)

// bundleDepth is how far below a folder bundles are looked for.
const bundleDepth = 3

// findBundles returns the bundles that paths name. A folder that is no bundle
// stands for those below it.
func findBundles(paths []string) ([]string, error) {
	var dirs []string
	for _, path := range paths {
		below := bundlesBelow(path, bundleDepth)
		// reports/* matches the README that keeps the folder in version control.
		if len(below) == 0 && (len(paths) == 1 || filepath.Base(path) != "README.md") {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				return nil, diag.At(diag.Pos{File: path}, "no such folder")
			}
			return nil, diag.At(diag.Pos{File: path}, "it is not a bundle, and holds none").WithHint("name a folder that `journeyproof run` wrote")
		}
		dirs = append(dirs, below...)
	}
	if len(dirs) == 0 {
		return nil, diag.New("no bundle was named")
	}
	return dirs, nil
}

func bundlesBelow(dir string, depth int) (dirs []string) {
	if bundle.Exists(dir) {
		return []string{dir}
	}
	if entries, err := os.ReadDir(dir); err == nil && depth > 0 {
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				dirs = append(dirs, bundlesBelow(filepath.Join(dir, entry.Name()), depth-1)...)
			}
		}
	}
	return dirs
}

// verifiedRuns verifies bundles that must each hold a run, and refuses the first that fails.
func (a *App) verifiedRuns(dirs []string) ([]*judge.Sealed, error) {
	runs := make([]*judge.Sealed, len(dirs))
	for i, dir := range dirs {
		sealed, err := judge.Verify(dir)
		if damaged, ok := errors.AsType[*bundle.Damaged](err); ok {
			return nil, a.refuse(dir+" does not verify", damaged.Problems)
		} else if err != nil {
			return nil, err
		}
		if sealed.Summary == nil {
			return nil, diag.At(diag.Pos{File: dir}, "this bundle holds no journeys: its kind is %q", sealed.Run.Kind)
		}
		runs[i] = sealed
	}
	return runs, nil
}

// refuse reports evidence that cannot be used, and exits 1.
func (a *App) refuse(headline string, problems []string) error {
	if a.json {
		return errors.Join(exit(ExitFailed), a.printJSON(struct {
			Verdict  judge.Verdict `json:"verdict"`
			Message  string        `json:"message"`
			Problems []string      `json:"problems"`
		}{judge.Failed, headline, problems}))
	}
	const most = 25
	a.linef("refused: %s", headline)
	for _, problem := range problems[:min(len(problems), most)] {
		a.linef("  %s", problem)
	}
	if len(problems) > most {
		a.linef("  … and %d more", len(problems)-most)
	}
	return exit(ExitFailed)
}

// linef prints one line of a result whose words may come from a bundle.
func (a *App) linef(format string, args ...any) { a.printf("%s", report.Line(format, args...)) }

// latestRun returns the bundle that path names or, below a folder, the run that
// started last among those that accept, if given, admits.
func latestRun(path string, accept func(*evidence.Run) bool) (string, error) {
	if bundle.Exists(path) {
		return path, nil
	}
	dirs, err := findBundles([]string{path})
	if err != nil {
		return "", err
	}
	var latest string
	var startedAt time.Time
	for _, dir := range dirs {
		source, err := bundle.Open(dir)
		if err != nil {
			// Passing over it could put an older run's verdict in its place.
			return "", diag.At(diag.Pos{File: dir}, "cannot tell whether this is the latest run: %v", err).WithHint("name the bundle that you mean")
		}
		if run := &source.Run; run.Kind == evidence.KindRun && !run.StartedAt.Before(startedAt) && (accept == nil || accept(run)) {
			latest, startedAt = dir, run.StartedAt
		}
		_ = source.Close()
	}
	if latest == "" {
		return "", diag.At(diag.Pos{File: path}, "it holds no such run").WithHint("name a folder that `journeyproof run` wrote")
	}
	return latest, nil
}
