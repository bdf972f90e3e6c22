package load

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"pullgate/internal/backend/git"
	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

// PolicyAt reads the policy from a commit, never from the work tree: the
// branch that is checked out may be a stranger's.
func (l *Loader) PolicyAt(ctx context.Context, store *git.Repo, commit string) (*policy.Policy, error) {
	files, err := store.ReadFilesAndLinks(ctx, commit, policy.Paths())
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	l.NoteLocalPolicyEdits(ctx, files, pr.Short(commit))
	rules, err := l.LocalPolicy(ctx, pr.Known(files))
	return rules.Policy, err
}

// LocalPolicy loads the default repository's policy from files that were read on this machine.
// Such work publishes nothing and must not need the forge, so if the organisation's file cannot be
// read, a note says so. A file that extends names is still required.
func (l *Loader) LocalPolicy(ctx context.Context, files pr.Fact[map[string][]byte]) (RepoPolicy, error) {
	const patience = 5 * time.Second
	repo, _ := l.DefaultRepo(ctx) // A checkout need not be on a forge.
	ownerFiles, err := l.ownerFiles.Get(repo, func() (map[string][]byte, error) {
		if repo.Owner == "" {
			return nil, nil
		}
		client, err := l.Forge(repo.Host)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return client.Read(ctx, repo, nil, forge.Want{OwnerFiles: ownerPaths()}).OwnerFiles.Get()
	})
	if err != nil {
		l.Note(ctx, fmt.Sprintf("going without the organisation's policy, if %s has one: %v", repo.Owner, err))
	}
	return l.LoadPolicy(ctx, repo, files, pr.Known(ownerFiles))
}

// personalSettings reads the untracked settings of a person's checkout of the repository.
func (l *Loader) personalSettings(ctx context.Context, repo pr.Repo) ([]byte, error) {
	if l.Hosted {
		return nil, fs.ErrNotExist
	}
	checkout, err := l.Checkout(ctx)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	data, err := checkout.Untracked(ctx, policy.PersonalPath)
	if err != nil {
		return nil, err
	}
	if !l.InCheckoutOf(ctx, repo) {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// InCheckoutOf reports whether this is a checkout that may be of a repository or of a fork of it.
func (l *Loader) InCheckoutOf(ctx context.Context, repo pr.Repo) bool {
	remotes, err := l.remotes(ctx)
	return err == nil && (len(remotes) == 0 || slices.ContainsFunc(remotes, func(each remote) bool { return strings.EqualFold(each.repo.Name, repo.Name) }))
}

// NoteLocalPolicyEdits tells the user of policy files in the work tree that differ from those that apply.
func (l *Loader) NoteLocalPolicyEdits(ctx context.Context, committed map[string][]byte, where string) {
	root, err := l.Root(ctx)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range policy.Paths() {
		saved, err := root.ReadFile(name)
		if err != nil {
			continue // A bare or sparse clone lacks files that nobody has edited.
		}
		here, _ := textfile.Decode(saved)
		there, _ := textfile.Decode(committed[name])
		if here != there && name != policy.PersonalPath && l.Config == nil {
			l.Note(ctx, fmt.Sprintf("your %s differs from the one in %s, which is the one that applies", name, where))
		}
	}
}
