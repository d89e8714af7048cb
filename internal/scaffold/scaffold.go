// Package scaffold writes a new project.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/inspect"
)

//go:embed project
var templates embed.FS

// The files that the user edits first.
const (
	EnvironmentFile = "environments/local.yaml"
	FeatureFile     = "features/first.feature"
	workflowFile    = ".github/workflows/journeys.yaml"
)

// Project says what a new project is about.
type Project struct {
	// BaseURL is the site's origin, and Start the step that opens its first page.
	BaseURL, Start string
	// By is who allows journeys there.
	By string
	// Page is what that page showed; nil if it could not be opened.
	Page *inspect.Page
	// Demo, if set, is the command that serves the demo shop, which is then the site.
	Demo []string
	// Schemas holds schemas/*.json, for editors.
	Schemas fs.FS
}

// Check refuses a folder that already holds a project, before a browser is started.
func Check(dir string) error {
	for _, name := range []string{EnvironmentFile, strings.TrimSuffix(EnvironmentFile, "aml") + "ml", FeatureFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return diag.At(diag.Pos{File: filepath.Join(dir, name)}, "the file exists, and init never overwrites").WithHint("name a new folder: journeyproof init DIR")
		}
	}
	return nil
}

// Write creates the project in dir. It returns the files that it wrote, and those that were there and that it kept.
func (p Project) Write(dir string) (written, kept []string, err error) {
	files, err := p.files()
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		switch err := create(filepath.Join(dir, file.name), file.content); {
		case errors.Is(err, fs.ErrExist):
			kept = append(kept, file.name)
		case err != nil:
			return written, kept, diag.New("cannot write the project: %v", err)
		default:
			written = append(written, file.name)
		}
	}
	if changed, err := ignore(filepath.Join(dir, ".gitignore")); err != nil {
		return written, kept, diag.New("cannot write the project: %v", err)
	} else if changed {
		written = append(written, ".gitignore")
	}
	return written, kept, nil
}

type file struct {
	name    string
	content []byte
}

func (p Project) files() ([]file, error) {
	set, err := template.New("").Funcs(template.FuncMap{"yaml": yamlText, "line": diag.Printable}).ParseFS(templates, "project/*")
	if err != nil {
		return nil, err
	}
	site := "site"
	if p.Demo != nil {
		site = "demo"
	}
	var files []file
	for _, names := range [][2]string{
		{EnvironmentFile, site + "-environment.yaml"}, {FeatureFile, site + ".feature"},
		{"fixtures/example.yaml", site + "-fixture.yaml"}, {workflowFile, "workflow.yaml"},
	} {
		var content bytes.Buffer
		if err := set.ExecuteTemplate(&content, names[1], p); err != nil {
			return nil, err
		}
		files = append(files, file{names[0], content.Bytes()})
	}
	for _, name := range []string{"schemas/environment.schema.json", "schemas/fixture.schema.json"} {
		content, err := fs.ReadFile(p.Schemas, name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, content})
	}
	return files, nil
}

// yamlText quotes text, so that neither YAML nor ${…} reads anything into it.
func yamlText(text string) string {
	quoted, _ := json.Marshal(strings.ReplaceAll(text, "${", "$${"))
	return diag.Printable(string(quoted))
}

// Sight is an assertion that the first page meets.
func (p Project) Sight() string {
	if p.Page != nil && len(p.Page.Assertions) > 0 {
		return p.Page.Assertions[0].Text
	}
	return `I see css "body"`
}

// Action is a control for the example's before arm: a button, if the page has one.
func (p Project) Action() string {
	if p.Page != nil {
		for _, control := range slices.Backward(p.Page.Controls) {
			if strings.HasPrefix(control.Text, "I click button") {
				return control.Text
			}
		}
	}
	return `I click button "Save"`
}

// Call is a tool step for the example's after arm, if the page has a tool that writes.
func (p Project) Call() string {
	if p.Page != nil {
		for _, tool := range p.Page.Tools {
			if !tool.ReadOnly {
				return tool.Text
			}
		}
	}
	return ""
}

func create(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	return errors.Join(err, out.Close())
}

// ignore keeps bundles and signing keys out of version control.
func ignore(name string) (changed bool, err error) {
	existing, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	added := ""
	for _, rule := range []string{"/reports/", "*.key"} {
		if !slices.Contains(strings.Fields(string(existing)), rule) {
			added += rule + "\n"
		}
	}
	if added == "" {
		return false, nil
	}
	if len(existing) > 0 && !bytes.HasSuffix(existing, []byte("\n")) {
		added = "\n" + added
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return false, err
	}
	_, err = out.WriteString(added)
	return true, errors.Join(err, out.Close())
}
