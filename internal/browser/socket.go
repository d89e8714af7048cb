package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
)

// socket reaches a browser over a WebSocket.
type socket struct{ conn *websocket.Conn }

// dial takes a ws:// address, or the http:// address that lists one.
func dial(ctx context.Context, endpoint string) (transport, error) {
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	if address.Scheme == "http" || address.Scheme == "https" {
		if endpoint, err = socketAddress(ctx, address); err != nil {
			return nil, err
		}
	}
	conn, _, err := websocket.Dial(ctx, endpoint, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return socket{conn}, nil
}

func socketAddress(ctx context.Context, address *url.URL) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.JoinPath("json/version").String(), nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if err := json.NewDecoder(response.Body).Decode(&version); err != nil {
		return "", fmt.Errorf("%s is not a DevTools endpoint: %w", address.Host, err)
	}
	return version.WebSocketDebuggerURL, nil
}

func (s socket) Send(message []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, message)
}

func (s socket) Read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

func (s socket) close() { _ = s.conn.CloseNow() }
