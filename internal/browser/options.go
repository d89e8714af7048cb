package browser

import (
	"net/url"
	"path"
	"strings"
	"time"
)

// Options describe a context. The zero value is a desktop that may reach anything.
type Options struct {
	// BaseURL's origin, and no other, is sent Headers. When it is set, pages may
	// reach only it and Origins.
	BaseURL string
	Headers map[string]string
	// Origins are scheme://host[:port]; a host may start with "*.".
	Origins []string
	// Guard is a proxy's address. With it, pages may ask for any origin, and the proxy decides.
	Guard string
	// Scripts run in every document before the page's own.
	Scripts []string
	Device  Device
	// KeepReceived keeps everything that servers send, for Received.
	KeepReceived bool
	// KeepDownloads saves downloads, for Downloads. Otherwise they are refused.
	KeepDownloads bool
	// Extension lets another package speak a protocol domain of its own.
	Extension Extension
}

// Extension's functions run while the context is locked: they may Send, but not wait.
type Extension struct {
	// Attach runs for each tab, and each frame in another process, before it loads.
	Attach func(*Session)
	Event  func(s *Session, method string, params []byte)
	// Leave runs when a frame's document is gone. With restored, an earlier one is back from the cache.
	Leave func(f *Frame, restored bool)
}

// Device is what the browser pretends to run on.
type Device struct {
	Width, Height int
	Scale         float64
	Mobile        bool
	UserAgent     string
	Locale        string
	TimeZone      string
	// CPUSlowdown of 4 makes scripts take four times as long.
	CPUSlowdown float64
	Latency     time.Duration
	// Download and Upload are in bytes a second; 0 is unlimited.
	Download, Upload float64
}

// Origin returns scheme://host:port with the port spelled out. A WebSocket's
// is that of the HTTP server it talks to, and what needs no network has none.
func Origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		// Browsers let through paths and queries that Go refuses.
		if parts := strings.SplitN(address, "/", 4); len(parts) == 4 {
			return Origin(strings.Join(parts[:3], "/"))
		}
		return ""
	}
	scheme := strings.Replace(parsed.Scheme, "ws", "http", 1)
	port, isWeb := map[string]string{"http": ":80", "https": ":443"}[scheme]
	if !isWeb {
		return ""
	}
	if parsed.Port() != "" {
		port = ""
	}
	return scheme + "://" + strings.ToLower(parsed.Host) + port
}

// Allows reports whether pages may reach the address.
func (o *Options) Allows(address string) bool {
	origin := Origin(address)
	if o.BaseURL == "" || o.Guard != "" || origin == "" || origin == Origin(o.BaseURL) {
		return true
	}
	for _, allowed := range o.Origins {
		if matches, _ := path.Match(Origin(allowed), origin); matches || Origin(allowed) == origin {
			return true
		}
	}
	return false
}

// bypassList names what goes around the proxy that leads nowhere.
func (o *Options) bypassList() string {
	rules := []string{"<-loopback>"}
	for _, allowed := range append([]string{o.BaseURL}, o.Origins...) {
		origin := Origin(allowed)
		rules = append(rules, origin, strings.Replace(origin, "http", "ws", 1))
	}
	return strings.Join(rules, ";")
}
