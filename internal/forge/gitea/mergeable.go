package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// How long Gitea takes over a push. Its times are in whole seconds.
const (
	// noticeTime is how long it may go on calling a pull request mergeable, and its approvals fresh.
	noticeTime = 3 * time.Second
	// checkTime is how long its check for conflicts may wait in a queue.
	checkTime = 30 * time.Second
	// idleTime is how old a pull request must be before Gitea checks it only when someone looks at it.
	idleTime = 7 * 24 * time.Hour
)

// mergeFacts are what Gitea's merge call goes by.
type mergeFacts struct {
	pull         wirePull
	repo         wireRepo
	base         branch
	behind       int
	files        []wireFile
	checks       []pr.Check
	reviews      reviewList
	dependencies []wireIssue
}

// mergeability works out what Gitea's merge call would answer.
func (r *pullReader) mergeability() (pr.Mergeability, error) {
	var f mergeFacts
	err := together(
		into(&f.pull, r.pull), into(&f.files, r.files), into(&f.base, r.branch), into(&f.behind, r.behind),
		into(&f.checks, r.checks), into(&f.reviews, r.reviews), into(&f.dependencies, r.dependencies),
		into(&f.repo, func() (wireRepo, error) { return r.client.readRepo(r.ctx, r.repo) }),
	)
	if err != nil || !f.pull.open() {
		return pr.Mergeability{State: pr.MergeComputing}, err
	}
	if state, err := r.conflictState(f); state != pr.MergeClean {
		return pr.Mergeability{State: state, Conflicting: state == pr.MergeDirty}, err
	}
	reasons, err := r.blockers(f)
	methods := f.repo.methods()
	switch {
	case len(reasons) > 0:
		return pr.Mergeability{State: pr.MergeBlocked, Reason: strings.Join(reasons, "; ")}, err
	case f.behind > 0 && (f.base.rule.UpToDate || slices.Equal(methods, []pr.MergeMethod{pr.FastForward})):
		return pr.Mergeability{State: pr.MergeBehind}, err
	case !f.base.checksPass(r.client.Dialect(), f.checks), f.base.awaitsReview(f.reviews),
		f.base.rule.NoRejections && f.reviews.count(rejected) > 0, r.excludesToken(f.base):
		return pr.Mergeability{State: pr.MergeBlocked}, err
	}
	return pr.Mergeability{State: pr.MergeClean}, err
}

// conflictState returns MergeClean if there is no conflict. Gitea's one flag
// is false for a conflict, a draft and a check under way, and it lags behind a push.
// Two things tell these apart: a conflict needs both sides to change one path,
// and the flag can be believed once the last push is old enough.
func (r *pullReader) conflictState(f mergeFacts) (pr.MergeState, error) {
	pull := f.pull
	committed, worked := r.notAfterNow(f.base.Commit.Timestamp), pull.Base.Repo.UpdatedAt
	quiet := r.now.Sub(slices.MaxFunc([]time.Time{pull.UpdatedAt, worked, committed}, time.Time.Compare))
	// Gitea takes pushes from a queue, and then dates the repository.
	queued := committed.After(worked) && quiet < checkTime
	r.oldApprovals = quiet < noticeTime && slices.ContainsFunc(f.reviews, func(review wireReview) bool {
		return review.counts(approved) && !review.Stale && review.Commit != pull.Head.SHA
	})
	if pull.Mergeable && quiet >= noticeTime && !queued {
		return pr.MergeClean, nil
	}
	overlap, err := r.overlaps(f)
	switch {
	case pull.Mergeable && overlap && queued:
		r.oldConflicts, r.pushQueued = true, true
		return pr.MergeComputing, nil
	case pull.Mergeable:
		r.oldConflicts = overlap
		return pr.MergeClean, nil
	case pull.Draft && overlap:
		return pr.MergeDraft, fmt.Errorf("%s does not say whether a draft has conflicts", r.client.name)
	case pull.Draft:
		return pr.MergeClean, nil
	case !overlap:
		r.oldConflicts = true
		return pr.MergeComputing, nil
	case err != nil:
		return pr.MergeComputing, err
	}
	r.oldConflicts = quiet < checkTime || r.now.Sub(pull.UpdatedAt) >= idleTime
	return pr.MergeDirty, nil
}

// notAfterNow drops a commit's time if its author's clock was wrong.
func (r *pullReader) notAfterNow(committed time.Time) time.Time {
	if committed.After(r.now.Add(noticeTime)) {
		return time.Time{}
	}
	return committed
}

// behindPath lists the commits of the base that the head lacks.
func behindPath(repo pr.Repo, pull wirePull, withFiles bool) string {
	return repoPath(repo, "/commits?sha=%s&not=%s&stat=false&verification=false&files=%t", pull.Base.SHA, pull.Head.SHA, withFiles)
}

