package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// pullState is what the server remembers of a pull request between changes.
type pullState struct {
	forkPoint *gitObject
	commits   []*gitObject
	changes   []change
	pushes    []push
	reads     atomic.Int64 // of its mergeability
}

type push struct {
	head, by string
	at       time.Time
}

// change is a File with its counts and kind worked out.
type change struct {
	File
	kind string // a PatchStatus
}

// settleGit commits whatever has changed since the last time.
func (r *Repo) settleGit() {
	if r.git == nil {
		r.git = &gitStore{
			objects: map[string]*gitObject{}, refs: map[string]string{},
			branches: map[string][]string{}, outsiders: map[string]bool{},
		}
	}
	r.settleBranch(r.DefaultBranch, r.Files)
	for name, branch := range r.Branches {
		if branch.Files == nil {
			branch.Files = maps.Clone(r.Files)
		}
		r.settleBranch(name, branch.Files)
	}
	for _, pull := range r.Pulls {
		r.settleHead(pull)
	}
}

func (r *Repo) settleBranch(name string, files map[string]string) {
	pulls := filter(r.Pulls, func(pull *Pull) bool { return pull.Base == name })
	if r.git.branches[name] == nil {
		r.startBranch(name, files, pulls)
	}
	tree := r.git.addTree(files)
	depth := 0
	for _, pull := range pulls {
		if pull.state == nil {
			depth = max(depth, pull.BehindBy)
		}
	}
	for len(r.git.branches[name]) <= depth || r.resolve(name).tree != tree {
		r.git.extend(name, tree)
		for _, pull := range pulls {
			if pull.state != nil {
				pull.BehindBy++
			}
		}
	}
}

// startBranch lays down enough history for the pull request that is furthest
// behind. It leaves out the conflicting files, so that both sides add them.
func (r *Repo) startBranch(name string, files map[string]string, pulls []*Pull) {
	before := maps.Clone(files)
	depth := 1
	for _, pull := range pulls {
		for _, path := range pull.Conflicts {
			delete(before, path)
			files[path] = cmp.Or(files[path], "changed on the base\n")
			pull.BehindBy = max(pull.BehindBy, 1)
		}
		depth = max(depth, pull.BehindBy)
	}
	tree := r.git.addTree(before)
	for range depth {
		r.git.extend(name, tree)
	}
}

func (g *gitStore) extend(branch string, tree *gitObject) {
	ref := "refs/heads/" + branch
	g.refs[ref] = g.addCommit(tree, g.refs[ref], "maintainer", "Work on "+branch)
	g.branches[branch] = append(g.branches[branch], g.refs[ref])
}

func (r *Repo) settleHead(pull *Pull) {
	if pull.state == nil {
		history := r.git.branches[pull.Base]
		pull.state = &pullState{forkPoint: r.git.objects[history[len(history)-1-pull.BehindBy]]}
		pull.HeadOID = pull.state.forkPoint.oid
	}
	state := pull.state
	files := filesOf(state.forkPoint.tree)
	state.changes = each(pull.Files, func(file File) change { return apply(files, file) })
	tree := r.git.addTree(files)
	if len(state.commits) >= len(pull.Commits) && r.git.objects[pull.HeadOID].tree != tree {
		pull.Commits = append(each(state.commits, func(commit *gitObject) string { return commit.message }), "Revise the change")
	}
	for len(state.commits) < len(pull.Commits) {
		pull.HeadOID = r.git.addCommit(tree, pull.HeadOID, fmt.Sprint("pull-", cmp.Or(pull.Twin, pull.Number)), pull.Commits[len(state.commits)])
		state.commits = append(state.commits, r.git.objects[pull.HeadOID])
	}
	r.git.refs[fmt.Sprintf("refs/pull/%d/head", pull.Number)] = pull.HeadOID
	if pull.Fork != "" {
		r.git.outsiders[cmp.Or(pull.Author, defaultAuthor)] = true
	} else if r.git.branches[pull.Head] == nil {
		r.git.refs["refs/heads/"+pull.Head] = pull.HeadOID
	}
}

