package apply

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// write sends one step to its target.
func write(ctx context.Context, loader *load.Loader, client forge.Forge, step plan.Step) (Receipt, error) {
	receipt, announce := Receipt{Step: step}, false
	switch typed := step.(type) {
	case plan.File:
		return receipt, File(ctx, loader, typed)
	case plan.Conclusion:
		reviews, err := client.Reviews(ctx, typed.Pull)
		if err != nil {
			return receipt, err
		}
		step, announce = typed.Given(reviews), typed.Announce
	case plan.EditIssue:
		now, err := client.Issues(ctx, []pr.IssueRef{typed.On})
		if err != nil || len(now) != 1 || now[0].Body != typed.Was {
			return Receipt{Step: step, Skipped: "the issue has been edited since it was read"}, err
		}
	case plan.Resolve:
		return resolve(ctx, client, typed)
	case plan.Comment:
		announce = typed.Announce
	case plan.Edit:
		announce = typed.Announce
	case plan.Review:
		announce = true
	}
	if step.Effect().Target == plan.Tracker {
		return receipt, writeTicket(ctx, loader, step)
	}
	answer, err := client.Apply(ctx, step)
	if receipt.posted = answer.URL != ""; announce && receipt.posted {
		loader.Note(ctx, render.Line("posted "+answer.URL))
	}
	if receipt.Skipped = answer.Skipped; errors.Is(err, forge.ErrHeadMoved) {
		err = fmt.Errorf("%w: %w", ErrStale, err)
	}
	return receipt, err
}

// resolve resolves a thread, or else says in the thread that it could not.
func resolve(ctx context.Context, client forge.Forge, step plan.Resolve) (Receipt, error) {
	answer, err := client.Apply(ctx, step)
	if err == nil && answer.Skipped != "" && step.Otherwise != nil {
		// The receipt already reports the refusal, so a failed note does not stop the plan.
		_, _ = client.Apply(ctx, *step.Otherwise)
	}
	return Receipt{Step: step, Skipped: answer.Skipped}, err
}

func writeTicket(ctx context.Context, loader *load.Loader, step plan.Step) error {
	client, err := loader.Linear()
	if err != nil {
		return err
	} else if client == nil {
		return errors.New("LINEAR_API_KEY is not set")
	}
	switch step := step.(type) {
	case plan.TicketLink:
		err = client.Link(ctx, step.Ticket.ID, step.URL, step.Title)
	case plan.TicketComment:
		err = client.Comment(ctx, step.Ticket.ID, step.Key, step.Body)
	case plan.TicketMove:
		err = client.Move(ctx, step.Ticket.ID, linear.Placement(step.To))
	case plan.TicketCreate:
		_, err = client.Create(ctx, step.Key, linear.Draft{Title: step.Title, Description: step.Description, Placement: linear.Placement(step.In)})
	}
	return err
}

// File creates a file under the checkout's root. It never replaces one.
func File(ctx context.Context, loader *load.Loader, step plan.File) (err error) {
	root, err := loader.Root(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	if err := root.MkdirAll(path.Dir(step.Path), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(step.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(step.Content)
	return errors.Join(err, file.Close())
}

// Push moves a pull request's branch from the head that was read to a commit, in
// the repository that holds the branch. It returns [ErrStale] if anyone else has pushed.
func Push(ctx context.Context, loader *load.Loader, pull *pr.Snapshot, from *git.Repo, commit string) error {
	repo, err := pr.ParseRepo(pull.HeadRepo)
	if err != nil {
		return fmt.Errorf("%w: its repository is gone", git.ErrPushDenied)
	}
	repo.Host = pull.Repo.Host
	client, err := loader.Forge(repo.Host)
	if err != nil {
		return err
	}
	if _, err := confirmUnchanged(ctx, client, plan.For(pull)); err != nil {
		return err
	}
	var to git.Source
	to.URL, to.Token = client.GitRemote(repo)
	if err = from.Push(ctx, loader.Dir, to, pull.Head.Name, pull.Head.SHA, commit); errors.Is(err, git.ErrMoved) {
		return fmt.Errorf("%w: %s is no longer at %s", ErrStale, pull.Head.Name, pr.Short(pull.Head.SHA))
	}
	return err
}
