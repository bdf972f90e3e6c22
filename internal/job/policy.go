package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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
func (r *Loader) LoadPolicy(ctx context.Context, repo pr.Repo, read pr.Fact[map[string][]byte]) (RepoPolicy, error) {
	files, err := read.Get()
	if err != nil {
		return RepoPolicy{}, PolicyError{fmt.Errorf("cannot read the policy of %s: %w", repo, err)}
	}
	switch personal, err := r.personalSettings(ctx, repo); {
	case err == nil:
		files[policy.PersonalPath] = personal
	case !errors.Is(err, fs.ErrNotExist):
		return RepoPolicy{}, PolicyError{err}
	}
	rules, err := r.PolicyFromFiles(files)
	rules.PolicyFiles = files
	return rules, err
}

// ReadPolicy loads a repository's policy without a pull request.
func (r *Loader) ReadPolicy(ctx context.Context, client forge.Forge, repo pr.Repo) (RepoPolicy, error) {
	return r.LoadPolicy(ctx, repo, pr.Partial(client.ReadFiles(ctx, repo, "HEAD", policy.Paths())))
}

func (r *Loader) PolicyFromFiles(files map[string][]byte) (_ RepoPolicy, err error) {
	sources := policy.Sources{Files: map[string]string{}}
	for path, data := range files {
		if sources.Files[path], err = textfile.Decode(data); err != nil {
			return RepoPolicy{}, PolicyError{fmt.Errorf("%s: %w", path, err)}
		}
	}
	return r.BuildPolicy(sources)
}

// personalSettings reads the untracked settings of a person's checkout of the repository.
func (r *Loader) personalSettings(ctx context.Context, repo pr.Repo) ([]byte, error) {
	if r.settings.Hosted {
		return nil, fs.ErrNotExist
	}
	checkout, err := r.Checkout(ctx)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	data, err := checkout.Untracked(ctx, policy.PersonalPath)
	if err != nil {
		return nil, err
	}
	if !r.InCheckoutOf(ctx, repo) {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// InCheckoutOf reports whether this is a checkout that may be of a repository or of a fork of it.
func (r *Loader) InCheckoutOf(ctx context.Context, repo pr.Repo) bool {
	remotes, err := r.remotes(ctx)
	return err == nil && (len(remotes) == 0 || slices.ContainsFunc(remotes, func(each remote) bool { return strings.EqualFold(each.repo.Name, repo.Name) }))
}

// BuildPolicy adds the run's own configuration to a repository's.
func (r *Loader) BuildPolicy(sources policy.Sources) (RepoPolicy, error) {
	if r.settings.Defaults != nil {
		sources.Defaults = r.settings.Defaults
	}
	if r.settings.Config != nil {
		sources.Config = r.settings.Config
	}
	if len(r.settings.Presets) > 0 {
		sources.Presets = r.settings.Presets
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

// A FileReader returns those of the paths that are files at some commit.
type FileReader func(ctx context.Context, paths []string) (map[string][]byte, error)

func (s LoadedPull) FilesAt(commit string) FileReader {
	return func(ctx context.Context, paths []string) (map[string][]byte, error) {
		return s.Forge.ReadFiles(ctx, s.Snapshot.Repo, commit, paths)
	}
}

// FirstText returns the text of the first of the paths that exists, or "".
func FirstText(ctx context.Context, read FileReader, paths []string) pr.Fact[string] {
	files, err := read(ctx, paths)
	if err != nil {
		return pr.Unknown[string](err)
	}
	for _, path := range paths {
		if data, ok := files[path]; ok {
			text, err := textfile.Decode(data)
			if err != nil {
				return pr.Unknown[string](fmt.Errorf("%s: %w", path, err))
			}
			return pr.Known(text)
		}
	}
	return pr.Known("")
}
