package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// A graphError is one entry of a GraphQL reply's errors.
type graphError struct {
	Type       string
	Message    string
	Path       []any
	Locations  []struct{ Line int }
	Extensions struct{ Code, FieldName string }
}

func (e *graphError) Error() string {
	// A missing scope comes with a paragraph of advice; its first sentence is the cause.
	if cause, _, ok := strings.Cut(e.Message, ", but your token"); ok {
		return cause
	}
	return strings.TrimSuffix(e.Message, ".")
}

// lacksField reports whether the server's schema does not have a field that was asked for.
func (e *graphError) lacksField() bool {
	return e.Extensions.Code == "undefinedField" || strings.Contains(e.Message, "doesn't exist on type")
}

// permanent reports whether asking again with this token would fail in the same way.
func (e *graphError) permanent() bool {
	return e.Type == "FORBIDDEN" || e.Type == "INSUFFICIENT_SCOPES" || e.lacksField()
}

func (e *graphError) tooHeavy() bool {
	return e.Type == "RESOURCE_LIMITS_EXCEEDED" || e.Type == "MAX_NODE_LIMIT_EXCEEDED"
}

// pathless reports whether the error names no field, so that any null beside it may be its doing.
func (e *graphError) pathless() bool { return len(e.Path) == 0 }

// fields returns the names in the error's path, without list positions.
func (e *graphError) fields() []string {
	var names []string
	for _, step := range e.Path {
		if name, ok := step.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (e *graphError) under(fields []string) bool {
	return slices.ContainsFunc(e.fields(), func(name string) bool { return slices.Contains(fields, name) })
}

// post sends a GraphQL document and decodes whatever data came back. Its
// error is a failure of the request; GraphQL's own errors are returned apart,
// because they come beside data.
func (c *Client) post(ctx context.Context, mode retryMode, document string, variables map[string]any, data any) ([]*graphError, error) {
	payload, err := json.Marshal(map[string]any{"query": document, "variables": variables})
	if err != nil {
		return nil, err
	}
	if mode != retryNever {
		ctx = context.WithValue(retry.Safe(ctx), retryModeKey{}, mode)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.GraphQL.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	// Older Enterprise Servers keep mergeStateStatus behind a preview.
	request.Header.Set("Accept", "application/vnd.github.merge-info-preview+json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, plain(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}

	reply := struct {
		Data    any
		Errors  []*graphError
		Message string
	}{Data: data}
	err = json.Unmarshal(body, &reply)
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &forge.StatusError{Forge: forgeName, Status: response.StatusCode, Message: reply.Message}
	case err != nil:
		return nil, fmt.Errorf("%s did not answer in GraphQL: %w", c.endpoint.GraphQL.Redacted(), err)
	}
	return slices.DeleteFunc(reply.Errors, func(problem *graphError) bool { return problem == nil }), nil
}

// query runs one of the embedded operations, for which any error is a failure.
func (c *Client) query(ctx context.Context, operation string, variables map[string]any, data any) error {
	problems, err := c.post(ctx, retryRead, definitions()[operation].text, variables, data)
	if len(problems) > 0 {
		return problems[0]
	}
	return err
}

// queryRepo is query for an operation on one repository, whose refusal it explains.
func (c *Client) queryRepo(ctx context.Context, repo pr.Repo, operation string, variables map[string]any, data any) error {
	err := c.query(ctx, operation, variables, data)
	if problem, ok := errors.AsType[*graphError](err); ok {
		return explain(repo, problem)
	}
	return err
}

var (
	errNoValue  = errors.New("GitHub returned no value")
	errSamePage = errors.New("GitHub returned the same page twice")
	errNullNode = errors.New("GitHub left out part of the list")
)

// A connection is one page of a list. A null node is a nil one.
type connection[Node any] struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []*Node
}

// next returns the cursor of the following page, or "" on the last.
func (c *connection[Node]) next() string {
	if !c.PageInfo.HasNextPage {
		return ""
	}
	return c.PageInfo.EndCursor
}

// gap returns why this page and those after it will not add up to the list.
func (c *connection[Node]) gap() error {
	switch {
	case c == nil || c.Nodes == nil:
		return errNoValue
	case slices.Contains(c.Nodes, nil), c.PageInfo.HasNextPage && c.PageInfo.EndCursor == "":
		return errNullNode
	}
	return nil
}
