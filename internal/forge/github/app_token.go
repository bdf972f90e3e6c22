package github

import (
	"context"
	"crypto/rsa"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

// appSigner signs each request as the App itself.
type appSigner struct {
	base http.RoundTripper
	id   int64
	key  *rsa.PrivateKey
}

func (s *appSigner) RoundTrip(request *http.Request) (*http.Response, error) {
	// The margins allow for a clock that differs from GitHub's. GitHub refuses more than ten minutes.
	now := time.Now()
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    strconv.FormatInt(s.id, 10),
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(s.key)
	if err != nil {
		return nil, fmt.Errorf("cannot sign as App %d: %w", s.id, err)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+signed)
	return s.base.RoundTrip(request)
}

// installationToken keeps an installation's token, and renews it a minute before it expires.
type installationToken struct {
	app          *App
	installation int64
	// link is told when a rate limit refuses the renewal.
	link *link

	mutex   sync.Mutex
	current *rest.InstallationToken
}

func (t *installationToken) get(ctx context.Context) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if time.Until(t.current.GetExpiresAt().Time) > time.Minute {
		return t.current.GetToken(), nil
	}
	renewed, reply, err := t.app.rest.Apps.CreateInstallationToken(ctx, t.installation, &rest.InstallationTokenOptions{})
	if reply != nil && reply.StatusCode >= http.StatusMultipleChoices {
		if wait, limited := rateLimited(retry.Attempt{Response: reply.Response}); limited {
			t.link.rest.pause.Extend(wait)
		}
		err = &forge.StatusError{Forge: forgeName, Status: reply.StatusCode}
	}
	if err != nil {
		return "", fmt.Errorf("App %d gets no token for installation %d: %w", t.app.id, t.installation, plain(err))
	}
	t.current = renewed
	return renewed.GetToken(), nil
}
