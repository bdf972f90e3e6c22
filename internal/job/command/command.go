// Package commandjob answers the commands in a comment, for the Action and the server.
//
// A comment gets a reaction, and at most one reply for all its commands. The reply is
// written last and its marker names the comment, so it also records that the work is done.
// A run that is cut short is therefore safe to repeat, and a repeated delivery says nothing.
package commandjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/apply"
	readyjob "pullgate/internal/job/ready"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
)

// A Request is a new comment on a pull request. Its JSON is stored in the server's queue.
type Request struct {
	// Comment is as the event gave it. It is zero if the event says only that threads have new comments.
	Comment pr.Comment `json:"comment,omitzero"`
	// InThread says that the comment is, or may be, in a review thread.
	InThread bool `json:"in_thread,omitempty"`
}

// Options say what the front end offers.
type Options struct {
	// Merges reports whether labelled pull requests are merged. It is nil if the front end cannot tell.
	Merges func(*policy.Policy) bool
	// WithModel calls use with the model's options, within the front end's budget. If it is
	// nil, whatever needs the model is left unanswered, and [Outcome.NeedsModel] says so.
	WithModel func(ctx context.Context, use func(reviewjob.Options) error) error
}

// An Outcome is what the commands did, and what they leave to the front end.
type Outcome struct {
	// Jobs are the jobs that a writer has asked for, by name.
	Jobs []string
	// Changed says that the verdict may have changed.
	Changed bool
	// NeedsModel says that the request should be answered again, with [Options.WithModel].
	NeedsModel bool
	// Notes say what was answered or refused, as plain text.
	Notes    []string
	Receipts []apply.Receipt
}

// threadWindow is how long a command in a thread waits for an event that leads to its answer.
const threadWindow = time.Hour

// mostStrangerReplies is how often one person without write access is answered on one pull request.
const mostStrangerReplies = 3

// Answer obeys a comment's commands on a pull request of the default repository.
func Answer(ctx context.Context, loader *load.Loader, number int, request Request, options Options) (outcome Outcome, err error) {
	repo, err := loader.DefaultRepo(ctx)
	if err != nil {
		return outcome, err
	}
	s := &session{loader: loader, options: options, on: pr.IssueRef{Repo: repo, Number: number}, outcome: &outcome}
	if found := command.In(request.Comment); len(found) > 0 && !slices.ContainsFunc(found, needsReply) {
		err = s.answer(ctx, request) // Starting a job needs no facts.
		return outcome, err
	}
	if s.Pull, err = loader.Again(ctx, s.on, readyjob.Parts()); err != nil {
		return outcome, err
	}
	_, commentsErr := s.Snapshot.Comments.Get()
	_, threadsErr := s.Snapshot.Threads.Get()
	if s.identity, err = plan.IdentityOf(s.Snapshot, s.Policy.Identities); cmp.Or(err, commentsErr, threadsErr) != nil {
		return outcome, fmt.Errorf("cannot tell what has been answered: %w", cmp.Or(err, commentsErr, threadsErr))
	}
	// The run that replied may have ended before it judged the pull request again.
	earlier, _ := command.ReplyTo(s.Snapshot, s.Policy.Identities, request.Comment)
	outcome.Changed = earlier.Changed()
	for _, each := range s.unanswered(request) {
		err = errors.Join(err, s.answer(ctx, each))
	}
	if request.InThread {
		err = errors.Join(err, s.hearReplies(ctx))
	}
	return outcome, err
}

// A session answers the comments of one event.
type session struct {
	// Pull is zero while only jobs are asked for.
	load.Pull
	loader   *load.Loader
	options  Options
	on       pr.IssueRef
	identity plan.Identity
	outcome  *Outcome
}

// unanswered returns the comments that a request stands for, as they are now.
func (s *session) unanswered(request Request) (requests []Request) {
	threads, _ := s.Snapshot.Threads.Get()
	if request.Comment.Body == "" {
		for _, thread := range threads {
			for _, comment := range thread.Comments {
				if s.loader.Now().Sub(comment.CreatedAt) < threadWindow {
					requests = append(requests, Request{Comment: comment, InThread: true})
				}
			}
		}
	} else {
		requests = append(requests, s.current(request))
	}
	return slices.DeleteFunc(requests, func(each Request) bool {
		_, replied := command.ReplyTo(s.Snapshot, s.Policy.Identities, each.Comment)
		return replied || each.Comment.Body == ""
	})
}

// current returns a comment as the pull request now has it, or as the event gave it if the read lags behind.
func (s *session) current(request Request) Request {
	conversation, _ := s.Snapshot.Comments.Get()
	for i, comment := range command.Comments(s.Snapshot) {
		if comment.ID != request.Comment.ID {
			continue
		}
		// Gitea counts whole seconds, so only the event shows an edit in a comment's first second.
		if comment.EditedAt.IsZero() && (request.Comment.Edited() || !sameText(comment.Body, request.Comment.Body)) {
			comment.Editor = pr.UnknownEditor()
		}
		return Request{Comment: comment, InThread: i >= len(conversation)}
	}
	request.Comment.CreatedAt = cmp.Or(request.Comment.CreatedAt, s.loader.Now())
	return request
}

