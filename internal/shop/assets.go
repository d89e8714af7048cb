package shop

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// asset is a file whose path holds its digest, so that browsers can keep it for good.
type asset struct {
	path, mime string
	body       []byte
}

func newAsset(extension, mime string, body []byte) asset {
	digest := sha256.Sum256(body)
	return asset{fmt.Sprintf("/assets/shop-%x.%s", digest[:4], extension), mime, body}
}

func (a asset) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", a.mime)
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	w.Header().Set("Content-Length", fmt.Sprint(len(a.body)))
	_, _ = w.Write(a.body)
}

func (s *shop) routeAssets(mux *http.ServeMux) error {
	style, err := web.ReadFile("web/shop.css")
	if err != nil {
		return err
	}
	script, err := web.ReadFile("web/shop.js")
	if err != nil {
		return err
	}
	site, err := json.Marshal(object{"defects": append([]string{}, s.defects...), "actions": s.scriptActions()})
	if err != nil {
		return err
	}
	script = bytes.Replace(script, []byte("{ defects: [], actions: [] }"), site, 1)
	s.style = newAsset("css", "text/css; charset=utf-8", style)
	s.script = newAsset("js", "text/javascript; charset=utf-8", script)
	mux.Handle("GET "+s.style.path, s.style)
	mux.Handle("GET "+s.script.path, s.script)
	for _, p := range startingProducts() {
		mux.HandleFunc("GET "+p.imagePath(), func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, web, "web/art/"+p.SKU+".svg")
		})
	}
	return nil
}

// scriptActions is the action table as the script needs it.
func (s *shop) scriptActions() (list []object) {
	for _, a := range s.actions {
		entry := object{"name": a.Name, "method": a.Method, "path": a.Path, "private": a.Private}
		if !a.Declarative && !s.has("no-manifest") {
			entry["tool"] = object{
				"name": a.Name, "title": a.Title, "description": a.Description,
				"inputSchema": s.inputSchema(slices.DeleteFunc(slices.Clone(a.Fields), func(f field) bool { return f.PageOnly })),
				"annotations": object{"readOnlyHint": a.readOnly(), "consequentialHint": a.Consequential},
			}
		}
		list = append(list, entry)
	}
	return list
}
