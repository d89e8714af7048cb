package shop

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// The demo runs its features, so a recipe copied from them is known to work.
func TestRecipesComeFromTheDemo(t *testing.T) {
	var features string
	for _, file := range must(filepath.Glob("../../features/*.feature")) {
		features += string(must(os.ReadFile(file)))
	}
	recipes := string(must(os.ReadFile("../../docs/recipes.md")))
	scenarios := regexp.MustCompile("(?s)```gherkin(.*?)```").FindAllStringSubmatch(recipes, -1)
	if len(scenarios) < 7 {
		t.Errorf("%d recipes for seven paths", len(scenarios))
	}
	for _, scenario := range scenarios {
		if !strings.Contains(squeezed(features), squeezed(scenario[1])) {
			t.Errorf("not in features/:%s", scenario[1])
		}
	}
	for _, defect := range Defects() {
		if defect.Command == Run && !strings.Contains(recipes, "`"+defect.Name+"`") {
			t.Errorf("no recipe mentions %s", defect.Name)
		}
	}
}
