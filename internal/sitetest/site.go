// Package sitetest runs journeys in real Chromium against a small site that a
// test describes. It shares nothing with the demo shop.
package sitetest

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// prelude is put at the top of every HTML page.
const prelude = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script>
const save = (value, query = '') => fetch('/notes' + query, {method: 'POST', body: String(value)});
const tool = (name, execute, more, options) => document.modelContext?.registerTool({name, description: 'Does ' + name, execute, ...more}, options);
const $ = (selector) => document.querySelector(selector);
const later = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
</script>`

// Site serves files, and keeps a list of notes for each value of the Space header.
//
// POST /notes adds its body as a note; ?delay=MS commits late, ?status=N answers
// otherwise, ?once skips a note that exists, and ?then=PATH redirects. GET /notes
// lists them and DELETE /notes clears them. /say, /stream and /socket send back
// ?text= in a response, an endless stream and a WebSocket, whose first
// message becomes a note a little later. /hang never answers.
//
// In a file, {{site}}, {{second}}, {{other}} and {{blocked}} are the origins, and {{who}} the
// cookie "who". A line <!-- Name: value --> at its top is a response header.
type Site struct {
	// URL is the site's origin. The others serve the same: Second as another
	// deployment, Other under another host name, and Blocked for nobody.
	URL, Second, Other, Blocked string

	files   map[string]string
	servers []*httptest.Server
	mu      sync.Mutex
	notes   map[string][]note
	// strays are the requests that reached Blocked, or reached Other with the Space header.
	strays []string
	hits   map[string]int
}

type note struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Serve starts a site, until the test ends. Files are by path, without the leading slash.
func Serve(t testing.TB, files map[string]string) *Site {
	s := &Site{files: files, notes: map[string][]note{}, hits: map[string]int{}}
	start := func(stray func(*http.Request) bool) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			if s.hits[r.Method+" "+r.URL.Path]++; stray(r) {
				s.strays = append(s.strays, r.Host+r.URL.Path)
			}
			s.mu.Unlock()
			s.serve(w, r)
		}))
		s.servers = append(s.servers, server)
		return server.URL
	}
	s.URL = start(func(*http.Request) bool { return false })
	s.Second = start(func(*http.Request) bool { return false })
	s.Other = strings.Replace(start(func(r *http.Request) bool { return r.Header.Get("Space") != "" }), "127.0.0.1", "localhost", 1)
	s.Blocked = start(func(*http.Request) bool { return true })
	t.Cleanup(s.Stop)
	return s
}

// Stop ends the site abruptly.
func (s *Site) Stop() {
	for _, server := range s.servers {
		_ = server.Config.Close()
	}
}

// Strays lists the requests that went where they must not, or carried what they must not.
func (s *Site) Strays() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.strays
}

// Hits counts requests, as in Hits("POST /notes").
func (s *Site) Hits(request string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[request]
}

// Fill replaces the site's placeholders in a text.
func (s *Site) Fill(text string) string {
	return strings.NewReplacer("{{site}}", s.URL, "{{address}}", strings.TrimPrefix(s.URL, "http://"), "{{second}}", s.Second, "{{other}}", s.Other, "{{blocked}}", s.Blocked).Replace(text)
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	body, _ := io.ReadAll(r.Body)
	delay, _ := strconv.Atoi(query.Get("delay"))
	time.Sleep(time.Duration(delay) * time.Millisecond)
	w.Header().Set("Access-Control-Allow-Origin", "*")
	switch r.URL.Path {
	case "/notes":
		s.serveNotes(w, r, string(body))
	case "/say":
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(query.Get("text"))
	case "/redirect":
		http.Redirect(w, r, query.Get("to"), http.StatusFound)
	case "/hang":
		<-r.Context().Done()
	case "/stream":
		w.Header().Set("Content-Type", "text/event-stream")
		for r.Context().Err() == nil {
			fmt.Fprintf(w, "data: %s\n\n", query.Get("text"))
			_ = http.NewResponseController(w).Flush()
			time.Sleep(50 * time.Millisecond)
		}
	case "/socket":
		if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(query.Get("text")))
			if _, message, err := conn.Read(r.Context()); err == nil {
				time.Sleep(300 * time.Millisecond)
				r.Method = http.MethodPost
				s.serveNotes(httptest.NewRecorder(), r, string(message))
			}
			_ = conn.CloseNow()
		}
	default:
		s.serveFile(w, r)
	}
}

func (s *Site) serveNotes(w http.ResponseWriter, r *http.Request, text string) {
	space, query := r.Header.Get("Space"), r.URL.Query()
	s.mu.Lock()
	defer s.mu.Unlock()
	notes := s.notes[space]
	switch r.Method {
	case http.MethodDelete:
		delete(s.notes, space)
	case http.MethodPost:
		if !query.Has("once") || len(notes) == 0 || notes[len(notes)-1].Text != text {
			s.notes[space] = append(notes, note{len(notes) + 1, text})
		}
	}
	if query.Has("then") {
		http.Redirect(w, r, query.Get("then"), http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if status, err := strconv.Atoi(query.Get("status")); err == nil {
		w.WriteHeader(status)
	}
	_ = json.NewEncoder(w).Encode(map[string][]note{"data": append([]note{}, s.notes[space]...)})
}

var headerLine = regexp.MustCompile(`^<!-- ([\w-]+): (.*) -->\n`)

func (s *Site) serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	text, found := s.files[name]
	if !found {
		name += ".html"
		if text, found = s.files[name]; !found {
			http.NotFound(w, r)
			return
		}
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	for header := headerLine.FindStringSubmatch(text); header != nil; header = headerLine.FindStringSubmatch(text) {
		w.Header().Set(header[1], header[2])
		text = text[len(header[0]):]
	}
	who := "nobody"
	if cookie, err := r.Cookie("who"); err == nil {
		who = cookie.Value
	}
	if path.Ext(name) == ".html" {
		text = prelude + text
	}
	_, _ = io.WriteString(w, strings.ReplaceAll(s.Fill(text), "{{who}}", who))
}
