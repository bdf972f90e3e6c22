package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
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
