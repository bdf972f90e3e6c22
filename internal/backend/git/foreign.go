package git

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// HasForeignCommits reports whether head has commits, beyond base, that were fetched from
// somewhere other than the project's own branches: from a pull request's ref, another
// remote or a URL. The project's remotes are origin and upstream, or else the only one.
// The evidence is git's record of each fetch, so it misses a patch applied by hand.
func (c *Checkout) HasForeignCommits(ctx context.Context, base, head string) (bool, error) {
	remotes, err := c.Remotes(ctx)
	if err != nil {
		return false, err
	}
	args := []string{"rev-list", head, "--not"}
	if base != "" {
		args = append(args, base)
	}
	for _, remote := range remotes {
		if name := remote.Name; len(remotes) == 1 || name == "origin" || name == "upstream" {
			args = append(args, "--exclude="+name+"/pr/*", "--exclude="+name+"/pull/*", "--remotes="+name)
		}
	}
	unpublished, err := c.git(ctx, append(args, "--")...)
	if err != nil || unpublished == "" {
		return false, err
	}
	fetched, err := c.fetchedCommits(ctx)
	return slices.ContainsFunc(strings.Fields(unpublished), func(commit string) bool { return fetched[commit] }), err
}

// fetchEntry matches a reflog's entry for a commit that came from another repository.
var fetchEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(\w+) (?:(?:fetch|pull)\b.*: (?:storing \w+|fast-forward|forced-update)|(?:branch|checkout|reset): .* FETCH_HEAD|merge FETCH_HEAD: fast-forward)$`)
})

// fetchedCommits returns the commits that the reflogs, FETCH_HEAD or a pull request's ref show as fetched.
func (c *Checkout) fetchedCommits(ctx context.Context) (map[string]bool, error) {
	reflogs, logErr := c.git(ctx, "log", "--walk-reflogs", "--all", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%H %gs", "--")
	pulls, pullsErr := c.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/pull", "refs/remotes/pull", "refs/remotes/*/pr/**", "refs/remotes/*/pull/**")
	path, pathErr := c.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "FETCH_HEAD")
	lastFetch, _ := os.ReadFile(path) // It is absent until the first fetch.

	fetched, pushed := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(reflogs) {
		if commit, ok := strings.CutSuffix(strings.TrimSpace(line), " update by push"); ok {
			pushed[commit] = true
		}
	}
	for _, match := range fetchEntry().FindAllStringSubmatch(reflogs, -1) {
		fetched[match[1]] = true
	}
	// FETCH_HEAD also lists the branches that the user pushed to a fork of their own.
	for line := range strings.Lines(string(lastFetch)) {
		if commit, _, _ := strings.Cut(line, "\t"); !pushed[commit] {
			fetched[commit] = true
		}
	}
	for commit := range strings.FieldsSeq(pulls) {
		fetched[commit] = true
	}
	return fetched, errors.Join(logErr, pullsErr, pathErr)
}
