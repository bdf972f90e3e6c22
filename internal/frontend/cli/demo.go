package cli

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
	"pullgate/internal/render"
)

//go:embed demo/*.json
var demoSnapshots embed.FS

func newDemo(console *console) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show a MERGE, a WAIT and a FIX, with no token or network",
		Long:  "Run the real engine on three invented pull requests, with no token or network.",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return runDemo(command.Context(), console) },
	}
}

func runDemo(ctx context.Context, console *console) error {
	terminal, loader := console.terminal, load.New(load.Settings{})
	pages := []string{"Three invented pull requests, judged offline.\n"}
	for _, name := range []string{"merge", "wait", "fix"} {
		text, err := demoSnapshots.ReadFile("demo/" + name + ".json")
		if err != nil {
			return err
		}
		snapshot, err := snapshotjob.Parse(string(text))
		if err != nil {
			return fmt.Errorf("example %s: %w", name, err)
		}
		result, err := snapshotjob.Judge(ctx, loader, snapshot, readyjob.Options{})
		if err != nil {
			return fmt.Errorf("example %s: %w", name, err)
		}
		pages = append(pages, result.Text(terminal))
	}
	pages = append(pages, "Now try one of your own:\n"+terminal.Command("  ", "pullgate ready https://github.com/OWNER/REPO/pull/123"))
	return console.print(strings.Join(pages, "\n"+terminal.Paint(render.Faint, strings.Repeat("─", 60))+"\n\n"))
}
