// Package forges is the table of forges. It is the only package that names an adapter.
package forges

import (
	"pullgate/internal/forge"
	"pullgate/internal/forge/github"
	"pullgate/internal/pr"
)

// providers lists the forges. Where two could serve, the earlier one does.
func providers() []forge.Provider { return []forge.Provider{github.Provider{}} }

// DefaultHost returns the host of a repository that names none.
func DefaultHost() string {
	for _, provider := range providers() {
		if host := provider.DefaultHost(); host != "" {
			return host
		}
	}
	return pr.DefaultHost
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
	return providers()[0]
}

// TokenApp returns a server's identity on the default host, from the environment's token.
func TokenApp() (forge.App, error) {
	host := DefaultHost()
	session, err := For(host).Session(host)
	return forge.TokenApp(host, session), err
}

// RegisteredApp returns a server's identity as the GitHub App with an ID and a private key.
func RegisteredApp(id int64, key []byte) (forge.App, error) { return github.NewApp(id, key) }
