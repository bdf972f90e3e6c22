package job

import (
	"context"
	"fmt"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
	"pullgate/internal/textfile"
)

// governing is a repository's policy and what it was made from.
type governing struct {
	policy  *policy.Policy
	sources policy.Sources
}

// A policyError concerns a whole repository, not one of its pull requests.
type policyError struct{ error }

func (e policyError) Unwrap() error { return e.error }

// loadPolicy never falls back: an unread policy might be the stricter one.
func (r *Runner) loadPolicy(repo pr.Repo, read pr.Fact[map[string][]byte]) (governing, error) {
	files, err := read.Get()
	if err != nil {
		return governing{}, policyError{fmt.Errorf("cannot read the policy of %s: %w", repo, err)}
	}
	sources := policy.Sources{Files: map[string]string{}}
	for path, data := range files {
		if sources.Files[path], err = textfile.Decode(data); err != nil {
			return governing{}, policyError{fmt.Errorf("%s: %w", path, err)}
		}
	}
	return r.govern(sources)
}

// govern adds the run's own configuration to a repository's.
func (r *Runner) govern(sources policy.Sources) (governing, error) {
	if r.settings.Config != nil {
		sources.Config = r.settings.Config
	}
	if len(r.settings.Presets) > 0 {
		sources.Presets = r.settings.Presets
	}
	loaded, err := policy.Load(sources)
	if err != nil {
		return governing{}, policyError{err}
	}
	return governing{policy: loaded, sources: sources}, nil
}

// codeOwners reads the first CODEOWNERS that the base branch has.
func (s subject) codeOwners(ctx context.Context) pr.Fact[string] {
	files, err := s.client.ReadFiles(ctx, s.pull.Repo, s.pull.BaseCommit(), owners.Paths())
	if err != nil {
		return pr.Unknown[string](err)
	}
	for _, path := range owners.Paths() {
		if data, ok := files[path]; ok {
			return pr.Partial(textfile.Decode(data))
		}
	}
	return pr.Known("")
}
