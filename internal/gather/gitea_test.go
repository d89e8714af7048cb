//go:build real

package gather

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/daemon"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

func read(address string) (string, error) {
	response, err := http.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// The findings are checked against a second, cruder reading of the same pages.
func TestAssessGitea(t *testing.T) {
	home, port, gitea := daemon.New(t), daemon.FreePort(t), daemon.Program(t, "gitea")
	base := "http://127.0.0.1:" + port
	settings := home.WriteFile("app.ini", fmt.Sprintf(`WORK_PATH = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`, home.Dir, port, base))
	home.Start(func() error {
		_, err := read(base)
		return err
	}, gitea, "web", "--config", settings)

	site := gathered(t, Options{URLs: []string{base + "/"}, Pages: 20}, true)
	a := score.Assess(score.Input{Site: site}, site.GatheredAt)
	if len(site.Pages) < 6 || a.Decision.String() != "excluded at question 2" || a.Scores["seo"].Criteria["seo.structured_data"].State != method.Fail {
		t.Errorf("%d pages; %s; %+v", len(site.Pages), a.Decision, a.Scores["seo"])
	}
	description, _ := read(base + "/swagger.v1.json")
	if want := fmt.Sprint(strings.Count(description, `"operationId"`), " API operations"); !strings.Contains(a.Decision.Questions[0].Reason, want) {
		t.Errorf("want %s, got %s", want, a.Decision.Questions[0].Reason)
	}
	lacking := map[string]int{}
	for _, page := range site.Pages {
		source, err := read(page.URL)
		if err != nil || strings.Contains(source, "ld+json") || strings.Contains(source, "itemscope") {
			t.Errorf("%s has structured data after all, or: %v", page.URL, err)
		}
		for id, mark := range map[string]string{"semantic.main": "<main", "api.canonical": `rel="canonical"`, "meta.viewport": `name="viewport"`, "meta.lang": "<html lang="} {
			if page.Body != "" && !strings.Contains(source, mark) && (id != "semantic.main" || !strings.Contains(page.Rendering.HTML, mark)) {
				lacking[id]++
			}
		}
		reported := slices.Contains(a.Scores["geo"].Criteria["geo.accessibility"].Details, strings.TrimPrefix(page.URL, base)+" has no heading")
		if reported && regexp.MustCompile(`<h[1-6]`).MatchString(source) {
			t.Errorf("%s does have a heading", page.URL)
		}
	}
	for _, id := range []string{"semantic.main", "api.canonical", "meta.viewport", "meta.lang"} {
		if got := a.Checklist.Item(id).Offending; got != lacking[id] {
			t.Errorf("%s: %d pages reported, %d lack it", id, got, lacking[id])
		}
	}
}
