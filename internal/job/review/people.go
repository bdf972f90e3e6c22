package reviewjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/source"
)

// ErrNoAnswer means that there is no model, or that it did not answer within its budget and time.
var ErrNoAnswer = errors.New("the model gave no answer")

// Ask has the model answer a question about a change. The answer is safe Markdown.
func Ask(ctx context.Context, loader *load.Loader, options Options, question string) (answer string, err error) {
	const maxAnswerBytes = 8000
	err = listen(ctx, loader, options, func(ctx context.Context, _ *Work, listener *review.Listener) error {
		if answer, err = listener.Answer(ctx, question); err != nil {
			return fmt.Errorf("%w: %w", ErrNoAnswer, err)
		}
		return nil
	})
	return render.Paragraphs(render.Shorten(answer, maxAnswerBytes)), err
}

// Awaiting lists our threads in which someone with write access awaits an answer. It keeps only such people's replies.
func Awaiting(ctx context.Context, read load.Pull) ([]ledger.Discussion, error) {
	pull := read.Snapshot
	load.AddRoles(ctx, read.Forge, pull, ledger.RolesNeeded(pull, read.Policy)...)
	all, err := ledger.Discussions(pull, read.Policy)
	var waiting []ledger.Discussion
	for _, talk := range all {
		talk.Replies = slices.DeleteFunc(talk.Replies, func(reply pr.Comment) bool {
			load.AddRoles(ctx, read.Forge, pull, reply.Author)
			role, _ := pull.Permissions[reply.Author.String()].Get()
			return !role.CanWrite()
		})
		if len(talk.Replies) > 0 {
			waiting = append(waiting, talk)
		}
	}
	return waiting, err
}

// Reconsider verifies again each finding that is [Awaiting] an answer, and plans the answers.
// There may be steps beside an error. A thread that gets none is still awaiting one.
func Reconsider(ctx context.Context, loader *load.Loader, options Options) (todo plan.Plan, err error) {
	err = listen(ctx, loader, options, func(timed context.Context, work *Work, listener *review.Listener) error {
		waiting, failure := Awaiting(ctx, work.loaded())
		var replies []plan.Reply
		for _, talk := range waiting {
			reply, err := work.reconsider(timed, listener, talk)
			if err == nil {
				replies = append(replies, reply)
			} else if !errors.Is(err, review.ErrCodeGone) {
				failure = cmp.Or(failure, fmt.Errorf("%w: %w", ErrNoAnswer, err))
			}
		}
		steps, err := work.stillAwaited(ctx, replies)
		todo = plan.For(work.Pull, steps...)
		return cmp.Or(err, failure)
	})
	return todo, err
}

func (w *Work) loaded() load.Pull {
	return load.Pull{RepoPolicy: load.RepoPolicy{Policy: w.Policy}, Snapshot: w.Pull, Forge: w.Forge}
}

func (w *Work) reconsider(ctx context.Context, listener *review.Listener, talk ledger.Discussion) (plan.Reply, error) {
	var said []string
	for _, reply := range talk.Replies {
		role := "A maintainer"
		if reply.Author.Is(w.Pull.Author) {
			role = "The author"
		}
		said = append(said, role+":\n"+reply.Body)
	}
	verdict, err := listener.Reconsider(ctx, talk.Finding, said)
	if err != nil {
		return plan.Reply{}, err
	}
	return post.Answer(w.Pull, w.Policy, talk, verdict)
}

// stillAwaited drops the replies to threads that another run, or a person, has settled while the model read.
func (w *Work) stillAwaited(ctx context.Context, replies []plan.Reply) (steps []plan.Step, err error) {
	if len(replies) == 0 {
		return nil, nil
	}
	now, err := w.Loader.Again(ctx, w.Pull.Ref(), source.PullParts())
	if err != nil {
		return nil, err
	}
	now.Snapshot.Permissions = w.Pull.Permissions
	waiting, err := Awaiting(ctx, now)
	for _, reply := range replies {
		if slices.ContainsFunc(waiting, func(talk ledger.Discussion) bool { return talk.Thread.Opening().ID == reply.To }) {
			steps = append(steps, reply)
		}
	}
	return steps, err
}

// listen opens a change and the model, and calls use with a context that has the model's time limit.
func listen(ctx context.Context, loader *load.Loader, options Options, use func(context.Context, *Work, *review.Listener) error) (err error) {
	work, err := Start(ctx, loader, options)
	if skipped, ok := errors.AsType[*SkipError](err); ok {
		return fmt.Errorf("%w: %s", ErrNoAnswer, skipped.reason)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	if work.Model, err = OpenModel(loader, options.ModelOptions, work.RepoKey); err != nil {
		return err
	} else if work.Model.Meter == nil {
		return fmt.Errorf("%w: %w", ErrNoAnswer, cmp.Or(work.Model.Unavailable, errors.New("no model is configured")))
	}
	if options.Spent != nil {
		defer func() { options.Spent(work.Model.usage(review.Usage{})) }()
	}
	work.Model.precheck = work.postingCheck(ctx)
	timed, cancel := context.WithTimeout(ctx, cmp.Or(options.Timeout, DefaultTimeout))
	defer cancel()
	listener, err := review.Listen(timed, work.Change, work.pipeline())
	if err != nil {
		return err
	}
	return use(timed, work, listener)
}
