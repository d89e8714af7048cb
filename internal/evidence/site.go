package evidence

import "time"

// Site is what an assessment gathered.
type Site struct {
	// URL is where the first address that the user named led.
	URL        string    `json:"url"`
	GatheredAt time.Time `json:"gathered_at"`
	// Declared is set when the user named every page; else at most Limit were sampled.
	Declared bool `json:"declared"`
	Limit    int  `json:"limit"`
	// Browser is the product that rendered the pages; empty if none did.
	Browser string      `json:"browser,omitempty"`
	MCP     []MCPServer `json:"mcp,omitempty"`
	// Limitations say what gathering left out.
	Limitations []string `json:"limitations,omitempty"`

	// Pages and Resources are large, so each has a file of its own. The first page is at URL.
	Pages     []Page     `json:"-"`
	Resources []Resource `json:"-"`
}

// Exchange is one request that gathering made.
type Exchange struct {
	URL string `json:"url"`
	// FinalURL is where redirects led; without any, it is URL.
	FinalURL string `json:"final_url"`
	Status   int    `json:"status,omitempty"` // 0: no answer
	Failure  string `json:"failure,omitempty"`
	// Headers are the few that are judged, under lower-case names. Cookies are never kept.
	Headers   map[string]string `json:"headers,omitempty"`
	Truncated bool              `json:"truncated,omitempty"`
	Body      string            `json:"body,omitempty"`
}

// OK reports a successful answer.
func (e Exchange) OK() bool { return e.Status/100 == 2 }

// Missing reports an answer that says nothing is there.
func (e Exchange) Missing() bool { return e.Status == 404 || e.Status == 410 }

// Inaccessible reports that we were kept out, which shows nothing about what is there.
func (e Exchange) Inaccessible() bool {
	return e.Status == 0 || e.Status == 401 || e.Status == 403 || e.Status == 407 || e.Status == 408 || e.Status == 429
}

// Page is one page of the sample. Its Body is the source as served, and is
// empty if it is not HTML or an earlier page of the sample has the same FinalURL.
type Page struct {
	Exchange
	Via Via `json:"via"`
	// Rendering is nil if no browser showed the page, and RenderFailure then says why.
	Rendering     *Rendering `json:"rendering,omitempty"`
	RenderFailure string     `json:"render_failure,omitempty"`
	Lab           *Lab       `json:"lab,omitempty"`
}

// Via is how a page came into the sample.
type Via string

// The ways into the sample.
const (
	ViaUser    Via = "named"
	ViaLink    Via = "link"
	ViaSitemap Via = "sitemap"
)

// Rendering is a page after its scripts ran.
type Rendering struct {
	HTML string `json:"html"`
	// Text is all that is visible. OwnText leaves out navigation, links to other
	// pages and struck-through text, so that its prices are the page's own.
	Text    string `json:"text"`
	OwnText string `json:"own_text"`
	// WebMCP is set when the browser offered the API, so that no tools means none.
	WebMCP bool   `json:"webmcp"`
	Tools  []Tool `json:"tools,omitempty"`
}

// Lab is one cold load on an emulated phone. Times are in milliseconds.
type Lab struct {
	Failure string  `json:"failure,omitempty"`
	FCP     float64 `json:"fcp_ms"`
	LCP     float64 `json:"lcp_ms"`
	TBT     float64 `json:"tbt_ms"`
	CLS     float64 `json:"cls"`
	// Width is the content's, in CSS pixels; Screen is the phone's.
	Width  int `json:"width"`
	Screen int `json:"screen"`
}

// Resource is a file or API answer that is not a page.
type Resource struct {
	Exchange
	Kind ResourceKind `json:"kind"`
	// Declared is set when the site or the user said it was there; otherwise its address is a convention.
	Declared bool `json:"declared,omitempty"`
}

// ResourceKind is what a resource was fetched as. Whether it is one is for the judge to say.
type ResourceKind string

// The kinds of resource.
const (
	RobotsFile   ResourceKind = "robots"
	SitemapFile  ResourceKind = "sitemap"
	UCPProfile   ResourceKind = "ucp"
	UCPCatalog   ResourceKind = "ucp_catalog"
	AgentCard    ResourceKind = "a2a"
	LLMsText     ResourceKind = "llms_txt"
	OpenAPIFile  ResourceKind = "openapi"
	ProductFeed  ResourceKind = "feed"
	ProductQuery ResourceKind = "api"
)

// MCPServer is the tool list of one declared server. No tool was called.
type MCPServer struct {
	Endpoint string `json:"endpoint"`
	Protocol string `json:"protocol,omitempty"`
	Failure  string `json:"failure,omitempty"`
	Tools    []Tool `json:"tools,omitempty"`
}
