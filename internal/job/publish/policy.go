package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// NotePolicyChange records what a pull request would do to the policy. If the policy is
// broken now, it returns why, unless repairing that is all that the pull request does:
// a required gate would otherwise lock out its own repair.
func NotePolicyChange(ctx context.Context, loader *load.Loader, read load.Pull) error {
	changed, listErr := read.Snapshot.ChangedPaths()
	current, paths := filesOfPolicy(read.RepoPolicy)
	touched := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !slices.Contains(paths, path) })
	untouched := listErr == nil && len(touched) == 0
	onlyPolicy := listErr == nil && len(touched) == len(changed)
	if untouched || read.PolicyErr != nil && !onlyPolicy {
		return read.PolicyErr
	}
	atHead, err := read.FilesAt(read.Snapshot.Head.SHA)(ctx, paths)
	if err != nil {
		read.Snapshot.PolicyChange = pr.Unknown[pr.PolicyChange](fmt.Errorf("the policy at the head cannot be read: %w", err))
		return read.PolicyErr
	}
	proposed := mergedFiles(paths, current, atHead, touched, listErr == nil)
	if read.PolicyErr == nil && maps.EqualFunc(proposed, current, slices.Equal) {
		return nil
	}
	next, err := proposedPolicy(ctx, loader, read, proposed)
	change := pr.PolicyChange{Repairs: read.PolicyErr != nil}
	switch {
	case err != nil && next.PolicyFiles == nil:
		read.Snapshot.PolicyChange = pr.Unknown[pr.PolicyChange](err)
		return read.PolicyErr
	case err != nil:
		change = pr.PolicyChange{Fault: faultText(read, next, err)}
	default:
		for _, attempt := range next.Policy.AttemptsSince(read.Policy) {
			change.Ignored = append(change.Ignored, pr.LockedChange{Key: attempt.Key, Note: attempt.Text})
		}
	}
	read.Snapshot.PolicyChange = pr.Known(change)
	return nil
}

// NoteLockedChange is [NotePolicyChange] for a run that does not publish. It looks only where there are locks to attempt.
func NoteLockedChange(ctx context.Context, loader *load.Loader, read load.Pull) {
	if read.PolicyErr == nil && read.Snapshot.PolicyChange.IsZero() && len(read.Policy.Locks()) > 0 {
		_ = NotePolicyChange(ctx, loader, read) // Its error is PolicyErr.
	}
}

// onDefaultBranch reports whether a pull request in a repository can change a shared file.
func onDefaultBranch(ref policy.Ref, repo pr.Repo) bool {
	return ref.In(repo.String()) && ref.Revision == ""
}

// filesOfPolicy returns the files of a repository that its own policy is made of, and the paths that such files may have.
func filesOfPolicy(rules load.RepoPolicy) (files map[string][]byte, paths []string) {
	files, paths = map[string][]byte{}, policy.Paths()
	maps.Copy(files, rules.PolicyFiles)
	for ref, data := range rules.SharedFiles {
		if !onDefaultBranch(ref, rules.Repo) {
			continue
		}
		if paths = append(paths, ref.Path); data != nil {
			files[ref.Path] = data
		}
	}
	return files, paths
}

// proposedPolicy loads the policy that a merge would leave.
func proposedPolicy(ctx context.Context, loader *load.Loader, read load.Pull, proposed map[string][]byte) (load.RepoPolicy, error) {
	own := maps.Clone(proposed)
	maps.DeleteFunc(own, func(path string, _ []byte) bool { return !slices.Contains(policy.Paths(), path) })
	changed, _ := read.Snapshot.ChangedPaths()
	return loader.PolicyFromFiles(read.Repo, own, func(ref policy.Ref) ([]byte, error) {
		data, known := read.SharedFiles[ref]
		switch ours := onDefaultBranch(ref, read.Repo); {
		case ours && known:
			return proposed[ref.Path], nil
		case known:
			return data, nil
		case ours && slices.Contains(changed, ref.Path):
			atHead, err := read.FilesAt(read.Snapshot.Head.SHA)(ctx, []string{ref.Path})
			return atHead[ref.Path], err
		}
		return loader.ReadShared(ctx, read.Repo.Host, ref)
	})
}

// faultText says why the proposed policy does not load. A pull request from a fork could name any file that our
// token can read, so it learns nothing of one in another repository that the policy does not already use.
func faultText(read load.Pull, next load.RepoPolicy, err error) string {
	fault, located := errors.AsType[*policy.Error](err)
	for ref, data := range next.SharedFiles {
		_, used := read.SharedFiles[ref]
		if read.Snapshot.Fork && !used && !ref.In(read.Repo.String()) && (data == nil || !located || fault.At.Source == ref.String()) {
			return "a file that extends names cannot be read, or is not a valid policy"
		}
	}
	return err.Error()
}

// mergedFiles returns the policy's files as a merge would leave them. Those that
// the pull request does not touch stay as they are, however old its own copies.
func mergedFiles(paths []string, current, atHead map[string][]byte, touched []string, listedAll bool) map[string][]byte {
	merged := map[string][]byte{}
	for _, path := range paths {
		from := current
		if !listedAll || slices.Contains(touched, path) {
			from = atHead
		}
		if data, exists := from[path]; exists {
			merged[path] = data
		}
	}
	return merged
}
