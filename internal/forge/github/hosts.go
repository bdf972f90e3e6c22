package github

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// An Endpoint is where a host's APIs are, and the token that they get.
type Endpoint struct {
	Host          string
	REST, GraphQL *url.URL
	Token         string
	// TokenSource says where the token came from, for error messages.
	TokenSource string
}

// defaultHost returns the host of a repository that names none.
func defaultHost() string {
	if server, err := url.Parse(os.Getenv("GITHUB_SERVER_URL")); err == nil && server.Host != "" && os.Getenv("GH_HOST") == "" {
		return strings.ToLower(server.Host)
	}
	host, _ := auth.DefaultHost()
	return strings.ToLower(host)
}

// knownHost reports whether the user has chosen to deal with a host. Without
// this, a pasted URL would send the Enterprise token to any server it named.
func knownHost(host string) bool {
	return host == pr.DefaultHost || overridden(host) || host == defaultHost() || loggedIn(host)
}

func loggedIn(host string) bool {
	return slices.ContainsFunc(auth.KnownHosts(), func(known string) bool { return strings.EqualFold(known, host) })
}

// FindEndpoint finds a host's APIs and token in the environment, as gh does.
func FindEndpoint(host string) (Endpoint, error) {
	switch {
	case overridden(host):
		return overriddenEndpoint(host)
	case !knownHost(host):
		return Endpoint{}, fmt.Errorf("%s is not a known host, so it gets no token: if it is yours, set GH_HOST to it, or GITEA_URL for Gitea or Forgejo", host)
	}
	endpoint := usualEndpoint(host)
	endpoint.Token, endpoint.TokenSource = auth.TokenForHost(host)
	if !strings.HasSuffix(endpoint.TokenSource, "_TOKEN") {
		endpoint.TokenSource = "gh's stored login"
	} else if restURL, graphQL := overrides(); restURL+graphQL != "" {
		// The environment's token belongs to the overridden endpoint.
		return Endpoint{}, fmt.Errorf("GITHUB_API_URL points at another host than %s, so its token is not sent there: unset it, or set GH_HOST", host)
	}
	if endpoint.Token == "" {
		variable := "GH_TOKEN"
		if auth.IsEnterprise(host) {
			variable = "GH_ENTERPRISE_TOKEN"
		}
		return Endpoint{}, &forge.AuthError{Login: loginCommand, Host: host, Source: variable, Missing: true}
	}
	return endpoint, nil
}

// addressesOf finds a host's APIs, and no token.
func addressesOf(host string) (Endpoint, error) {
	if overridden(host) {
		return overriddenAddresses(host)
	}
	return usualEndpoint(host), nil
}

func usualEndpoint(host string) Endpoint {
	if auth.IsEnterprise(host) {
		return Endpoint{
			Host:    host,
			REST:    &url.URL{Scheme: "https", Host: host, Path: "/api/v3/"},
			GraphQL: &url.URL{Scheme: "https", Host: host, Path: "/api/graphql"},
		}
	}
	api := "api." + auth.NormalizeHostname(host)
	return Endpoint{
		Host:    host,
		REST:    &url.URL{Scheme: "https", Host: api, Path: "/"},
		GraphQL: &url.URL{Scheme: "https", Host: api, Path: "/graphql"},
	}
}

// overrides returns the endpoints that the environment sets. One implies the other.
func overrides() (restURL, graphQL string) {
	restURL = strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/")
	graphQL = strings.TrimSuffix(os.Getenv("GITHUB_GRAPHQL_URL"), "/")
	if restURL == "" && graphQL != "" {
		if restURL = strings.TrimSuffix(graphQL, "/graphql"); strings.HasSuffix(restURL, "/api") {
			restURL += "/v3"
		}
	}
	if graphQL == "" && restURL != "" {
		graphQL = strings.TrimSuffix(restURL, "/v3") + "/graphql"
	}
	return restURL, graphQL
}

// overridden reports whether the environment's endpoints stand for a host:
// the default one, or their own.
func overridden(host string) bool {
	restURL, _ := overrides()
	if restURL == "" {
		return false
	}
	address, err := url.Parse(restURL)
	return host == defaultHost() || err == nil && host == strings.TrimPrefix(strings.ToLower(address.Host), "api.")
}

func overriddenAddresses(host string) (Endpoint, error) {
	restURL, graphQL := overrides()
	endpoint := Endpoint{Host: host, TokenSource: "GH_TOKEN"}
	var restErr, graphErr error
	endpoint.REST, restErr = parseOverride("GITHUB_API_URL", restURL+"/")
	endpoint.GraphQL, graphErr = parseOverride("GITHUB_GRAPHQL_URL", graphQL)
	return endpoint, cmp.Or(restErr, graphErr)
}

func overriddenEndpoint(host string) (Endpoint, error) {
	endpoint, err := overriddenAddresses(host)
	if err != nil {
		return Endpoint{}, err
	}
	for _, variable := range []string{"GH_TOKEN", "GITHUB_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(variable)); token != "" {
			endpoint.Token, endpoint.TokenSource = token, variable
			return endpoint, nil
		}
	}
	return Endpoint{}, &forge.AuthError{Login: loginCommand, Host: host, Source: "GH_TOKEN", Missing: true}
}

func parseOverride(variable, value string) (*url.URL, error) {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, fmt.Errorf("%s must be a URL that starts with https://", variable)
	}
	return address, nil
}
