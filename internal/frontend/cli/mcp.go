package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"pullgate/internal/frontend/mcp"
)

func newMCP(console *console) *cobra.Command {
	var run runFlags
	var options mcp.Options
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the jobs to a coding agent, as an MCP server",
		Long: `Offer pullgate's jobs as tools, over the Model Context Protocol on stdio.
Your coding agent starts this command in your checkout.

It writes nothing without --allow-writes, and merges nothing without --allow-merge.`,
		Example: `  claude mcp add pullgate -- pullgate mcp
  pullgate mcp --repo OWNER/REPO --allow-writes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			switch {
			case options.AllowClose && !options.AllowWrites:
				return errors.New("--allow-close goes with --allow-writes")
			case run.config == "-":
				return errors.New("--config needs a file: standard input carries the protocol")
			}
			if options.Settings, err = run.settings(console); err != nil {
				return err
			}
			return mcp.Serve(command.Context(), options)
		},
	}
	run.register(command)
	command.Flags().BoolVar(&options.AllowWrites, "allow-writes", false, "let the tools check, triage and review_submit write to pull requests")
	command.Flags().BoolVar(&options.AllowClose, "allow-close", false, "also let triage close a pull request")
	command.Flags().BoolVar(&options.AllowMerge, "allow-merge", false, "also offer the tool merge")
	return command
}
