package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// The built-in clients.
const (
	Chromium         = "chromium"
	ChromiumNoWebMCP = "chromium-no-webmcp"
	ChromiumMobile   = "chromium-mobile"
)

var builtInClients = []string{Chromium, ChromiumNoWebMCP, ChromiumMobile}

// Client is a browser and the way it is set up.
type Client struct {
	Pos diag.Pos `json:"-"`
	// The name for --client and reports. With a built-in's name, the other keys adjust that client.
	Name string `yaml:"name" config:"short,required,literal"`
	// The browser to start. Default: the one that the run found.
	Binary string `yaml:"binary"`
	// More command-line flags.
	Flags []string `yaml:"flags"`
	// Whether the browser offers WebMCP. Default: true.
	WebMCP bool `yaml:"webmcp"`
	// WIDTHxHEIGHT in CSS pixels. Default: 1280x720, or 412x915 when mobile.
	Viewport Viewport `yaml:"viewport"`
	// Emulate a phone, with touch input.
	Mobile bool `yaml:"mobile"`
	// A language tag such as de-DE.
	Locale string `yaml:"locale" config:"literal"`
	// An IANA name such as Europe/Berlin.
	TimeZone string `yaml:"time_zone" config:"literal"`
	// Replaces the browser's own User-Agent.
	UserAgent string `yaml:"user_agent"`
	// Slows the network or the processor.
	Throttle Throttle `yaml:"throttle"`
	// The CDP address of a browser that is already running.
	Endpoint string `yaml:"endpoint"`
}

var (
	desktopViewport = Viewport{1280, 720}
	mobileViewport  = Viewport{412, 915}
)

// BuiltInClientNames lists the clients that need no definition.
func BuiltInClientNames() []string { return slices.Clone(builtInClients) }

// BuiltInClient returns the built-in client called name, and whether there is one.
func BuiltInClient(name string) (Client, bool) {
	client := Client{Name: name, WebMCP: name != ChromiumNoWebMCP, Viewport: desktopViewport}
	if name == ChromiumMobile {
		client.Mobile, client.Viewport = true, mobileViewport
	}
	return client, slices.Contains(builtInClients, name)
}

func (c *Client) decode(d *decoder, node *yaml.Node) {
	var builtIn bool
	*c, builtIn = BuiltInClient(at(node, "name").Value)
	if node.Kind == yaml.ScalarNode && !builtIn {
		d.fail(node, "%q is not a built-in client", node.Value).
			hint("%s (define your own as {name: …, viewport: …})", diag.Suggest(node.Value, builtInClients))
		return
	}
	d.decodeStruct(node, reflect.ValueOf(c).Elem())
}

func (c *Client) check(d *decoder, node *yaml.Node) {
	if c.Mobile && !has(node, "viewport") {
		c.Viewport = mobileViewport
	}
	if strings.Trim(strings.ToLower(c.Name), "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		d.fail(at(node, "name"), "a client's name has only letters, digits, -, _ and .")
	}
	if c.Endpoint != "" && (c.Binary != "" || len(c.Flags) > 0) {
		d.fail(at(node, "endpoint"), "a browser that is already running takes no binary or flags")
	}
	for _, flag := range c.Flags {
		if !strings.HasPrefix(flag, "-") && !hasReference(flag) {
			d.fail(at(node, "flags"), "flag %q does not start with --", flag).hint("inside [ ], put quotes around a flag that holds a comma")
		}
	}
	if c.Locale != "" {
		c.Locale = strings.ReplaceAll(c.Locale, "_", "-")
		if _, err := language.Parse(c.Locale); err != nil {
			d.fail(at(node, "locale"), "%q is not a language tag such as en-GB", c.Locale)
		}
	}
}

// Viewport is a size in CSS pixels.
type Viewport struct{ Width, Height int }

func (v Viewport) String() string { return fmt.Sprintf("%dx%d", v.Width, v.Height) }

func (v *Viewport) decode(d *decoder, node *yaml.Node) {
	const largest = 10_000
	width, height, _ := strings.Cut(strings.NewReplacer("×", "x", "X", "x", " ", "").Replace(node.Value), "x")
	v.Width, _ = strconv.Atoi(width) // 0 is refused below
	v.Height, _ = strconv.Atoi(height)
	if min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > largest {
		d.wrongType(node, "a size such as 1280x720")
	}
}

// Throttle slows a client. Zero values mean no limit.
type Throttle struct {
	// A preset for the three network values: 3g, slow-4g or fast-4g.
	Network string `yaml:"network" config:"short,literal"`
	// Added to each request.
	Latency time.Duration `yaml:"latency"`
	// Kilobits a second.
	DownloadKbps int `yaml:"download_kbps"`
	// Kilobits a second.
	UploadKbps int `yaml:"upload_kbps"`
	// How many times slower the processor is.
	CPU float64 `yaml:"cpu"`
}

var networks = map[string]Throttle{
	"3g":      {Latency: 400 * time.Millisecond, DownloadKbps: 400, UploadKbps: 400},
	"slow-4g": {Latency: 150 * time.Millisecond, DownloadKbps: 1600, UploadKbps: 750},
	"fast-4g": {Latency: 60 * time.Millisecond, DownloadKbps: 9000, UploadKbps: 1500},
}

func (t *Throttle) check(d *decoder, node *yaml.Node) {
	if t.DownloadKbps < 0 || t.UploadKbps < 0 || (t.CPU != 0 && t.CPU < 1) {
		d.fail(node, "rates cannot be negative, and cpu is at least 1")
	}
	preset, known := networks[strings.ToLower(t.Network)]
	if t.Network != "" && !known {
		d.fail(at(node, "network"), "unknown network %q", t.Network).hint("%s", diag.Suggest(t.Network, slices.Collect(maps.Keys(networks))))
	}
	if !has(node, "latency") {
		t.Latency = preset.Latency
	}
	if !has(node, "download_kbps") {
		t.DownloadKbps = preset.DownloadKbps
	}
	if !has(node, "upload_kbps") {
		t.UploadKbps = preset.UploadKbps
	}
}

// String describes the limits for evidence. It is empty if there are none.
func (t Throttle) String() string {
	var limits []string
	if t.Latency > 0 {
		limits = append(limits, fmt.Sprintf("latency %s", t.Latency))
	}
	if t.DownloadKbps > 0 {
		limits = append(limits, fmt.Sprintf("%d kbit/s down", t.DownloadKbps))
	}
	if t.UploadKbps > 0 {
		limits = append(limits, fmt.Sprintf("%d kbit/s up", t.UploadKbps))
	}
	if t.CPU > 1 {
		limits = append(limits, fmt.Sprintf("CPU %g× slower", t.CPU))
	}
	return strings.Join(limits, ", ")
}

// Client returns a client of the environment, or else a built-in one.
func (e *Environment) Client(name string) (Client, error) {
	known := slices.Clone(builtInClients)
	for _, client := range e.Clients {
		if client.Name == name {
			return client, nil
		}
		if !slices.Contains(known, client.Name) {
			known = append(known, client.Name)
		}
	}
	if client, ok := BuiltInClient(name); ok {
		return client, nil
	}
	return Client{}, diag.New("unknown client %q", name).WithHint("%s", diag.Suggest(name, known))
}
