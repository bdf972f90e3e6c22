package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	"pullgate/internal/load"
	"pullgate/internal/policy"
)

// This file keeps verdicts in step with the parts of a policy that lie outside their repository.
// Each verdict reads its policy anew, and the server remembers which version of each file that was.
// A push to a file's repository, and each sweep, compares those with the file as it is now.

// ownPolicyFile stands for the server's own file, which a restart may change.
const ownPolicyFile = "--policy"

// digestOf returns "" for a file that does not exist.
func digestOf(data []byte) string {
	if data == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func (s *server) ownPolicyDigest() string {
	if s.Defaults == nil {
		return ""
	}
	return digestOf([]byte(s.Defaults.Text))
}

// rememberPolicy records the files that a verdict was made under.
func (r *taskRun) rememberPolicy(ctx context.Context, read load.Pull) error {
	digests := map[string]string{ownPolicyFile: r.ownPolicyDigest()}
	for ref, data := range read.SharedFiles {
		digests[ref.String()] = digestOf(data)
	}
	return r.db.SavePolicyFiles(ctx, r.Repo, digests, read.PolicyErr == nil)
}

// policyPushed arranges to compare the shared files in the repository that was pushed to.
func (r *taskRun) policyPushed(ctx context.Context) error {
	return r.arrangeComparisons(ctx, strings.ToLower(r.Repo)+":")
}

// arrangeComparisons queues one task for each file with a prefix, and each installation that uses it.
func (r *taskRun) arrangeComparisons(ctx context.Context, prefix string) error {
	versions, err := r.db.PolicyFiles(ctx, prefix)
	if err != nil {
		return err
	}
	var tasks []queue.Task
	seen := map[store.PolicyFile]bool{}
	for _, each := range versions {
		key := store.PolicyFile{Installation: each.Installation, File: each.File}
		if seen[key] || each.File == ownPolicyFile && each.Digest == r.ownPolicyDigest() {
			continue
		}
		seen[key] = true
		task := spec{Kind: comparePolicy, place: place{Installation: each.Installation, Repo: each.Repo}, Ref: each.File}.after(0)
		task.Background = r.Kind == discover
		tasks = append(tasks, task)
	}
	if len(tasks) == 0 {
		return nil
	}
	return r.queue.Enqueue(ctx, tasks...)
}

// comparePolicy reads one file, and has every repository of the installation judged again that used another version.
func (r *taskRun) comparePolicy(ctx context.Context) error {
	// The versions come first: one that is recorded later may be newer than what is read here.
	versions, err := r.db.PolicyFiles(ctx, r.Ref)
	if err != nil {
		return err
	}
	digest := r.ownPolicyDigest()
	if ref, isShared := policy.ParseRef(r.Ref); isShared {
		read := func(int) error {
			data, err := r.loader.ReadShared(ctx, r.repo.Host, ref)
			digest = digestOf(data)
			return err
		}
		if r.background {
			err = r.within(ctx, listing(), 1, 1, read)
		} else {
			err = read(0)
		}
		if err != nil {
			return err
		}
	}
	for _, old := range slices.DeleteFunc(versions, func(each store.PolicyFile) bool {
		return each.File != r.Ref || each.Digest == digest || r.App.Registered() && each.Installation != r.Installation
	}) {
		again := spec{Kind: policyMoved, place: place{Installation: r.Installation, Repo: old.Repo}}
		err = errors.Join(err, r.db.MarkPolicyMoved(ctx, old), r.queue.Enqueue(ctx, again.after(0)))
	}
	return err
}

// policyMoved draws on the sweep's allowance, since one file may govern thousands of pull requests.
func (r *taskRun) policyMoved(ctx context.Context) error {
	pulls, err := r.db.Pulls(ctx, r.Repo)
	if err != nil {
		return err
	}
	return r.reread(ctx, pulls)
}
