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
	"strings"
	"time"

	"pullgate/internal/backend/retry"
)

const maxReplyBytes = 64 << 20

//go:embed queries/*.graphql
var queries embed.FS

// An object is a JSON object in a request.
type object = map[string]any

type reply struct {
	status int
	header http.Header

	Data   *json.RawMessage
	Errors graphErrors
}

func (r *reply) statusLine() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)))
}

// parseReply keeps only the status of a reply that is not GraphQL, such as a proxy's page.
func parseReply(response *http.Response, body []byte) *reply {
	answer := &reply{status: response.StatusCode, header: response.Header}
	if json.Unmarshal(body, answer) != nil {
		answer.Data, answer.Errors = nil, nil
	}
	return answer
}

// newTransport also looks into each reply, since Linear reports rate limits and internal errors there.
func (c *Client) newTransport() *retry.Transport {
	return &retry.Transport{
		Service: "Linear", Log: c.log, Sleep: c.sleep, MaxReply: maxReplyBytes,
		Repeat: func(attempt retry.Attempt) bool {
			return attempt.Repeatable() || attempt.IsSafe() && attempt.Err == nil && isTransient(c.replyError(parseReply(attempt.Response, attempt.Body)))
		},
		RateLimit: func(attempt retry.Attempt) (time.Duration, bool) {
			return parseReply(attempt.Response, attempt.Body).rateLimit(time.Now())
		},
	}
}

// read runs a query from the queries folder.
func read[Data any](ctx context.Context, c *Client, operation string, variables object) (Data, error) {
	var data Data
	err := c.send(retry.Safe(ctx), operation, variables, &data)
	return data, err
}

// write runs a mutation unless its work is done. pending reads Linear and
// returns the mutation's variables, or nil if nothing is left to do.
func (c *Client) write(ctx context.Context, operation string, pending func() (object, error)) error {
	variables, err := pending()
	if err != nil || variables == nil {
		return err
	}
	isDone := func() (done bool, err error) {
		variables, err = pending()
		return err == nil && variables == nil, err
	}
	send := func() error { return c.mutate(ctx, operation, variables) }
	err = retry.Write{Send: send, Lost: isTransient, TookEffect: isDone, Sleep: c.sleep}.Do(ctx)
	if refusal, ok := errors.AsType[*requestError](err); ok && !refusal.transient {
		// Linear also refuses a write that another machine has just made.
		if done, _ := isDone(); done {
			return nil
		}
	}
	return err
}

func (c *Client) mutate(ctx context.Context, operation string, variables object) error {
	var data struct{ Result struct{ Success bool } }
	if err := c.send(ctx, operation, variables, &data); err != nil {
		return err
	}
	if !data.Result.Success {
		return &requestError{message: "Linear answered that the change did not succeed"}
	}
	return nil
}

// send runs an operation and decodes its data.
func (c *Client) send(ctx context.Context, operation string, variables object, data any) error {
	body, err := encode(operation, variables)
	if err != nil {
		return err
	}
	c.log.DebugContext(ctx, "Linear "+operation)
	answer, err := c.post(ctx, body)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	if err := c.replyError(answer); err != nil {
		return err
	}
	if err := json.Unmarshal(*answer.Data, data); err != nil {
		return &requestError{message: "cannot read Linear's reply: " + err.Error(), transient: true}
	}
	return nil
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

// post uses the transport directly, so that the key never follows a redirect.
func (c *Client) post(ctx context.Context, body []byte) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", c.key.header())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pullgate")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return parseReply(response, body), err
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if _, limited := errors.AsType[*retry.RateLimitError](err); limited || ctx.Err() != nil {
		return err
	}
	return &requestError{message: c.key.redact(fmt.Sprintf("cannot reach Linear at %s: %v", c.endpoint.Host, err)), transient: true}
}
