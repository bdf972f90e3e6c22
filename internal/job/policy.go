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

// governing is a repository's policy and what it was made from.
type governing struct {
	policy  *policy.Policy
	sources policy.Sources
	// files are the repository's own, as they were read. They are set even if they do not load.
	files map[string][]byte
}

// A policyError concerns a whole repository, not one of its pull requests.
type policyError struct{ error }

func (e policyError) Unwrap() error { return e.error }

// loadPolicy never falls back: an unread policy might be the stricter one.
func (r *Runner) loadPolicy(ctx context.Context, repo pr.Repo, read pr.Fact[map[string][]byte]) (governing, error) {
	files, err := read.Get()
	if err != nil {
		return governing{}, policyError{fmt.Errorf("cannot read the policy of %s: %w", repo, err)}
	}
	switch personal, err := r.personalSettings(ctx, repo); {
	case err == nil:
		files[policy.PersonalPath] = personal
	case !errors.Is(err, fs.ErrNotExist):
		return governing{}, policyError{err}
	}
	rules, err := r.governFiles(files)
	rules.files = files
	return rules, err
}

// readPolicy loads a repository's policy without a pull request.
func (r *Runner) readPolicy(ctx context.Context, client forge.Forge, repo pr.Repo) (governing, error) {
	return r.loadPolicy(ctx, repo, pr.Partial(client.ReadFiles(ctx, repo, "HEAD", policy.Paths())))
}

func (r *Runner) governFiles(files map[string][]byte) (_ governing, err error) {
	sources := policy.Sources{Files: map[string]string{}}
	for path, data := range files {
		if sources.Files[path], err = textfile.Decode(data); err != nil {
			return governing{}, policyError{fmt.Errorf("%s: %w", path, err)}
		}
	}
	return r.govern(sources)
}

// personalSettings reads the untracked settings of a person's checkout of the repository.
func (r *Runner) personalSettings(ctx context.Context, repo pr.Repo) ([]byte, error) {
	if r.settings.Hosted {
		return nil, fs.ErrNotExist
	}
	checkout, err := r.openCheckout(ctx)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	data, err := checkout.Untracked(ctx, policy.PersonalPath)
	if err != nil {
		return nil, err
	}
	if !r.inCheckoutOf(ctx, repo) {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// inCheckoutOf reports whether this is a checkout that may be of a repository or of a fork of it.
func (r *Runner) inCheckoutOf(ctx context.Context, repo pr.Repo) bool {
	remotes, err := r.remotes(ctx)
	return err == nil && (len(remotes) == 0 || slices.ContainsFunc(remotes, func(each remote) bool { return strings.EqualFold(each.repo.Name, repo.Name) }))
}

// govern adds the run's own configuration to a repository's.
func (r *Runner) govern(sources policy.Sources) (governing, error) {
	if r.settings.Defaults != nil {
		sources.Defaults = r.settings.Defaults
	}
	if r.settings.Config != nil {
		sources.Config = r.settings.Config
	}
	if len(r.settings.Presets) > 0 {
		sources.Presets = r.settings.Presets
	}
	loaded, err := LoadPolicy(sources)
	if err != nil {
		return governing{}, policyError{err}
	}
	return governing{policy: loaded, sources: sources}, nil
}

// LoadPolicy is [policy.Load], and also refuses a message that names a field which
// its job lacks. That would otherwise show only when the message is due.
func LoadPolicy(sources policy.Sources) (*policy.Policy, error) {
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

// A fileReader returns those of the paths that are files at some commit.
type fileReader func(ctx context.Context, paths []string) (map[string][]byte, error)

func (s subject) filesAt(commit string) fileReader {
	return func(ctx context.Context, paths []string) (map[string][]byte, error) {
		return s.client.ReadFiles(ctx, s.pull.Repo, commit, paths)
	}
}

// firstText returns the text of the first of the paths that exists, or "".
func firstText(ctx context.Context, read fileReader, paths []string) pr.Fact[string] {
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
