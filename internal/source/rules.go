package source

import (
	"context"
	"errors"
	"io/fs"

	"pullgate/internal/diff"
	"pullgate/internal/load"
	"pullgate/internal/review/conventions"
	"pullgate/internal/textfile"
)

// readRules reads the team's rules file. It comes from the default branch, like the policy,
// so a rule counts once it is merged and no other branch can add or remove one.
func (s *Source) readRules(ctx context.Context) {
	data, err := s.rulesFile(ctx)
	if err == nil {
		s.Change.Rules, err = textfile.Decode(data)
	}
	if err != nil {
		s.Gap("The rules in " + conventions.RulesFile + " could not be read: " + err.Error() + ".")
	}
}

func (s *Source) rulesFile(ctx context.Context) ([]byte, error) {
	paths := []string{conventions.RulesFile}
	if s.Pull != nil {
		files, err := s.Forge.ReadFiles(ctx, s.Pull.Repo, "HEAD", paths)
		return files[conventions.RulesFile], err
	}
	if commit := defaultCommit(ctx, s.Loader); commit != "" && s.Repo != nil {
		files, err := s.Repo.ReadFiles(ctx, commit, paths)
		return files[conventions.RulesFile], err
	}
	// The base stands in where the default branch is not known.
	text, err := s.Change.Base.Read(ctx, conventions.RulesFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, diff.ErrPartialTree) {
		return nil, nil
	}
	return []byte(text), err
}

func defaultCommit(ctx context.Context, loader *load.Loader) (commit string) {
	if checkout, err := loader.Checkout(ctx); err == nil {
		_, commit = checkout.DefaultBranch(ctx)
	}
	return commit
}
