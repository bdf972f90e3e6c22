package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

var (
	// ErrReadOnly is a token that may not write. The result stands; it was only not posted.
	ErrReadOnly = errors.New("this token cannot write")
	// ErrStale is a pull request that has changed since its plan was made.
	ErrStale = errors.New("the pull request has changed")
)

// An ApplyError says how far a plan got.
type ApplyError struct {
	// Left starts with the step that failed.
	Done, Left []plan.Step
	Cause      error
}

func (e *ApplyError) Unwrap() error { return e.Cause }

func (e *ApplyError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "cannot %s: %v\n", e.Left[0], e.Cause)
	for _, step := range e.Done {
		fmt.Fprintf(&text, "  done:     %s\n", step)
	}
	for _, step := range e.Left {
		fmt.Fprintf(&text, "  not done: %s\n", step)
	}
	return text.String() + "Running it again does what is left, and repeats nothing."
}

// Apply carries out a plan, and stops at the first step that fails. It returns
// [ErrReadOnly] if GitHub denies its first write, and else an [*ApplyError].
func (r *Loader) Apply(ctx context.Context, todo plan.Plan) error {
	if err := r.confirmWritable(ctx, todo); err != nil {
		return err
	}
	var overtaken []plan.Comment
	for i, step := range todo.Steps {
		var err error
		if i == 0 {
			overtaken, err = r.prepare(ctx, todo)
		} else if isFinal(step) {
			_, err = r.confirmUnchanged(ctx, todo)
		}
		if comment, ok := step.(plan.Comment); err == nil && (!ok || !slices.Contains(overtaken, comment)) {
			err = r.applyStep(ctx, todo.Pull.Repo, step)
			if forge.Denied(err) && !slices.ContainsFunc(todo.Steps[:i], onGitHub) {
				return readOnly(todo.Steps[:i], err)
			}
		}
		if err != nil {
			return &ApplyError{Done: todo.Steps[:i], Left: todo.Steps[i:], Cause: err}
		}
	}
	return nil
}

// confirmWritable stops a plan that would change Linear before it finds that it
// cannot write to GitHub. What was done is recorded there, so each run would do it again.
func (r *Loader) confirmWritable(ctx context.Context, todo plan.Plan) error {
	first := slices.IndexFunc(todo.Steps, onGitHub)
	if first < 0 || !slices.ContainsFunc(todo.Steps[:first], onLinear) {
		return nil
	}
	client, err := r.Forge(todo.Pull.Repo.Host)
	if err != nil {
		return err
	}
	if err := client.CanLabel(ctx, todo.Pull); err != nil {
		return readOnly(nil, err)
	}
	return nil
}

func readOnly(done []plan.Step, cause error) error {
	if slices.ContainsFunc(done, onLinear) {
		return fmt.Errorf("%w, so only Linear was changed (%w)", ErrReadOnly, cause)
	}
	return fmt.Errorf("%w, so nothing was posted (%w)", ErrReadOnly, cause)
}

// isFinal reports whether a step is grave enough to read the head once more first.
func isFinal(step plan.Step) bool {
	review, reviews := step.(plan.Review)
	_, closes := step.(plan.Close)
	return closes || reviews && review.Event == plan.Approve
}

func onGitHub(step plan.Step) bool {
	_, local := step.(plan.File)
	return !local && !onLinear(step)
}

func onLinear(step plan.Step) bool {
	switch step.(type) {
	case plan.TicketLink, plan.TicketComment, plan.TicketMove, plan.TicketCreate:
		return true
	}
	return false
}

func hasStep[Kind plan.Step](todo plan.Plan) bool {
	return slices.ContainsFunc(todo.Steps, func(step plan.Step) bool {
		_, is := step.(Kind)
		return is
	})
}

// confirmUnchanged returns the pull request as it is now, if the plan still fits it.
func (r *Loader) confirmUnchanged(ctx context.Context, todo plan.Plan) (now forge.Basics, err error) {
	client, err := r.Forge(todo.Pull.Repo.Host)
	if err != nil {
		return now, err
	}
	switch now, err = client.ReadBasics(ctx, todo.Pull); {
	case err != nil:
		return now, fmt.Errorf("the head cannot be read again: %w", err)
	case now.Head != todo.Head:
		return now, fmt.Errorf("%w: its head moved from %s to %s", ErrStale, pr.Short(todo.Head), pr.Short(now.Head))
	case now.State == pr.Closed && hasStep[plan.Close](todo):
		return now, nil // Its author got there first; the rest is still to be done.
	case now.State != todo.State:
		return now, fmt.Errorf("%w: it is now %s", ErrStale, strings.ToLower(string(now.State)))
	}
	return now, nil
}

