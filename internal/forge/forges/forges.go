// Package forges is the table of forges. It is the only package that names an adapter.
package forges

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/forge/gitea"
	"pullgate/internal/forge/github"
	"pullgate/internal/pr"
)

// providers lists the forges in the order in which they are asked about a host.
// GitHub is last, because the other forges' runners set its variables too.
func providers() []forge.Provider { return []forge.Provider{gitea.Provider{}, github.Provider{}} }

// DefaultHost returns the host of a repository that names none. That is GitHub's
// if anything points to it, except in a job of another forge's Actions.
func DefaultHost() string {
	order := providers()
	if !gitea.InActions() {
		slices.Reverse(order)
	}
	for _, provider := range order {
		if host := provider.DefaultHost(); host != "" {
			return host
		}
	}
	return pr.DefaultHost
}

// ActionsVariable completes the name of a runner's variable, such as "EVENT_NAME".
// Every runner has them as GITHUB_*, and Forgejo's also as FORGEJO_*.
func ActionsVariable(name string) string {
	if own := "FORGEJO_" + name; os.Getenv(own) != "" {
		return own
	}
	return "GITHUB_" + name
}

// ActionsValue returns the value of an [ActionsVariable].
func ActionsValue(name string) string { return os.Getenv(ActionsVariable(name)) }

// RunNumber returns the number in the address of this job's run.
func RunNumber() string {
	if gitea.InActions() {
		return cmp.Or(ActionsValue("RUN_NUMBER"), ActionsValue("RUN_ID"))
	}
	return ActionsValue("RUN_ID")
}

// Knows reports whether a host belongs to a forge that the user has set up.
func Knows(host string) bool { return For(host).Knows(host) }

// For returns the provider of a host. For an unknown host it is one that refuses to connect.
func For(host string) forge.Provider {
	for _, provider := range providers() {
		if provider.Knows(host) {
			return provider
		}
	}
	return github.Provider{}
}

// ParseRepo is [pr.ParseRepo] for what a user or a git remote says, where a server may have a path prefix.
func ParseRepo(text string) (pr.Repo, error) { return parse(text, pr.ParseRepo) }

// ParseSelector is [pr.ParseSelector] for what a user says, where a server may have a path prefix.
func ParseSelector(text string) (pr.Selector, error) {
	if !strings.Contains(text, "://") { // "owner:branch" would pass for an SSH address.
		return pr.ParseSelector(text)
	}
	selector, err := parse(strings.TrimSpace(text), pr.ParseSelector)
	if address, parseErr := url.Parse(text); err != nil && parseErr == nil && strings.Contains(address.Path, "/pulls/") && !Knows(address.Host) {
		err = fmt.Errorf("%w: for Gitea or Forgejo under a path, set GITEA_URL to the address of its home page", err)
	}
	return selector, err
}

func parse[T any](text string, read func(string) (T, error)) (T, error) {
	for _, provider := range providers() {
		if plain, ok := provider.PlainURL(text); ok {
			if value, err := read(plain); err == nil {
				return value, nil
			}
		}
	}
	return read(text)
}

// TokenApp returns a server's identity on the default host, from the environment's token.
func TokenApp() (forge.App, error) {
	host := DefaultHost()
	session, err := For(host).Session(host)
	return forge.TokenApp(host, session), err
}

// RegisteredApp returns a server's identity as the GitHub App with an ID and a private key.
func RegisteredApp(id int64, key []byte) (forge.App, error) { return github.NewApp(id, key) }

// CreateApp creates a GitHub App. It passes show the address that a person has to open in a browser.
func CreateApp(ctx context.Context, manifest forge.Manifest, show func(address string)) (forge.AppCredentials, error) {
	return github.CreateApp(ctx, manifest, show)
}
