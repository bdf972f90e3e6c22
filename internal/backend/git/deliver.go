package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// An Author is who a commit is by.
type Author struct{ Name, Email string }

// UserAuthor returns who the user's git commits as in a folder, if it knows.
func UserAuthor(ctx context.Context, dir string) (Author, bool) {
	out, err := run(ctx, dir, os.Environ(), "", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	name, rest, _ := strings.Cut(out, " <")
	email, _, found := strings.Cut(rest, ">")
	return Author{Name: name, Email: email}, err == nil && found
}

// TreeOf returns the tree of a commit, or a tree itself.
func (r *Repo) TreeOf(ctx context.Context, id string) (string, error) {
	out, err := r.git(ctx, "rev-parse", "--verify", "--end-of-options", id+"^{tree}")
	return strings.TrimSpace(out), err
}

// Commit commits a tree on a parent, which may be "".
func (r *Repo) Commit(ctx context.Context, tree, parent, message string, by Author) (string, error) {
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	env := append(r.env(), "GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email, "GIT_COMMITTER_NAME="+by.Name, "GIT_COMMITTER_EMAIL="+by.Email)
	out, err := run(ctx, r.dir, env, message, args...)
	return strings.TrimSpace(out), err
}

// Patch returns the change between two trees in a form that `git apply` takes, binary files too.
func (r *Repo) Patch(ctx context.Context, from, to string) (string, error) {
	return r.git(ctx, "diff-tree", "-r", "--binary", "--end-of-options", from, to)
}

var (
	// ErrMoved is a branch that is no longer at the commit that a push builds on.
	ErrMoved = errors.New("the branch has moved")
	// ErrPushDenied is a branch that the token may not push to.
	ErrPushDenied = errors.New("the branch cannot be pushed to")
)

// Push moves a branch from a commit to its child, without force. The user's git
// in a folder says how the server is reached.
func (r *Repo) Push(ctx context.Context, userDir string, to Source, branch, from, commit string) error {
	address, err := run(ctx, userDir, os.Environ(), "", "ls-remote", "--get-url", "--end-of-options", to.URL)
	if err != nil {
		return err
	}
	address, ref := strings.TrimSpace(address), "refs/heads/"+branch
	env := append(to.env(ctx, userDir), "GIT_DIR="+r.dir)
	git := func(args ...string) (string, error) {
		limited, cancel := context.WithTimeout(ctx, fetchTime)
		defer cancel()
		return run(limited, r.dir, env, "", args...)
	}
	at := func() (string, error) {
		out, err := git("ls-remote", "--end-of-options", address, ref)
		for line := range strings.Lines(out) {
			if id, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == ref {
				return id, err
			}
		}
		return "", err
	}
	// A plain push would also revive a deleted branch, or undo one that was wound back.
	switch now, err := at(); {
	case err != nil:
		return classifyPushError(err)
	case now != from:
		return ErrMoved
	}
	if _, err = git("push", "--end-of-options", address, commit+":"+ref); err == nil {
		return nil
	}
	switch now, readErr := at(); {
	case readErr == nil && now == commit: // Only the reply was lost.
		return nil
	case readErr == nil && now != from:
		return ErrMoved
	}
	return classifyPushError(err)
}

var emptyRemoteLines = regexp.MustCompile(`remote: *\n`)

func classifyPushError(err error) error {
	for _, sign := range []string{"403", "denied", "not found", "remote rejected", "authentication failed", "could not read username"} {
		if strings.Contains(strings.ToLower(err.Error()), sign) {
			// Gitea frames its reason with empty lines.
			return fmt.Errorf("%w: %s", ErrPushDenied, emptyRemoteLines.ReplaceAllString(err.Error(), ""))
		}
	}
	return err
}

// Apply applies a patch to the work tree: all of it, or with an error none of it.
func (c *Checkout) Apply(ctx context.Context, patch string) error {
	top, err := c.Top(ctx)
	if err == nil {
		_, err = run(ctx, top, offline(os.Environ()), patch, "-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn", "-")
	}
	return err
}

// DataDir returns a folder for files that belong with the checkout but not in its work tree.
func (c *Checkout) DataDir() string { return filepath.Join(c.gitDir, "pullgate") }
