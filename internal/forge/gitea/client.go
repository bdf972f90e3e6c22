// Package gitea is the adapter for Gitea and Forgejo, which share an API.
//
// That API has no batch query and does not say why a pull request cannot merge.
// So [Client.Read] sends many small requests at once, and works the reason out
// from the same facts that Gitea's merge call uses. docs/gitea.md lists what
// differs from GitHub.
//
// Every request goes to the address that the user configured. Addresses in
// replies are only shown to people.
package gitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// maxRequests is the most requests that one token has under way at once.
const maxRequests = 16

// A Client is a [forge.Forge] for one server.
type Client struct {
	*session
	http    *http.Client
	log     *slog.Logger
	sleep   retry.SleepFunc
	agent   string
	limited atomic.Pointer[forge.RateLimitError]

	// These do not change during a run.
	viewer    memo[struct{}, wireUser]
	version   memo[struct{}, string]
	repos     memo[pr.Repo, wireRepo]
	writers   memo[pr.Repo, writers]
	revisions memo[string, struct{}]
}

func (s *session) connect(options forge.Options) *Client {
	c := &Client{session: s, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), sleep: options.Sleep, agent: cmp.Or(options.UserAgent, "pullgate")}
	c.http = &http.Client{
		Transport:     &retry.Transport{Service: s.name, Base: s.transport, Log: c.log, Sleep: c.sleep},
		CheckRedirect: c.checkRedirect,
	}
	return c
}

// Dialect implements [forge.Forge].
func (c *Client) Dialect() pr.Dialect { return c.dialect() }

// Address implements [forge.Forge].
func (c *Client) Address() (api, tokenSource string) { return c.api(), c.tokenSource }

// GitRemote implements [forge.Forge].
func (c *Client) GitRemote(repo pr.Repo) (address, token string) {
	return c.url.JoinPath(repo.Owner, repo.Name+".git").String(), c.token
}

// Usage implements [forge.Forge]. Gitea has no rate limit, so no request
// costs a point. A refusal can only come from a proxy in front of it.
func (c *Client) Usage() forge.Usage { return forge.Usage{Refusal: c.limited.Load()} }

func (c *Client) api() string { return c.url.String() + "/api/v1" }

// repoPath returns the path of a repository's route. The arguments must already be escaped.
func repoPath(repo pr.Repo, format string, args ...any) string {
	return "/repos/" + url.PathEscape(repo.Owner) + "/" + url.PathEscape(repo.Name) + fmt.Sprintf(format, args...)
}

// escapePath escapes a file's path or a branch's name, and keeps its slashes.
func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

// object is the body of a request.
type object = map[string]any

// get reads one value.
func get[T any](ctx context.Context, c *Client, path string) (value T, err error) {
	_, err = c.call(ctx, http.MethodGet, path, nil, &value)
	return value, err
}

// call sends a request, and decodes the JSON of its reply into answer unless that is nil.
func (c *Client) call(ctx context.Context, method, path string, fields, answer any) (http.Header, error) {
	header, data, err := c.send(ctx, method, path, fields)
	if err != nil || answer == nil {
		return header, err
	}
	if err := json.Unmarshal(data, answer); err != nil {
		return header, c.notAPI(http.StatusOK, "something other than the expected JSON")
	}
	return header, nil
}

// send returns the headers and the body of a successful reply.
func (c *Client) send(ctx context.Context, method, path string, body any) (http.Header, []byte, error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return nil, nil, err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, c.unanswered(ctx, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.Header, data, cmp.Or(err, c.refusal(response, data))
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.api()+path, content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "token "+c.token)
	request.Header.Set("User-Agent", c.agent)
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

// checkRedirect follows a read to a renamed repository. It follows nothing to
// another address, and no write, which net/http would turn into a read.
func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if via[0].Method == http.MethodGet && len(via) < maxRedirects && strings.HasPrefix(next.URL.String(), c.api()+"/") {
		return nil
	}
	return http.ErrUseLastResponse
}

// An addressError is a reply that did not come from Gitea's API, or came from no route of it.
type addressError struct {
	status int
	text   string
}

func (e *addressError) Error() string { return e.text }

func (c *Client) notAPI(status int, got string) error {
	return &addressError{status, fmt.Sprintf("%s answered with %s: check that %s is the address of %s's home page", c.api(), got, c.urlSource, c.name)}
}

// unanswered words the error of a request that got no reply.
func (c *Client) unanswered(ctx context.Context, err error) error {
	if limit, ok := errors.AsType[*retry.RateLimitError](err); ok {
		refusal := &forge.RateLimitError{Forge: c.name, Until: limit.Until}
		c.limited.CompareAndSwap(nil, refusal)
		return refusal
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return cmp.Or(context.Cause(ctx), fmt.Errorf("no answer from %s at %s (from %s): %w", c.name, c.url, c.urlSource, err))
}

var missingScope = regexp.MustCompile(`required scope\(s\)(?:, required=|: )\[([^\]]+)\]`)

// refusal returns the error in a reply, or nil. Only a 404 in JSON is Gitea's
// word that something does not exist: any web server can send one in HTML.
func (c *Client) refusal(response *http.Response, body []byte) error {
	status, kind := response.StatusCode, response.Header.Get("Content-Type")
	var said struct{ Message string }
	isJSON := status >= http.StatusBadRequest && json.Unmarshal(body, &said) == nil
	switch {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		target, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		return c.notAPI(status, fmt.Sprintf("a redirect to %q", target))
	case strings.HasPrefix(kind, "text/html"):
		return c.notAPI(status, fmt.Sprintf("a page of HTML (status %d) where JSON was due", status))
	case status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusUnauthorized:
		return &forge.AuthError{Host: c.host, Source: c.tokenSource, Login: loginCommand}
	case status == http.StatusNotFound && !isJSON:
		return c.notAPI(status, "404 Not Found")
	}
	if scope := missingScope.FindStringSubmatch(said.Message); scope != nil {
		said.Message = fmt.Sprintf("the token from %s lacks the scope %s", c.tokenSource, scope[1])
	}
	return &forge.StatusError{Forge: c.name, Status: status, Message: said.Message}
}

func notFound(err error) bool { return forge.HasStatus(err, http.StatusNotFound) }

// lacksRoute reports whether a request failed because this version has no such route.
func lacksRoute(err error) bool {
	other, ok := errors.AsType[*addressError](err)
	return ok && other.status == http.StatusNotFound || forge.HasStatus(err, http.StatusMethodNotAllowed)
}
