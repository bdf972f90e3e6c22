package gitea

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"pullgate/internal/pr"
)

// This file tells whether a pull request has conflicts. Gitea has one flag for that. It is false
// for a conflict, a draft and a check under way, and it stays true for a while after a push.

// How long Gitea takes over a push. Its times are in whole seconds.
const (
	// noticeTime is how long it usually goes on calling a pull request mergeable, and its approvals fresh.
	noticeTime = 3 * time.Second
	// checkTime is how long a busy server may need. It checks a branch's pull requests one by one.
	checkTime = time.Minute
	// idleTime is how old a pull request must be before Gitea checks it only when someone looks at it.
	idleTime = 7 * 24 * time.Hour
)

// maxCompared is the most files whose versions are compared. Each takes three requests.
const maxCompared = 20

// conflictState returns MergeClean if there is no conflict. It believes the
// flag once the last push is old enough, and until then looks at what both sides changed.
func (r *pullReader) conflictState(f mergeFacts) (pr.MergeState, error) {
	pull, committed := f.pull, r.notAfterNow(f.base.Commit.Timestamp)
	quiet := r.now.Sub(slices.MaxFunc([]time.Time{pull.UpdatedAt, pull.Base.Repo.UpdatedAt, committed}, time.Time.Compare))
	baseMoved := r.now.Sub(committed) < checkTime
	r.oldApprovals = quiet < noticeTime && slices.ContainsFunc(f.reviews, func(review wireReview) bool {
		return review.counts(approved) && !review.Stale && review.Commit != pull.Head.SHA
	})
	if pull.Mergeable && quiet >= noticeTime && !baseMoved {
		return pr.MergeClean, nil
	}
	shared, err := r.sharedPaths(f)
	// Only Gitea knows every kind of conflict, so its settled word needs no second look.
	settled := !pull.Mergeable && !pull.Draft && quiet >= checkTime
	possible := len(shared) > 0 && (settled || r.mayCollide(pull, shared))
	switch {
	case pull.Draft && possible:
		return pr.MergeDraft, fmt.Errorf("%s does not say whether a draft has conflicts", r.client.name)
	case pull.Mergeable && possible && baseMoved:
		r.oldConflicts = true
		return pr.MergeComputing, nil
	case pull.Mergeable, pull.Draft:
		r.oldConflicts = possible
		return pr.MergeClean, nil
	case !possible:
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

// sharedPaths returns those of the pull request's paths that the base may have changed too.
func (r *pullReader) sharedPaths(f mergeFacts) ([]string, error) {
	own := slices.Concat(mapped(f.files, wireFile.paths)...)
	switch {
	case f.behind == 0:
		return nil, nil
	case f.behind > pageSize:
		return own, nil
	}
	commits, err := route[struct{ Files []wireFile }](r.ctx, r.client, behindPath(r.repo, f.pull, true)).all()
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
	if err != nil || len(files) == 0 {
		return own, err
	}
	changed := func(path string) bool { return files[path] }
	return slices.DeleteFunc(own, func(path string) bool {
		return !changed(path) && !folders[path] && !slices.ContainsFunc(foldersOf(path), changed)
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

// mayCollide compares three versions of each file. It is false only if git is sure to merge them all.
func (r *pullReader) mayCollide(pull wirePull, paths []string) bool {
	if len(paths) > maxCompared || pull.MergeBase == "" {
		return true
	}
	versions, err := each([]string{pull.MergeBase, pull.Base.SHA, pull.Head.SHA}, func(commit string) ([]entry, error) {
		return r.client.lookUp(r.ctx, r.repo, commit, paths)
	})
	for i := range paths {
		if err != nil || !mergesCleanly(versions[0][i], versions[1][i], versions[2][i]) {
			return true
		}
	}
	return false
}

// mergesCleanly reports whether two sides leave a file alike, or one leaves it alone, or they change lines that are well apart.
func mergesCleanly(old, ours, theirs entry) bool {
	// git may move a change by some lines where they repeat.
	const margin = 2
	if old.same(ours) || old.same(theirs) || ours.same(theirs) {
		return true
	}
	for _, version := range []entry{old, ours, theirs} {
		if version.Type != "file" || !version.whole() || bytes.IndexByte(version.Content, 0) >= 0 {
			return false
		}
	}
	ourStart, ourEnd := changedLines(old.Content, ours.Content)
	theirStart, theirEnd := changedLines(old.Content, theirs.Content)
	return ourEnd+margin < theirStart || theirEnd+margin < ourStart
}

// same reports whether two entries are one file, or both nothing.
func (e entry) same(other entry) bool {
	return e.Type == other.Type && (e.Type == "" || e.Type == "file" && e.whole() && other.whole() && bytes.Equal(e.Content, other.Content))
}

// changedLines returns a range of the old text's lines that holds every change, wherever a diff may put it.
func changedLines(oldText, newText []byte) (start, end int) {
	old, now := slices.Collect(bytes.Lines(oldText)), slices.Collect(bytes.Lines(newText))
	var front, back int
	for front < min(len(old), len(now)) && bytes.Equal(old[front], now[front]) {
		front++
	}
	for back < min(len(old), len(now)) && bytes.Equal(old[len(old)-1-back], now[len(now)-1-back]) {
		back++
	}
	// Where the same lines repeat, the two ends pass each other.
	slack := max(front+back-min(len(old), len(now)), 0)
	return front - slack, len(old) - back + slack
}
