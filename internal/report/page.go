package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/journeyproof/journeyproof/internal/judge"
)

//go:embed web
var web embed.FS

// writePage puts web/NAME, which defines "body", into the frame that every HTML report shares.
func writePage(w io.Writer, name, title string, data any) error {
	page, err := template.New("frame.html").Funcs(template.FuncMap{"words": words, "sentence": sentence, "moment": judge.Moment}).
		ParseFS(web, "web/frame.html", "web/style.css", "web/"+name)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Title string
		Data  any
	}{title, data})
}

// words turns a state such as not_applicable into words.
func words(state any) string { return strings.ReplaceAll(fmt.Sprint(state), "_", " ") }
