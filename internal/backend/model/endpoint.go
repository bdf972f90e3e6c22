package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"pullgate/internal/backend/retry"
)

const (
	maxAttempts = 5
	maxWait     = 4 * time.Minute
	maxReply    = 16 << 20
)

// An endpoint is the HTTP client of both APIs. It repeats a request only when the server says that it
// did no work. A request whose reply was lost may have been billed, and the budget covers only one.
type endpoint struct {
	url, host        string
	key, keyVariable string
	transport        *retry.Transport
}

func newEndpoint(keyVariable, urlVariable, defaultURL string, options Options) (*endpoint, error) {
	address := strings.TrimRight(env(urlVariable), "/")
	if address == "" {
		address = defaultURL
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, fmt.Errorf("%s must be an http or https URL", urlVariable)
	}
	server := &endpoint{url: address, host: parsed.Host, key: env(keyVariable), keyVariable: keyVariable}
	server.transport = &retry.Transport{
		Service: parsed.Host, Log: options.Log,
		Attempts: maxAttempts, FirstWait: time.Second, MaxWait: maxWait, Timeout: -1, MaxReply: maxReply,
		Repeat: func(attempt retry.Attempt) bool {
			return attempt.Err == nil && attempt.Response.StatusCode != http.StatusOK && server.statusError(attempt.Response, attempt.Body).retryable()
		},
		Sleep: func(ctx context.Context, wait time.Duration) error {
			if err := retry.SleepFunc(options.Sleep).Wait(ctx, wait); err != nil {
				return notBilled{err}
			}
			return nil
		},
	}
	return server, nil
}

// post sends JSON, and returns the body of a successful reply or an error that is fit to print.
// It follows no redirect, which would take the code, and perhaps the key, to another address.
func (e *endpoint) post(ctx context.Context, path string, header http.Header, payload any) ([]byte, error) {
	sent, err := json.Marshal(payload)
	if err != nil {
		return nil, notBilled{err}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url+path, bytes.NewReader(sent))
	if err != nil {
		return nil, notBilled{err}
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pullgate")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := e.transport.RoundTrip(request)
	if network, ok := errors.AsType[*net.OpError](err); ok && (network.Op == "dial" || network.Op == "proxyconnect") {
		return nil, notBilled{fmt.Errorf("cannot reach %s: %w", e.host, err)}
	} else if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", e.host, err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // The transport has already read it.
	if response.StatusCode == http.StatusOK {
		return body, nil
	}
	refused := e.statusError(response, body)
	if wait, told := retry.After(response); told && refused.retryable() {
		return nil, fmt.Errorf("%w; there is no time to wait %s for it", refused, wait.Round(time.Second))
	}
	return nil, refused
}
