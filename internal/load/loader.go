// Package load reads what jobs judge: it turns a selection into snapshots, each
// with the policy that governs it. A [Loader] also holds one run's connections to
// the forges, Linear and the checkout, which packages source and apply share.
package load

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path"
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
	// Trial lets Config change locked values. Only a run that writes nothing may set it.
	Trial bool
	// Hosted says that the folder is not a person's own, so its files are neither policy nor written to.
	Hosted bool
	// Connected is the server's forge. With it, the environment's tokens and the folder's checkout are not used.
	Connected forge.Forge
	Version   string
	// OwnRun, if set, keeps our own job out of what is judged.
	OwnRun OwnRun

	// Log gets notes for the user at the info level, and requests at the debug level.
	Log *slog.Logger
	// Progress, if set, is told how many of several pull requests have been read.
	Progress func(done, total int)
}

// A Loader reads for one run. It keeps connections, and remembers what hosts have
// refused. It is safe for concurrent use.
type Loader struct {
	Settings
	// Now and Sleep are the clock, which tests replace.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error

	checkout     Memo[string, *git.Checkout]
	knownRemotes Memo[string, []remote]
	tracker      Memo[string, *linear.Client]
	clients      Memo[string, forge.Forge]
	ownerFiles   Memo[pr.Repo, map[string][]byte]
	notes        sync.Map
	ownJobs      Memo[pr.Repo, []pr.Job]
}

// New returns a loader. It does no work until a job needs it.
func New(settings Settings) *Loader {
	if settings.Log == nil {
		settings.Log = slog.New(slog.DiscardHandler)
	}
	return &Loader{Settings: settings, Now: time.Now, Sleep: sleep}
}

// Forge returns the forge at a host.
func (l *Loader) Forge(host string) (forge.Forge, error) {
	if l.Connected != nil {
		return l.Connected, nil
	}
	return l.clients.Get(host, func() (forge.Forge, error) {
		return forges.For(host).Connect(host, forge.Options{Log: l.Log, UserAgent: "pullgate/" + l.Version, Sleep: l.Sleep})
	})
}

// Checkout returns the git checkout that holds the folder.
func (l *Loader) Checkout(ctx context.Context) (*git.Checkout, error) {
	if l.Connected != nil {
		return nil, errors.New("a server has no checkout")
	}
	return l.checkout.Get(l.Dir, func() (*git.Checkout, error) { return git.Open(ctx, l.Dir) })
}

// Note tells the user something, apart from the result. A run says each note once.
func (l *Loader) Note(ctx context.Context, note string) {
	if _, said := l.notes.LoadOrStore(note, true); !said {
		l.Log.InfoContext(ctx, note)
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}

// Linear returns nil where Linear is not set up.
func (l *Loader) Linear() (*linear.Client, error) {
	return l.tracker.Get("", func() (*linear.Client, error) {
		return linear.FromEnv(linear.Options{Log: l.Log, Sleep: l.Sleep})
	})
}

// Root opens the checkout's root, or outside one the current folder. A
// root does not follow a link out of itself, and a pull request can add links.
func (l *Loader) Root(ctx context.Context) (*os.Root, error) {
	if checkout, err := l.Checkout(ctx); err == nil {
		if top, err := checkout.Top(ctx); err == nil {
			return os.OpenRoot(top)
		}
	}
	return os.OpenRoot(path.Clean(l.Dir))
}

// RepoForge returns the default repository and its host's client.
func (l *Loader) RepoForge(ctx context.Context) (pr.Repo, forge.Forge, error) {
	repo, err := l.DefaultRepo(ctx)
	if err != nil {
		return repo, nil, err
	}
	client, err := l.Forge(repo.Host)
	return repo, client, err
}

// A Memo computes each key's value once, however many ask at a time.
type Memo[Key comparable, Value any] struct {
	entries sync.Map
}

func (m *Memo[Key, Value]) has(key Key) bool {
	_, ok := m.entries.Load(key)
	return ok
}

// Get returns a key's value, which the first caller computes.
func (m *Memo[Key, Value]) Get(key Key, compute func() (Value, error)) (Value, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	return entry.(func() (Value, error))()
}
