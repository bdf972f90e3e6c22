package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	initjob "pullgate/internal/job/init"
	"pullgate/internal/load"
	"pullgate/internal/setup"
)

// An interview fills in init's options from a person's answers.
type interview struct {
	*console
	loader     *load.Loader
	options    *initOptions
	facts      *setup.Facts
	forgeKnown *bool
}

func (i *interview) run(ctx context.Context) error {
	i.show("pullgate can run in the forge's Actions, on a server of yours, or only by hand.\n")
	place, err := i.ask(ctx, "Where should it run?", "actions", "server", "by hand")
	if err == nil && place == "server" {
		err = initjob.CheckServerAccess(ctx, i.loader, i.facts.Dialect)
	}
	if err == nil && place != "by hand" {
		i.options.Workflow = place == "actions"
		err = i.askAboutJobs(ctx)
	}
	if err == nil && !i.options.Hook {
		i.options.Hook, err = i.confirm(ctx, "Install a git hook that looks for secrets and other faults before each push?")
	}
	i.show("\n")
	return err
}

func (i *interview) askAboutJobs(ctx context.Context) error {
	options := i.options
	if options.jobs == "" {
		i.show("\n" + jobList())
		if err := i.askUntilValid(ctx, "Which jobs?", "names with commas between, or all", string(setup.Ready), func(answer string) (err error) {
			options.Jobs, err = setup.ParseJobs(answer)
			return err
		}); err != nil {
			return err
		}
	}
	options.OfferRequire = func() (bool, error) {
		i.show("Once pullgate/ready is required, nothing can merge until pullgate publishes it.\n")
		defer i.show("\n")
		return i.confirm(ctx, "Make pullgate/ready a required check now?")
	}
	if options.Workflow {
		return i.askAboutWorkflows(ctx)
	}
	return i.askUntilValid(ctx, fmt.Sprintf("At which address can %s reach the server?", i.facts.Dialect), "such as https://gate.example.com", "", func(answer string) (err error) {
		options.Server, err = setup.WebhookURL(answer)
		return err
	})
}

func (i *interview) askAboutWorkflows(ctx context.Context) error {
	if !*i.forgeKnown {
		*i.forgeKnown = true
		if err := i.askUntilValid(ctx, "Which forge holds this repository?", "GitHub, Gitea or Forgejo", i.facts.Dialect.String(), func(answer string) error {
			if i.facts.Dialect.Name = forgeNamed(answer); i.facts.Dialect.Name == "" {
				return errors.New("type one of the three names")
			}
			return nil
		}); err != nil {
			return err
		}
	}
	usual, needsCopy := i.facts.DefaultAction()
	if !needsCopy {
		return nil
	}
	i.show("This build of pullgate comes from no published release, so the workflows need a copy of its source.\n")
	return i.askUntilValid(ctx, "Which repository will hold that copy?", "OWNER/REPO@REF", usual.String(), func(answer string) (err error) {
		if answer != usual.String() {
			i.options.Action, err = setup.ParseAction(answer)
		}
		return err
	})
}

// askUntilValid asks until take accepts the answer. Enter gives the usual answer. Without one, it ends the interview.
func (i *interview) askUntilValid(ctx context.Context, question, hint, usual string, take func(answer string) error) error {
	if usual != "" {
		hint += " (Enter: " + usual + ")"
	}
	for {
		answer, err := i.readLine(ctx, question, hint)
		if answer = cmp.Or(answer, usual); err != nil || answer == "" {
			return cmp.Or(err, errors.New("that needs an answer; nothing was written"))
		}
		if err = take(answer); err == nil {
			return nil
		}
		i.tell("  ", err.Error())
	}
}
