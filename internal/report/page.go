package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/state"
)

//go:embed web
var web embed.FS

// writePage puts web/NAME.html, which defines "body", into the frame that every
// HTML report shares. web/NAME.js, if there is one, is the only script that may run.
func writePage(w io.Writer, name, title string, data any) error {
	stem := "web/" + strings.TrimSuffix(name, ".html")
	page, err := template.New("frame.html").
		Funcs(template.FuncMap{"words": words, "sentence": sentence, "moment": judge.Moment, "count": state.Count, "join": strings.Join}).
		ParseFS(web, "web/frame.html", "web/style.css", stem+"*.html")
	if err != nil {
		return err
	}
	frame := struct {
		Title, ScriptDigest string
		Style               template.CSS
		Script              template.JS
		Data                any
	}{Title: title, Data: data}
	if style, err := fs.ReadFile(web, stem+".css"); err == nil {
		frame.Style = template.CSS(style)
	}
	if script, err := fs.ReadFile(web, stem+".js"); err == nil {
		// A browser digests the script after it has normalized line ends.
		frame.Script = template.JS(strings.ReplaceAll(string(script), "\r\n", "\n"))
		digest := sha256.Sum256([]byte(frame.Script))
		frame.ScriptDigest = base64.StdEncoding.EncodeToString(digest[:])
	}
	return buffered(w, func(w io.Writer) error { return page.Execute(w, frame) })
}

// buffered runs a renderer, and spells out the control characters in what it
// writes. In a JSON string the spelling means the same character.
func buffered(w io.Writer, render func(io.Writer) error) error {
	out := bufio.NewWriterSize(w, 64<<10)
	return errors.Join(render(printable{out}), out.Flush())
}

// printable must be handed whole characters.
type printable struct{ out *bufio.Writer }

func (p printable) Write(text []byte) (int, error) {
	_, err := p.WriteString(string(text))
	return len(text), err
}

func (p printable) WriteString(text string) (int, error) {
	_, err := p.out.WriteString(diag.Printable(strings.ReplaceAll(text, "\r\n", "\n")))
	return len(text), err
}

// words turns a state such as not_applicable into words.
func words(state any) string { return strings.ReplaceAll(fmt.Sprint(state), "_", " ") }
