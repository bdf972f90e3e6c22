package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// ErrNoCheckout means that a folder is not inside a git repository.
var ErrNoCheckout = errors.New("this folder is not in a git checkout")

// ErrNoGit means that there is no git program.
var ErrNoGit = errors.New("git is not installed")

// A Checkout is the user's own repository.
type Checkout struct {
	dir     string
	gitDir  string
	objects string
	format  string
}

// Open finds the repository that a folder is in; "" is the current folder.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	checkout := &Checkout{dir: dir}
	out, err := checkout.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "objects", "--show-object-format")
	lines := strings.Split(out, "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNoGit
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, ErrNoCheckout
	case err != nil:
		return nil, err
	case len(lines) != 3:
		return nil, errors.New("git 2.38 or later is needed")
	}
	checkout.gitDir, checkout.objects, checkout.format = lines[0], lines[1], lines[2]
	return checkout, nil
}

// ID tells the repository from the machine's others. Its work trees share it.
func (c *Checkout) ID() string { return c.gitDir }

func (c *Checkout) env() []string { return offline(os.Environ()) }

func (c *Checkout) git(ctx context.Context, args ...string) (string, error) {
	out, err := run(ctx, c.dir, c.env(), "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// setting returns a value from git's configuration, or "".
func (c *Checkout) setting(ctx context.Context, key string) string {
	value, _ := c.git(ctx, "config", "--get", key) // An unset key is an error to git.
	return value
}

// A Remote is a repository that the checkout fetches from.
type Remote struct {
	Name, URL string
	// Resolved is what `gh repo set-default` stored: "base", "owner/name" or "".
	Resolved string
}

// Remotes lists the checkout's remotes.
func (c *Checkout) Remotes(ctx context.Context) ([]Remote, error) {
	out, err := c.git(ctx, "remote", "--verbose")
	if err != nil {
		return nil, err
	}
	var remotes []Remote
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) >= 3 && fields[2] == "(fetch)" {
			remotes = append(remotes, Remote{Name: fields[0], URL: fields[1], Resolved: c.setting(ctx, "remote."+fields[0]+".gh-resolved")})
		}
	}
	return remotes, nil
}

// A Branch is a local branch and what it tracks.
type Branch struct {
	Name string
	// Remote is a remote's name or a URL, and Upstream the ref there. PushRemote
	// is where the branch is pushed, if that is set apart. Each may be empty.
	Remote, Upstream, PushRemote string
	// PushesUpstream says that git pushes it to the branch that it tracks, whatever that is called.
	PushesUpstream bool
}

// CurrentBranch returns the branch that is checked out.
func (c *Checkout) CurrentBranch(ctx context.Context) (Branch, error) {
	ref, err := c.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return Branch{}, errors.New("no branch is checked out")
	}
	name := strings.TrimPrefix(ref, "refs/heads/")
	branch := Branch{Name: name, Remote: c.setting(ctx, "branch."+name+".remote"), Upstream: c.setting(ctx, "branch."+name+".merge")}
	if branch.PushRemote = c.setting(ctx, "branch."+name+".pushRemote"); branch.PushRemote == "" {
		branch.PushRemote = c.setting(ctx, "remote.pushDefault")
	}
	mode := c.setting(ctx, "push.default")
	branch.PushesUpstream = mode == "upstream" || mode == "tracking"
	return branch, nil
}

// Unpushed counts the commits of a local branch that are neither in a pull
// request's head nor on any remote. It fails if the checkout lacks either.
func (c *Checkout) Unpushed(ctx context.Context, branch, head string) (int, error) {
	ref := "refs/heads/" + branch
	// No branch has these in its name, and git would read them as a revision's syntax.
	if !isObjectID(head) || strings.ContainsAny(ref, "^~:{") || strings.Contains(ref, "..") {
		return 0, fmt.Errorf("%q is not a branch at a commit", branch)
	}
	out, err := c.git(ctx, "rev-list", "--count", ref, "--not", head, "--remotes", "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// HookPath returns where git looks for a hook.
func (c *Checkout) HookPath(ctx context.Context, name string) (string, error) {
	folder, err := c.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Join(folder, name), err
}
