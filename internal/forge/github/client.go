// Package github is the adapter for GitHub and GitHub Enterprise Server.
//
// Reads are GraphQL, built from named sections so that a usual pull request
// takes one request, and so that a field which the server or the token refuses
// costs only its own section (see [Client.Read]). One transport under both
// GraphQL and REST owns credentials, retries, rate limits and logging.
package github

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

// A Client talks to one host with one token. It remembers what the host has
// refused, so it should last for one run. It is safe for concurrent use.
type Client struct {
	endpoint  Endpoint
	http      *http.Client
	rest      *rest.Client
	log       *slog.Logger
	sleep     retry.SleepFunc
	refusals  refusals
	transport *transport
}

// NewClient returns a client for the endpoint.
func NewClient(endpoint Endpoint, options forge.Options) (*Client, error) {
	return newClient(endpoint, newLink(maxRateLimitWait), options)
}

func newClient(endpoint Endpoint, shared *link, options forge.Options) (*Client, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.Sleep == nil {
		options.Sleep = retry.Sleep
	}
	transport := newTransport(endpoint, shared, options)
	httpClient := &http.Client{Transport: transport}
	restURL := endpoint.REST.String()
	restClient, err := rest.NewClient(rest.WithHTTPClient(httpClient), rest.WithURLs(&restURL, nil), rest.WithDisableRateLimitCheck())
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as GitHub's API: %w", endpoint.REST.Redacted(), err)
	}
	return &Client{endpoint: endpoint, http: httpClient, rest: restClient, log: options.Log, sleep: options.Sleep, transport: transport}, nil
}

// call sends a REST request for which go-github has no fitting method. It decodes the reply into answer, unless that is nil.
func call(ctx context.Context, client *rest.Client, method, path string, body, answer any) (*rest.Response, error) {
	request, err := client.NewRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request, answer)
	return response, plain(err)
}
