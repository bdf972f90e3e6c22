package github

import (
	"net/http"
	"os"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// Provider is GitHub, and GitHub Enterprise Server.
type Provider struct{}

// DefaultHost implements [forge.Provider].
func (Provider) DefaultHost() string {
	if os.Getenv("GITHUB_SERVER_URL")+os.Getenv("GITHUB_API_URL")+os.Getenv("GITHUB_GRAPHQL_URL") == "" && len(auth.KnownHosts()) == 0 {
		return ""
	}
	return defaultHost()
}

// Knows implements [forge.Provider].
func (Provider) Knows(host string) bool { return knownHost(host) }

// PlainURL implements [forge.Provider]. GitHub's addresses are plain already.
func (Provider) PlainURL(string) (string, bool) { return "", false }

// Dialect implements [forge.Provider].
func (Provider) Dialect(string) pr.Dialect { return pr.Dialect{} }

// Connect implements [forge.Provider].
func (Provider) Connect(host string, options forge.Options) (forge.Forge, error) {
	endpoint, err := FindEndpoint(host)
	if err != nil {
		return nil, err
	}
	return NewClient(endpoint, options)
}

// Session implements [forge.Provider].
func (Provider) Session(host string) (forge.Session, error) {
	endpoint, err := FindEndpoint(host)
	return newSession(endpoint), err
}

// Delivery implements [forge.Provider].
func (Provider) Delivery(header http.Header) forge.Delivery {
	delivery := forge.Delivery{ID: header.Get("X-GitHub-Delivery"), Event: header.Get("X-GitHub-Event")}
	if digits, ok := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256="); ok {
		delivery.Signature = digits
	}
	return delivery
}
