package linear

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	attemptTimeout = 30 * time.Second
	maxReplyBytes  = 64 << 20
)

//go:embed queries/*.graphql
var queries embed.FS

// An object is a JSON object in a request.
type object = map[string]any

type reply struct {
	status int
	header http.Header

	Data   *json.RawMessage
	Errors problems
}

func (r *reply) statusLine() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)))
}

// send runs an operation from the queries folder once, and decodes its data.
// Only a rate limit, under which nothing takes effect, makes it ask again.
func (c *Client) send(ctx context.Context, operation string, variables object, data any) error {
	body, err := encode(operation, variables)
	if err != nil {
		return err
	}
	patience := maxRateLimitWait
	for attempt := 1; ; attempt++ {
		answer, err := c.post(ctx, operation, body)
		if err != nil {
			return err
		}
		wait, limited := answer.rateLimit(time.Now())
		if !limited {
			return c.decode(answer, data)
		}
		if wait > patience || attempt == maxAttempts {
			return &RateLimitError{Until: time.Now().Add(wait)}
		}
		c.log.InfoContext(ctx, fmt.Sprintf("waiting %s for Linear's rate limit", wait.Round(time.Second)))
		if err := c.sleep(ctx, wait); err != nil {
			return err
		}
		patience -= wait
	}
}

func encode(operation string, variables object) ([]byte, error) {
	query, err := queries.ReadFile("queries/" + operation + ".graphql")
	if err != nil {
		return nil, err
	}
	if bytes.Contains(query, []byte("...TicketFields")) {
		fragment, err := queries.ReadFile("queries/TicketFields.graphql")
		if err != nil {
			return nil, err
		}
		query = append(query, fragment...)
	}
	return json.Marshal(object{"operationName": operation, "query": string(query), "variables": variables})
}

func (c *Client) decode(answer *reply, data any) error {
	if err := c.explain(answer); err != nil {
		return err
	}
	if err := json.Unmarshal(*answer.Data, data); err != nil {
		return &failure{message: "cannot read Linear's reply: " + err.Error(), transient: true}
	}
	return nil
}

func (c *Client) post(ctx context.Context, operation string, body []byte) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	request.Header.Set("Authorization", c.key.header())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pullgate")

	started := time.Now()
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	}
	took := time.Since(started).Round(time.Millisecond)
	if err != nil {
		err = c.unreachable(ctx, err)
		c.log.DebugContext(ctx, fmt.Sprintf("Linear %s failed after %s: %v", operation, took, err))
		return nil, err
	}
	c.log.DebugContext(ctx, fmt.Sprintf("Linear %s %d, %d bytes in %s", operation, response.StatusCode, len(body), took))

	answer := &reply{status: response.StatusCode, header: response.Header}
	if json.Unmarshal(body, answer) != nil {
		// Not GraphQL, perhaps a proxy's page: only the status counts.
		answer.Data, answer.Errors = nil, nil
	}
	return answer, nil
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // The wrapper repeats the whole URL.
	}
	return &failure{message: c.key.redact(fmt.Sprintf("cannot reach Linear at %s: %v", c.endpoint.Host, err)), transient: true}
}
