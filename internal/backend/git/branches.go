package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A ForkPoint is the evidence of where a branch came from.
type ForkPoint struct {
	// Commit is where it left the other branches, and so not one of its own. It may be empty.
	Commit string
	// Parents are the branches that it may have come from. A local branch and
	// its remote-tracking twins are one.
	Parents []string
}

// A tip is a local or remote-tracking branch, named without its remote.
type tip struct{ ref, name, commit string }

// tips lists the branches that pass git's filters, except those with one name.
func (c *Checkout) tips(ctx context.Context, except string, filters ...string) ([]tip, error) {
	out, err := c.git(ctx, slices.Concat([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, filters, []string{"refs/heads", "refs/remotes"})...)
	var tips []tip
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if name := branchName(ref); name != "" && name != "HEAD" && name != except {
			tips = append(tips, tip{ref: ref, name: name, commit: commit})
		}
	}
	return tips, err
}

func branchName(ref string) string {
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// ForkPoint finds where a branch at a commit came from: the branch that its reflog
// names, or else all that hold its fork point. A detached head has no name.
func (c *Checkout) ForkPoint(ctx context.Context, branch, head string) (ForkPoint, error) {
	others, err := c.tips(ctx, branch)
	if err != nil || len(others) == 0 {
		return ForkPoint{}, err
	}
	start, source := c.creation(ctx, branch)
	for _, other := range others {
		if slices.Contains([]string{source, "refs/heads/" + source, "refs/remotes/" + source}, other.ref) {
			commit, _ := c.git(ctx, "merge-base", other.commit, head)
			return ForkPoint{Commit: commit, Parents: []string{other.name}}, nil
		}
	}
	if start != "" && c.isAncestor(ctx, start, head) {
		if fork, err := c.forkAt(ctx, branch, start); err != nil || len(fork.Parents) > 0 {
			return fork, err
		}
	}
	if start, err = c.forkPoint(ctx, branch, head); start == "" {
		return ForkPoint{}, err
	}
	return c.forkAt(ctx, branch, start)
}

// creation returns the commit at which a branch was made and what it was made from, if its reflog says.
func (c *Checkout) creation(ctx context.Context, branch string) (commit, source string) {
	log, _ := c.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%H %gs", "refs/heads/"+branch, "--")
	commit, source, created := strings.Cut(log[strings.LastIndexByte(log, '\n')+1:], " branch: Created from ")
	if !created || !isObjectID(commit) {
		return "", ""
	}
	return commit, source
}

// forkPoint returns the commit below those that only this branch has, or "".
func (c *Checkout) forkPoint(ctx context.Context, branch, head string) (string, error) {
	// A copy of the branch, or one stacked on it, says nothing of where it began.
	earlier, err := c.tips(ctx, branch, "--no-contains="+head)
	if err != nil {
		return "", err
	} else if len(earlier) == 0 {
		return head, nil
	}
	var revisions strings.Builder
	for _, other := range earlier {
		revisions.WriteString("^" + other.commit + "\n")
	}
	out, err := run(ctx, c.dir, c.env(), revisions.String(), "rev-list", "--boundary", "--stdin", head, "--")
	var edges []string
	for line := range strings.Lines(out) {
		if edge, ok := strings.CutPrefix(line, "-"); ok {
			edges = append(edges, strings.TrimSpace(edge))
		}
	}
	if err != nil || len(edges) == 0 {
		return "", err
	}
	commit, _ := c.git(ctx, append([]string{"merge-base", "--octopus"}, edges...)...) // Unrelated histories have none.
	return commit, nil
}

func (c *Checkout) forkAt(ctx context.Context, branch, commit string) (ForkPoint, error) {
	holders, err := c.tips(ctx, branch, "--contains="+commit)
	fork := ForkPoint{Commit: commit}
	for _, holder := range holders {
		fork.Parents = append(fork.Parents, holder.name)
	}
	slices.Sort(fork.Parents)
	fork.Parents = slices.Compact(fork.Parents)
	return fork, err
}

func (c *Checkout) isAncestor(ctx context.Context, older, newer string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// DefaultBranch returns origin's default branch and its commit, if the checkout knows it.
func (c *Checkout) DefaultBranch(ctx context.Context) (name, commit string) {
	out, _ := c.git(ctx, "for-each-ref", "--format=%(objectname) %(symref)", "refs/remotes/origin/HEAD")
	commit, ref, _ := strings.Cut(out, " ")
	return branchName(ref), commit
}

// WorktreeBranches lists the branches that are checked out in any work tree.
func (c *Checkout) WorktreeBranches(ctx context.Context) ([]string, error) {
	out, err := c.git(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(refname:lstrip=2)%(end)", "refs/heads")
	return strings.Fields(out), err
}

// Base resolves the base that the user named. A branch may lag its twin on a
// remote, or lead it: the one that shares most with head leaves only head's own commits.
func (c *Checkout) Base(ctx context.Context, name, head string) (string, error) {
	tips, err := c.tips(ctx, "")
	if err != nil {
		return "", err
	}
	var best, bestFork, other string
	for _, each := range tips {
		if each.name != name {
			continue
		}
		if !slices.Contains([]string{"refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/"}, strings.TrimSuffix(each.ref, name)) {
			other = cmp.Or(other, each.commit)
			continue
		}
		if each.commit == best {
			continue
		}
		fork, _ := c.git(ctx, "merge-base", each.commit, head)
		switch {
		case best == "", fork == bestFork && c.isAncestor(ctx, best, each.commit),
			fork != bestFork && (bestFork == "" || c.isAncestor(ctx, bestFork, fork)):
			best, bestFork = each.commit, fork
		}
	}
	if best != "" {
		return best, nil
	}
	commit, err := c.Commit(ctx, name)
	if err != nil && other != "" {
		return other, nil
	}
	return commit, err
}

// Messages returns the messages of the latest commits that head has and base lacks, oldest first.
func (r *Repo) Messages(ctx context.Context, base, head string) (string, error) {
	const most = 30
	out, err := r.git(ctx, "rev-list", "--reverse", "--no-merges", fmt.Sprint("--max-count=", most), "--no-commit-header", "--format=%B", "--end-of-options", base+".."+head)
	return strings.TrimSpace(out), err
}
