package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	demojob "pullgate/internal/job/demo"
)

func newDemo(console *console) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [" + strings.Join(demojob.Names(), "|") + "]",
		Short: "Show a job at work, with no token or network",
		Long: `Run a job on invented pull requests or code, with no token or network.
With no argument it shows ready: a MERGE, a WAIT and a FIX.

What a model or a forge would answer is scripted, and is labelled so.`,
		Example: `  pullgate demo
  pullgate demo review
  pullgate demo merge`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: demojob.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := demojob.Run(command.Context(), cmp.Or(append(args, "ready")...), console.terminal)
			if err != nil {
				return err
			}
			return console.print(text)
		},
	}
}
