//go:build linux

package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/linear"
)

// contribution is a usual pull request that needs every read: it has an issue
// that only its description links, a ticket, and a change that the screen looks into.
func contribution() github.World {
	world := usualWorld(1)
	world.Files["packages/cart.ts"] = "export const empty = (items: number) => items < 0;\n"
	world.Files[".github/OWNERS"] = "* @acme/nodes\n"
	world.Issues = []*github.Issue{{Number: 2}}
	pull := world.Pulls[0]
	pull.Number, pull.Fork, pull.Labels = 1, "alice", []string{"cla-signed"}
	pull.Title, pull.Body = "chore: Handle empty carts", "An empty cart no longer crashes the page.\n\nFixes #2"
	pull.Files = []github.File{{Path: "packages/cart.ts", Content: "export const empty = (items: number) => items < 1;\n"}}
	pull.Comments = append(pull.Comments, github.Comment{Author: "n8n-assistant[bot]", Body: "Tracked as GHC-1."})
	return world
}

func buildBinary(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "pullgate")
	run(b, ".", append(os.Environ(), "CGO_ENABLED=0"), "go", "build", "-o", binary, ".")
	return binary
}

func BenchmarkCheck(b *testing.B) {
	binary := buildBinary(b)
	for name, closes := range map[string][]string{"linked": {"#2"}, "stacked": nil} {
		b.Run(name, func(b *testing.B) {
			world := contribution()
			world.Pulls[0].Closes = closes
			server := github.Start(b, world)
			measure(b, server, b.TempDir(), isolated(b, server), binary, "check", "1", "--dry-run")
		})
	}
}

// The count of requests leaves out Linear's two, which take as long as GitHub's.
func BenchmarkTriage(b *testing.B) {
	binary := buildBinary(b)
	for name, flags := range map[string][]string{"default": nil, "n8n": {"--preset", "n8n"}} {
		b.Run(name, func(b *testing.B) {
			server := github.Start(b, contribution())
			tracker := linear.Start(b, linear.World{Tickets: []*linear.Ticket{{Identifier: "GHC-1"}, {
				Description: "https://github.com/acme/shop/issues/2", Links: []linear.Link{{URL: "https://github.com/acme/shop/pull/9"}},
			}}})
			tracker.Before(func(linear.Request) *linear.Reply { time.Sleep(roundTrip); return nil })
			command := append([]string{binary, "triage", "1", "--dry-run"}, flags...)
			measure(b, server, b.TempDir(), append(isolated(b, server), tracker.Env()...), command...)
		})
	}
}
