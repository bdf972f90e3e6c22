package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Source is a repository on a server, and the token for that server.
type Source struct {
	URL, Token string
}

// A Cache is a bare repository of pullgate's own that lasts between runs, and
// that several may use at once. It grows by whole packs and is deleted whole,
// so a commit that it has is complete.
type Cache struct {
	*Checkout
}

// OpenCache opens the cache in a folder, and makes it if need be.
func OpenCache(ctx context.Context, dir string) (Cache, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Cache{}, err
	}
	cache := Cache{&Checkout{dir: dir, gitDir: dir, objects: filepath.Join(dir, "objects"), format: "sha1"}}
	if cache.exists() {
		return cache, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return Cache{}, err
	}
	// It is made aside, so that no other run sees half a repository.
	draft, err := os.MkdirTemp(filepath.Dir(dir), "new-")
	if err != nil {
		return Cache{}, err
	}
	if _, err = run(ctx, draft, unconfigured(), "", "init", "--quiet", "--bare", "--template=", "--object-format="+cache.format); err == nil {
		if err = os.Rename(draft, dir); cache.exists() {
			err = nil
		}
	}
	return cache, errors.Join(err, os.RemoveAll(draft))
}

// Repair empties the cache if git finds it damaged, and reports whether it did.
// The check reads every object, so call it only after a failure.
func (c Cache) Repair(ctx context.Context) (emptied bool, err error) {
	_, err = run(ctx, c.dir, append(unconfigured(), "GIT_DIR="+c.dir), "", "fsck", "--no-dangling", "--no-progress")
	if err == nil || ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	// It is moved aside first, so that no other run sees half a repository.
	aside, err := os.MkdirTemp(filepath.Dir(c.dir), "damaged-")
	if err != nil {
		return false, err
	}
	if err := errors.Join(os.Rename(c.dir, filepath.Join(aside, "git")), os.RemoveAll(aside)); err != nil {
		return false, err
	}
	_, err = OpenCache(ctx, c.dir)
	return err == nil, err
}

func (c Cache) exists() bool {
	_, err := os.Stat(c.objects)
	return err == nil
}

const (
	// contactTime is how long a server has to answer at all, and fetchTime to send everything.
	contactTime = 10 * time.Second
	fetchTime   = 2 * time.Minute
)

// FetchPull fetches a pull request's head and base. The pull ref also holds a
// fork's commits, but it moves: a head that it no longer leads to is fetched by
// its id. The network settings are those of the user's git in a folder.
func (c Cache) FetchPull(ctx context.Context, userDir string, from Source, number int, head, base string) error {
	if !isObjectID(head) || !isObjectID(base) {
		return fmt.Errorf("%q and %q are not both commits", head, base)
	}
	env := append(from.env(ctx, userDir), "GIT_DIR="+c.dir)
	git := func(limit time.Duration, args ...string) error {
		limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("git %s took more than %s", args[0], limit))
		defer cancel()
		_, err := run(limited, c.dir, env, "", args...)
		return cmp.Or(context.Cause(limited), err)
	}
	fetch := func(refspecs ...string) error {
		return git(fetchTime, append([]string{"fetch", "--quiet", "--keep", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--end-of-options", from.URL}, refspecs...)...)
	}
	has := func() bool { return git(contactTime, "rev-list", "--quiet", "--no-walk", head, base, "--") == nil }

	if err := git(contactTime, "ls-remote", "--heads", "--end-of-options", from.URL, "HEAD"); err != nil {
		return err
	}
	// The refs only tell the server what is here, so it does no harm if another run holds their locks.
	pullRef, baseSpec := fmt.Sprintf("refs/pull/%d/head", number), fmt.Sprintf("+%s:refs/pull/%d/base", base, number)
	began := time.Now()
	err := fetch("+"+pullRef+":"+pullRef, baseSpec)
	if !has() && time.Since(began) < fetchTime {
		err = fetch("+"+head+":"+pullRef, baseSpec)
	}
	if has() {
		return nil
	}
	return cmp.Or(err, errors.New("the server did not send the commits"))
}

// env gives git the token, for this URL alone, and of the user's settings only
// those that it takes to reach a server.
func (s Source) env(ctx context.Context, userDir string) []string {
	env := append(unconfigured(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "LC_ALL=C")
	for _, variable := range os.Environ() {
		if hasAnyPrefix(variable, "GIT_ALLOW_PROTOCOL=", "GIT_EXEC_PATH=", "GIT_SSL_", "GIT_PROXY_SSL_", "GIT_HTTP_PROXY_AUTHMETHOD=") {
			env = append(env, variable)
		}
	}
	// git fails when nothing is set.
	forURL, _ := run(ctx, userDir, os.Environ(), "", "config", "-z", "--get-urlmatch", "http", s.URL)
	protocols, _ := run(ctx, userDir, os.Environ(), "", "config", "-z", "--get-regexp", `^protocol\.(.*\.)?allow$`)
	settings := parseSettings(forURL + protocols)
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return !hasAnyPrefix(key, "protocol.", "http.proxy", "http.ssl", "http.schannel", "http.pinnedpubkey", "http.version", "http.curloptresolve")
	})
	maps.Copy(settings, map[string]string{
		"http." + s.URL + ".extraheader": "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+s.Token)),
		// The header would go along with a redirect.
		"http.followredirects": "false",
		"http.lowspeedlimit":   "1",
		"http.lowspeedtime":    "30",
	})
	return configured(env, settings)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
