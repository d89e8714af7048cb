package gather

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/score/method"
)

// website serves files by path, with ORIGIN replaced, and logs what it is asked.
type website struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func serve(t *testing.T, files map[string]string) *website {
	site := new(website)
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		site.asked = append(site.asked, r.Method+" "+r.URL.RequestURI()+r.Header.Get("X-Key"))
		site.mu.Unlock()
		body, ok := files[r.URL.Path]
		if !ok {
			body, ok = files["*"]
		}
		if target, moved := strings.CutPrefix(body, "-> "); moved {
			http.Redirect(w, r, target, http.StatusFound)
		} else if ok {
			_, _ = io.WriteString(w, strings.ReplaceAll(body, "ORIGIN", "http://"+r.Host))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return site
}

func (w *website) log() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.asked)
}

func gathered(t *testing.T, options Options, rendered bool) *evidence.Site {
	t.Helper()
	options.Pages, options.Now, options.Progress = max(options.Pages, 1), time.Now(), t.Logf
	var err error
	if rendered {
		if options.Browser, err = browser.Find("", false); err != nil {
			t.Fatal(err)
		}
	}
	site, err := Site(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if rendered && site.Pages[0].Rendering == nil {
		t.Fatal(site.Pages[0].RenderFailure)
	}
	return site
}

const doctype = `<!doctype html><meta name="viewport" content="width=device-width">`

func TestASiteThatAnswersEverythingHasNoManifests(t *testing.T) {
	server := serve(t, map[string]string{"*": doctype + "\n# App\n<h1>App</h1>"})
	site := gathered(t, Options{URLs: []string{server.URL + "/"}, Pages: 5}, true)
	a := score.Assess(score.Input{Site: site}, site.GatheredAt)
	if a.Decision.String() != "excluded at question 1" || a.Checklist.Item("nav.sitemap").State != "fail" {
		t.Errorf("got %s: %+v", a.Decision, a.Decision.Questions[0])
	}
	for _, card := range a.Integrations {
		if card.State != score.NotDetected && card.ID != "google_channel" {
			t.Errorf("%+v", card)
		}
	}
}

func TestSampleIsBoundedSpreadAndHarmless(t *testing.T) {
	home := doctype + `<a href=/logout>x</a><a href="/?add-to-cart=1">x</a><a href=/private/a>x</a><a href=/go>x</a><a rel=nofollow href=/ad>x</a>`
	for i := range 100 {
		home += fmt.Sprintf("<a href=/blog/%d>x</a>", i)
	}
	server := serve(t, map[string]string{
		"/": home + "<a href=/products/mug>x</a>", "*": doctype, "/go": "-> /cart/add",
		"/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: ORIGIN/index.xml",
		"/index.xml":  "<sitemapindex><sitemap><loc>ORIGIN/pages.xml</loc></sitemap></sitemapindex>", "/pages.xml": "ORIGIN/unlinked\n",
	})
	var paths []string
	for _, page := range gathered(t, Options{URLs: []string{server.URL + "/"}, Pages: 6}, false).Pages {
		paths = append(paths, strings.TrimPrefix(page.URL, server.URL))
	}
	if want := []string{"/", "/blog/0", "/products/mug", "/blog/1", "/blog/2", "/unlinked"}; !slices.Equal(paths, want) {
		t.Errorf("sampled %v", paths)
	}
	for _, request := range server.log() {
		if slices.Contains([]string{"GET /logout", "GET /?add-to-cart=1", "GET /private/a", "GET /cart/add", "GET /ad"}, request) || !strings.HasPrefix(request, "GET ") {
			t.Errorf("asked for %s", request)
		}
	}
}

// The second server stands for another private host: it is on loopback, and the user did not name it.
func TestWhatTheSiteSuppliesCannotReachOtherPrivateHosts(t *testing.T) {
	other := serve(t, map[string]string{"*": "# Internal"})
	files := map[string]string{
		"/": doctype + `<link rel=service-desc href=OTHER/api><link rel=alternate type=application/rss+xml href=OTHER/feed><h1>Hi</h1>
			<a href=OTHER/link>x</a><a href=/away>x</a><img src=OTHER/image><iframe src=OTHER/frame></iframe><script>
			fetch('OTHER/fetch'); new WebSocket('OTHER/socket'.replace('http', 'ws')); new Worker(URL.createObjectURL(new Blob(["fetch('OTHER/worker')"])))</script>`,
		"/away": "-> OTHER/redirect", "/llms.txt": "-> OTHER/llms", "/robots.txt": "Sitemap: OTHER/sitemap",
		"/.well-known/ucp": `{"ucp":{"services":{"s":[{"transport":"rest","endpoint":"OTHER"},{"transport":"mcp","endpoint":"OTHER/mcp"}]},"capabilities":{"dev.ucp.shopping.catalog.search":[]}}}`,
	}
	for path, body := range files {
		files[path] = strings.ReplaceAll(body, "OTHER", other.URL)
	}
	server := serve(t, files)
	options := Options{URLs: []string{server.URL + "/"}, Pages: 5, Headers: map[string]string{"X-Key": " with the key"}, HeaderOrigin: server.URL}
	site := gathered(t, options, true)
	if asked := other.log(); len(asked) > 0 || !strings.Contains(site.MCP[0].Failure, "blocked_address") {
		t.Errorf("the other host was asked %v; MCP: %+v", asked, site.MCP)
	}
	for _, request := range server.log() {
		if !strings.HasSuffix(request, "with the key") && !strings.Contains(request, "favicon") {
			t.Errorf("%s lacked the header", request)
		}
	}

	options.Origins = []string{other.URL}
	gathered(t, options, true)
	if asked := other.log(); !slices.Contains(asked, "GET /image") || !slices.Contains(asked, "GET /llms") || strings.Contains(fmt.Sprint(asked), "key") {
		t.Errorf("once named, it should be reached, without the site's header: %v", asked)
	}
}

func TestRendering(t *testing.T) {
	server := serve(t, map[string]string{
		"/": doctype + `<nav>$1</nav><s>$50</s> $40<sup>99</sup><p hidden>Unseen</p><div id=host></div><span id=fake>Buy</span><script>
			host.attachShadow({mode: 'open'}).innerHTML = '<p>Shadowed</p><a href="/routed">More</a>';
			fake.addEventListener('click', () => {});
			alert('Welcome');
			document.modelContext.registerTool({name: 'buy', description: 'Buy it', execute: () => fetch('/bought', {method: 'POST'})});</script>`,
		"/routed": doctype + "<script>location.replace('/end')</script>", "/end": doctype + "The end",
	})
	site := gathered(t, Options{URLs: []string{server.URL + "/"}, Pages: 3}, true)
	r := site.Pages[0].Rendering
	if r.OwnText != "$40.99\nShadowed\nBuy" || !strings.Contains(r.HTML, `id="fake" data-jp-clickable`) || !strings.Contains(r.HTML, "shadowrootmode") {
		t.Errorf("got %q in %s", r.OwnText, r.HTML)
	}
	if !r.WebMCP || len(r.Tools) != 1 || slices.Contains(server.log(), "POST /bought") {
		t.Errorf("the tool must be listed and never called: %+v", r.Tools)
	}
	if len(site.Pages) != 2 || site.Pages[1].Rendering == nil || site.Pages[1].Rendering.Text != "The end" {
		t.Errorf("a link that a script made was not followed to its end: %+v", site.Pages[1:])
	}
}

func TestLabSeesAShiftAndAWidePage(t *testing.T) {
	t.Parallel()
	server := serve(t, map[string]string{"/": doctype + `<div id=ad></div><p style="width: 420px; height: 600px; background: tan">Text</p><script>
		new PerformanceObserver(() => setTimeout(() => { ad.style.height = '400px'; for (const end = Date.now() + 300; Date.now() < end;); }))
			.observe({type: 'largest-contentful-paint'})</script>`})
	site := gathered(t, Options{URLs: []string{server.URL + "/"}, LabPages: 1}, true)
	// Load can only make these larger.
	if lab := site.Pages[0].Lab; lab.CLS < method.CLS.Good || lab.TBT < 200 || lab.FCP < 560 || lab.Width < 420 || lab.Screen != 412 {
		t.Errorf("got %+v", lab)
	}
}

func TestMCPToolsAreListedAndNotCalled(t *testing.T) {
	for _, stateless := range []bool{true, false} {
		var calls atomic.Int32
		tools := mcp.NewServer(&mcp.Implementation{Name: "shop"}, &mcp.ServerOptions{PageSize: 1})
		for _, name := range []string{"buy", "search"} {
			mcp.AddTool(tools, &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "search"}},
				func(context.Context, *mcp.CallToolRequest, struct{ Item string }) (*mcp.CallToolResult, any, error) {
					calls.Add(1)
					return nil, nil, nil
				})
		}
		endpoint := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
		defer endpoint.Close()
		server := gathered(t, Options{URLs: []string{serve(t, nil).URL + "/"}, MCP: []string{endpoint.URL}}, false).MCP[0]
		// Only a stateless server speaks the revision that has no initialize.
		if len(server.Tools) != 2 || server.Tools[0].ReadOnly || !server.Tools[1].ReadOnly || calls.Load() > 0 || strings.HasPrefix(server.Protocol, "2026") != stateless {
			t.Errorf("stateless %t: got %+v", stateless, server)
		}
	}
}

func TestAGzippedSitemapIsStoredAsText(t *testing.T) {
	const text = "<urlset></urlset>"
	var zipped strings.Builder
	writer := gzip.NewWriter(&zipped)
	fmt.Fprint(writer, text)
	writer.Close()
	web := serve(t, map[string]string{"/": "<html>", "/robots.txt": "Sitemap: ORIGIN/map.xml.gz", "/map.xml.gz": zipped.String()})
	site := gathered(t, Options{URLs: []string{web.URL + "/"}, Pages: 1}, false)
	if !slices.ContainsFunc(site.Resources, func(r evidence.Resource) bool { return r.Kind == evidence.SitemapFile && r.Body == text }) {
		t.Errorf("got %+v", site.Resources)
	}
}
