package job

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/github"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// An App is who a server is on GitHub: a GitHub App, or else the environment's
// token as the one installation, numbered zero. It is safe for concurrent use.
type App struct {
	host string
	// registered is nil for a token.
	registered *github.App

	mutex    sync.Mutex
	sessions map[int64]*github.Session
}

// NewApp returns the GitHub App with an ID and a private key.
func NewApp(id int64, key []byte) (*App, error) {
	registered, err := github.NewApp(id, key)
	if err != nil {
		return nil, err
	}
	return &App{host: github.DefaultHost(), registered: registered, sessions: map[int64]*github.Session{}}, nil
}

// NewTokenApp returns an App that acts with the environment's token.
func NewTokenApp() (*App, error) {
	endpoint, err := github.FindEndpoint(github.DefaultHost())
	if err != nil {
		return nil, err
	}
	return &App{host: endpoint.Host, sessions: map[int64]*github.Session{0: github.NewSession(endpoint)}}, nil
}

// Host returns the one GitHub that it is on.
func (a *App) Host() string { return a.host }

// Registered reports whether it is a GitHub App, which has installations to list.
func (a *App) Registered() bool { return a.registered != nil }

// Installations lists those of a registered App.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	return a.registered.Installations(ctx)
}

// Forget drops an installation's token, which may be revoked or lack new permissions.
func (a *App) Forget(installation int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.Registered() {
		delete(a.sessions, installation)
	}
}

// An Installation is an account with its own token and rate limits.
type Installation struct {
	host    string
	session *github.Session
}

// Installation returns one by its ID. It makes no request.
func (a *App) Installation(id int64) (Installation, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.sessions[id] == nil {
		if !a.Registered() {
			return Installation{}, fmt.Errorf("installation %d needs its App, and the server has only a token", id)
		}
		session, err := a.registered.Session(id)
		if err != nil {
			return Installation{}, err
		}
		a.sessions[id] = session
	}
	return Installation{host: a.host, session: a.sessions[id]}, nil
}

// ResumesAt returns when its rate limits end, which is past if none holds.
func (i Installation) ResumesAt() time.Time { return i.session.ResumesAt() }

// HourlyLimit returns its rate limit, in the points of [Visit.Points].
func (i Installation) HourlyLimit() int { return i.session.HourlyLimit() }

// A Visit is a runner that acts as an installation, in one repository.
type Visit struct {
	*Runner
	// Repo is on the server's own host, whatever a delivery said.
	Repo   pr.Repo
	github *github.Client
}

// Visit returns a runner for one job in a repository, named "owner/name", or in none.
func (i Installation) Visit(ctx context.Context, repo string, settings Settings) (*Visit, error) {
	visit := &Visit{}
	if repo != "" {
		var err error
		if visit.Repo, err = pr.ParseRepo(i.host + "/" + repo); err != nil {
			return nil, err
		}
	}
	settings.Repo, settings.Hosted = i.host+"/"+repo, true
	visit.Runner = NewRunner(settings)
	// What a runner would look for in the environment and the current folder is settled beforehand.
	_, _ = visit.checkout.get(settings.Dir, func() (*git.Checkout, error) { return nil, errors.New("a server has no checkout") })
	var err error
	visit.github, err = visit.clients.get(i.host, func() (*github.Client, error) {
		return i.session.Client(ctx, github.Options{Log: visit.settings.Log, UserAgent: "pullgate/" + settings.Version})
	})
	return visit, err
}

// Points returns how much of the rate limit it has used, at most.
func (v *Visit) Points() int { return v.github.Usage().Points }

// Limited reports whether a rate limit has left something unread or unwritten.
func (v *Visit) Limited() bool { return v.github.Usage().Limited }

// InstalledRepos lists the installation's repositories.
func (v *Visit) InstalledRepos(ctx context.Context) ([]pr.Repo, error) {
	return v.github.InstalledRepos(ctx)
}

// ErrNoRepo ends the [Visit.Glimpses] of a repository that has gone.
var ErrNoRepo = github.ErrNoRepo

// A Glimpse is enough of an open pull request to tell that it has changed.
type Glimpse = github.Glimpse

// Glimpses lists the repository's open pull requests cheaply. An error ends the list.
func (v *Visit) Glimpses(ctx context.Context) iter.Seq2[Glimpse, error] {
	return v.github.Glimpses(ctx, v.Repo)
}

// Serves returns which jobs the repository's policy turns on.
func (v *Visit) Serves(ctx context.Context) (policy.Serve, error) {
	rules, err := v.readPolicy(ctx, v.github, v.Repo)
	if err != nil {
		return policy.Serve{}, err
	}
	return rules.policy.Serve, nil
}

// Ended reports whether an error is a pull request that is merged or closed.
func Ended(err error) bool { return errors.Is(err, errEnded) }

// CheckModel refuses a malformed model or price, before there is anything to review.
func CheckModel(options ModelOptions) error {
	options.NoCache = true
	_, err := NewRunner(Settings{Hosted: true}).hire(options, "")
	return err
}
