package forge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"pullgate/internal/pr"
)

// A Provider is one kind of forge. It finds its servers and tokens in the
// environment, as the forge's own command-line tool does, and reads its events.
type Provider interface {
	// DefaultHost returns the host of a repository that names none, or "" if the
	// user has set nothing up for this kind of forge.
	DefaultHost() string
	// Knows reports whether the user has chosen to deal with a host. No other host gets a token.
	Knows(host string) bool
	// PlainURL rewrites a web or git address on one of its servers into the form that package pr
	// reads: HOST/OWNER/REPO with no path prefix. It reports false if there is nothing to rewrite.
	PlainURL(address string) (string, bool)
	// Dialect describes the server at a host. It needs no token.
	Dialect(host string) pr.Dialect
	// Connect returns a forge for one run of a command. It sends no request.
	Connect(host string, options Options) (Forge, error)
	// Session returns a long-lived login with the environment's token, for the server.
	Session(host string) (Session, error)
	// Delivery reads the headers of a webhook.
	Delivery(header http.Header) Delivery
	// ParseEvent reads the payload of a webhook or a workflow. An event that
	// pullgate has no use for is not an error: its Kind is zero.
	ParseEvent(name string, body []byte) (Event, error)
}

// Options adjust a [Forge]. The zero value is ready to use.
type Options struct {
	// Log gets each request at the debug level, and notes for the user at the info level.
	Log       *slog.Logger
	UserAgent string
	// Sleep replaces real waiting in tests.
	Sleep func(context.Context, time.Duration) error
	// Hour shortens the hour of the rate limits in benchmarks.
	Hour time.Duration
}

// A Delivery is what a webhook's headers say.
type Delivery struct {
	ID, Event string
	// Signature is the body's HMAC-SHA256, in hexadecimal.
	Signature string
}

// A Session keeps one account's connections, token and rate limits between runs.
// Its forges return an error instead of waiting for a rate limit to end.
type Session interface {
	Connect(ctx context.Context, options Options) (Forge, error)
	// ResumesAt returns when the account may make requests again. It is in the past if it may now.
	ResumesAt() time.Time
	// HourlyLimit returns the account's rate limit, in the points of [Usage].
	HourlyLimit() int
}

// An App is who the server is on a forge. It is safe for concurrent use.
type App interface {
	Host() string
	// Registered reports whether it has installations. Otherwise it is one token, with the installation 0.
	Registered() bool
	Installations(ctx context.Context) ([]int64, error)
	// InstalledOn returns the installation that covers a repository.
	InstalledOn(ctx context.Context, repo pr.Repo) (Installation, error)
	// Session returns an installation's session. It sends no request.
	Session(installation int64) (Session, error)
	// Forget drops an installation's token, which may be revoked or lack new permissions.
	Forget(installation int64)
}

// TokenApp returns the App that acts through one session.
func TokenApp(host string, session Session) App { return tokenApp{host, session} }

type tokenApp struct {
	host    string
	session Session
}

func (a tokenApp) Host() string                                 { return a.host }
func (tokenApp) Registered() bool                               { return false }
func (tokenApp) Installations(context.Context) ([]int64, error) { return nil, nil }
func (tokenApp) Forget(int64)                                   {}

func (tokenApp) InstalledOn(context.Context, pr.Repo) (Installation, error) {
	return Installation{}, errors.ErrUnsupported
}

func (a tokenApp) Session(installation int64) (Session, error) {
	if installation != 0 {
		return nil, fmt.Errorf("installation %d needs its App, and the server has only a token", installation)
	}
	return a.session, nil
}
