package gather

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

const (
	maxMCPTools = 2_000
	mcpTimeout  = 30 * time.Second
)

// listTools reads a server's tools. The SDK speaks both the current revision and those of 2025.
func (g *gatherer) listTools(ctx context.Context, endpoint string) evidence.MCPServer {
	ctx, cancel := context.WithTimeout(ctx, mcpTimeout)
	defer cancel()
	server := evidence.MCPServer{Endpoint: endpoint}
	client := g.client.HTTPClient()
	client.Transport = withHeaders{g, client.Transport}
	session, err := mcp.NewClient(&mcp.Implementation{Name: agent, Version: g.Version}, nil).
		Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}, nil)
	if err != nil {
		server.Failure = err.Error()
		return server
	}
	defer session.Close()
	hello := session.InitializeResult()
	if server.Protocol = hello.ProtocolVersion; hello.Capabilities == nil || hello.Capabilities.Tools == nil {
		return server
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err == nil && len(server.Tools) == maxMCPTools {
			err = fmt.Errorf("it has more than %d tools", maxMCPTools)
		}
		if err != nil {
			server.Failure = err.Error()
			break
		}
		schema, _ := json.Marshal(tool.InputSchema) // it was decoded from JSON
		server.Tools = append(server.Tools, evidence.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: schema, Origin: evidence.Native,
			ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		})
	}
	return server
}

type withHeaders struct {
	g    *gatherer
	next http.RoundTripper
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	w.g.addHeaders(request.Header, request.URL.String())
	return w.next.RoundTrip(request)
}
