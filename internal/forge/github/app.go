package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/golang-jwt/jwt/v4"
	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// An App is a GitHub App on the default host.
type App struct {
	endpoint Endpoint
	id       int64
	rest     *rest.Client
	// connections serve every installation, since all are on one host.
	connections http.RoundTripper

	mutex    sync.Mutex
	sessions map[int64]*Session
}

// NewApp returns the App with an ID and a private key in PEM form.
func NewApp(id int64, key []byte) (*App, error) {
	endpoint, err := addressesOf(defaultHost())
	if err != nil {
		return nil, err
	}
	endpoint.TokenSource = fmt.Sprintf("App %d", id)
	connections := newConnections()
	private, err := jwt.ParseRSAPrivateKeyFromPEM(key)
	if err != nil {
		return nil, errors.New("the App's key is not an RSA private key in PEM form")
	}
	signed := &appSigner{base: connections, id: id, key: private}
	// The transport signs whatever it is given, so it must not follow a redirect.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	restURL := endpoint.REST.String()
	client, err := rest.NewClient(rest.WithURLs(&restURL, nil), rest.WithDisableRateLimitCheck(),
		rest.WithHTTPClient(&http.Client{Transport: signed, CheckRedirect: stay, Timeout: retry.DefaultTimeout}))
	return &App{endpoint: endpoint, id: id, rest: client, connections: connections, sessions: map[int64]*Session{}}, err
}

// Installations lists those that are not suspended.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	var ids []int64
	for installation, err := range a.rest.Apps.ListInstallationsIter(ctx, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, fmt.Errorf("cannot list the installations of App %d: %w", a.id, plain(err))
		}
		if installation.SuspendedAt == nil {
			ids = append(ids, installation.GetID())
		}
	}
	return ids, nil
}

// Host implements [forge.App].
func (a *App) Host() string { return a.endpoint.Host }

// Registered implements [forge.App].
func (*App) Registered() bool { return true }

// Forget implements [forge.App].
func (a *App) Forget(installation int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	delete(a.sessions, installation)
}

// Session implements [forge.App]. The session renews its token as that expires.
func (a *App) Session(installation int64) (forge.Session, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if session := a.sessions[installation]; session != nil {
		return session, nil
	}
	session := newSession(a.endpoint)
	session.link.base = a.connections
	session.link.token = (&installationToken{app: a, installation: installation, link: session.link}).get
	a.sessions[installation] = session
	return session, nil
}

// InstalledRepos lists the repositories of the client's installation, but for archived ones.
func (c *Client) InstalledRepos(ctx context.Context) ([]pr.Repo, error) {
	var repos []pr.Repo
	for repo, err := range c.rest.Apps.ListReposIter(ctx, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, fmt.Errorf("cannot list the installation's repositories: %w", plain(err))
		}
		if !repo.GetArchived() {
			repos = append(repos, pr.Repo{Host: c.endpoint.Host, Owner: repo.GetOwner().GetLogin(), Name: repo.GetName()})
		}
	}
	return repos, nil
}
