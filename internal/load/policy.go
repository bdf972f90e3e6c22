package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/check"
	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/textfile"
	"pullgate/internal/triage"
)

// RepoPolicy is a repository's policy and what it was made from.
type RepoPolicy struct {
	Policy  *policy.Policy
	Sources policy.Sources
	// PolicyFiles are the repository's own, as they were read. They are set even if they do not load.
	PolicyFiles map[string][]byte
}

// A PolicyError concerns a whole repository, not one of its pull requests.
type PolicyError struct{ error }

func (e PolicyError) Unwrap() error { return e.error }

// LoadPolicy never falls back: an unread policy might be the stricter one.
func (l *Loader) LoadPolicy(ctx context.Context, repo pr.Repo, read pr.Fact[map[string][]byte]) (RepoPolicy, error) {
	files, err := read.Get()
	if err != nil {
		return RepoPolicy{}, PolicyError{fmt.Errorf("cannot read the policy of %s: %w", repo, err)}
	}
	switch personal, err := l.personalSettings(ctx, repo); {
	case err == nil:
		files[policy.PersonalPath] = personal
	case !errors.Is(err, fs.ErrNotExist):
		return RepoPolicy{}, PolicyError{err}
	}
	rules, err := l.PolicyFromFiles(files)
	rules.PolicyFiles = files
	return rules, err
}

// ReadPolicy loads a repository's policy without a pull request.
func (l *Loader) ReadPolicy(ctx context.Context, client forge.Forge, repo pr.Repo) (RepoPolicy, error) {
	return l.LoadPolicy(ctx, repo, pr.Partial(client.ReadFiles(ctx, repo, "HEAD", policy.Paths())))
}

func (l *Loader) PolicyFromFiles(files map[string][]byte) (_ RepoPolicy, err error) {
	sources := policy.Sources{Files: map[string]string{}}
	for path, data := range files {
		if sources.Files[path], err = textfile.Decode(data); err != nil {
			return RepoPolicy{}, PolicyError{fmt.Errorf("%s: %w", path, err)}
		}
	}
	return l.BuildPolicy(sources)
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

// BuildPolicy adds the run's own configuration to a repository's.
func (l *Loader) BuildPolicy(sources policy.Sources) (RepoPolicy, error) {
	if l.Defaults != nil {
		sources.Defaults = l.Defaults
	}
	if l.Config != nil {
		sources.Config = l.Config
	}
	if len(l.Presets) > 0 {
		sources.Presets = l.Presets
	}
	loaded, err := ParsePolicy(sources)
	if err != nil {
		return RepoPolicy{}, PolicyError{err}
	}
	return RepoPolicy{Policy: loaded, Sources: sources}, nil
}

// ParsePolicy is [policy.Load], and also refuses a message that names a field which
// its job lacks. That would otherwise show only when the message is due.
func ParsePolicy(sources policy.Sources) (*policy.Policy, error) {
	loaded, err := policy.Load(sources)
	if err != nil || loaded.Check.Messages == (policy.CheckMessages{}) && loaded.Triage.Messages == (policy.TriageMessages{}) {
		return loaded, err
	}
	examples := map[string][]any{"check": check.Examples(), "triage": triage.Examples()}
	for _, setting := range loaded.Settings() {
		job, _, _ := strings.Cut(setting.Key, ".messages.")
		for _, example := range examples[job] {
			// Any other error may be the example's fault.
			if _, err := render.Fill(setting.Key, fmt.Sprint(setting.Value), example); err != nil && strings.Contains(err.Error(), "can't evaluate field") {
				return nil, fmt.Errorf("%s: %w", setting.From, err)
			}
		}
	}
	return loaded, nil
}

// PolicyAt reads the policy from a commit, never from the work tree: the
// branch that is checked out may be a stranger's.
func (l *Loader) PolicyAt(ctx context.Context, store *git.Repo, commit string) (*policy.Policy, error) {
	files, err := store.ReadFilesAndLinks(ctx, commit, policy.Paths())
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	l.NoteLocalPolicyEdits(ctx, files, pr.Short(commit))
	repo, _ := l.DefaultRepo(ctx)
	rules, err := l.LoadPolicy(ctx, repo, pr.Known(files))
	return rules.Policy, err
}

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
