package job

import (
	"context"
	"errors"
	"iter"

	"pullgate/internal/backend/git"
	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A Visit is a runner that acts as an installation, in one repository.
type Visit struct {
	*Loader
	// Repo is on the server's own host, whatever a delivery said.
	Repo   pr.Repo
	github forge.Forge
}

// Visit returns a runner for one job in a repository, named "owner/name", or in none.
func NewVisit(ctx context.Context, host string, session forge.Session, repo string, settings Settings) (*Visit, error) {
	visit := &Visit{}
	if repo != "" {
		var err error
		if visit.Repo, err = pr.ParseRepo(host + "/" + repo); err != nil {
			return nil, err
		}
	}
	settings.Repo, settings.Hosted = host+"/"+repo, true
	visit.Loader = NewLoader(settings)
	// What a runner would look for in the environment and the current folder is settled beforehand.
	_, _ = visit.checkout.Get(settings.Dir, func() (*git.Checkout, error) { return nil, errors.New("a server has no checkout") })
	var err error
	visit.github, err = visit.clients.Get(host, func() (forge.Forge, error) {
		return session.Connect(ctx, forge.Options{Log: visit.settings.Log, UserAgent: "pullgate/" + settings.Version})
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

// Glimpses lists the repository's open pull requests cheaply. An error ends the list.
func (v *Visit) Glimpses(ctx context.Context) iter.Seq2[forge.PullSummary, error] {
	return v.github.Summaries(ctx, v.Repo)
}

// Serves returns which jobs the repository's policy turns on.
func (v *Visit) Serves(ctx context.Context) (policy.Serve, error) {
	rules, err := v.ReadPolicy(ctx, v.github, v.Repo)
	if err != nil {
		return policy.Serve{}, err
	}
	return rules.Policy.Serve, nil
}

// Ended reports whether an error is a pull request that is merged or closed.
func Ended(err error) bool { return errors.Is(err, errEnded) }

// CheckModel refuses a malformed model or price, before there is anything to review.
func CheckModel(options ModelOptions) error {
	options.NoCache = true
	_, err := NewLoader(Settings{Hosted: true}).hire(options, "")
	return err
}
