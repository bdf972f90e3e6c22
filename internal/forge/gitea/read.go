package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Read implements [forge.Forge]. Each request is sent as soon as what it needs is
// known. That usually makes two rounds: those by number, then those by commit and branch.
func (c *Client) Read(ctx context.Context, repo pr.Repo, numbers []int, want forge.Want) forge.Batch {
	shared := &repoReader{client: c, repo: repo}
	shared.templates = sync.OnceValues(func() ([]string, error) { return c.readTemplates(ctx, repo) })
	shared.open = sync.OnceValues(func() ([]wirePull, error) { return c.openPulls(ctx, repo, anyPull) })
	var batch forge.Batch
	var group sync.WaitGroup
	group.Go(func() { batch.Files = pr.Partial(c.ReadFiles(ctx, repo, "HEAD", want.Files)) })
	group.Go(func() { batch.OwnerFiles = pr.Partial(c.readOwnerFiles(ctx, repo, want.OwnerFiles)) })
	batch.Pulls, _ = each(numbers, func(number int) (outcome forge.Outcome, _ error) {
		outcome.Pull, outcome.Err = shared.readSettled(ctx, number, want.Parts)
		return outcome, nil
	})
	group.Wait()
	return batch
}

// ReadBasics implements [forge.Forge].
func (c *Client) ReadBasics(ctx context.Context, ref pr.IssueRef) (forge.Basics, error) {
	pull, _, err := c.readPull(ctx, ref)
	if err != nil {
		return forge.Basics{}, err
	}
	return forge.Basics{Head: pull.Head.SHA, Base: pull.Base.Ref, State: pull.state(), Title: pull.Title, Comments: pull.Comments}, nil
}

// readPull also returns the time on the server's clock.
func (c *Client) readPull(ctx context.Context, ref pr.IssueRef) (pull wirePull, now time.Time, err error) {
	header, err := c.call(ctx, http.MethodGet, repoPath(ref.Repo, "/pulls/%d", ref.Number), nil, &pull)
	switch {
	case notFound(err):
		_, err = c.readRepo(ctx, ref.Repo)
		return pull, now, cmp.Or(err, forge.ErrNoPull)
	case err == nil && pull.Head.SHA == "":
		return pull, now, fmt.Errorf("%s gave no head commit for it", c.name)
	}
	now, _ = http.ParseTime(header.Get("Date"))
	return pull, cmp.Or(now, time.Now()), err
}

// A repoReader reads what the pull requests of one batch share.
type repoReader struct {
	client    *Client
	repo      pr.Repo
	branches  memo[string, branch]
	templates func() ([]string, error)
	open      func() ([]wirePull, error)
}

