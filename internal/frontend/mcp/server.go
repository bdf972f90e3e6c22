// Package mcp offers pullgate's jobs to coding agents, as tools of the Model
// Context Protocol.
//
// A tool's structured result is the object that its command prints with --json,
// and what the command would say on stderr follows as text. Whether a plan is
// applied is up to whoever starts the server: no argument can turn writes on.
package mcp

import (
	"context"
	"embed"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/load"
)

//go:embed descriptions/*.md
var descriptions embed.FS

// Options are the choices of the person who starts the server.
type Options struct {
	load.Settings
	// AllowWrites applies plans. AllowClose also lets triage plan to close a pull request.
	AllowWrites, AllowClose bool
	// AllowMerge adds the tool merge, whatever AllowWrites says.
	AllowMerge bool
}

// Serve answers on stdin and stdout until the client hangs up.
func Serve(ctx context.Context, options Options) error {
	server, err := newServer(options)
	if err != nil {
		return err
	}
	return server.Run(ctx, &sdk.StdioTransport{})
}

// A session is what the calls of one server share.
type session struct {
	Options
	// writing makes the calls that may write take turns, from their first read,
	// so that each plans with what the last one posted.
	writing sync.Mutex
}

func newServer(options Options) (*sdk.Server, error) {
	instructions, err := describe("server", options)
	if err != nil {
		return nil, err
	}
	server := sdk.NewServer(
		&sdk.Implementation{Name: "pullgate", Version: options.Version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)
	shared := &session{Options: options}
	for _, each := range tools(options) {
		if err := each.register(server, shared); err != nil {
			return nil, fmt.Errorf("tool %s: %w", each.name, err)
		}
	}
	return server, nil
}
