package model

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/llm"
)

// A toolServer offers one request's tools over MCP, on loopback, to whoever has its token.
type toolServer struct {
	url, token        string
	http              *http.Server
	connected, called atomic.Bool
}

func startToolServer(ctx context.Context, request llm.Request) (*toolServer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &toolServer{url: "http://" + listener.Addr().String() + "/mcp", token: rand.Text()}
	tools := mcp.NewServer(&mcp.Implementation{Name: "pullgate", Version: "1"}, nil)
	for _, tool := range request.Tools {
		tools.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			s.called.Store(true)
			result := request.RunTool(ctx, llm.ToolCall{Name: tool.Name, Input: toolInput(string(call.Params.Arguments))})
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.Failed}, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	s.http = &http.Server{Handler: s.authenticate(handler), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.http.Serve(listener) }() // It ends with close.
	return s, nil
}

func (s *toolServer) authenticate(next http.Handler) http.Handler {
	const maxRequest = 1 << 20
	return http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		if subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.Error(writer, "the token is missing or wrong", http.StatusUnauthorized)
			return
		}
		s.connected.Store(true)
		http.MaxBytesHandler(next, maxRequest).ServeHTTP(writer, request)
	})
}

func (s *toolServer) close() { _ = s.http.Close() }
