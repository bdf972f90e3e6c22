// Package linear reads and changes tickets in Linear. Linear's wire shapes end here.
//
// Each write describes an end state: it looks first, sends only what is missing,
// and after a failure looks again before it tries again. Comments and tickets
// get a UUID derived from the caller's key, so that even two machines racing
// each other make only one.
//
// A ticketID is always a [pr.Ticket.ID], because an identifier such as ENG-7 changes when the ticket
// moves.
package linear

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"pullgate/internal/backend/retry"
)

const (
	keyVariable     = "LINEAR_API_KEY"
	urlVariable     = "LINEAR_API_URL"
	defaultEndpoint = "https://api.linear.app/graphql"
)

// A Client talks to one workspace. It remembers the workspace's teams, states
// and labels, so it should last for one run. It is safe for concurrent use.
type Client struct {
	endpoint  *url.URL
	key       credential
	transport *retry.Transport
	log       *slog.Logger
	sleep     retry.SleepFunc

	teams  cached[team]
	states cached[state]
	labels cached[label]
}

// Options adjust a [Client]. The zero value is ready to use.
type Options struct {
	// Log gets each request at the debug level, and long waits at the info level.
	Log *slog.Logger
	// Sleep replaces real waiting.
	Sleep func(context.Context, time.Duration) error
}

// FromEnv returns a client for LINEAR_API_KEY, or nil if that is not set.
// LINEAR_API_URL overrides the endpoint.
func FromEnv(options Options) (*Client, error) {
	key := strings.TrimSpace(os.Getenv(keyVariable))
	if key == "" {
		return nil, nil
	}
	// Neither error quotes the value, which may be a secret in the wrong place.
	secret, bearer := strings.CutPrefix(key, "Bearer ")
	if strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New(keyVariable + " holds a space or another character that no key has: copy it again")
	}
	endpoint, err := url.Parse(cmp.Or(strings.TrimSpace(os.Getenv(urlVariable)), defaultEndpoint))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, errors.New(urlVariable + " is not a URL such as " + defaultEndpoint)
	}
	client := &Client{
		endpoint: endpoint,
		key:      credential{secret: secret, bearer: bearer || isOAuthToken(secret)},
		log:      cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		sleep:    options.Sleep,
	}
	client.transport = client.newTransport()
	return client, nil
}

// A credential is an API key or an OAuth token. Linear refuses a key that is
// sent as a bearer token.
type credential struct {
	secret string
	bearer bool
}

func (c credential) header() string {
	if c.bearer {
		return "Bearer " + c.secret
	}
	return c.secret
}

// redact cleans text that came from outside and may echo the request.
func (c credential) redact(text string) string { return strings.ReplaceAll(text, c.secret, "***") }

// isOAuthToken knows both forms: with a prefix, and 64 bare hex digits.
func isOAuthToken(secret string) bool {
	decoded, err := hex.DecodeString(secret)
	return strings.HasPrefix(secret, "lin_oauth_") || err == nil && len(decoded) == 32
}
