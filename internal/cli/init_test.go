package cli

import (
	"fmt"
	"io"
	"testing"

	"github.com/journeyproof/journeyproof/internal/inspect"
	"github.com/journeyproof/journeyproof/internal/scaffold"
)

func TestInitFollowsOnlyAMoveToTheSameSite(t *testing.T) {
	for ledTo, want := range map[string]string{
		"http://shop.example/":       "http://shop.example []",
		"https://shop.example/":      "https://shop.example []",
		"https://www.shop.example/":  "https://www.shop.example []",
		"https://shop.example:8443/": "http://shop.example [https://shop.example:8443]",
		"https://login.example/":     "http://shop.example [https://login.example]",
	} {
		project := scaffold.Project{BaseURL: inspect.Origin("http://shop.example/")}
		(&App{Stderr: io.Discard}).adoptPage(&project, &inspect.Page{URL: ledTo})
		if got := fmt.Sprint(project.BaseURL, " ", project.Page.Origins); got != want {
			t.Errorf("led to %s: got %s, want %s", ledTo, got, want)
		}
	}
}
