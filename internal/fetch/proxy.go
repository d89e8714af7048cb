package fetch

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
)

// Proxy serves an HTTP proxy on loopback until ctx ends, and returns its address.
// A browser that is sent through it connects only where the guard admits, from
// workers and sockets too, and cannot be misled by a name that resolves twice.
func (c *Client) Proxy(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: c.transport,
		ErrorLog:  log.New(io.Discard, "", 0),
		// To the browser this is a failed connection, not an answer from the site.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	server := &http.Server{ReadHeaderTimeout: c.options.Timeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			c.tunnel(ctx, w, r.Host)
		} else {
			forward.ServeHTTP(w, r)
		}
	})}
	context.AfterFunc(ctx, func() { server.Close() })
	go server.Serve(listener) //nolint:errcheck // it ends when closed
	return listener.Addr().String(), nil
}

func (c *Client) tunnel(ctx context.Context, w http.ResponseWriter, hostPort string) {
	remote, err := c.guard.dialContext(ctx, "tcp", hostPort)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer remote.Close()
	defer context.AfterFunc(ctx, func() { remote.Close() })()
	local, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer local.Close()
	_, _ = io.WriteString(local, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(remote, buffered)
		remote.Close()
	}()
	_, _ = io.Copy(local, remote)
}
