package initjob

import (
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/forge/forges"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/setup"
	"pullgate/internal/textfile"
)

// Read finds out what is here, without a request. It reports whether the repository's forge is known.
// If it is not, the facts name the likeliest one.
func Read(ctx context.Context, loader *load.Loader) (facts setup.Facts, forgeKnown bool, err error) {
	if facts, err = ReadFolder(ctx, loader); err != nil {
		return facts, false, err
	}
	facts.History = pr.Partial(history(ctx, loader))
	if facts.Repo, err = loader.DefaultRepo(ctx); err == nil {
		facts.Dialect = forges.For(facts.Repo.Host).Dialect(facts.Repo.Host)
		return facts, true, nil
	} else if loader.Repo != "" {
		return facts, false, err
	}
	facts.Dialect = forges.For(forges.DefaultHost()).Dialect(forges.DefaultHost())
	if repo, server := unknownOrigin(ctx, loader); server != "" {
		facts.Repo, facts.Dialect = repo, pr.Dialect{URL: server}
	}
	for _, name := range []string{pr.Gitea, pr.Forgejo} {
		if facts.Entries["."+strings.ToLower(name)].IsDir() {
			facts.Dialect.Name = name
		}
	}
	return facts, false, nil
}

// unknownOrigin returns the repository and the server's web address of a remote whose host the user has not set up.
func unknownOrigin(ctx context.Context, loader *load.Loader) (repo pr.Repo, server string) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return repo, ""
	}
	remotes, _ := checkout.Remotes(ctx)
	at := slices.IndexFunc(remotes, func(remote git.Remote) bool { return remote.Name == "origin" })
	if at < 0 || !strings.Contains(remotes[at].URL, ":") {
		return repo, ""
	}
	if repo, err = forges.ParseRepo(remotes[at].URL); err != nil || repo.Host == "" {
		return pr.Repo{}, ""
	}
	if address, err := url.Parse(remotes[at].URL); err == nil && strings.HasPrefix(address.Scheme, "http") {
		return repo, address.Scheme + "://" + cmp.Or(address.Host, repo.Host)
	}
	return repo, "https://" + repo.Host
}

// ReadFolder reads the work tree's files. It follows no symbolic link, as a forge does not.
func ReadFolder(ctx context.Context, loader *load.Loader) (setup.Facts, error) {
	facts := setup.Facts{Entries: map[string]fs.FileMode{}, Texts: map[string]pr.Fact[string]{}}
	root, err := loader.Root(ctx)
	if err != nil {
		return facts, err
	}
	defer root.Close()
	return facts, fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		facts.Entries[path] = entry.Type()
		switch {
		case entry.IsDir() && !setup.ShouldList(path):
			return fs.SkipDir
		case entry.Type().IsRegular() && setup.Reads(path):
			if data, err := root.ReadFile(path); err != nil {
				facts.Texts[path] = pr.Unknown[string](err)
			} else {
				facts.Texts[path] = pr.Partial(textfile.Decode(data))
			}
		}
		return nil
	})
}

// history is the default branch's, or where that is not known, the current one's.
func history(ctx context.Context, loader *load.Loader) ([]setup.Commit, error) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	_, tip := checkout.DefaultBranch(ctx)
	if tip == "" {
		if tip, err = checkout.Head(ctx); tip == "" {
			return nil, err
		}
	}
	entries, err := checkout.History(ctx, tip, setup.HistoryLength)
	var commits []setup.Commit
	for _, entry := range entries {
		commits = append(commits, setup.Commit(entry))
	}
	return commits, err
}
