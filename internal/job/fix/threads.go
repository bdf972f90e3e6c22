package fixjob

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/bots"
)

// These bound what a repairer is shown of a thread.
const (
	maxClaimBytes  = 300
	maxThreadBytes = 6000
)

// fromThreads takes pullgate's own open findings, and the unresolved threads of other review bots and of maintainers.
func (f *repair) fromThreads(ctx context.Context, change diff.Change, mask func(string) string) (findingList, error) {
	if f.Unposted != nil {
		return findingList{}, fmt.Errorf("the threads cannot be read: %w", f.Unposted)
	}
	found, err := f.ownFindings(ctx, change)
	if err != nil {
		return findingList{}, err
	}
	fromPeople, gaps := f.maintainersFindings(ctx)
	for _, said := range slices.Concat(f.botsFindings(), fromPeople) {
		said.Lens, said.Earlier = finding.Correctness, true
		said.Claim, said.Failure = render.Shorten(render.Line(mask(said.Claim)), maxClaimBytes), render.Shorten(mask(said.Failure), maxThreadBytes)
		text, _ := change.Head.Read(ctx, said.Path) // A finding can be repaired without its quotation.
		if lines := strings.Split(text, "\n"); said.Line > 0 && said.Line <= len(lines) {
			said.Quote = lines[said.Line-1]
		}
		found = append(found, said)
	}
	finding.Sort(found)
	return findingList{items: itemsOf(found), gaps: gaps}, context.Cause(ctx)
}

func (f *repair) ownFindings(ctx context.Context, change diff.Change) (found []finding.Finding, err error) {
	locator := finding.NewLocator(change)
	for _, own := range f.Prior.Open {
		if own.Quote == "" { // With no code that could be gone, it is still open.
			found = append(found, own)
		} else if moved, there, err := locator.Relocate(ctx, own); err != nil {
			return nil, err
		} else if there {
			found = append(found, moved)
		}
	}
	return found, nil
}

func (f *repair) botsFindings() (found []finding.Finding) {
	for _, report := range bots.Reports(f.Pull, nil, f.Policy.Bots) {
		for _, each := range report.Open {
			found = append(found, finding.Finding{
				ID: plan.Digest(each.URL, each.ThreadID, each.Headline)[:8], Severity: severity(each.Blocking), Path: each.Path, Line: each.Line,
				Claim: each.Headline, Failure: each.Body, Source: report.Name, URL: each.URL,
			})
		}
	}
	return found
}

func severity(blocking bool) finding.Severity {
	if blocking {
		return finding.High
	}
	return finding.Minor
}

// maintainersFindings takes each unresolved thread that a person with write access opened. A
// thread instructs the repairer, so only such people's comments are passed on, and none that
// someone else has edited. The finding blocks if its author has requested changes.
func (f *repair) maintainersFindings(ctx context.Context) (found []finding.Finding, gaps []string) {
	roles := map[pr.Actor]bool{}
	byMaintainer := func(comment pr.Comment) bool {
		author := comment.Author
		if _, marked := plan.MarkerIn(comment.Body); marked || author.Bot || author.Login == "" || comment.Hidden || comment.Editor.Login != "" && !comment.Editor.Is(author) {
			return false
		}
		if _, known := roles[author]; !known {
			role, err := f.Forge.PermissionOf(ctx, f.Pull.Repo, author).Get()
			if roles[author] = err == nil && role.CanWrite(); err != nil {
				gaps = append(gaps, fmt.Sprintf("The comments of %s were left out, as their role could not be read: %v.", author, err))
			}
		}
		return roles[author]
	}
	threads, _ := f.Pull.Threads.Get()
	for _, thread := range threads {
		opening := thread.Opening()
		if _, isBot := bots.AuthorOf(opening, f.Policy.Bots); thread.Resolved || isBot || !byMaintainer(opening) {
			continue
		}
		said := finding.Finding{
			ID: plan.Digest(thread.ID)[:8], Severity: severity(requestsChanges(f.Pull, opening.Author)), Path: thread.Path,
			Claim: opening.Body, Source: opening.Author.String(), URL: opening.URL,
		}
		if !thread.Outdated {
			said.Line = thread.Line
		}
		for _, comment := range thread.Comments {
			if byMaintainer(comment) {
				said.Failure += comment.Author.String() + " wrote: " + comment.Body + "\n"
			}
		}
		found = append(found, said)
	}
	return found, gaps
}

// requestsChanges reports whether a reviewer's last review that was not just a comment requests changes.
func requestsChanges(pull *pr.Snapshot, reviewer pr.Actor) bool {
	reviews, _ := pull.Reviews.Get()
	for _, each := range slices.Backward(reviews) {
		if each.Author.Is(reviewer) && each.State != pr.Commented {
			return each.State == pr.ChangesRequested
		}
	}
	return false
}
