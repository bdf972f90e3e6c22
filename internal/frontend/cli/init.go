package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	initjob "pullgate/internal/job/init"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/setup"
)

type initOptions struct {
	initjob.Options
	repo, jobs, action string
	forge              choice
	yes                bool
}

func newInit(console *console) *cobra.Command {
	var options initOptions
	command := &cobra.Command{
		Use:   "init",
		Short: "Set pullgate up for this repository",
		Long: `Set pullgate up for this repository, on GitHub, Gitea or Forgejo.
With no flags on a terminal, it asks what you want. It overwrites no file.

It writes a short .pullgate.yml that fits your titles, pull request template and
CODEOWNERS. The jobs can then run in either of two places:

  --workflow     in the forge's Actions. This needs no token or network.
  --server URL   in "pullgate serve". On GitHub this creates an App, through your
                 browser. On Gitea and Forgejo it creates the webhook.

Jobs:
` + strings.TrimSuffix(jobList(), "\n"),
		Example: `  pullgate init
  pullgate init --workflow --jobs ready,review,merge
  pullgate init --server https://gate.example.com --jobs all
  pullgate init --require
  pullgate init --hook`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := cmp.Or(refuseEmpty(command, "jobs", "server", "action", "secrets"), options.parse()); err != nil {
				return err
			}
			return runInit(command.Context(), console, &options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.Workflow, "workflow", false, "write the workflows that run the jobs")
	flags.StringVar(&options.Server, "server", "", "connect the server that the forge can reach at this `URL`")
	flags.StringVar(&options.jobs, "jobs", "", "the `jobs` to run, separated by commas, or all (default ready)")
	flags.BoolVar(&options.Require, "require", false, "make pullgate/ready a required check; this needs an administrator's token")
	flags.BoolVar(&options.Hook, "hook", false, "install a git hook that reviews each push")
	flags.BoolVar(&options.Skill, "skill", false, "write a skill for coding agents")
	flags.StringVar(&options.action, "action", "", "where the workflows find pullgate, as `OWNER/REPO@REF` or a URL with @REF")
	flags.StringVar(&options.Secrets, "secrets", "", "the `folder` for the server's secrets (default: under ~/.config/pullgate)")
	flags.StringVarP(&options.repo, "repo", "R", "", "the repository, as `[HOST/]OWNER/REPO`")
	options.forge.register(command, "forge", "the forge, if the remote does not show it", "github", "gitea", "forgejo")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would be done, and do nothing")
	flags.BoolVarP(&options.yes, "yes", "y", false, "ask no questions")
	return command
}

func jobList() (list string) {
	for _, job := range setup.AllJobs() {
		list += fmt.Sprintf("  %-10s%s\n", job, job.Purpose())
	}
	return list
}

func (o *initOptions) parse() (err error) {
	switch {
	case o.Workflow && o.Server != "":
		return errors.New("give only one of --workflow and --server: both would publish the same check")
	case o.action != "" && !o.Workflow:
		return errors.New("--action goes with --workflow")
	case o.Secrets != "" && o.Server == "":
		return errors.New("--secrets goes with --server")
	}
	if o.Jobs, err = setup.ParseJobs(o.jobs); err != nil {
		return fmt.Errorf("--jobs: %w", err)
	}
	if o.action != "" {
		if o.Action, err = setup.ParseAction(o.action); err != nil {
			return fmt.Errorf("--action: %w", err)
		}
	}
	if o.Server != "" {
		o.Server, err = setup.WebhookURL(o.Server)
	}
	return err
}

func runInit(ctx context.Context, console *console, options *initOptions) error {
	loader := load.New(load.Settings{Repo: cmp.Or(options.repo, os.Getenv("GH_REPO")), Version: buildVersion()})
	facts, forgeKnown, err := initjob.Read(ctx, loader)
	if err != nil {
		return err
	}
	facts.Build = buildSource()
	runs := func() bool { return options.Workflow || options.Server != "" }
	extrasOnly := (options.Skill || options.Hook || options.Require) && !runs() && options.jobs == ""
	if options.forge.value != "" {
		facts.Dialect.Name, forgeKnown = forgeNamed(options.forge.value), true
	}
	if console.canAsk() && !options.yes && !extrasOnly && !runs() {
		if err := (&interview{console, loader, options, &facts, &forgeKnown}).run(ctx); err != nil {
			return err
		}
	} else if options.jobs != "" && !runs() {
		return errors.New("say where the jobs run: add --workflow, or --server URL")
	}
	if options.Workflow && !forgeKnown {
		console.tell("note: ", fmt.Sprintf("no remote is on a known host, so the workflows are for %s. --forge chooses another forge.", facts.Dialect))
	}
	options.Policy = !extrasOnly
	options.ShowPage = func(address string) {
		console.tell("", "To create the App, open this page in a browser on this machine. Over SSH, forward its port first.")
		console.show(console.terminal.Command("  ", address))
	}
	result, err := initjob.Run(ctx, loader, facts, options.Options)
	if result == nil {
		return err
	}
	return cmp.Or(console.print(result.Text(console.terminal)), err)
}

func forgeNamed(word string) string {
	names := []string{pr.GitHub, pr.Gitea, pr.Forgejo}
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); at >= 0 {
		return names[at]
	}
	return ""
}
