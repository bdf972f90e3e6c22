package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func reviewAll(ctx context.Context, pulls []pull, clones, command, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, each := range pulls {
		output, err := reviewOne(ctx, each, each.clone(clones), command)
		if err != nil {
			return fmt.Errorf("%s: %w", each.name(), err)
		}
		if err := os.WriteFile(filepath.Join(folder, each.name()+".json"), output, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// reviewOne runs the command in a scratch clone whose HEAD is the pull request's. No files are checked out.
func reviewOne(ctx context.Context, each pull, clone, command string) (output []byte, err error) {
	scratch, err := os.MkdirTemp("", "pullgate-score-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	for _, args := range [][]string{
		{"clone", "--quiet", "--shared", "--no-checkout", "--", clone, scratch},
		{"-C", scratch, "update-ref", "--no-deref", "HEAD", each.Head},
	} {
		if said, err := exec.CommandContext(ctx, "git", args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("git: %s: %w", strings.TrimSpace(string(said)), err)
		}
	}
	review := exec.CommandContext(ctx, "sh", "-c", command)
	review.Dir, review.Stderr = scratch, os.Stderr
	review.Env = append(os.Environ(), "BASE="+each.MergeBase, "NAME="+each.name())
	// A reviewer exits non-zero when it has found something.
	if output, err = review.Output(); len(output) > 0 {
		return output, nil
	}
	return nil, errors.Join(errors.New("the command printed nothing"), err)
}
