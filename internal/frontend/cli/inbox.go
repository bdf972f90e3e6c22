package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	inboxjob "pullgate/internal/job/inbox"
	"pullgate/internal/load"
)

func newInbox(console *console) *cobra.Command {
	var options inboxjob.Options
	command := &cobra.Command{
		Use:   "inbox",
		Short: "List the pull requests that wait on you",
		Long: `List the pull requests that wait on you, in all your repositories:

  - those that you or your team are asked to review
  - your own that need work
  - those that you could merge now

Those with a priority label come first. The rest are sorted by how long they have waited.

Exit status: 0 listed, 8 some may be missing, 2 error, 4 no valid token.`,
		Example: `  pullgate inbox
  pullgate inbox -R OWNER/REPO
  pullgate inbox --org OWNER --user LOGIN
  pullgate inbox --jq '.[].url'`,
	}
	flags := command.Flags()
	flags.StringVar(&options.Org, "org", "", "look only in the repositories of this `[HOST/]OWNER`")
	flags.StringVar(&options.User, "user", "", "list what waits on the account with this `login`")
	flags.StringSliceVar(&options.PriorityLabels, "priority", nil, "list the pull requests with this `label` first (default: inbox.priority_labels)")
	return readOnlyCommand(console, command, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		for _, name := range []string{"repo", "org", "user"} {
			if flags.Changed(name) && strings.TrimSpace(flags.Lookup(name).Value.String()) == "" {
				return nil, exitError, errors.New("--" + name + " needs a name")
			}
		}
		if flags.Changed("repo") { // GH_REPO only chooses the host.
			options.Repo = loader.Repo
		}
		list, err := inboxjob.Run(ctx, loader, options)
		if err != nil {
			return nil, exitError, err
		}
		for _, gap := range list.Gaps {
			console.say("incomplete: ", gap)
		}
		if !list.Complete() {
			return list, exitWait, nil
		} else if len(list.Items) == 0 {
			console.say("note: ", "nothing waits on "+list.Owner)
		}
		return list, exitGood, nil
	})
}