func (c *Client) countBehind(ctx context.Context, repo pr.Repo, pull wirePull) (int, error) {
	switch pull.Base.SHA {
	case "":
		return 0, fmt.Errorf("the branch %s no longer exists", pull.Base.Ref)
	case pull.MergeBase:
		return 0, nil
	}
	header, err := c.call(ctx, http.MethodGet, behindPath(repo, pull, false)+"&limit=1", nil, nil)
	if err == nil && totalIn(header) < 0 {
		err = fmt.Errorf("%s did not count the commits", c.name)
	}
	return max(totalIn(header), 0), err
}

// overlaps reports whether the base may have changed a path that the pull request changes too.
func (r *pullReader) overlaps(f mergeFacts) (bool, error) {
	if f.behind == 0 || f.behind > pageSize {
		return f.behind > 0, nil
	}
	commits, err := route[struct{ Files []wireFile }](r.ctx, r.client, behindPath(r.repo, f.pull, true)).all()
	if err != nil {
		return true, err
	}
	// A file on one side also conflicts with a folder of that name on the other.
	files, folders := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		for _, file := range commit.Files {
			files[file.Filename] = true
			for _, folder := range foldersOf(file.Filename) {
				folders[folder] = true
			}
		}
	}
	changed := func(path string) bool { return files[path] }
	return len(files) == 0 || slices.ContainsFunc(slices.Concat(mapped(f.files, wireFile.paths)...), func(path string) bool {
		return changed(path) || folders[path] || slices.ContainsFunc(foldersOf(path), changed)
	}), nil
}

func foldersOf(path string) (folders []string) {
	for i, letter := range path {
		if letter == '/' {
			folders = append(folders, path[:i])
		}
	}
	return folders
}

// readDependencies returns the open issues and pull requests that one depends on.
func (c *Client) readDependencies(ctx context.Context, on pr.IssueRef) ([]wireIssue, error) {
	all, err := route[wireIssue](ctx, c, repoPath(on.Repo, "/issues/%d/dependencies", on.Number)).all()
	if notFound(err) { // The repository has dependencies turned off.
		return nil, nil
	}
	return slices.DeleteFunc(all, func(issue wireIssue) bool { return issue.State == "closed" }), err
}

// blockers words the reasons for a refusal that no other part of a snapshot shows.
func (r *pullReader) blockers(f mergeFacts) (reasons []string, err error) {
	if f.repo.Archived {
		reasons = append(reasons, "the repository is archived")
	}
	if len(f.dependencies) > 0 {
		names := mapped(f.dependencies, func(issue wireIssue) string {
			if issue.Number == 0 {
				return "an issue that this token cannot see"
			}
			return pr.IssueRef{Repo: issue.Repository.on(r.repo.Host), Number: issue.Number}.From(r.repo)
		})
		reasons = append(reasons, "it depends on "+render.List(names, 3)+", still open")
	}
	paths := slices.Concat(mapped(f.files, wireFile.paths)...)
	if protected := slices.DeleteFunc(paths, func(path string) bool { return !f.base.rule.protects(path) }); len(protected) > 0 {
		reasons = append(reasons, "it changes protected files: "+render.List(protected, 3))
	}
	if f.base.rule.Signatures {
		var unsigned string
		if unsigned, err = r.unsigned(); unsigned != "" {
			reasons = append(reasons, f.pull.Base.Ref+" takes only signed commits, and "+unsigned)
		}
	}
	return reasons, err
}

// unsigned says why Gitea would not sign the merge, or returns "". By default it
// signs only if it has a key and every commit of the pull request is signed.
func (r *pullReader) unsigned() (string, error) {
	type commit struct {
		SHA    string
		Commit struct{ Verification struct{ Verified bool } }
	}
	commits, err := route[commit](r.ctx, r.client, repoPath(r.repo, "/pulls/%d/commits?files=false", r.ref.Number)).all()
	if at := slices.IndexFunc(commits, func(found commit) bool { return !found.Commit.Verification.Verified }); at >= 0 {
		return pr.Short(commits[at].SHA) + " has no verified signature", nil
	}
	for _, format := range []string{"gpg", "pub", "ssh"} {
		_, key, keyErr := r.client.send(r.ctx, http.MethodGet, "/signing-key."+format, nil)
		if keyErr == nil && len(key) > 0 {
			return "", err
		} else if !notFound(keyErr) && !lacksRoute(keyErr) {
			err = cmp.Or(err, keyErr)
		}
	}
	if err != nil {
		return "", err
	}
	return "the server has no key to sign the merge", nil
}
