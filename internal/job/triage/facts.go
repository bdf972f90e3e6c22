package triagejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/backend/linear"
	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
	"pullgate/internal/triage/screen"
)

// A factReader reads what triage needs beyond the snapshot: two more rounds, each
// with its independent reads side by side.
type factReader struct {
	load.Pull
	// tracker is nil without Linear.
	tracker  *linear.Client
	rejected atomic.Pointer[error]
}

func (r *factReader) all(ctx context.Context) triage.Facts {
	pull, config := r.Snapshot, r.Policy
	facts := triage.Facts{Pull: pull, Tracker: r.tracker != nil, NewTicketID: linear.IDFor(pull.URL)}
	var reads sync.WaitGroup
	var role pr.Fact[pr.Permission]
	if triage.NeedsAuthorRole(pull, config) {
		reads.Go(func() { role = r.Forge.PermissionOf(ctx, pull.Repo, pull.Author) })
	}
	reads.Go(func() {
		facts.Owners = load.FirstText(ctx, r.FilesAt(pull.BaseCommit()), triage.OwnersPaths(config.Triage.Owners, pull.Dialect))
	})
	reads.Go(func() { facts.Ticket = r.ownTicket(ctx) })
	reads.Go(func() { facts.Related, facts.Duplicates = r.relatedWork(ctx) })
	if triage.NeedsPatches(pull, config) {
		reads.Go(func() { facts.Patches, facts.Screened = r.changes(ctx) })
	}
	reads.Wait()
	pull.Permissions = map[string]pr.Fact[pr.Permission]{pull.Author.String(): role}
	return facts
}

// fromLinear notes a rejected key, which unlike other failures ends the job.
func (r *factReader) fromLinear(err error) error {
	if errors.Is(err, linear.ErrUnauthorized) {
		r.rejected.Store(&err)
	}
	return err
}

func (r *factReader) rejectedKey() error {
	if err := r.rejected.Load(); err != nil {
		return *err
	}
	return nil
}

// ownTicket reads the ticket that a comment names, or else the one that an earlier run created.
func (r *factReader) ownTicket(ctx context.Context) pr.Fact[*pr.Ticket] {
	if r.tracker == nil {
		return pr.Known[*pr.Ticket](nil)
	}
	if _, err := r.Snapshot.Comments.Get(); err != nil {
		return pr.Unknown[*pr.Ticket](err)
	}
	ticket, err := r.tracker.Ticket(ctx, cmp.Or(triage.TicketIdentifier(r.Snapshot, r.Policy.Triage.Linear), linear.IDFor(r.Snapshot.URL)))
	switch {
	case errors.Is(err, linear.ErrNotFound):
		return pr.Known[*pr.Ticket](nil)
	case err != nil:
		return pr.Unknown[*pr.Ticket](r.fromLinear(err))
	}
	return pr.Known(&ticket)
}

// relatedWork finds the tickets of the pull request's issues, and the other open
// pull requests for them: by search, by the issues' timelines, and on those tickets.
func (r *factReader) relatedWork(ctx context.Context) (related pr.Fact[[]pr.Ticket], duplicates pr.Fact[[]pr.Mention]) {
	repo := r.Snapshot.Repo
	issues, issuesErr := triage.Issues(r.Snapshot, r.Policy.Triage.Link)
	issues = slices.DeleteFunc(issues, func(issue pr.IssueRef) bool { return !issue.Repo.Is(repo) })
	found := make([][]pr.Mention, 2*len(issues)+1)
	var reads errgroup.Group
	reads.SetLimit(8)
	reads.Go(func() (err error) {
		var tickets []pr.Ticket
		tickets, err = r.relatedTickets(ctx, issues)
		related = pr.Partial(tickets, err)
		found[0], err = r.attached(ctx, tickets)
		return err
	})
	for i, issue := range issues {
		reads.Go(func() error {
			hits, err := r.Forge.OpenMentioning(ctx, repo, issue.Number)
			found[2*i+1] = slices.DeleteFunc(hits, func(hit pr.Mention) bool { return !triage.RefersTo(hit.Body, issue) })
			return err
		})
		reads.Go(func() (err error) {
			found[2*i+2], err = r.Forge.CrossReferences(ctx, repo, issue.Number)
			return err
		})
	}
	err := cmp.Or(issuesErr, reads.Wait())
	others := slices.DeleteFunc(slices.Concat(found...), func(other pr.Mention) bool { return other.Number == r.Snapshot.Number })
	slices.SortFunc(others, func(a, b pr.Mention) int { return a.Number - b.Number })
	return related, pr.Partial(slices.CompactFunc(others, func(a, b pr.Mention) bool { return a.Number == b.Number }), err)
}