func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// A call is one command that is being answered.
type call struct {
	*session
	command.Command
	role pr.Permission
	// reply is the record that the reply will hold.
	reply *command.Reply
}

// An answer is what one command comes to.
type answer struct {
	// words must be safe as Markdown. They are empty for a command that needs no reply.
	words   string
	refused bool
	// steps are applied before the reply.
	steps []plan.Step
}

func done(format string, args ...any) (answer, error) {
	return answer{words: fmt.Sprintf(format, args...)}, nil
}

// refuse takes a reason as plain text with code spans, and no full stop.
func (c *call) refuse(reason string) (answer, error) {
	return answer{words: fmt.Sprintf("%s did nothing: %s", c.shown(), render.Prose(sentence(reason))), refused: true}, nil
}

func (c *call) shown() string {
	return render.Code(command.Prefix + " " + render.Clip(render.Line(c.Name), 40))
}

func sentence(text string) string {
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, ".`") {
		return text
	}
	return strings.TrimRight(text, ".") + "."
}

func (s *session) answer(ctx context.Context, request Request) error {
	comment := request.Comment
	commands := command.In(comment)
	if len(commands) == 0 {
		return s.refuseHiddenEdit(ctx, comment)
	}
	role, err := s.loader.RoleOf(ctx, comment.Author)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s may give commands: %w", comment.Author, err)
	}
	if !role.CanWrite() && (!slices.ContainsFunc(commands, needsReply) || s.repliesTo(comment.Author) >= mostStrangerReplies) {
		s.outcome.Notes = append(s.outcome.Notes, fmt.Sprintf("Nothing to do: a command needs write access, which %s does not have.", comment.Author))
		return nil
	}
	if role.CanWrite() && s.options.WithModel == nil && len(command.Named(command.Ask, comment)) > 0 {
		s.outcome.NeedsModel = true
		return nil
	}
	var words []string
	var steps []plan.Step
	reply, reaction := &command.Reply{}, plan.Confused
	for _, each := range commands {
		got, err := (&call{session: s, Command: each, role: role, reply: reply}).run(ctx)
		if err != nil {
			return err
		}
		if steps = append(steps, got.steps...); !got.refused {
			reaction = plan.ThumbsUp
		}
		if got.words != "" && !slices.Contains(words, got.words) {
			words = append(words, got.words)
			s.outcome.Notes = append(s.outcome.Notes, fmt.Sprintf("Answered %s %s from %s.", command.Prefix, each.Name, comment.Author))
		}
	}
	s.outcome.Changed = s.outcome.Changed || reply.Changed()
	steps = append(steps, plan.React{On: s.on, Comment: comment.ID, InThread: request.InThread, Content: reaction})
	if len(words) > 0 {
		steps = append(steps, s.say(comment, strings.Join(words, "\n\n"), *reply)...)
	}
	return s.apply(ctx, steps)
}

// refuseHiddenEdit puts on record an edit that a later read of the comment would not show.
func (s *session) refuseHiddenEdit(ctx context.Context, comment pr.Comment) error {
	unedited := pr.Comment{Author: comment.Author, Body: comment.Body}
	if !comment.Edited() || !comment.EditedAt.IsZero() || len(command.Named(command.Override, unedited))+len(command.Named(command.Dismiss, unedited)) == 0 {
		return nil
	}
	s.outcome.Changed = true
	return s.apply(ctx, s.say(comment, "A command in an edited comment does not count. Write it in a new comment.", command.Reply{}))
}

func (s *session) repliesTo(account pr.Actor) (count int) {
	for _, reply := range command.Replies(s.Snapshot, s.Policy.Identities) {
		if reply.To == account.String() {
			count++
		}
	}
	return count
}

// say returns the steps that reply to a comment.
func (s *session) say(to pr.Comment, words string, reply command.Reply) []plan.Step {
	reply.To, reply.Head, reply.Base = to.Author.String(), s.Snapshot.Head.SHA, s.Snapshot.Base.Name
	comments, _ := s.Snapshot.Comments.Get()
	return s.identity.Upsert(s.on, comments, command.Marker(to).WithState(reply), fmt.Sprintf("To %s: %s", render.Link("@"+reply.To, to.URL), words))
}

// apply names no head, so that a command is still answered after a push. The reply records the head that it was about.
func (s *session) apply(ctx context.Context, steps []plan.Step) error {
	receipts, err := apply.Plan(ctx, s.loader, plan.Plan{Pull: s.on, Steps: steps})
	s.outcome.Receipts = append(s.outcome.Receipts, receipts...)
	return err
}
