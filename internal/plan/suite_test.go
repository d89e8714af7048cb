package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/steps"
)

func TestCompletenessDoesNotDependOnSpelling(t *testing.T) {
	const feature = "Feature: F\n  Scenario: List\n    * I call tool \"list\"\n    * the call succeeded\n"
	const environment = "base_url: http://127.0.0.1:1\nauthorization: qa\n"
	// The projects lie in a folder that happens to be called features.
	root := filepath.Join(t.TempDir(), "features")
	err := os.CopyFS(root, files{
		"shop/environments/local.yaml": environment, "shop/features/z.feature": feature,
		"shop/features/smoke/a.feature": feature, "shop/features/more/features/b.feature": feature,
		"common/c.feature": feature, "ci.yaml": environment,
		"blog/environments/local.yaml": environment, "blog/journeys/a.feature": feature,
	}.project().FS)
	if err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"shop/quick": "features/smoke", "shop/features/shared": "../../common"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	const all = "b-list c-list a-list z-list"
	for _, c := range []struct {
		from, paths, environment, want string
		partial                        bool
	}{
		{"shop", "", "shop/environments/local.yaml", all, false},
		{"shop/features", ".", "shop/environments/local.yaml", all, false},
		{"shop/features", ".", "ci.yaml", all, false},
		{"shop/features/smoke", "..", "shop/environments/local.yaml", all, false},
		{"shop/features", "z.feature smoke shared more", "shop/environments/local.yaml", all, false},
		{"blog", "journeys", "blog/environments/local.yaml", "list", false},
		{"shop/features/smoke", ".", "shop/environments/local.yaml", "a-list", true},
		{"shop/features/smoke", "a.feature", "ci.yaml", "a-list", true},
		{"shop/features", "smoke", "ci.yaml", "a-list", true},
		{"shop/features", "z.feature", "ci.yaml", "z-list", true},
		{"shop/features/shared", ".", "ci.yaml", "c-list", true},
		{"shop", "quick", "ci.yaml", "a-list", true},
		{"shop", "features/more/features", "shop/environments/local.yaml", "b-list", true},
	} {
		t.Run(c.from+" "+c.paths, func(t *testing.T) {
			t.Chdir(filepath.Join(root, c.from))
			options := Options{Project: config.Project{FS: config.Disk}, Paths: strings.Fields(c.paths), Trials: 1, Steps: steps.Table()}
			if options.Environment, err = options.Project.Environment(filepath.Join(root, c.environment)); err != nil {
				t.Fatal(err)
			}
			p, err := Build(options)
			if err != nil {
				t.Fatal(err)
			}
			if ids(p) != c.want || (p.Filters != nil) != c.partial {
				t.Errorf("got %s with filters %q", ids(p), p.Filters)
			}
		})
	}
}
