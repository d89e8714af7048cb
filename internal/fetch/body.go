package fetch

import (
	"bufio"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

var errTooLarge = &Error{CodeTooLarge, errors.New("the body is over the byte cap")}

// wireSlack lets a body that compression made larger still reach the cap.
const wireSlack = 64 << 10

// bounded is a transport whose bodies are decompressed and end at limit bytes.
type bounded struct {
	client *Client
	limit  int
}

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept-Encoding", "gzip")
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", b.client.options.UserAgent)
	}
	response, err := b.client.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	var body io.Reader = response.Body
	if coding := strings.ToLower(response.Header.Get("Content-Encoding")); coding != "" && coding != "identity" {
		// The wire has its own cap, because a stream can go on for ever and yield nothing.
		body = &decompressor{coding: coding, wire: &capped{source: body, left: b.limit + wireSlack}}
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
		response.ContentLength, response.Uncompressed = -1, true
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{&capped{source: body, left: b.limit}, response.Body}
	return response, nil
}

// capped yields left bytes, then errTooLarge if there are more.
type capped struct {
	source io.Reader
	left   int
	err    error
}

func (c *capped) Read(into []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	n, c.err = c.source.Read(into[:min(len(into), c.left+1)])
	if n > c.left {
		n, c.err = c.left, errTooLarge
	}
	c.left -= n
	return n, c.err
}

// decompressor starts at the first read, so that the body of a redirect is never judged.
type decompressor struct {
	coding string
	wire   *capped
	plain  io.Reader
}

func (d *decompressor) Read(into []byte) (n int, err error) {
	if d.plain == nil {
		d.plain, err = d.open()
	}
	if err == nil {
		n, err = d.plain.Read(into)
	}
	if err != nil && !errors.Is(err, io.EOF) && (d.wire.err == nil || errors.Is(d.wire.err, io.EOF)) {
		err = &Error{CodeBadEncoding, err}
	}
	return n, err
}

func (d *decompressor) open() (io.Reader, error) {
	wire := bufio.NewReader(d.wire)
	if _, err := wire.Peek(1); err != nil {
		return nil, err
	}
	switch d.coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(wire)
	case "deflate":
		return zlib.NewReader(wire)
	case "br", "zstd", "compress":
		return nil, fmt.Errorf("the server used %s, which was not asked for", d.coding)
	}
	return wire, nil // as browsers do; servers put "UTF-8" or "none" here
}
