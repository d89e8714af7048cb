package inspect

import (
	"fmt"
	"testing"

	"github.com/journeyproof/journeyproof/internal/browser"
)

func TestRequestsOfASiteOnADefaultPort(t *testing.T) {
	page := Page{URL: "https://shop.example/"}
	page.addRequests([]browser.Request{
		{Method: "GET", URL: "https://shop.example/api/orders?token=t", Type: "Fetch", Status: 200, MIME: "application/json"},
		{Method: "GET", URL: "https://cdn.example/app.js", Type: "Script"},
		{Method: "GET", URL: "wss://live.example:8443/feed", Type: "WebSocket"},
		{Method: "GET", URL: "data:text/css,", Type: "Stylesheet"},
	})
	if got, want := fmt.Sprint(page.Data, page.Origins), "[/api/orders] [https://cdn.example https://live.example:8443]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