// prepare looks at what has happened since a plan was made, which may be minutes
// ago. It returns the comments that another run has posted in the meantime.
func (r *Loader) prepare(ctx context.Context, todo plan.Plan) (overtaken []plan.Comment, err error) {
	now, err := r.confirmUnchanged(ctx, todo)
	if err != nil {
		return nil, err
	} else if now.Title != todo.Title && hasStep[plan.Retitle](todo) {
		return nil, fmt.Errorf("%w: it has a new title", ErrStale)
	}
	client, err := r.Forge(todo.Pull.Repo.Host)
	if err != nil {
		return nil, err
	}
	commented := now.Comments > todo.Comments
	if err := confirmUnreviewed(ctx, client, todo, commented); err != nil || !commented {
		return nil, err
	}
	for _, step := range todo.Steps {
		comment, ok := step.(plan.Comment)
		if !ok {
			continue
		}
		bodies, err := commentBodies(ctx, client, comment.On)
		if err != nil {
			return nil, fmt.Errorf("the new comments cannot be read: %w", err)
		}
		switch {
		case slices.Contains(bodies, comment.Body):
			overtaken = append(overtaken, comment)
		case comment.On.Is(todo.Pull) && slices.ContainsFunc(bodies[min(todo.Comments, len(bodies)):], comment.SameKey):
			return nil, fmt.Errorf("%w: another run has just commented on it", ErrStale)
		}
	}
	return overtaken, nil
}

// confirmUnreviewed stops a plan whose review another run has posted first, if need be as a comment.
func confirmUnreviewed(ctx context.Context, client forge.Forge, todo plan.Plan, commented bool) error {
	for _, step := range todo.Steps {
		review, ok := step.(plan.Review)
		if !ok {
			continue
		}
		posted, err := client.Reviews(ctx, review.On)
		rivalled := slices.ContainsFunc(posted, func(other pr.Review) bool {
			return !slices.Contains(todo.Reviews, other.ID) && other.Commit == review.Commit && review.SameKey(other.Body)
		})
		if err == nil && !rivalled && commented {
			var bodies []string
			bodies, err = commentBodies(ctx, client, review.On)
			rivalled = slices.ContainsFunc(bodies[min(todo.Comments, len(bodies)):], review.SameKey)
		}
		if err != nil {
			return fmt.Errorf("what has been said since cannot be read: %w", err)
		} else if rivalled {
			return fmt.Errorf("%w: another run has just reviewed it", ErrStale)
		}
	}
	return nil
}

func (r *Loader) applyStep(ctx context.Context, repo pr.Repo, step plan.Step) error {
	if file, ok := step.(plan.File); ok {
		return r.writeFile(ctx, file)
	} else if onLinear(step) {
		return r.applyTicketStep(ctx, step)
	}
	client, err := r.Forge(repo.Host)
	if err != nil {
		return err
	}
	sent := step
	if verdict, ok := step.(plan.Conclusion); ok {
		reviews, err := client.Reviews(ctx, verdict.Pull)
		if err != nil {
			return err
		}
		sent = verdict.Given(reviews)
	}
	receipt, err := client.Apply(ctx, sent)
	switch {
	case errors.Is(err, forge.ErrHeadMoved):
		return fmt.Errorf("%w: %w", ErrStale, err)
	case receipt.Skipped != "":
		r.settings.Log.InfoContext(ctx, render.Line(fmt.Sprintf("cannot %s, so a person has to: %s", step, receipt.Skipped)))
	case receipt.URL != "" && announces(sent):
		r.settings.Log.InfoContext(ctx, render.Line("posted "+receipt.URL))
	}
	return err
}

func announces(step plan.Step) bool {
	comment, _ := step.(plan.Comment)
	edit, _ := step.(plan.Edit)
	_, review := step.(plan.Review)
	return comment.Announce || edit.Announce || review
}

func commentBodies(ctx context.Context, client forge.Forge, on pr.IssueRef) (bodies []string, err error) {
	comments, err := client.Comments(ctx, on)
	for _, comment := range comments {
		bodies = append(bodies, strings.TrimSpace(comment.Body))
	}
	return bodies, err
}

func (r *Loader) applyTicketStep(ctx context.Context, step plan.Step) error {
	client, err := r.Linear()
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

// Linear returns nil where Linear is not set up.
func (r *Loader) Linear() (*linear.Client, error) {
	return r.tracker.Get("", func() (*linear.Client, error) {
		return linear.FromEnv(linear.Options{Log: r.settings.Log, Sleep: r.Sleep})
	})
}

// Root opens the checkout's root, or outside one the current folder. A
// root does not follow a link out of itself, and a pull request can add links.
func (r *Loader) Root(ctx context.Context) (*os.Root, error) {
	if checkout, err := r.Checkout(ctx); err == nil {
		if top, err := checkout.Top(ctx); err == nil {
			return os.OpenRoot(top)
		}
	}
	return os.OpenRoot(path.Clean(r.settings.Dir))
}

func (r *Loader) writeFile(ctx context.Context, step plan.File) (err error) {
	root, err := r.Root(ctx)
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
