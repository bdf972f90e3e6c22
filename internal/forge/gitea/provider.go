package gitea

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// Provider is Gitea and Forgejo.
type Provider struct{}

// DefaultHost implements [forge.Provider].
func (Provider) DefaultHost() string {
	if all := servers(); len(all) > 0 {
		return all[0].host
	}
	return ""
}

// Knows implements [forge.Provider].
func (Provider) Knows(host string) bool {
	_, known := serverFor(host)
	return known
}

// PlainURL implements [forge.Provider].
func (Provider) PlainURL(address string) (string, bool) {
	for _, s := range servers() {
		if plain, ok := s.plainURL(address); ok {
			return plain, true
		}
	}
	return "", false
}

// Dialect implements [forge.Provider].
func (Provider) Dialect(host string) pr.Dialect {
	s, known := serverFor(host)
	if !known {
		return pr.Dialect{Name: pr.Gitea}
	}
	return s.dialect()
}

// Connect implements [forge.Provider].
func (Provider) Connect(host string, options forge.Options) (forge.Forge, error) {
	s, err := findSession(host)
	if err != nil {
		return nil, err
	}
	return s.connect(options), nil
}

// Session implements [forge.Provider].
func (Provider) Session(host string) (forge.Session, error) {
	s, err := findSession(host)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Delivery implements [forge.Provider].
func (Provider) Delivery(header http.Header) forge.Delivery {
	field := func(name string) string { return cmp.Or(header.Get("X-Forgejo-"+name), header.Get("X-Gitea-"+name)) }
	return forge.Delivery{ID: field("Delivery"), Event: field("Event"), Signature: field("Signature")}
}

// A session is a server with the connections to it.
type session struct {
	server
	transport http.RoundTripper
	// slots holds one value for each request that is under way.
	slots chan struct{}
}

func findSession(host string) (*session, error) {
	s, known := serverFor(host)
	switch {
	case !known:
		return nil, fmt.Errorf("%s is not a known host, so it gets no token: if it is your Gitea, set GITEA_URL to it", host)
	case s.err != nil:
		return nil, s.err
	case s.token == "":
		variable := s.tokenSource
		if variable == s.urlSource { // tea has stored a login without a token.
			variable = "GITEA_URL and GITEA_TOKEN"
		}
		return nil, &forge.AuthError{Host: host, Source: variable, Missing: true, Login: loginCommand}
	}
	return newSession(s), nil
}

func newSession(s server) *session {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxRequests
	return &session{server: s, transport: transport, slots: make(chan struct{}, maxRequests)}
}

// Connect implements [forge.Session].
func (s *session) Connect(_ context.Context, options forge.Options) (forge.Forge, error) {
	return s.connect(options), nil
}

// ResumesAt implements [forge.Session]. Gitea has no rate limit.
func (*session) ResumesAt() time.Time { return time.Time{} }

// HourlyLimit implements [forge.Session]. Gitea has none. What spares the server is [maxRequests].
func (*session) HourlyLimit() int { return math.MaxInt32 }
