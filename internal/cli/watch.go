package cli

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/journey"
)

// saveTime is how long an editor may take over the several events of one save.
const saveTime = 150 * time.Millisecond

// watchJourneys runs, and runs again after each change, until it is interrupted. It ends as the last run did.
func (a *App) watchJourneys(ctx context.Context, flags runFlags) error {
	if flags.run.Out != "" || flags.failed != "" {
		return diag.New("--watch writes a new bundle for each run, so it takes neither --out nor --failed")
	}
	if err := flags.check(); err != nil {
		return err
	}
	w, err := newWatcher(flags)
	if err != nil {
		return err
	}
	defer w.Close()
	for next := flags; ; {
		outcome := a.runJourneys(ctx, next)
		if _, told := errors.AsType[exit](outcome); outcome != nil && !told {
			outcome = exit(a.explain(outcome))
		}
		if ctx.Err() != nil {
			return outcome
		}
		a.progressf("\nWatching for changes. Press Ctrl-C to stop.\n")
		changed, err := w.wait(ctx)
		if err != nil {
			return err
		} else if ctx.Err() != nil {
			return outcome
		}
		a.progressf("\n%s changed\n", diag.Clip(strings.Join(changed, ", "), 200))
		// A feature affects only itself, unless a mistake kept the others from running.
		next = flags
		if len(flags.plan.Paths) == 0 && flags.plan.Tags == "" && !errors.Is(outcome, exit(ExitInvalid)) && !slices.ContainsFunc(changed, isNotFeature) {
			next.plan.Paths = changed
		}
	}
}

func isNotFeature(file string) bool {
	_, err := os.Stat(file)
	return err != nil || filepath.Ext(file) != ".feature" || !isInside(file, journey.Folder)
}

// watcher follows folders rather than files, since editors save by replacing.
type watcher struct {
	*fsnotify.Watcher
	// project folders count only for the kinds of file that a run reads; sources for any.
	project, sources []string
}

func newWatcher(flags runFlags) (*watcher, error) {
	for _, dir := range flags.alsoWatch {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, diag.At(diag.Pos{File: dir}, "--also-watch needs a folder")
		}
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &watcher{events, []string{journey.Folder, "fixtures", "environments"}, flags.alsoWatch}
	// The working folder holds injected scripts, and is where a missing folder would appear.
	flat := []string{".", filepath.Dir(flags.environment)}
	for _, path := range flags.plan.Paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			w.project = append(w.project, path)
		} else {
			flat = append(flat, filepath.Dir(path))
		}
	}
	for _, dir := range flat {
		_ = w.Add(dir) // the run says what is missing
	}
	for _, dir := range slices.Concat(w.project, w.sources) {
		if err := w.addBelow(dir); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, nil
}

func passedOver(name string) bool {
	return len(name) > 1 && name != ".." && name[0] == '.' || strings.HasSuffix(name, "~") || name == "node_modules"
}

func (w *watcher) addBelow(root string) error {
	// The final separator leads into a root that is a link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if path = filepath.Clean(path); path != filepath.Clean(root) && passedOver(entry.Name()) || isInside(path, bundle.ReportsDir) {
			return fs.SkipDir
		}
		if err := w.Add(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return diag.At(diag.Pos{File: path}, "cannot watch the folder: %v", err)
		}
		return nil
	})
}

// wait returns the files that have changed since it last returned.
func (w *watcher) wait(ctx context.Context) ([]string, error) {
	changed := map[string]bool{}
	var saved <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil, nil
		case <-saved:
			return slices.Sorted(maps.Keys(changed)), nil
		case err := <-w.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil, err
			}
			changed["many files"], saved = true, time.After(saveTime)
		case event := <-w.Events:
			matters, err := w.notice(event)
			if err != nil {
				return nil, err
			} else if matters {
				changed[filepath.Clean(event.Name)], saved = true, time.After(saveTime)
			}
		}
	}
}

func (w *watcher) notice(event fsnotify.Event) (matters bool, err error) {
	if event.Op == fsnotify.Chmod || passedOver(filepath.Base(event.Name)) || isInside(event.Name, bundle.ReportsDir) {
		return false, nil
	}
	within := func(dirs []string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return isInside(event.Name, dir) })
	}
	if info, statErr := os.Stat(event.Name); statErr == nil && info.IsDir() && within(slices.Concat(w.project, w.sources)) {
		return true, w.addBelow(event.Name)
	}
	// A database among the fixtures changes with every run, and must not start the next.
	return within(w.sources) || slices.Contains([]string{".feature", ".yaml", ".yml", ".js"}, strings.ToLower(filepath.Ext(event.Name))), nil
}