// readSettled reads a pull request again while Gitea is still working through a push.
func (r *repoReader) readSettled(ctx context.Context, number int, parts []forge.Part) (*pr.Snapshot, error) {
	waits := []time.Duration{500 * time.Millisecond, time.Second, 2 * time.Second}
	read := r.newPullReader(ctx, number)
	snapshot, err := read.snapshot(parts)
	for _, wait := range waits {
		if err != nil || !read.unsettled() {
			break
		}
		if err = r.client.sleep.Wait(ctx, wait); err == nil && read.outdated() {
			read = r.newPullReader(ctx, number)
			snapshot, err = read.snapshot(parts)
		}
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return snapshot, nil
}

// A pullReader makes one snapshot. Each of its functions reads once, when a part first needs it.
type pullReader struct {
	*repoReader
	ctx context.Context
	ref pr.IssueRef

	pull         func() (wirePull, error)
	files        func() ([]wireFile, error)
	reviews      func() (reviewList, error)
	dependencies func() ([]wireIssue, error)
	checks       func() ([]pr.Check, error)
	branch       func() (branch, error)
	behind       func() (int, error)
	timeline     func() ([]wireEvent, error)

	// now is the server's time, once pull has returned.
	now time.Time
	// These say what Gitea may not yet have brought up to date after a push.
	oldFiles, oldApprovals, oldConflicts bool
}

func (r *pullReader) unsettled() bool { return r.oldFiles || r.oldApprovals || r.oldConflicts }

// outdated reports whether to read everything again. If only conflicts are in doubt, one request tells.
func (r *pullReader) outdated() bool {
	if r.oldFiles || r.oldApprovals {
		return true
	}
	then, _ := r.pull()
	now, _, err := r.client.readPull(r.ctx, r.ref)
	return err != nil || now.Mergeable != then.Mergeable || now.Head.SHA != then.Head.SHA || now.Base.SHA != then.Base.SHA || now.State != then.State
}

func (r *repoReader) newPullReader(ctx context.Context, number int) *pullReader {
	c, ref := r.client, pr.IssueRef{Repo: r.repo, Number: number}
	p := &pullReader{repoReader: r, ctx: ctx, ref: ref}
	p.pull = sync.OnceValues(func() (pull wirePull, err error) {
		pull, p.now, err = c.readPull(ctx, ref)
		return pull, err
	})
	p.files = sync.OnceValues(p.readFiles)
	p.reviews = sync.OnceValues(func() (reviewList, error) { return c.listReviews(ctx, ref) })
	p.dependencies = sync.OnceValues(func() ([]wireIssue, error) { return c.readDependencies(ctx, ref) })
	p.checks = after(p.pull, func(pull wirePull) ([]pr.Check, error) { return c.readChecks(ctx, r.repo, pull.Head.SHA) })
	p.branch = after(p.pull, func(pull wirePull) (branch, error) {
		return r.branches.get(pull.Base.Ref, func() (branch, error) { return c.readBranch(ctx, r.repo, pull.Base.Ref) })
	})
	p.behind = after(p.pull, func(pull wirePull) (int, error) { return c.countBehind(ctx, r.repo, pull) })
	p.timeline = after(p.reviews, func(reviews reviewList) ([]wireEvent, error) {
		return c.readTimeline(ctx, ref, reviews.inlineComments())
	})
	return p
}

// after returns a function that reads once, from the answer to an earlier read.
func after[First, Next any](first func() (First, error), next func(First) (Next, error)) func() (Next, error) {
	return sync.OnceValues(func() (none Next, _ error) {
		value, err := first()
		if err != nil {
			return none, err
		}
		return next(value)
	})
}

// factOf converts what was read, even if that is only a part.
func factOf[From, To any](read func() (From, error), convert func(From) To) pr.Fact[To] {
	value, err := read()
	return pr.Partial(convert(value), err)
}

func (r *pullReader) snapshot(parts []forge.Part) (*pr.Snapshot, error) {
	s := &pr.Snapshot{Repo: r.repo, Number: r.ref.Number, Dialect: r.client.Dialect()}
	var group sync.WaitGroup
	for _, part := range slices.Compact(slices.Sorted(slices.Values(parts))) {
		group.Go(func() { r.fill(s, part) })
	}
	pull, err := r.pull()
	group.Wait()
	if err != nil {
		return nil, err
	}
	// Gitea's spelling wins: it follows renames and fixes letter case.
	if named := pull.Base.Repo.on(r.repo.Host); named.Name != "" {
		s.Repo = named
	}
	s.Title, s.Body, s.URL, s.State, s.Author = pull.Title, pull.Body, pull.URL, pull.state(), pull.User.actor()
	s.Head = pr.Ref{Name: cmp.Or(pull.Head.Label, pull.Head.Ref), SHA: pull.Head.SHA}
	s.HeadRepo, s.Fork = pull.Head.Repo.FullName, pull.Head.Repo.ID != pull.Base.Repo.ID
	s.Base, s.BaseTip = pr.Ref{Name: pull.Base.Ref, SHA: pull.Base.SHA}, pull.Base.SHA
	if pull.Merged || pull.Base.SHA == "" {
		// Gitea gives the branch's newest commit, which by now includes the change.
		s.Base.SHA, s.BaseTip = pull.MergeBase, ""
	}
	return s, nil
}

// fill reads one part. Each part has its own field, so they can be filled at the same time.
func (r *pullReader) fill(s *pr.Snapshot, part forge.Part) {
	c, ctx := r.client, r.ctx
	repo := func() (wireRepo, error) { return c.readRepo(ctx, r.repo) }
	switch part {
	case forge.Viewer:
		s.Viewer = factOf(func() (wireUser, error) { return c.readViewer(ctx) }, wireUser.actor)
	case forge.Permission:
		s.Permission = factOf(repo, wireRepo.role)
	case forge.MergeOptions:
		s.MergeOptions = factOf(repo, func(repo wireRepo) pr.MergeOptions {
			return pr.MergeOptions{Methods: repo.methods(), DefaultBranch: repo.DefaultBranch}
		})
	case forge.Draft:
		s.Draft = factOf(r.pull, func(pull wirePull) bool { return pull.Draft })
	case forge.Updated:
		s.CreatedAt = factOf(r.pull, func(pull wirePull) time.Time { return pull.CreatedAt })
		s.UpdatedAt = factOf(r.pull, func(pull wirePull) time.Time { return pull.UpdatedAt })
	case forge.Labels:
		s.Labels = factOf(r.pull, func(pull wirePull) pr.Labels { return labelNames(pull.Labels) })
	case forge.Files:
		s.Files = factOf(r.files, func(files []wireFile) []pr.File { return mapped(files, wireFile.file) })
	case forge.Mergeability:
		s.Mergeability = pr.Partial(r.mergeability())
	case forge.Behind:
		s.BehindBy = pr.Partial(r.behind())
	case forge.Protection:
		s.Protection = pr.Partial(r.rules())
	case forge.Checks:
		s.Checks = pr.Partial(r.checks())
	case forge.Decision:
		s.ReviewDecision = pr.Partial(r.decision())
	case forge.Reviews:
		s.Reviews = pr.Partial(r.submittedReviews())
	case forge.Requests:
		s.Requests = factOf(r.reviews, func(reviews reviewList) []pr.Request { return reviews.requests(r.repo.Owner) })
	case forge.Threads:
		reviews, listErr := r.reviews()
		threads, err := c.readThreads(ctx, r.ref, reviews)
		s.Threads = pr.Partial(threads, cmp.Or(listErr, err))
	case forge.Comments:
		s.Comments = pr.Partial(c.Comments(ctx, r.ref))
	case forge.Labellings:
		s.Labellings = factOf(r.timeline, labellings)
	case forge.Retargets:
		s.Retargets = factOf(r.timeline, retargets)
	case forge.Templates:
		s.Templates = pr.Partial(r.templates())
	case forge.Activity:
		s.Activity = pr.Partial(r.activity())
	case forge.Parents:
		s.Parents = pr.Partial(r.parents())
	case forge.Dependencies:
		s.Dependencies = pr.Partial(r.openDependencies())
	case forge.CodeOwners: // It would cost requests of its own.

	// Gitea has none of these. It closes the issues that the description names, which the judges read themselves.
	case forge.Queue:
		s.Queue = pr.Known(pr.Queue{})
	case forge.Rulesets:
		s.Rulesets = pr.Known(pr.BranchRules{})
	case forge.Suites:
		s.Suites = pr.Known[[]pr.Suite](nil)
	case forge.Closes:
		s.Closes = pr.Known[[]pr.IssueRef](nil)
	}
}

// readFiles lists the changed files. Gitea moves a pull request's own ref a
// moment after its branch, and until then lists the files of the earlier head.
func (r *pullReader) readFiles() ([]wireFile, error) {
	files, err := route[wireFile](r.ctx, r.client, repoPath(r.repo, "/pulls/%d/files", r.ref.Number)).all()
	pull, pullErr := r.pull()
	if err = cmp.Or(err, pullErr); err != nil || !pull.open() {
		return files, err
	}
	r.oldFiles = slices.ContainsFunc(files, func(file wireFile) bool {
		_, commit, named := strings.Cut(file.ContentsURL, "?ref=")
		return named && commit != pull.Head.SHA
	})
	if r.oldFiles {
		return nil, errors.New(r.client.name + " has not yet caught up with the last push")
	}
	return files, nil
}

// submittedReviews adds what the list leaves out about pullgate's own reviews:
// whether a commenter may write, and the present text of one that was edited.
func (r *pullReader) submittedReviews() ([]pr.Review, error) {
	var list reviewList
	var base branch
	err := together(into(&list, r.reviews), func() error {
		base, _ = r.branch() // The decision reports this error.
		return nil
	})
	reviews := list.reviews(base.rule.IgnoreStale)
	var lookups []func() error
	for i, review := range reviews {
		if _, marked := plan.MarkerIn(review.Body); !marked {
			continue
		}
		lookups = append(lookups, func() error { return r.showEdit(&reviews[i].Comment) })
		if !review.Writer && (review.State == pr.Commented || review.State == pr.Dismissed) {
			lookups = append(lookups, func() error {
				role, _ := r.client.PermissionOf(r.ctx, r.repo, review.Author).Get()
				reviews[i].Writer = role.CanWrite()
				return nil
			})
		}
	}
	return reviews, cmp.Or(err, together(lookups...))
}

// showEdit replaces a review's body with the one that people see. Gitea lists
// the original for ever, and keeps edits in the timeline. If an edit broke the marker, the original stays.
func (r *pullReader) showEdit(review *pr.Comment) error {
	events, err := r.timeline()
	for _, event := range events {
		if shown := string(event.Body); event.Type == "review" && event.ReviewID == review.ID && shown != review.Body && plan.Intact(shown) {
			review.Body, review.Editor, review.EditedAt = shown, pr.UnknownEditor(), event.UpdatedAt
		}
	}
	return err
}
