package gitea

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// Comments implements [forge.Forge].
func (c *Client) Comments(ctx context.Context, on pr.IssueRef) ([]pr.Comment, error) {
	comments, err := route[wireComment](ctx, c, repoPath(on.Repo, "/issues/%d/comments", on.Number)).all()
	return mapped(distinct(comments, func(comment wireComment) int64 { return comment.ID }), wireComment.comment), err
}

// readTimeline returns an issue's events, oldest first. Gitea does not count
// them, and hides inline comments after paging, so those can leave pages empty.
func (c *Client) readTimeline(ctx context.Context, on pr.IssueRef, inlineComments int) ([]wireEvent, error) {
	read := route[wireEvent](ctx, c, repoPath(on.Repo, "/issues/%d/timeline", on.Number))
	first, err := read(1)
	if err != nil {
		return nil, err
	}
	// The page size is unknown, but no server has one below this.
	const smallestPage = 5
	events, err := read.until(first.items, inlineComments/max(len(first.items), smallestPage))
	return distinct(events, func(event wireEvent) int64 { return event.ID }), err
}

func labellings(events []wireEvent) []pr.Labelling {
	var added []pr.Labelling
	for _, event := range events {
		if event.Type == "label" && event.Body == "1" { // The body is empty for a removal.
			added = append(added, pr.Labelling{Label: event.Label.Name, By: event.User.actor(), Moment: event.moment()})
		}
	}
	return added
}

func retargets(events []wireEvent) (changes []pr.Retarget) {
	for _, event := range events {
		if event.Type == "change_target_branch" {
			changes = append(changes, pr.Retarget{By: event.User.actor(), Moment: event.moment()})
		}
	}
	return changes
}

// Issues implements [forge.Forge]. One that the token cannot read has its labels and comments unknown.
func (c *Client) Issues(ctx context.Context, refs []pr.IssueRef) ([]pr.Issue, error) {
	return each(refs, func(ref pr.IssueRef) (pr.Issue, error) {
		issue := pr.Issue{IssueRef: ref}
		found, err := get[wireIssue](ctx, c, repoPath(ref.Repo, "/issues/%d", ref.Number))
		if err == nil && found.Pull == nil {
			issue.Title, issue.Body, issue.URL, issue.Labels = found.Title, found.Body, found.URL, pr.Known(labelNames(found.Labels))
			issue.Comments = pr.Partial(c.Comments(ctx, ref))
			return issue, nil
		}
		if err == nil || notFound(err) {
			_, err = c.readRepo(ctx, ref.Repo)
			issue.Absent = err == nil
		}
		cause := cmp.Or(err, errors.New("there is no such issue"))
		issue.Labels, issue.Comments = pr.Unknown[pr.Labels](cause), pr.Unknown[[]pr.Comment](cause)
		if errors.Is(err, forge.ErrNoRepo) || forge.HasStatus(err, http.StatusForbidden) {
			err = nil
		}
		return issue, err
	})
}

// CrossReferences implements [forge.Forge].
func (c *Client) CrossReferences(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error) {
	events, err := c.readTimeline(ctx, pr.IssueRef{Repo: repo, Number: issue}, 0)
	// Nothing refers to an issue that does not exist. Gitea 1.25 answers 500 for one.
	if forge.HasStatus(err, http.StatusNotFound, http.StatusInternalServerError) {
		if _, missing := get[wireIssue](ctx, c, repoPath(repo, "/issues/%d", issue)); notFound(missing) {
			return nil, nil
		}
	}
	sources := slices.DeleteFunc(mapped(events, func(event wireEvent) wireIssue { return event.Source }), func(source wireIssue) bool {
		return source.Pull == nil || !source.open() || !source.Repository.on(repo.Host).Is(repo)
	})
	return mapped(distinct(sources, func(source wireIssue) int { return source.Number }), wireIssue.mention), err
}
