package fixjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"pullgate/internal/apply"
	"pullgate/internal/backend/git"
	"pullgate/internal/fix"
	"pullgate/internal/plan"
	"pullgate/internal/review/analyze"
)

// deliver takes the kept changes where they were asked for. Wherever that
// fails they are saved, so that neither they nor the user's own work is lost.
func (f *repair) deliver(ctx context.Context, result *fix.Result) error {
	patch, err := f.Repo.Patch(ctx, f.start, result.Tree)
	if err != nil {
		return err
	}
	change, err := f.workspace.unmasked(ctx, f.start, result.Tree)
	if err != nil {
		return err
	}
	masked, mask, _ := analyze.Mask(ctx, change)
	if result.Patch = f.workspace.mask(mask(patch)); result.Patch != patch {
		result.Notes = append(result.Notes, "A secret is masked in the patch as it is shown, so that text will not apply.")
	}
	switch {
	case f.options.DryRun:
		return nil
	case f.options.Push:
		err = f.push(ctx, result, masked)
	case patch != "":
		if why := f.applyHere(ctx, patch); why != "" {
			result.Notes = append(result.Notes, "Your work tree was left alone, as "+why+".")
		} else {
			result.Applied = true
		}
	}
	if patch != "" && !result.Applied && !result.Pushed {
		// This must outlast a Ctrl-C during the push.
		err = errors.Join(err, f.save(context.WithoutCancel(ctx), result, patch))
	}
	return err
}

// applyHere returns why the patch is not in the work tree, or "" once it is.
func (f *repair) applyHere(ctx context.Context, patch string) string {
	checkout, err := f.Loader.Checkout(ctx)
	if err != nil {
		return "this is not a checkout"
	}
	if f.Pull != nil && !f.onPullBranch(ctx, checkout) || f.Pull == nil && f.branchName(ctx) != f.startBranch {
		return "the checkout is on another branch"
	}
	// Stopping git halfway could cost the user a file.
	if err := checkout.Apply(context.WithoutCancel(ctx), patch); err != nil {
		return "the patch does not apply to it cleanly"
	}
	return ""
}

func (f *repair) branchName(ctx context.Context) string {
	checkout, err := f.Loader.Checkout(ctx)
	if err != nil {
		return ""
	}
	branch, _ := checkout.CurrentBranch(ctx)
	return branch.Name
}

// onPullBranch goes by the commits as well as the name: a fork's branch may be called main.
func (f *repair) onPullBranch(ctx context.Context, checkout *git.Checkout) bool {
	head, _ := checkout.Head(ctx)
	branch, err := checkout.CurrentBranch(ctx)
	if err != nil {
		return head == f.Pull.Head.SHA
	}
	named := branch.Name == f.Pull.Head.Name || branch.Upstream == fmt.Sprintf("refs/pull/%d/head", f.Pull.Number) || f.Pull.Fork && branch.Upstream == "refs/heads/"+f.Pull.Head.Name
	fork, _ := f.Repo.MergeBase(ctx, head, f.Pull.Head.SHA)
	return named && fork == f.Pull.Head.SHA
}

func (f *repair) save(ctx context.Context, result *fix.Result, patch string) error {
	folder := cmp.Or(f.Loader.Dir, ".")
	if checkout, err := f.Loader.Checkout(ctx); err == nil {
		folder = checkout.DataDir()
	}
	path, err := filepath.Abs(filepath.Join(folder, "pullgate-fix-"+plan.Digest(patch)[:8]+".patch"))
	if err = errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(path, []byte(patch), 0o600)); err != nil {
		return fmt.Errorf("cannot save the patch: %w", err)
	}
	result.Saved = path
	return nil
}

// author is the user, as git knows them or else as the forge does.
func (f *repair) author(ctx context.Context) git.Author {
	if author, ok := git.UserAuthor(ctx, f.Loader.Dir); ok {
		return author
	}
	viewer, _ := f.Pull.Viewer.Get()
	host := url.URL{Host: f.Pull.Repo.Host}
	return git.Author{Name: viewer.String(), Email: viewer.String() + "@" + f.Pull.Dialect.Conventions().NoReply + "." + host.Hostname()}
}

func (f *repair) pushCommit(ctx context.Context, result *fix.Result) error {
	commit, err := f.Repo.Commit(ctx, result.Tree, f.Pull.Head.SHA, result.CommitMessage(f.Pull.Number, f.Policy.Review.Severities), f.author(ctx))
	if err == nil {
		err = apply.Push(ctx, f.Loader, f.Pull, f.Repo, commit)
	}
	if err == nil {
		result.Pushed, result.Commit = true, commit
	}
	return err
}

// firstLine keeps git's paragraphs of advice out of a note.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