// apply makes one change to files, and describes it.
func apply(files map[string]string, file File) change {
	oldPath := cmp.Or(file.OldPath, file.Path)
	before, existed := files[oldPath]
	after := cmp.Or(file.Content, before+"changed\n")
	kind := "ADDED"
	switch {
	case file.Deleted:
		kind, after = "DELETED", ""
	case file.OldPath != "":
		kind, after = "RENAMED", cmp.Or(file.Content, before)
	case existed || file.Deletions > 0:
		kind = "MODIFIED"
	}
	delete(files, oldPath)
	if !file.Deleted {
		files[file.Path] = after
	}
	if file.Additions+file.Deletions == 0 && !strings.ContainsRune(before+after, 0) {
		file.Additions, file.Deletions = countLines(before, after)
	}
	return change{file, kind}
}

// countLines counts the lines that came and went, in linear time. Unlike git it
// does not count a line that only moved.
func countLines(before, after string) (additions, deletions int) {
	balance := map[string]int{}
	for line := range strings.Lines(after) {
		balance[line]++
	}
	for line := range strings.Lines(before) {
		balance[line]--
	}
	for _, count := range balance {
		additions += max(0, count)
		deletions += max(0, -count)
	}
	return additions, deletions
}

func (p *Pull) size() (additions, deletions int) {
	for _, change := range p.state.changes {
		additions += change.Additions
		deletions += change.Deletions
	}
	return additions, deletions
}

// resolve returns the object that a revision names, or nil.
func (r *Repo) resolve(revision string) *gitObject {
	if revision == "HEAD" {
		revision = r.DefaultBranch
	}
	refs := r.git.refs
	return r.git.objects[cmp.Or(refs[revision], refs["refs/heads/"+revision], refs["refs/"+revision], revision)]
}

// lookUp evaluates "revision" or "revision:path".
func (r *Repo) lookUp(expression string) *gitObject {
	revision, path, hasPath := strings.Cut(expression, ":")
	object := r.resolve(revision)
	if object == nil || !hasPath {
		return object
	}
	return cmp.Or(object.tree, object).at(path)
}

// comparison is how a head relates to a base.
type comparison struct {
	base, head, mergeBase *gitObject
	ahead                 []*gitObject // oldest first
	behindBy              int
}

// compare accepts "owner:branch" for a fork's head, and no bare branch of a fork.
func (r *Repo) compare(base, head string) (comparison, bool) {
	owner, branch, qualified := strings.Cut(head, ":")
	result := comparison{base: r.resolve(base), head: r.resolve(head)}
	pull := find(r.Pulls, func(pull *Pull) bool {
		if qualified {
			return pull.Head == branch && cmp.Or(pull.Fork, r.owner()) == owner
		}
		return result.head != nil && pull.HeadOID == result.head.oid
	})
	if pull != nil {
		result.head = r.resolve(pull.HeadOID)
	}
	if result.base == nil || result.head == nil {
		return result, false
	}
	if pull != nil && result.base == r.resolve(pull.Base) {
		result.mergeBase, result.ahead, result.behindBy = pull.state.forkPoint, pull.state.commits, pull.BehindBy
		return result, true
	}
	distance := map[*gitObject]int{}
	for commit := result.base; commit != nil; commit = r.git.objects[commit.parent] {
		distance[commit] = len(distance)
	}
	for commit := result.head; commit != nil; commit = r.git.objects[commit.parent] {
		if behindBy, shared := distance[commit]; shared {
			result.mergeBase, result.behindBy = commit, behindBy
			break
		}
		result.ahead = append(result.ahead, commit)
	}
	slices.Reverse(result.ahead)
	return result, result.mergeBase != nil
}

func (c comparison) status() string {
	switch {
	case len(c.ahead) > 0 && c.behindBy > 0:
		return "DIVERGED"
	case len(c.ahead) > 0:
		return "AHEAD"
	case c.behindBy > 0:
		return "BEHIND"
	}
	return "IDENTICAL"
}