func (r *factReader) relatedTickets(ctx context.Context, issues []pr.IssueRef) ([]pr.Ticket, error) {
	if r.tracker == nil || len(issues) == 0 {
		return nil, nil
	}
	var urls []string
	for _, issue := range issues {
		urls = append(urls, fmt.Sprintf("https://%s/%s/issues/%d", r.Snapshot.Repo.Host, r.Snapshot.Repo, issue.Number))
	}
	tickets, err := r.tracker.Mentioning(ctx, urls)
	return tickets, r.fromLinear(err)
}

// attached returns the open pull requests of this repository that tickets link to.
func (r *factReader) attached(ctx context.Context, tickets []pr.Ticket) ([]pr.Mention, error) {
	var numbers []int
	for _, ticket := range tickets {
		for _, link := range ticket.Links {
			if other, err := pr.ParseSelector(link); err == nil && other.Repo.Is(r.Snapshot.Repo) && other.Number != r.Snapshot.Number {
				numbers = append(numbers, other.Number)
			}
		}
	}
	slices.Sort(numbers)
	var open []pr.Mention
	for batch := range slices.Chunk(slices.Compact(numbers), forge.BatchSize) {
		for _, read := range r.Forge.Read(ctx, r.Snapshot.Repo, batch, forge.Want{}).Pulls {
			if read.Err != nil && !errors.Is(read.Err, forge.ErrNoPull) {
				return open, read.Err
			} else if read.Err == nil && read.Pull.State == pr.Open {
				open = append(open, pr.Mention{Number: read.Pull.Number, Title: read.Pull.Title})
			}
		}
	}
	return open, nil
}

// changes reads the patches, then whatever the screen needs to be sure of them.
func (r *factReader) changes(ctx context.Context) (pr.Fact[[]diff.File], pr.Fact[screen.Change]) {
	pull, config := r.Snapshot, r.Policy.Triage.Screen
	var change screen.Change
	var reads errgroup.Group
	if config.LowValue && pull.Author.Login != "" && !pull.Author.Bot {
		reads.Go(func() error {
			others, err := r.Forge.OpenBy(ctx, pull.Repo, pull.Author)
			change.OpenByAuthor = len(slices.DeleteFunc(others, func(other pr.Mention) bool { return other.Number == pull.Number || !alike(other.Title, pull.Title) }))
			return err
		})
	}
	patches, patchesErr := r.Forge.Patches(ctx, pull)
	needs := triage.ScreenReads(patches, config)
	reads.Go(func() (err error) {
		change.Contents, err = versions(ctx, r.FilesAt(pull.Head.SHA), patches, needs.Contents)
		return err
	})
	reads.Go(func() (err error) {
		change.Existing, err = r.Forge.Folders(ctx, pull.Repo, pull.BaseCommit(), needs.Folders)
		return err
	})
	err := reads.Wait()
	return pr.Partial(patches, patchesErr), pr.Partial(change, err)
}

// versions reads files at the head, and undoes their patches to get them as they were.
func versions(ctx context.Context, head load.FileReader, patches []diff.File, paths []string) (map[string]screen.Versions, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, err := head(ctx, paths)
	contents := map[string]screen.Versions{}
	for _, patch := range patches {
		if after, ok := files[patch.Path]; ok {
			if before, ok := patch.Before(string(after)); ok {
				contents[patch.Path] = screen.Versions{Before: before, After: string(after)}
			}
		}
	}
	return contents, err
}

// alike reports whether two titles share most of their words.
func alike(a, b string) bool {
	words, others := strings.Fields(strings.ToLower(a)), strings.Fields(strings.ToLower(b))
	shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(others, word) })
	return 4*len(shared) >= 3*max(len(words), len(others))
}
