// Package job runs pullgate's jobs: it reads, has a pure package judge, and
// returns the result for a front end to print. It is the only place where the
// judges meet GitHub, git and the clock.
package job

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Settings are what a front end knows about one run.
type Settings struct {
	// Dir is the folder whose checkout is used; "" is the current one.
	Dir string
	// Repo is the repository of a pull request that names none; "" asks the checkout.
	Repo string
	// Config replaces the repository's own configuration file.
	Config  *policy.File
	Presets []string
	// Defaults is a policy below the repository's own.
	Defaults *policy.File
	// Hosted says that the folder is not a person's own, so its files are neither policy nor written to.
	Hosted  bool
	Version string
	// OwnRun, if set, keeps our own job out of what is judged.
	OwnRun OwnRun
	// Log gets notes for the user at the info level, and requests at the debug level.
	Log *slog.Logger
	// Progress, if set, is told how many of several pull requests have been read.
	Progress func(done, total int)
	// Seen, if set, is shown each pull request that is read, with its policy. Calls may overlap.
	Seen func(*pr.Snapshot, *policy.Policy)
}

// A Loader runs jobs. It keeps connections and what hosts have refused, so it
// should last for one run. It is safe for concurrent use.
type Loader struct {
	settings Settings
	Now      func() time.Time
	Sleep    func(context.Context, time.Duration) error

	checkout     Memo[string, *git.Checkout]
	knownRemotes Memo[string, []remote]
	tracker      Memo[string, *linear.Client]
	clients      Memo[string, forge.Forge]
	ownJobs      Memo[pr.Repo, []pr.Job]
}

// NewLoader returns a runner. It does no work until a job needs it.
func NewLoader(settings Settings) *Loader {
	if settings.Log == nil {
		settings.Log = slog.New(slog.DiscardHandler)
	}
	return &Loader{settings: settings, Now: time.Now, Sleep: sleep}
}

func (r *Loader) Forge(host string) (forge.Forge, error) {
	return r.clients.Get(host, func() (forge.Forge, error) {
		return forges.For(host).Connect(host, forge.Options{Log: r.settings.Log, UserAgent: "pullgate/" + r.settings.Version, Sleep: r.Sleep})
	})
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}

func (r *Loader) Checkout(ctx context.Context) (*git.Checkout, error) {
	return r.checkout.Get(r.settings.Dir, func() (*git.Checkout, error) { return git.Open(ctx, r.settings.Dir) })
}

// A Memo computes each key's value once, however many ask at a time.
type Memo[Key comparable, Value any] struct {
	entries sync.Map
}

func (m *Memo[Key, Value]) Get(key Key, compute func() (Value, error)) (Value, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	return entry.(func() (Value, error))()
}

func (m *Memo[Key, Value]) has(key Key) bool {
	_, ok := m.entries.Load(key)
	return ok
}
